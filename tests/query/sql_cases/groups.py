"""GROUP BY: buckets, window functions, FILL, and totals with no window in time."""
import dataclasses

from .aggregates import aggregate, first_or_last
from .dialects import clause, either, for_weir, interval, span
from .expressions import condition, random_keys
from .rows import IN_DOUBT, Column, Rows
from .translation import AT_ONCE, NEVER_LATE, UNKNOWN_TIME, Grid, filled, with_sessions

WIDTHS = [500, 1000, 2000, 3000, 5500, 7000, 11_000, 20_000]


def random_bucket(rng):
    if rng.random() < 0.2:
        width = rng.choice([1000, 1000, 60_000])
        return Grid("date_trunc", width, width)
    width = rng.choice(WIDTHS)
    return Grid("time_bucket", width, width, rng.choice([0, 0, 0, 250, 1000, 9000]))


def bucket_call(rng, grid, time):
    if grid.function == "date_trunc":
        return grid.latest_start(time)
    offset = f", {interval(rng, grid.offset)}" if grid.offset else ""
    return either(f"time_bucket({interval(rng, grid.size)}, {time}{offset})", grid.latest_start(time))


def alias_or_expression(rng, name, expression):
    """The name of a qualified column could also mean the other side of a join."""
    return expression if expression.endswith(f".{name}") else rng.choice([name, expression])


def result_column(query, name, kind, expression, duckdb_name=None, is_key=False):
    """DuckDB groups in a subquery, so only weir repeats the expression or uses its alias."""
    inner = duckdb_name or name
    reference = either(alias_or_expression(query.rng, name, expression), inner)
    return Column(name, kind, reference, is_key, definition=either(expression, inner))


def random_totals(query, rows, keys):
    tie_break = rows.time and rows.tie_break(keys)
    return {query.value_name(): first_or_last(query.rng, rows.columns, rows.time.sql, tie_break)
            if tie_break and query.chance(0.3) else aggregate(query.rng, rows.columns)
            for _ in range(query.rng.randint(1, 4))}


def grouped(query, rows, bounds, keys, group_by, start, end, fill_width=None):
    """`bounds` are the first items, and `start` and `end` are DuckDB's expressions for the window of a row."""
    rng = query.rng
    totals = random_totals(query, rows, keys)
    items = [f"{start} AS _start", f"{end} AS _end", *(f"{key.sql} AS {key.name}" for key in keys)]
    groups = f"SELECT {', '.join(items + [f'{call.sql} AS {name}' for name, call in totals.items()])}" \
             f" {rows.clauses()} GROUP BY {', '.join(str(place + 1) for place in range(len(items)))}"
    if fill_width and query.chance(0.3):
        query.features.add("FILL")
        limit = rng.choice([None, None, fill_width, 2 * fill_width + 1, 5000])
        group_by += " FILL" + (f" FOR {interval(rng, limit)}" if limit else "")
        groups = filled(groups, fill_width, [key.name for key in keys],
                        {name: call.when_empty for name, call in totals.items()}, limit)
    key_columns = [result_column(query, key.name, key.kind, key.sql, is_key=True) for key in keys]
    results = [result_column(query, name, call.kind, call.sql) for name, call in totals.items()]
    source = either(rows.clauses().removeprefix("FROM ") + group_by, f"({groups})")
    return Rows(source, (*bounds, *key_columns, *results), condition_keyword=either("HAVING", "WHERE"),
                conditions=(condition(rng, results),) if query.chance(0.2) else (),
                takes_more_items=not group_by.startswith(" GROUP BY ALL"),
                due=f"_end + {span(rows.delay - 1)}")


def group_by_clause(query, parts, allows_all):
    """`parts` are the first items of the select, in order."""
    if allows_all and query.chance(0.3):
        return " GROUP BY ALL"
    if query.chance(0.25):
        return clause("GROUP BY", [str(place + 1) for place in range(len(parts))])
    spelled = [alias_or_expression(query.rng, part.name, part.sql) for part in parts]
    return clause("GROUP BY", query.rng.sample(spelled, len(spelled)))


def with_time(rows, time, delay, identity, keys, grid=None):
    return rows.but(time=time, delay=delay, is_bound=True, grid=grid,
                    unique=tuple({bound.name, *(key.name for key in keys)} for bound in identity))


def by_bucket(query, rows, allows_all, grid=None):
    query.features.add("bucket")
    grid = grid or random_bucket(query.rng)
    fill_width = rows.inputs and grid.size  # After another stage, the last window to fill is in doubt.
    rows = query.judge(rows, grid.late_rule())
    keys = random_keys(query, rows)
    is_taken = any(column.name == "t" for column in rows.columns) or rows.is_join
    name, call = query.fresh("t") if is_taken else "t", bucket_call(query.rng, grid, rows.time.sql)
    bound = result_column(query, name, "time", call, "_start")
    group_by = group_by_clause(query, [Column(name, "time", call), *keys], allows_all)
    result = grouped(query, rows, [bound], keys, group_by, call, f"{call} + {span(grid.size)}", fill_width)
    return with_time(result, bound, rows.delay + grid.size, [bound], keys, grid)


def by_earlier_bound(query, rows, allows_all):
    query.features.add("GROUP BY a bound")
    keys, time = random_keys(query, rows), rows.time
    bound = result_column(query, time.name, "time", time.sql, "_start")
    group_by = group_by_clause(query, [time, *keys], allows_all)
    result = grouped(query, rows, [bound], keys, group_by, time.sql, f"{time.sql} + {span(1)}")
    return with_time(result, bound, rows.delay, [bound], keys, rows.grid)


def window_bounds(query):
    bounds = {"window_start": "_start", "window_end": "_end", "window_time": f"(_end - {span(1)})"}
    return [result_column(query, query.fresh("t"), "time", bound, inner) for bound, inner in bounds.items()]


def table_function(query, function, arguments):
    call = f"{function}({', '.join(arguments)})"
    return query.rng.choice([call, f"TABLE({call})"])


def by_window_function(query, stage):
    rng = query.rng
    function, step = rng.choice(["TUMBLE", "HOP", "CUMULATE"]), rng.choice(WIDTHS[1:6])
    query.features.add(function)
    grid = Grid(function, step, step * (1 if function == "TUMBLE" else rng.randint(2, 4)), rng.choice([0, 0, 250]))
    rows = query.read(stage, by_name=True)
    copies, start, end, is_joined = grid.windows(rows.time.sql, rows.watermark if rows.inputs else UNKNOWN_TIME)
    lengths = [grid.step] * (function != "TUMBLE") + [grid.size] + [grid.offset] * bool(grid.offset)
    call = table_function(query, function, [f"TABLE {rows.source}", f"DESCRIPTOR({rows.time.sql})",
                                            *(interval(rng, length) for length in lengths)])
    source = either(call, f"(SELECT * FROM {rows.source}{copies} WHERE {is_joined})")
    fill_width = function == "TUMBLE" and rows.inputs and grid.size
    rows = query.judge(rows, grid.late_rule()).but(source=source)
    if query.chance(0.2):
        query.filters_events |= bool(stage.rows.inputs)
        rows = rows.but(conditions=(condition(rng, rows.columns),))
    keys, bounds = random_keys(query, rows), window_bounds(query)
    places = rng.choice([[0, 1], [0, 1], [0, 1, 2], [1], [1] if function == "CUMULATE" else [0]])
    selected = [bounds[place] for place in places]
    group_by = clause("GROUP BY", [for_weir(bound.definition) for bound in selected] + [key.sql for key in keys])
    result = grouped(query, rows, selected, keys, group_by, start, end, fill_width)
    place = rng.choice(places)
    identity = [bound for bound in selected if function != "CUMULATE" or bound is not bounds[0]]
    return with_time(result, bounds[place], rows.delay + (grid.size, 0, 1)[place], identity, keys)


def by_session(query, stage):
    """An odd gap between even times: whether a session that is just touched is still open depends on other keys."""
    query.features.add("SESSION")
    query.has_even_times = True
    gap = query.rng.choice([501, 1501, 4001])
    rows = query.judge(query.read(stage, by_name=True), IN_DOUBT)
    keys, bounds = random_keys(query, rows, computed=False), window_bounds(query)[:2]
    names = [key.sql for key in keys]
    table = f"TABLE {rows.source}" + (f" PARTITION BY ({', '.join(names)})" if names else "")
    call = table_function(query, "SESSION", [table, f"DESCRIPTOR({rows.time.sql})", interval(query.rng, gap)])
    rows = rows.but(source=either(call, with_sessions(rows.source, rows.time.sql, names, gap)))
    group_by = clause("GROUP BY", ["window_start", "window_end", *names])
    result = grouped(query, rows, bounds, keys, group_by, "_first", f"_last + {span(gap)}")
    return with_time(result, bounds[1], 0, bounds, keys)


def final_totals(query, rows):
    query.features.add("EMIT FINAL")
    due = AT_ONCE if rows.inputs else UNKNOWN_TIME
    rows = query.judge(rows, NEVER_LATE)
    keys = random_keys(query, rows)
    group_by = group_by_clause(query, keys, allows_all=bool(keys))
    result = grouped(query, rows.but(time=None), [], keys, group_by, UNKNOWN_TIME, UNKNOWN_TIME)
    # Whether HAVING tests each running row or only the last is in doubt.
    return result.but(conditions=(), last_clauses=either(" EMIT FINAL", ""), due=due)


def after_each_event(query, stage):
    """A running total, or Esper's length window."""
    query.features.add("Esper's form")
    rows = query.judge(query.read(stage, by_name=True), NEVER_LATE)
    keys, length = random_keys(query, rows, computed=False), query.rng.choice([None, 1, 3, 8])
    names = [key.sql for key in keys]
    window = (f"#groupwin({', '.join(names)})" * bool(keys) + f"#length({length})") if length else ""
    frame = f"ROWS {length - 1 if length else 'UNBOUNDED'} PRECEDING"
    over = f" OVER ({clause('PARTITION BY', names)} ORDER BY {rows.arrival} {frame})"
    calls = [aggregate(query.rng, rows.columns, duckdb_over=over) for _ in range(query.rng.randint(1, 3))]
    totals = [Column(query.fresh("v"), call.kind, call.sql, definition=call.sql) for call in calls]
    return Rows(rows.source + either(window + clause("GROUP BY", names), ""),
                (*(dataclasses.replace(key, definition=key.sql) for key in keys), *totals),
                takes_more_items=False, arrival=rows.arrival, due=rows.due)
