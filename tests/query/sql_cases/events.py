"""The tables that queries read, and random contents for them."""
from .dialects import either
from .rows import EVENT_KINDS, Column, Rows, Stage

SCHEMAS = {
    "events": "ts timestamp, id long, kind string, sym string, venue string, px double, qty long, note string",
    "trades": "ts timestamp, id long, sym string, venue string, px double, qty long, note string",
    "quotes": "id long, sym string, bid double, ask double, ts timestamp, qty long",
    "symbols": "sym string, id long, sector string, lot long, tick double",
}
LOOKUP = "symbols"
KINDS = {"timestamp": "time", "long": "long", "string": "text", "double": "exact"}
KEYS = {"kind", "sym", "venue", "qty", "sector", "lot"}
# Text of up to 7 bytes is kept in a row's own word, so the lengths lie on both sides of that.
SYMBOLS = ["A", "B", "SEVEN.7", "EIGHT..8", "LONG.SYMBOL.C", "LONG.SYMBOL.D"]
NOTES = ["", "ok", "zéro", "partial fill", "partial refill", "cancelled by the venue, " * 4]


def fields(schema):
    return [field.split() for field in schema.split(", ")]


def table_stage(query, table):
    query.tables.add(table)
    columns = {name: Column(name, KINDS[kind], name, name in KEYS) for name, kind in fields(SCHEMAS[table])}
    unique = [{"id"}] + [{"ts"}] * (table != LOOKUP and not query.has_ties)
    rows = Rows("", tuple(columns.values()), time=columns.get("ts"), unique=tuple(unique), arrival="_arrival",
                inputs=(table,))
    any_name = query.rng.choice(["events", "trades", "T"])
    return Stage(rows, name=either(any_name, table) if query.has_one_input else table)


def input_stage(query):
    return table_stage(query, "events" if query.has_one_input else query.rng.choice(["trades", "quotes"]))


def random_times(query, start):
    rng, lateness = query.rng, query.lateness
    tick = 2 if query.has_even_times else 1
    late_share = rng.choice([0, 0.05, 0.15]) if query.late_rule() else 0
    clock, times = start, []
    for _ in range(rng.choice([3, 40, 60, 80, 120])):
        if times and query.chance(late_share):
            time = clock - lateness - rng.choice([1, 250, 1000, rng.randrange(1, 15_000)])
        elif times and query.chance(0.25):
            time = clock - rng.choice([lateness, lateness // 500 * 250, rng.randint(0, lateness)])
        else:
            time = clock + rng.choice([0, 0, 1, 250, 500, 1000, rng.randrange(2000)]) + 12_000 * query.chance(0.02)
            time += -time % 250 * query.chance(0.6)  # Round times fall on the bounds of windows and frames.
        time += time % tick
        while not query.has_ties and time in times:
            time += tick
        clock = max(clock, time) if times else time
        times.append(time)
    return times


def random_record(query, table, symbols, **known):
    rng = query.rng

    def or_null(value):
        return None if query.chance(0.1) else value

    values = dict(known, kind=rng.choice(EVENT_KINDS), sym=or_null(rng.choice(symbols)),
                  venue=rng.choice(["X", "NORTHERN.EXCHANGE"]), note=or_null(rng.choice(NOTES)),
                  sector=or_null(rng.choice(["tech", "consumer staples"])))
    values.update({name: or_null(rng.randint(-1, 6)) for name in ("qty", "lot")})
    values.update({name: or_null(rng.randint(388, 412) / 4) for name in ("px", "bid", "ask", "tick")})
    return {name: values[name] for name, _ in fields(SCHEMAS[table])}


def random_tables(query):
    """In each table, `id` counts the arrivals."""
    rng = query.rng
    symbols = rng.sample(SYMBOLS, rng.randint(2, 5))
    start = rng.choice([1_700_000_000_000] * 7 + [-30_000]) + rng.randrange(60) * 500
    tables = {}
    for table in sorted(query.tables):
        times = [None] * rng.randint(1, 7) if table == LOOKUP else random_times(query, start)
        tables[table] = [random_record(query, table, symbols, id=id, ts=time) for id, time in enumerate(times, 1)]
    return tables
