"""Frames and dicts of arrays as tables that weir can read."""
import os
import sys
from collections.abc import Collection, Mapping
from typing import Any

from . import _native
from ._columns import column_of


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def is_table(value: object) -> bool:
    """Whether it is surely a table, and not one column."""
    return isinstance(value, Mapping) or any(hasattr(type(value), name) for name in ("columns", "schema"))


def is_column(value: object) -> bool:
    if isinstance(value, (str, bytes, Mapping)):
        return False
    return isinstance(value, Collection) or hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")


def load(table: _native.Table) -> _native.Table:
    while table.load_more():
        pass
    return table


def _add_arrow(table: _native.Table, data: Any, column: str | None) -> bool:
    if hasattr(data, "__arrow_c_stream__"):
        table.add_stream(data.__arrow_c_stream__(), column)
    elif hasattr(data, "__arrow_c_array__"):
        schema, values = data.__arrow_c_array__()
        table.add_array(schema, values, column)
    else:
        return False
    return True


def _is_pandas(data: object, kind: str) -> bool:
    return "pandas" in sys.modules and isinstance(data, getattr(sys.modules["pandas"], kind))


# What pandas raises without pyarrow, and for a column that pyarrow has no type for.
_REFUSALS = (ImportError, TypeError, ValueError, OverflowError, NotImplementedError)


def _add_column(table: _native.Table, name: str, values: Any) -> None:
    if not is_column(values):
        raise TypeError(f"the column {name!r} of {table.name} is a {type(values).__name__}, and not an array or a list")
    try:
        if _add_arrow(table, values, name):
            load(table)
            return
    except _REFUSALS:
        if not _is_pandas(values, "Series"):
            raise
    if _is_pandas(values, "Series"):
        missing = values.isna().to_numpy()
        is_plain = isinstance(values.dtype, sys.modules["numpy"].dtype)
        values = sys.modules["numpy"].ma.array(values.to_numpy(None if is_plain else object), mask=missing)
    table.add_buffers(name, *column_of(values))


def _add_pandas(table: _native.Table, frame: Any) -> None:
    try:
        is_added = _add_arrow(table, frame, None)
    except _REFUSALS:
        is_added = False
    if not is_added:
        for column, values in frame.items():
            _add_column(table, str(column), values)
    # pandas leaves out an index that is a range, even if it has a name.
    added = {name for name, _, _ in table.columns()}
    for level in frame.index.names:
        if level is not None and str(level) not in added:
            _add_column(table, str(level), frame.index.get_level_values(level).to_series())


def table_of(data: Any, name: str) -> _native.Table:
    """Its stream may be yet to be read."""
    table = _native.Table(name)
    if hasattr(type(data), "collect_schema") and not hasattr(data, "to_arrow"):
        data = data.collect()
    if _is_pandas(data, "DataFrame"):
        _add_pandas(table, data)
    elif isinstance(data, Mapping):
        for column, values in data.items():
            _add_column(table, str(column), values)
    elif not _add_arrow(table, data, None):
        raise TypeError(f"weir cannot read a {type(data).__name__}: give it a path, a dict of arrays, "
                        "or anything that has __arrow_c_stream__")
    return table
