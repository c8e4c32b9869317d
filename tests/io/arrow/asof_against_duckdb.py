"""Compares an as-of join of two Parquet files with DuckDB's. Both have a column `timestamp`.

usage: asof_against_duckdb.py WEIR TRADES QUOTES
"""
import subprocess
import sys

import duckdb
import pyarrow as pa

JOIN = 'SELECT t.*, q.bid, q.ask FROM trades t ASOF LEFT JOIN quotes q ON t.timestamp >= q.timestamp'

weir, trades, quotes = sys.argv[1:]
ours = pa.ipc.open_stream(subprocess.check_output(
    [weir, "run", JOIN, "--input", f"trades={trades}", "--input", f"quotes={quotes}", "--format", "arrow"])).read_all()
duckdb.read_parquet(trades).create_view("trades")
# Of quotes that share a time, weir takes the last, and DuckDB any.
duckdb.read_parquet(quotes, file_row_number=True).create_view("every_quote")
duckdb.sql("""CREATE VIEW quotes AS
              FROM every_quote QUALIFY file_row_number = max(file_row_number) OVER (PARTITION BY timestamp)""")
differences = duckdb.sql(f"(FROM ours EXCEPT ALL {JOIN}) UNION ALL ({JOIN} EXCEPT ALL FROM ours)")
if len(differences) > 0 or ours["bid"].null_count == len(ours):
    sys.exit(f"The rows differ, or none has a quote:\n{differences}")
print(f"{len(ours)} rows of the as-of join are DuckDB's")
