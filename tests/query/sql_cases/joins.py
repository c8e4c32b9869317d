"""Joins: as-of, over an interval, at equal times, with a lookup, and Esper's unidirectional."""
import dataclasses

from .dialects import either, shifted, span
from .events import LOOKUP, table_stage
from .expressions import COMPARABLE, condition, of_kind, random_keys
from .rows import Rows
from .translation import AT_ONCE, BEHIND_THE_WATERMARK, NEVER_LATE, asof_join

MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def comparison(rng, left, operator, right):
    return rng.choice([f"{left} {operator} {right}", f"{right} {MIRRORED[operator]} {left}"])


def key_pairs(query, left, right):
    pairs = []
    for key in random_keys(query, right, computed=False):
        alike = [column for column in of_kind(left.columns, key.kind) if column.is_key]
        partners = [column for column in alike if column.name == key.name] or of_kind(alike, "long")
        pairs += [(query.rng.choice(partners), key)] if partners else []
    return pairs


def equalities(rng, pairs):
    return [comparison(rng, left.sql, "=", right.sql) for left, right in pairs]


def extra_conditions(query, left, right):
    rng = query.rng
    pairs = [(mine, other) for mine in of_kind(left.columns, *COMPARABLE)
             for other in of_kind(right.columns, mine.kind)]
    forms = [condition(rng, left.columns), condition(rng, right.columns)]
    forms += [f"{mine.sql} {rng.choice(['<', '>=', '<>'])} {other.sql}"
              for mine, other in rng.sample(pairs, min(len(pairs), 2))]
    return rng.sample(forms, rng.choice([0, 0, 1, 2]))


def unqualified(rows, names):
    columns = {column.name: dataclasses.replace(column, sql=either(column.name, column.sql))
               if column.name in names else column for column in rows.columns}
    return rows.but(columns=tuple(columns.values()), time=rows.time and columns[rows.time.name])


def on_or_using(query, left, conditions, using=None):
    """Returns the clause, and `left` as it is known after it. `using` may hold the pairs that `conditions` match."""
    on = f"ON {' AND '.join(query.rng.sample(conditions, len(conditions)))}"
    if using and all(mine.name == other.name for mine, other in using) and query.chance(0.6):
        query.features.add("USING")
        names = list(dict.fromkeys(mine.name for mine, _ in using))
        return either(f"USING ({', '.join(names)})", on), unqualified(left, names) if query.chance(0.7) else left
    return on, left


def joined(query, left, right, join, matches_once):
    names = {column.name: query.fresh("r") for column in right.columns}
    columns = (*left.columns, *(dataclasses.replace(column, name=names[column.name]) for column in right.columns))
    pairs = tuple(mine | {names[name] for name in other} for mine in left.unique for other in right.unique)
    return left.but(source=f"{left.source} {join}", columns=columns, arrival=None, is_join=True,
                    unique=left.unique if matches_once else pairs)


def joined_in_time(query, left, right, join, reach, matches_once):
    """`reach` is how far after a left row its partners can lie."""
    delay = max(left.delay, reach + right.delay)
    reads_events = left.reads_events or bool(left.inputs or right.inputs)
    left, right = query.judge(left, BEHIND_THE_WATERMARK), query.judge(right, BEHIND_THE_WATERMARK)
    return joined(query, left, right, join, matches_once).but(
        delay=delay, due=f"{left.time.sql} + {span(delay)}", reads_events=reads_events)


def as_of(query, left, right, alias, pairs, allows_using):
    query.features.add("ASOF JOIN")
    rng = query.rng
    side, operator = rng.choice(["", "LEFT "]), rng.choice([">=", ">=", ">"])
    shift = rng.choice([0, 0, 0, 0, -3000, -250, 500, 2000])
    conditions = equalities(rng, pairs)
    conditions.append(comparison(rng, shifted(rng, left.time.sql, shift), operator, right.time.sql))
    using = allows_using and operator == ">=" and not shift and [*pairs, (left.time, right.time)]
    tie_break = right.tie_break([key for _, key in pairs])
    on, left = on_or_using(query, left, conditions, using)
    join = either(f"ASOF {side}JOIN {right.source} {on}",
                  asof_join(side, right.source, alias, conditions, right.time.sql, tie_break))
    never_waits = left.inputs and right.inputs and operator == ">" and not shift and not query.lateness
    rows = joined_in_time(query, left, right, join, shift, matches_once=True)
    return rows.but(due=AT_ONCE) if never_waits else rows


def over_interval(query, left, right, pairs):
    query.features.add("interval JOIN")
    rng, mine, other = query.rng, left.time.sql, right.time.sql
    low = rng.choice([-3000, -1000, -250, 0, 0, 500])
    high = low + rng.choice([250, 1000, 3000] if pairs else [250, 1000])
    bounds = [f"{other} BETWEEN {shifted(rng, mine, low)} AND {shifted(rng, mine, high)}"]
    if query.chance(0.15):
        bounds = [f"{mine} BETWEEN {shifted(rng, other, -high)} AND {shifted(rng, other, -low)}"]
    elif query.chance(0.6):
        bounds = [comparison(rng, other, rng.choice([">", ">="]), shifted(rng, mine, low)),
                  comparison(rng, shifted(rng, other, -high), rng.choice(["<", "<="]), mine)]
    on, left = on_or_using(query, left, equalities(rng, pairs) + bounds + extra_conditions(query, left, right))
    join = f"{rng.choice(['', 'INNER ', 'LEFT ', 'LEFT '])}JOIN {right.source} {on}"
    return joined_in_time(query, left, right, join, high, matches_once=False)


def at_equal_times(query, left, right, pairs, allows_using):
    query.features.add("JOIN at equal times")
    pairs, extra = [(left.time, right.time), *pairs], extra_conditions(query, left, right)
    on, left = on_or_using(query, left, equalities(query.rng, pairs) + extra, allows_using and not extra and pairs)
    join = f"{query.rng.choice(['', 'LEFT '])}JOIN {right.source} {on}"
    return joined_in_time(query, left, right, join, 0, matches_once=False)


def with_stream(query, left, stage, allows_using):
    alias = query.fresh("b")
    right = query.read(stage, alias)
    pairs = key_pairs(query, left, right)
    if query.chance(0.7 if left.grid and left.grid == right.grid else 0.08):
        return at_equal_times(query, left, right, pairs, allows_using)
    if right.tie_break([key for _, key in pairs]) and query.chance(0.6):
        return as_of(query, left, right, alias, pairs, allows_using)
    return over_interval(query, left, right, pairs)


def with_lookup(query, left):
    query.features.add("lookup JOIN")
    rng = query.rng
    right = query.read(table_stage(query, LOOKUP), query.fresh("b"))
    mine = rng.choice([column for column in left.columns if column.name == "sym"] or lookup_keys(left))
    pairs = [(mine, next(column for column in right.columns if column.name == ("sym", "lot")[mine.kind == "long"]))]
    extra = extra_conditions(query, left, right)
    on, left = on_or_using(query, left, equalities(rng, pairs) + extra, not extra and pairs)
    join = f"{rng.choice(['', 'LEFT '])}JOIN {right.source} {on}"
    return joined(query, query.judge(left, NEVER_LATE), right, join, matches_once=False)


def lookup_keys(rows):
    return of_kind(rows.columns, "text", "long")


def unidirectional(query, events):
    """The two kinds of event in one input, so that their order of arrival is beyond doubt."""
    query.features.add("unidirectional")
    left, right = query.judge(query.read(events, "a"), NEVER_LATE), query.read(events, "b")
    key = query.rng.choice([None, "sym", "venue", "qty"])
    window = f"#unique({key}) as b where a.{key} = b.{key}" if key else "#lastevent as b"
    weir = f"{events.name}(kind = 'trade') as a unidirectional, {events.name}(kind = 'quotation'){window}"
    conditions = ["a.kind = 'trade'", "b.kind = 'quotation'", "b.id < a.id"] + [f"a.{key} = b.{key}"] * bool(key)
    latest = asof_join("", right.source, "b", conditions, "b.id", "b.id")
    columns = joined(query, left, right, "", matches_once=True).columns
    return Rows(either(weir, f"{left.source} {latest}"), columns, unique=left.unique, arrival=left.arrival)
