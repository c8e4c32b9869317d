"""Runs a case in DuckDB."""
import duckdb

from .dialects import span
from .events import fields
from .translation import AT_ONCE

TYPES = {"timestamp": "BIGINT", "long": "BIGINT", "string": "VARCHAR", "double": "DOUBLE"}


def connect():
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def load(database, files, schemas, lateness, late_rule):
    """Makes a table of each file, less its late events, and returns how many those were.

    An input's own clock decides that: in a merge by time, another input is never ahead of a straggler's own.
    """
    late, times = 0, []
    for table, path in files.items():
        types = {name: TYPES[kind] for name, kind in fields(schemas[table])}
        records = f"read_json('{path}', format = 'newline_delimited', columns = {types})"
        if "ts" not in types:
            database.execute(f"CREATE OR REPLACE TABLE {table} AS FROM {records}")
            continue
        clock = "max(ts) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"
        database.execute(f"""CREATE OR REPLACE TABLE {table} AS
            SELECT *, id AS _arrival, {clock} - {span(lateness)} AS _watermark, {AT_ONCE} AS _due
            FROM (SELECT * REPLACE (epoch_ms(ts) AS ts) FROM {records})""")
        late += database.execute(f"DELETE FROM {table} WHERE {late_rule}").fetchone()[0]
        times.append(f"SELECT ts FROM {table}")
    database.execute(f"""CREATE OR REPLACE TABLE _clock AS
        SELECT max(ts) AS ts, max(ts) - {span(lateness)} AS _watermark FROM ({' UNION ALL '.join(times)})""")
    return late
