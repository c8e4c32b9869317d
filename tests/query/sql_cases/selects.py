"""Gives rows their items, which makes them a stage."""
import dataclasses
import re

from .dialects import either, for_weir, shifted
from .expressions import NUMERIC, condition, some_kind, value
from .rows import Column, Stage
from .translation import NEVER_LATE

KINDS = NUMERIC + ("text",)


def filtered(query, rows):
    if not query.chance(0.25):
        return rows
    query.filters_events |= bool(rows.inputs) or rows.reads_events
    return rows.but(conditions=(*rows.conditions, condition(query.rng, rows.columns)))


def computed_column(query, rows):
    kind = some_kind(query.rng, rows.columns, KINDS)
    name, expression = query.value_name(), value(query.rng, rows.columns, kind)
    return Column(name, kind, either(name, f"({expression})"), definition=expression)


def filtered_by_alias(query, rows):
    query.filters_events |= bool(rows.inputs) or rows.reads_events
    column = computed_column(query, rows)
    return rows.but(columns=(*rows.columns, column), conditions=(*rows.conditions, condition(query.rng, [column])))


def item(query, rows, column):
    expression = column.definition or column.sql
    qualifier = r"(\w+\.)?" * rows.is_join
    if re.fullmatch(qualifier + re.escape(column.name), for_weir(expression)):
        return expression + either("", f" AS {column.name}")
    omits_as = column.name.isalnum() and query.chance(0.1)
    return f"{expression} {either('', 'AS ') if omits_as else 'AS '}{column.name}"


def select_text(rows, items, weir_items=None):
    hidden = f"{rows.arrival or 'NULL'} AS _arrival, {rows.watermark} AS _watermark, {rows.due} AS _due"
    return f"SELECT {either(weir_items or ', '.join(items), ', '.join([*items, hidden]))} {rows.clauses()}"


def with_copy_of_time(query, rows):
    shift, old = query.rng.choice([0, -2000, -250, 1000, 7000]), rows.time
    expression = shifted(query.rng, old.sql, shift)
    time = Column(query.fresh("t"), "time", expression, definition=expression)
    unique = tuple(names - {old.name} | {time.name} for names in rows.unique if old.name in names)
    if shift:
        query.features.add("shifted time")
        rows = query.judge(rows, NEVER_LATE).but(is_bound=False, grid=None, delay=rows.delay - shift)
    return rows.but(columns=(*rows.columns, time), time=time, unique=unique + rows.unique)


def select(query, rows):
    if rows.takes_more_items:
        computed = [computed_column(query, rows) for _ in range(query.rng.choice([0, 0, 1, 2]))]
        if rows.time and query.chance(0.15):
            rows = with_copy_of_time(query, rows)
        rows = rows.but(columns=(*rows.columns, *computed))
    share = min(0.8, 6 / len(rows.columns))
    columns = [column for column in rows.columns if column.definition or column == rows.time
               or query.chance(0.9 if column.name in ("id", "sym") else share)] or rows.columns
    names = {column.name for column in columns}
    rows = rows.but(columns=tuple(columns), unique=tuple(unique for unique in rows.unique if unique <= names))
    return Stage(rows, select_text(rows, [item(query, rows, column) for column in columns]))


def of_one_kind(query, events, kind):
    alias = query.rng.choice(["", query.fresh("e")])
    rows = query.read(events, alias).but(conditions=(f"kind = '{kind}'",), inputs=(kind,))
    star = query.rng.choice(["*", f"{alias}.*"]) if alias else "*"
    return Stage(rows, select_text(rows, [column.sql for column in rows.columns], star))


def union_all(query, first, second):
    query.features.add("UNION ALL")
    rng = query.rng
    left, right = filtered(query, query.read(first)), filtered(query, query.read(second))
    if not (left.inputs and right.inputs):
        left, right = query.judge(left, NEVER_LATE), query.judge(right, NEVER_LATE)
    time = right.time and left.time
    columns = [column for column in left.columns if column.kind != "time" or column == time]
    namesakes = {(column.name, column.kind): column.sql for column in right.columns}
    others = [right.time.sql if column == time else
              namesakes.get((column.name, column.kind)) or value(rng, right.columns, column.kind) for column in columns]
    if not columns:
        columns, others = [Column(query.fresh("v"), "long", "1")], ["2"]
    items = [item(query, left, column) for column in columns]
    text = f"{select_text(left, items)} UNION ALL {select_text(right, others)}"
    columns = [dataclasses.replace(column, is_key=column.is_key and column.sql == other)
               for column, other in zip(columns, others)]
    return Stage(left.but(columns=tuple(columns), time=time, delay=max(left.delay, right.delay), is_bound=False,
                          grid=None, unique=(), arrival=None, inputs=left.inputs + right.inputs), text)
