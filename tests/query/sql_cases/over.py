"""OVER and QUALIFY: by time, by arrival, and within a bucket."""
import dataclasses

from .aggregates import Call, aggregate
from .dialects import clause, either, interval, span
from .expressions import COMPARABLE, NUMERIC, condition, constant, of_kind, random_keys, some_kind, value
from .groups import bucket_call, random_bucket
from .rows import IN_DOUBT, Column
from .translation import AT_ONCE, BEHIND_THE_WATERMARK, NEVER_LATE, UNKNOWN_TIME, pick


@dataclasses.dataclass
class Window:
    text: str
    functions: list
    tie_break: str | None = None  # Set if the frame holds all rows of equal time, which DuckDB leaves unordered.
    waits: bool = False
    width: int = 0


def frame(rng, unit, distances, spell):
    near, far = sorted(rng.choices(distances, k=2))
    start = "UNBOUNDED" if rng.random() < 0.2 else spell(far)
    end = rng.choice([None, "CURRENT ROW", f"{spell(near)} PRECEDING"])
    return f" {unit} BETWEEN {start} PRECEDING AND {end}" if end else f" {unit} {start} PRECEDING"


def counted_window(query, text):
    """For rows whose order `text` fixes."""
    if query.chance(0.5):
        return Window(text, ["LAG", "LAG", "LAG", "LEAD", "ROW_NUMBER"])
    rows_frame = frame(query.rng, "ROWS", [0, 1, 1, 2, 3, 7, 20], str)
    return Window(text + rows_frame, ["aggregate"] * 6 + ["FIRST_VALUE", "LAST_VALUE", "ema"])


def partition_by(keys, *more):
    return clause("PARTITION BY", [key.sql for key in keys] + list(more))


def by_arrival(query, rows):
    return counted_window(query, partition_by(random_keys(query, rows)) + either("", f" ORDER BY {rows.arrival}"))


def by_time(query, rows):
    rng, keys = query.rng, random_keys(query, rows)
    text, tie_break = f"{partition_by(keys)} ORDER BY {rows.time.sql}", rows.tie_break(keys)
    if tie_break and query.chance(0.6):
        return counted_window(query, text + either("", f", {tie_break}"))
    if query.chance(0.75):
        text += frame(rng, "RANGE", [250, 1000, 2000, 3000, 7000, 30_000], lambda ms: interval(rng, ms))
    return Window(text, ["aggregate"] * 4 + ["FIRST_VALUE", "LAST_VALUE"] * bool(tie_break), tie_break, waits=True)


def within_bucket(query, rows):
    rng, keys = query.rng, random_keys(query, rows)
    grid = None if rows.is_bound and query.chance(0.7) else random_bucket(rng)
    keys = keys if grid else keys[1:]  # With all of its keys, a group would be alone in its partition.
    text = partition_by(keys, bucket_call(rng, grid, rows.time.sql) if grid else rows.time.sql)
    sortable = of_kind(rows.columns, *COMPARABLE, "time")
    directions = ["", " ASC", " DESC", " DESC", " NULLS FIRST", " DESC NULLS FIRST", " DESC NULLS LAST"]
    order = [column.sql + rng.choice(directions)
             for column in rng.sample(sortable, min(len(sortable), rng.choice([0, 1, 1, 1, 2])))]
    if rows.unique and query.chance(0.4):
        order += [column.sql for column in rows.columns if column.name in rows.unique[0]]
        window = counted_window(query, text + clause("ORDER BY", order))
    else:
        window = Window(text + clause("ORDER BY", order), ["aggregate"] + ["RANK", "DENSE_RANK"] * bool(order))
    return dataclasses.replace(window, waits=True, width=grid.size if grid else 0)


def navigation(rng, rows, window, function, over):
    kind = some_kind(rng, rows.columns, NUMERIC + ("text", "time"))
    argument = rng.choice(of_kind(rows.columns, kind)).sql if kind == "time" else value(rng, rows.columns, kind)
    arguments = [argument]
    if function in ("LAG", "LEAD"):
        arguments += [str(rng.randint(1, 3)), constant(rng, kind)][:rng.randint(0, 1 if kind == "time" else 2)]
    listed, ignores_nulls = ", ".join(arguments), rng.random() < 0.35
    inside = f"{function}({listed}{' IGNORE NULLS' * ignores_nulls}){over}"
    weir = rng.choice([inside, f"{function}({listed}) IGNORE NULLS{over}"]) if ignores_nulls else inside
    if window.tie_break:
        conditions = [f"({argument}) IS NOT NULL"] * ignores_nulls
        return Call(either(weir, pick(function, argument, rows.time.sql, window.tie_break, conditions, over)), kind)
    return Call(either(weir, inside), kind)


def call_of(rng, rows, window, function, over):
    if function == "aggregate":
        return aggregate(rng, rows.columns, over)
    if function in ("ROW_NUMBER", "RANK", "DENSE_RANK"):
        return Call(f"{function}(){over}", "long")
    if function == "ema":
        argument = value(rng, rows.columns, some_kind(rng, rows.columns, NUMERIC))
        values = f"list(({argument})::DOUBLE) FILTER (({argument}) IS NOT NULL){over}"
        return Call(either(f"ema({argument}, 0.25){over}",
                           f"list_reduce({values}, lambda mean, next: 0.75 * mean + 0.25 * next)"), "rough")
    return navigation(rng, rows, window, function, over)


def random_windows(query, rows):
    """Returns them with their rule for late events."""
    count = query.rng.choice([1, 1, 2, 3])
    if rows.arrival and (not rows.time or query.chance(0.2)):
        query.features.add("OVER by arrival")
        return [by_arrival(query, rows) for _ in range(count)], NEVER_LATE
    if query.chance(0.5 if rows.is_bound else 0.2):
        query.features.add("OVER within a bucket")
        others = [query.rng.choice([within_bucket, by_time])(query, rows) for _ in range(count // 2)]
        return [within_bucket(query, rows), *others], IN_DOUBT
    query.features.add("OVER by time")
    return [by_time(query, rows) for _ in range(count)], BEHIND_THE_WATERMARK


def with_over(query, rows):
    rng = query.rng
    windows, late_rule = random_windows(query, rows)
    results, named, functions = [], [], []
    for window in windows:
        over = f"({window.text.strip()})"
        if query.chance(0.35):
            name = query.fresh("w")
            named.append(f"{name} AS {over}")
            over = either(name, over)
        for function in rng.choices(window.functions, k=rng.choice([1, 1, 2, 3])):
            call, name = call_of(rng, rows, window, function, f" OVER {over}"), query.value_name()
            results.append(Column(name, call.kind, either(rng.choice([name, call.sql]), call.sql), definition=call.sql))
            functions.append(function)
    last_clauses = either(clause("WINDOW", named), "")
    if query.chance(0.25):
        query.features.add("QUALIFY")
        last_clauses += f" QUALIFY {condition(rng, results)}"
    waits = not rows.inputs or query.lateness or any(window.waits for window in windows)
    rows = query.judge(rows, late_rule).but(columns=(*rows.columns, *results), last_clauses=last_clauses)
    if "LEAD" in functions:
        return rows.but(time=None, is_bound=False, grid=None, arrival=None, due=UNKNOWN_TIME)
    if late_rule == NEVER_LATE:
        return rows
    delay = rows.delay + sum(window.width for window in windows)
    return rows.but(arrival=None, delay=delay, due=f"{rows.time.sql} + {span(delay)}" if waits else AT_ONCE)
