"""Random calls of aggregates, for a group or for a frame."""
import collections

from .dialects import either
from .expressions import COMPARABLE, NUMERIC, condition, constant, operand, some_kind, value
from .translation import pick

Call = collections.namedtuple("Call", "sql kind when_empty", defaults=["NULL"])
STATISTICS = ["avg", "avg", "stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop", "median"]
OF_PAIRS = ["corr", "covar_samp", "covar_pop", "regr_slope", "regr_intercept"]


def aggregate(rng, columns, over="", duckdb_over=None):
    """One whose value does not depend on the order of its rows. `duckdb_over` is for a window that weir implies."""
    over = over if duckdb_over is None else either(over, duckdb_over)
    suffix = (f" FILTER (WHERE {condition(rng, columns)})" if rng.random() < 0.2 else "") + over
    function = rng.choice(["count(*)", "count", "sum", "sum", "min", "max", "statistic", "statistic", "percentile",
                           "vwap", "condition", "pair"])
    kind = some_kind(rng, columns, NUMERIC + ("text",) * (function in ("count", "min", "max")))
    argument = value(rng, columns, kind)
    distinct = "DISTINCT " * (kind in COMPARABLE and rng.random() < (0.5 if function == "count" else 0.12))
    as_double = either(argument, f"({argument})::DOUBLE")
    if function == "count(*)":
        return Call(f"count(*){suffix}", "long", "0")
    if function == "count":
        return Call(f"count({distinct}{argument}){suffix}", "long", "0")
    if function == "statistic":
        return Call(f"{rng.choice(STATISTICS)}({distinct}{as_double}){suffix}", "rough")
    if function == "percentile":
        name = either(rng.choice(["percentile", "quantile_cont"]), "quantile_cont")
        return Call(f"{name}({distinct}{as_double}, {rng.choice([0.1, 0.75, 0.99])}){suffix}", "rough")
    if function == "condition":
        call = f"{rng.choice(['count_if', 'bool_and', 'bool_or'])}({condition(rng, columns)}){suffix}"
        return Call(f"({call})::BIGINT", "long")
    if function == "pair":  # Whether a variance is zero must not depend on a last digit.
        y, x = (value(rng, columns, some_kind(rng, columns, ("long", "exact"))) for _ in range(2))
        call = f"{rng.choice(OF_PAIRS)}({y}, {x}){suffix}"
        return Call(either(call, f"nullif({call}, 'NaN')"), "rough")
    if function == "vwap":
        weight = f"abs({operand(rng, columns, 'long')} % 5)"
        weights = f"sum(if({argument} IS NULL, NULL, {weight})){suffix}"
        return Call(either(f"vwap({argument}, {weight}){suffix}",
                           f"(sum({argument} * {weight}){suffix} / nullif({weights}, 0))"), "rough")
    call = f"{function}({distinct}{argument}){suffix}"
    return Call(either(call, f"({call})::BIGINT") if kind == "long" else call, kind)


def at_extreme(rng, columns, argument, time, tie_break):
    """DuckDB's own arg_max may pick any of those that tie."""
    function = rng.choice(["arg_min", "min_by", "arg_max", "max_by"])
    by = value(rng, columns, some_kind(rng, columns, ("long", "exact") + ("text",) * ("min" in function)))
    order = f"{{'by': {'-' * ('max' in function)}({by}), 'time': {time}}}"
    present = [f"({argument.sql}) IS NOT NULL", f"({by}) IS NOT NULL"]
    return Call(either(f"{function}({argument.sql}, {by})", pick("first", argument.sql, order, tie_break, present)),
                argument.kind)


def first_or_last(rng, columns, time, tie_break):
    """For a group, in which these skip nulls."""
    kind = some_kind(rng, columns, NUMERIC + ("text",))
    argument = value(rng, columns, kind)
    if rng.random() < 0.35:
        return at_extreme(rng, columns, Call(argument, kind), time, tie_break)
    function = rng.choice(["first", "last"])
    if rng.random() < 0.3:
        argument = f"coalesce({argument}, {constant(rng, kind)})"  # With ORDER BY, weir and DuckDB read nulls apart.
        return Call(either(f"{function}({argument} ORDER BY {time})", pick(function, argument, time, tie_break)), kind)
    function += rng.choice(["", "_value"])
    return Call(either(f"{function}({argument})",
                       pick(function, argument, time, tie_break, [f"({argument}) IS NOT NULL"])), kind)
