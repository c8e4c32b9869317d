"""Streaming SQL on frames and files, with the rows that the same query gives live.

`query` runs a query over tables and files, and `Stream` takes events as they come. Both give a `Result`, which
pyarrow, pandas, Polars and DuckDB can read.
"""
import os

from . import _native
from ._errors import CheckpointError, DataWarning, Error, InputError, OptionError, QueryError
from ._query import query
from ._result import Report, Result
from ._stream import Stream

__version__: str = _native.version
__all__ = [
    "CheckpointError", "DataWarning", "Error", "InputError", "OptionError", "QueryError", "Report", "Result", "Stream",
    "query",
]

# A wheel brings the time zones, for a machine that has none.
if not os.path.isdir("/usr/share/zoneinfo"):
    os.environ.setdefault("TZDIR", os.path.join(os.path.dirname(__file__), "zoneinfo"))

for _name in __all__:
    globals()[_name].__module__ = __name__
