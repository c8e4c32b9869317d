"""Random scalar expressions. A rough double is never compared or made a key, since its last digit is free."""
from .dialects import either
from .events import SYMBOLS
from .rows import Column

COMPARABLE = ("long", "exact", "text")
NUMERIC = ("long", "exact", "rough")


def of_kind(columns, *kinds):
    return [column for column in columns if column.kind in kinds]


def constant(rng, kind):
    if kind == "text":
        return f"'{rng.choice(SYMBOLS)}'"
    if kind == "long":
        return str(rng.randint(-1, 5))
    number = str(rng.randint(392, 408) / 4)
    return either(number, f"{number}::DOUBLE")


def operand(rng, columns, kind):
    candidates = of_kind(columns, kind)
    return rng.choice(candidates).sql if candidates else constant(rng, kind)


def some_kind(rng, columns, kinds):
    return rng.choice([column.kind for column in of_kind(columns, *kinds)] or ["long"])


def condition(rng, columns, depth=1):
    if depth and rng.random() < 0.2:
        return f"({condition(rng, columns, depth - 1)} OR {condition(rng, columns, depth - 1)})"
    column = rng.choice(of_kind(columns, *COMPARABLE) or columns)
    forms = [f"{column.sql} IS NOT NULL"]
    if column.kind in COMPARABLE:
        other = constant(rng, column.kind)
        forms += [f"{column.sql} {rng.choice(['<>', '>', '>='])} {other}", f"{column.sql} IS DISTINCT FROM {other}",
                  f"({column.sql} IS NULL OR {column.sql} <> {other})"]
    if column.kind == "long":
        forms += [f"{column.sql} % 3 <> 1", f"{column.sql} BETWEEN 1 AND 60", f"{column.sql} NOT IN (2, 3)"]
    if column.kind == "text":
        forms += [f"{column.sql} NOT LIKE '%.C'"]
    return f"({rng.choice(forms)})" if depth == 0 else rng.choice(forms)


def value(rng, columns, kind):
    first, second = operand(rng, columns, kind), operand(rng, columns, kind)
    if rng.random() < 0.6:
        return first
    forms = [f"coalesce({first}, {constant(rng, kind)})", f"CASE WHEN {condition(rng, columns, 0)} THEN {first} END"]
    if kind == "text":
        forms += [f"({first} || '/' || {second})"]
    else:
        forms += [f"({first} + {second})", f"abs({first} - {constant(rng, kind)})", f"({first} * 2)"]
    if kind == "exact":
        forms += [f"({operand(rng, columns, 'long')})::double", f"floor({first})"]
    if kind == "rough":
        forms += [f"({operand(rng, columns, 'long')} / 3)"]
    times = of_kind(columns, "time")
    if kind == "long" and len(times) > 1:
        later, earlier = (column.sql for column in rng.sample(times, 2))
        forms += [either(f"({later} - {earlier})", f"(epoch_ms({later}) - epoch_ms({earlier}))")] * 3
    return rng.choice(forms)


def random_keys(query, rows, computed=True):
    """Often those that make the time unique, since only then can a later stage depend on the order of its rows."""
    rng = query.rng
    candidates = [column for column in rows.columns if column.is_key]
    names = {column.name for column in candidates} | {rows.time and rows.time.name}
    identifying = [unique for unique in rows.unique if unique <= names]
    if identifying and not rows.arrival and query.chance(0.6):
        return [column for column in candidates if column.name in identifying[0]]
    keys = rng.sample(candidates, min(len(candidates), rng.choice([0, 1, 1, 1, 2])))
    longs = of_kind(rows.columns, "long")
    if computed and longs and query.chance(0.15):
        keys.append(Column(query.fresh("k"), "long", f"{rng.choice(longs).sql} % 3", is_key=True))
    return keys
