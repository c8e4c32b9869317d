"""A query that takes events as they come."""
import datetime
import os
import threading
from collections.abc import Callable, Mapping
from typing import Any, Literal

from . import _native
from ._errors import Error, OptionError, warn
from ._options import options_of, text_of
from ._query import text_of_query
from ._result import Report, Result, report_of
from ._tables import is_column, table_of

_OPTIONS = ["time", "time_unit", "lateness", "max_jump", "on_error", "on_stop", "meta", "time_output", "workers",
            "cpus", "wait", "memory_limit"]


def _read_schema(schema: Any) -> tuple[str, dict[str, str]]:
    """Its text, and the zones of its timestamps, if it has those."""
    if isinstance(schema, str) or (isinstance(schema, Mapping) and all(isinstance(k, str) for k in schema.values())):
        return text_of(schema), {}
    if hasattr(schema, "__arrow_c_schema__"):
        columns = _native.columns_of_schema(schema.__arrow_c_schema__())
    else:
        columns = table_of(schema, "<schema>").columns()
    columns = [column for column in columns if not column[0].startswith("__index_level_")]  # pandas' own.
    zones = {name: zone for name, _, zone in columns if zone is not None}
    return text_of({name: kind for name, kind, _ in columns}), zones


def _no_events(names: list[str], zones: Mapping[str, str]) -> _native.Table:
    table = _native.Table("<schema>")
    for name in names:
        table.add_buffers(name, f"tsn:{zones[name]}" if name in zones else "n", 0, 0, [])
    return table


class Stream:
    """A query that runs while events are pushed to it. Each call returns the rows that have become due.

    `schema` is such as `"ts timestamp, sym string, px double"`, or an Arrow schema, or a frame that has the columns.
    `options` mean what they do to `query`: `time`, `time_unit`, `lateness`, `max_jump`, `on_error`, `on_stop`,
    `meta`, `time_output`, `workers`, `cpus`, `wait` and `memory_limit`. A time that is a number is nanoseconds,
    unless `time_unit` says otherwise.

    Only `stop` gives the unfinished windows. Leaving a `with` block, or dropping the stream, just ends its threads.
    Calls from several threads take turns.
    """

    def __init__(self, sql: "str | os.PathLike[str]", schema: Any, **options: Any) -> None:
        self._start(sql, schema, options, None)

    @classmethod
    def resume(cls, path: "str | os.PathLike[str]", sql: "str | os.PathLike[str]", schema: Any,
               **options: Any) -> "Stream":
        """Goes on from what `save` wrote, here or in C++. The query, schema and lateness must be the same."""
        stream = cls.__new__(cls)
        stream._start(sql, schema, options, os.fspath(path))
        return stream

    def _start(self, sql: "str | os.PathLike[str]", schema: Any, options: dict[str, Any], path: str | None) -> None:
        arguments = options_of(options, _OPTIONS, "Stream()")
        declared, zones = _read_schema(schema)
        engine = _native.Stream(text_of_query(sql), declared, arguments, path)
        self._engine: _native.Stream | None = engine
        self._names = engine.names()
        if zones:  # Results have the zone of the first push.
            engine.push(_no_events(self._names, zones))
        self._on_stop = options.get("on_stop") or "emit"
        self._turn = threading.Lock()
        self._report = report_of(engine.stats())

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *exception: object) -> None:
        with self._turn:
            self._engine = None

    @property
    def report(self) -> Report:
        """The counts as of the last call, those from before a checkpoint among them."""
        return self._report

    def push(self, events: Any) -> Result:
        """Takes a frame, a dict of arrays, or one event as a dict, in which a missing key is null.

        Values are converted to the schema's types, and other columns are ignored. If one cannot be converted, this
        raises `InputError` and takes none of the events. After any other bad row, only `stop` is left.
        """
        table = table_of(self._columns_in(events) if isinstance(events, Mapping) else events, "<batch>")
        return self._give(lambda engine: engine.push(table))

    def _columns_in(self, given: Mapping[Any, Any]) -> Mapping[str, Any]:
        """As everywhere, a name that is not there as it is spelled may be there in another letter case."""
        others = {str(key).lower(): key for key in given if key not in self._names}
        keys = {name: name if name in given else others.get(name.lower()) for name in self._names}
        values = {name: given[key] for name, key in keys.items() if key is not None}
        if not values:
            raise OptionError(f"the event has none of the schema's columns: {', '.join(self._names)}")
        return values if any(map(is_column, values.values())) else {name: [values.get(name)] for name in self._names}

    def advance_to(self, time: datetime.datetime | int | str) -> Result:
        """Moves the clock with no event, which closes the windows of a quiet stream. With no zone, a time is UTC."""
        return self._give(lambda engine: engine.advance_to(text_of(time)))

    def stop(self, on_stop: Literal["emit", "discard"] | None = None) -> Result:
        """Ends the stream, and gives its unfinished windows, or counts their events as discarded."""
        mode = on_stop or self._on_stop
        if mode not in ("emit", "discard"):
            raise OptionError(f"on_stop takes 'emit' or 'discard', not {mode!r}")
        return self._give(lambda engine: engine.stop(mode == "emit"))

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Writes a checkpoint, atomically. The stream runs on."""
        with self._turn:
            self._open_engine().save(os.fspath(path))

    def _open_engine(self) -> _native.Stream:
        if self._engine is None:
            raise Error("the stream ended with its `with` block")
        return self._engine

    def _give(self, step: Callable[[_native.Stream], _native.Rows]) -> Result:
        with self._turn:
            engine = self._open_engine()
            before = self._report
            try:
                rows = step(engine)
            finally:
                now = self._report = report_of(engine.stats())
        result = Result(rows, now)
        if late := now.late - before.late:
            warn(f"left out {late} late row{'s' * (late > 1)}, whose windows had closed; see lateness", result, 3)
        if skipped := now.skipped - before.skipped:
            warn(f"skipped {skipped} bad row{'s' * (skipped > 1)}", result, 3)
        return result
