"""A query over inputs that are all there already."""
import os
from collections.abc import Mapping
from typing import Any

from . import _native
from ._errors import OptionError, from_native, warn
from ._options import QUERY_OPTIONS, in_python_terms, options_of
from ._result import Result, report_of
from ._tables import is_path, is_table, load, table_of


def text_of_query(sql: "str | os.PathLike[str]") -> str:
    return _native.load_query(os.fspath(sql))


def _names_inputs(data: object, text: str) -> bool:
    """Whether it is a dict of inputs, and not of one table's columns."""
    if not isinstance(data, Mapping) or not data:
        return False
    streams = {name.lower() for name in _native.streams_of(text)}
    names_streams = all(str(name).lower() in streams for name in data)
    for value in data.values():
        first = value[0] if names_streams and isinstance(value, (list, tuple)) and value else value
        if is_path(first) or is_table(first):
            return True
    return names_streams and len(data) == len(streams) and all(
        hasattr(value, "__arrow_c_stream__") for value in data.values())


class _Inputs:
    """Gives each input a path. That of a table in memory is its name."""

    def __init__(self) -> None:
        self.tables: list[_native.Table] = []

    def paths_of(self, data: Any, name: str) -> list[str]:
        if not isinstance(data, (list, tuple)):
            return [self._path_of(data, f"<{name}>")]
        if not data:
            raise OptionError(f"the list of files for {name} is empty")
        if isinstance(data[0], Mapping) and not any(hasattr(value, "__len__") and not isinstance(value, str)
                                                    for value in data[0].values()):
            raise TypeError("weir takes columns and not rows: give it a dict of lists, or a frame")
        return [self._path_of(part, f"<{name}[{index}]>") for index, part in enumerate(data)]

    def _path_of(self, data: Any, name: str) -> str:
        if is_path(data):
            return os.fsdecode(data)
        # DuckDB ends one relation's stream when the next begins.
        if self.tables:
            load(self.tables[-1])
        self.tables.append(table_of(data, name))
        return name


def query(sql: "str | os.PathLike[str]", data: Any, *, lookups: Mapping[str, Any] | None = None,
          **options: Any) -> Result:
    """Runs a query to the end of its inputs, and returns its rows.

    `sql` is the text of the query, or a `.sql` file. `data` is one input, or a dict of them by the names that the
    query reads. An input is anything with `__arrow_c_stream__`, a dict of arrays, the path of a file that the
    command can read, or a list of those. `lookups` are tables with no time, by name.

    `options` are those of `weir run`, with `_` for `-`: `time="ts"`, `lateness="5s"`, `workers=2`, `meta=True`,
    and for one input alone `set={"quotes": {"time_unit": "ms"}}`.

    If the query uses time, a table in memory is put in order of it first, stably, unless `reorder=False`. Files
    are read as they are, unless `reorder=True`.

    Raises `QueryError`, `OptionError` and `InputError`. Rows that are late, or skipped as bad, give a `DataWarning`.
    """
    text = text_of_query(sql)
    sorts = options.get("reorder") is not False
    if isinstance(options.get("reorder"), bool):
        options["reorder"] = "all" if sorts else None
    arguments = options_of(options, QUERY_OPTIONS, "query()")
    inputs = _Inputs()
    is_named = _names_inputs(data, text)
    files = [] if is_named else inputs.paths_of(data, "data")
    for option, named in (("input", data if is_named else {}), ("lookup", lookups or {})):
        for name, one in named.items():
            arguments += [(option, f"{name}={path}") for path in inputs.paths_of(one, name)]
    # A file that turns out to need a wider type makes the run start again, with all its inputs.
    if inputs.tables and len(files) + sum(option in ("input", "lookup") for option, _ in arguments) > 1:
        load(inputs.tables[-1])

    outcome = _native.query(text, files, arguments, inputs.tables, sorts)
    result = Result(outcome.rows, report_of(outcome.stats, map(in_python_terms, outcome.notes)))
    for message in outcome.warnings:
        warn(in_python_terms(message), result, stacklevel=2)
    if outcome.errors:
        error = from_native(outcome.failure, "\n".join(outcome.errors).encode())
        error.result = result
        raise error
    return result
