"""Columns that have no Arrow interface, laid out as Arrow has them: NumPy's arrays, buffers and lists."""
import array
import datetime
import decimal
import itertools
import numbers
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
_MICROSECOND = datetime.timedelta(microseconds=1)
_MOST_DIGITS = 38
_NUMBER_FORMATS = {"i1": "c", "i2": "s", "i4": "i", "i8": "l", "u1": "C", "u2": "S", "u4": "I", "u8": "L",
                   "f4": "f", "f8": "g"}
_UNITS = {"s": "s", "ms": "m", "us": "u", "ns": "n"}


class Column(NamedTuple):
    form: str
    length: int
    nulls: int
    buffers: list[Any]


def unreadable(length: int) -> Column:
    """A column that is an error only if the query uses it."""
    return Column("?", length, 0, [])


def column_of(values: Any) -> Column:
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(values, numpy.ndarray):
        return _of_numpy(numpy, values)
    return _of_objects(list(values))


def _of_numpy(numpy: Any, values: Any) -> Column:
    if values.ndim != 1:
        return unreadable(len(values))
    kind, missing = values.dtype.kind, numpy.ma.getmask(values)
    if kind == "b":
        form, data = "b", numpy.packbits(numpy.asarray(values), bitorder="little")
    elif kind in "mM":
        unit = numpy.datetime_data(values.dtype)[0]
        unit = unit if unit in _UNITS else "s" if unit in ("Y", "M", "W", "D", "h", "m") else "ns"
        times = numpy.ascontiguousarray(values, f"{kind}8[{unit}]")
        form, data = f"ts{_UNITS[unit]}:" if kind == "M" else f"tD{_UNITS[unit]}", times.view("i8")
        missing = missing | numpy.isnat(times)
    elif (code := f"{kind}{values.dtype.itemsize}") in _NUMBER_FORMATS:
        form, data = _NUMBER_FORMATS[code], numpy.ascontiguousarray(values, code)
    else:
        return _of_objects(values.tolist())
    nulls = int(numpy.count_nonzero(missing))
    return Column(form, len(values), nulls, [numpy.packbits(~missing, bitorder="little") if nulls else None, data])


def _bits(flags: Sequence[bool]) -> bytes:
    digits = "".join("1" if flag else "0" for flag in reversed(flags))
    return int(digits or "0", 2).to_bytes(len(flags) // 8 + 1, "little")


def _plain(value: Any) -> Any:
    """None for each kind of missing value but a float's NaN, and Python's own types for NumPy's."""
    if type(value).__module__ == "numpy" and value.dtype.kind not in "mM":
        return value.item()
    if type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, decimal.Decimal) and value.is_nan()):
        return None
    return value


def _of_objects(values: list[Any]) -> Column:
    if not set(map(type, values)) <= {int, float, str, bool, type(None)}:
        values = [_plain(value) for value in values]
    present = [value for value in values if value is not None]
    if not present:
        return Column("n", len(values), len(values), [])
    if all(type(value).__module__ == "numpy" for value in present):
        numpy = sys.modules["numpy"]
        return column_of(numpy.array(values, numpy.array(present).dtype))
    laid_out = _lay_out(values, present)
    if laid_out is None:
        return unreadable(len(values))
    nulls = len(values) - len(present)
    valid = _bits([value is not None for value in values]) if nulls else None
    return Column(laid_out[0], len(values), nulls, [valid, *laid_out[1]])


def _lay_out(values: list[Any], present: list[Any]) -> tuple[str, list[Any]] | None:
    kinds = set(map(type, present))

    def are(*allowed: type) -> bool:
        return all(issubclass(kind, allowed) for kind in kinds)

    if are(bool):
        return "b", [_bits(values)]
    if are(str):
        texts = [(value or "").encode() for value in values]
        return "U", [array.array("q", itertools.accumulate(map(len, texts), initial=0)), b"".join(texts) + b"\0"]
    if are(int) and -2**63 <= min(present) and max(present) < 2**63:
        return "l", [array.array("q", [value or 0 for value in values])]
    if are(int, decimal.Decimal):
        return _lay_out_decimals([decimal.Decimal(value or 0) for value in values])
    if are(numbers.Real):
        return "g", [array.array("d", [0.0 if value is None else value for value in values])]
    if are(datetime.date):
        return _lay_out_times(values, present)
    if are(datetime.time) and not any(value.tzinfo for value in present):
        times = [value and datetime.datetime.combine(_EPOCH, value) for value in values]
        return "ttu", _lay_out_times(times, [_EPOCH])[1]
    if are(datetime.timedelta):
        return _lay_out_counts("tD{}", [(value or datetime.timedelta()) // _MICROSECOND for value in values],
                               [getattr(value, "nanoseconds", None) for value in values])
    return None


def _lay_out_decimals(values: list[decimal.Decimal]) -> tuple[str, list[Any]] | None:
    if not all(value.is_finite() and abs(value.adjusted()) <= _MOST_DIGITS for value in values):
        return None
    scale = max(0, *(-int(value.as_tuple().exponent) for value in values))
    units = [top * 10**scale // bottom for top, bottom in (value.as_integer_ratio() for value in values)]
    digits = max(scale, len(str(max(map(abs, units)))))
    if digits > _MOST_DIGITS:
        return None
    data = b"".join(value.to_bytes(16, "little", signed=True) for value in units)
    return f"d:{18 if digits <= 18 else _MOST_DIGITS},{scale}", [data]


def _lay_out_times(values: list[Any], present: list[Any]) -> tuple[str, list[Any]]:
    def microseconds(value: datetime.date) -> int:
        time = value if isinstance(value, datetime.datetime) else datetime.datetime.combine(value, datetime.time())
        return ((time if time.tzinfo else time.replace(tzinfo=datetime.timezone.utc)) - _EPOCH) // _MICROSECOND

    first_zone = getattr(present[0], "tzinfo", None)
    zone = "" if first_zone is None else getattr(first_zone, "key", "UTC")
    return _lay_out_counts("ts{}:" + zone, [0 if value is None else microseconds(value) for value in values],
                           [getattr(value, "nanosecond", None) for value in values])


def _lay_out_counts(form: str, microseconds: list[int], nanoseconds: list[int | None]) -> tuple[str, list[Any]]:
    """`form` has a place for the unit. Only pandas' values have nanoseconds."""
    if all(more is None for more in nanoseconds):
        return form.format("u"), [array.array("q", microseconds)]
    exact = [1000 * most + (more or 0) for most, more in zip(microseconds, nanoseconds)]
    return form.format("n"), [array.array("q", exact)]
