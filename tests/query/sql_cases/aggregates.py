"""Random calls of aggregates, for a group or for a frame."""
import collections

from .dialects import either
from .expressions import COMPARABLE, NUMERIC, condition, constant, operand, some_kind, value
from .translation import pick

Call = collections.namedtuple("Call", "sql kind when_empty", defaults=["NULL"])
STATISTICS = ["avg", "avg", "stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop", "median"]


def aggregate(rng, columns, over="", duckdb_over=None):
    """One whose value does not depend on the order of its rows. `duckdb_over` is for a window that weir implies."""
    over = over if duckdb_over is None else either(over, duckdb_over)
    suffix = (f" FILTER (WHERE {condition(rng, columns)})" if rng.random() < 0.2 else "") + over
    function = rng.choice(["count(*)", "count", "sum", "sum", "min", "max", "statistic", "statistic", "percentile",
                           "vwap"])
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
        name = either("percentile", "quantile_cont")
        return Call(f"{name}({distinct}{as_double}, {rng.choice([0.1, 0.75, 0.99])}){suffix}", "rough")
    if function == "vwap":
        weight = f"abs({operand(rng, columns, 'long')} % 5)"
        weights = f"sum(if({argument} IS NULL, NULL, {weight})){suffix}"
        return Call(either(f"vwap({argument}, {weight}){suffix}",
                           f"(sum({argument} * {weight}){suffix} / nullif({weights}, 0))"), "rough")
    call = f"{function}({distinct}{argument}){suffix}"
    return Call(either(call, f"({call})::BIGINT") if kind == "long" else call, kind)


def first_or_last(rng, columns, time, tie_break):
    """For a group, in which these skip nulls."""
    kind = some_kind(rng, columns, NUMERIC + ("text",))
    argument = value(rng, columns, kind)
    function = rng.choice(["first", "last"])
    if rng.random() < 0.3:
        argument = f"coalesce({argument}, {constant(rng, kind)})"  # With ORDER BY, weir and DuckDB read nulls apart.
        return Call(either(f"{function}({argument} ORDER BY {time})", pick(function, argument, time, tie_break)), kind)
    function += rng.choice(["", "_value"])
    return Call(either(f"{function}({argument})",
                       pick(function, argument, time, tie_break, [f"({argument}) IS NOT NULL"])), kind)
