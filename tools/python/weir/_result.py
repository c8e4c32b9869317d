"""The rows that a query gave, and its counts."""
import dataclasses
import datetime
import decimal
import html
import json
import re
import zoneinfo
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from . import _native

_SHOWN_AT_EACH_END = 5
_SHOWN_CHARACTERS = 40


@dataclasses.dataclass(frozen=True)
class Report:
    """What became of the events. The counts are those of the command's `--stats`."""

    accepted: int
    """Events taken in, the filtered and the late among them."""
    skipped: int
    """Bad rows passed over, under `on_error="skip"`."""
    filtered: int
    late: int
    """Events whose windows had all closed."""
    discarded: int
    """Events that the stop left unreleased."""
    rows: int
    partial_rows: int
    """Those of `rows` that the stop released."""
    stages: list[dict[str, Any]] = dataclasses.field(repr=False)
    """The `name`, `in` and `out` of each."""
    notes: list[str]
    """What was inferred, and what in the query may surprise its author."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def report_of(stats: str, notes: Iterable[str] = ()) -> Report:
    counts = json.loads(stats) | {"notes": list(notes)}
    return Report(*(counts[field.name] for field in dataclasses.fields(Report)))


def _zone_named(name: str) -> datetime.tzinfo | None:
    if name[:1] in ("+", "-"):
        return datetime.datetime.strptime(name, "%z").tzinfo
    return datetime.timezone.utc if name == "UTC" else zoneinfo.ZoneInfo(name) if name else None


def _datetime_of(nanoseconds: int, zone: datetime.tzinfo | None) -> datetime.datetime:
    time = datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=nanoseconds // 1000)
    return time if zone is None else time.replace(tzinfo=datetime.timezone.utc).astimezone(zone)


def _converter(kind: str, zone_name: str | None) -> Callable[[Any], Any] | None:
    if zone_name is None:
        return decimal.Decimal if kind.startswith("decimal") else None
    zone = _zone_named(zone_name)
    return lambda nanoseconds: _datetime_of(nanoseconds, zone)


def _text_of(value: Any, zone: str | None) -> str:
    if value is None:
        return "null"
    if zone is not None:
        whole = _datetime_of(value, _zone_named(zone)).isoformat(" ", "seconds")
        return whole[:19] + re.sub(r"\.?(000)+$", "", f".{value % 10**9:09}") + whole[19:]
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"


class Result:
    """Rows, held as Arrow. `pl.DataFrame(result)`, `pa.table(result)` and DuckDB read it without a copy."""

    def __init__(self, rows: _native.Rows, report: Report) -> None:
        self._rows = rows
        self.report = report
        """The counts of the run, or of a stream so far."""

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def _columns(self) -> "list[_native.Column]":
        return self._rows.columns()

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return [name for name, _, _ in self._columns]

    def __arrow_c_schema__(self) -> object:
        return self._rows.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.stream()

    def to_arrow(self) -> Any:
        """As a `pyarrow.Table`."""
        import pyarrow
        return pyarrow.table(self)

    def to_polars(self) -> Any:
        """As a `polars.DataFrame`."""
        import polars
        return polars.DataFrame(self)

    def to_pandas(self) -> Any:
        """As a `pandas.DataFrame`, by way of pyarrow. Integers with nulls become `Int64`, and so keep their digits."""
        import pandas
        table = self.to_arrow()
        frame = table.to_pandas()
        for index, (_, kind, _) in enumerate(self._columns):
            column = table.column(index)
            if kind == "long" and column.null_count and "int" in str(column.type):
                exact = pandas.Int64Dtype().__from_arrow__(column.cast("int64"))
                frame.isetitem(index, exact)
        return frame

    def to_pylist(self) -> list[dict[str, Any]]:
        """As a dict for each row. It needs no library, and a `datetime` keeps only the microseconds."""
        columns = []
        for index, (_, kind, zone) in enumerate(self._columns):
            values, convert = self._rows.values(index, 0, len(self)), _converter(kind, zone)
            columns.append([None if value is None else convert(value) for value in values] if convert else values)
        names = self.columns
        return [dict(zip(names, row)) for row in zip(*columns)]

    def _shown(self) -> list[list[str]]:
        """Each column's name, its type, and its first and last values."""
        count, ends = len(self), _SHOWN_AT_EACH_END
        parts = [(0, count)] if count <= 4 * ends else [(0, ends), (count - ends, count)]
        columns = []
        for index, (name, kind, zone) in enumerate(self._columns):
            texts = [[_text_of(value, zone) for value in self._rows.values(index, *part)] for part in parts]
            columns.append([name, kind, *texts[0], *(["…", *texts[1]] if len(texts) > 1 else [])])
        return columns

    def _footer(self) -> list[str]:
        return [f"{len(self):,} row{'' if len(self) == 1 else 's'}", *(f"note: {note}" for note in self.report.notes)]

    def __repr__(self) -> str:
        columns = []
        for (_, kind, _), cells in zip(self._columns, self._shown()):
            cells = [cell if cell.isprintable() else repr(cell)[1:-1] for cell in cells]
            width = max(map(len, cells))
            pad = str.ljust if kind in ("string", "timestamp", "bool") else str.rjust
            columns.append([pad(cell, width) for cell in [*cells[:2], "-" * width, *cells[2:]]])
        return "\n".join([*("  ".join(line).rstrip() for line in zip(*columns)), *self._footer()])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Iterable[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        names, kinds, *rows = zip(*self._shown())
        body = "".join(line("td", row) for row in rows)
        footer = "<br>".join(map(html.escape, self._footer()))
        return (f"<table><thead>{line('th', names)}{line('td', kinds)}</thead><tbody>{body}</tbody></table>"
                f"<small>{footer}</small>")
