"""DuckDB's text for what weir decides by rule: windows, lateness, ties in time and FILL.

Beside its own columns, each event has `_arrival`, and `_watermark`: the clock before it came, less the lateness.
"""
import dataclasses

from .dialects import clause, span

NEVER_LATE = "false"
BEHIND_THE_WATERMARK = "ts < _watermark"
AT_ONCE = "TIMESTAMP '-infinity'"
UNKNOWN_TIME = "NULL::TIMESTAMP"


@dataclasses.dataclass(frozen=True)
class Grid:
    """Windows in milliseconds. `function` is weir's, and all but the two of DuckDB count from the epoch."""
    function: str
    step: int
    size: int
    offset: int = 0

    def latest_start(self, time):
        if self.function == "date_trunc":
            return f"date_trunc('{self.unit()}', {time})"
        if self.function == "time_bucket":
            return f"time_bucket({span(self.size)}, {time}, {span(self.offset)})"
        period = self.size if self.function == "CUMULATE" else self.step
        return f"time_bucket({span(period)}, {time}, epoch_ms({self.offset}))"

    def unit(self):
        return {1000: "second", 60_000: "minute"}[self.size]

    def late_rule(self):
        return f"{self.latest_start('ts')} + {span(self.size)} <= _watermark"

    def windows(self, time, watermark):
        """Returns a join that copies each row, the bounds of a copy's window, and the condition that it joins it."""
        copies = f" CROSS JOIN range({self.size // self.step}) _copies(_copy)"
        if self.function == "CUMULATE":
            start = self.latest_start(time)
            end = f"{start} + {span(f'(_copy + 1) * {self.step}')}"
        else:
            start = f"{self.latest_start(time)} - {span(f'_copy * {self.step}')}"
            end = f"{start} + {span(self.size)}"
        return copies, start, end, f"{end} > {time} AND coalesce({end} > {watermark}, true)"


def with_sessions(source, time, keys, gap):
    """Adds `_first` and `_last`, the times between which each row's session has events."""
    by_time = f"({clause('PARTITION BY', keys)} ORDER BY {time})"
    session = f"(PARTITION BY {', '.join([*keys, '_session'])})"
    marked = f"SELECT *, {time} > lag({time}) OVER {by_time} + {span(gap)} AS _opens FROM {source}"
    numbered = f"SELECT *, count(*) FILTER (_opens) OVER {by_time} AS _session FROM ({marked})"
    return f"(SELECT *, min({time}) OVER {session} AS _first, max({time}) OVER {session} AS _last FROM ({numbered}))"


def filled(groups, width, keys, empty_values, limit=None):
    """Follows each row of `groups` with its key's empty windows. `empty_values` maps each total to its value there."""
    following = f"lead(_start) OVER ({clause('PARTITION BY', keys)} ORDER BY _start)"
    last = f"coalesce({following} - {span(width)}, (SELECT ts FROM _clock))"
    repeated = f"SELECT *, unnest(generate_series(_start, _until, {span(width)})) AS _at" \
               f" FROM (SELECT *, {last} AS _until FROM ({groups}))"
    totals = [f"if(_at = _start, {name}, {empty}) AS {name}" for name, empty in empty_values.items()]
    recent = f" WHERE _at < _end + {span(limit)}" if limit else ""
    return f"SELECT _at AS _start, _at + {span(width)} AS _end, {', '.join(keys + totals)} FROM ({repeated}){recent}"


def pick(function, value, time, arrival, conditions=(), over=""):
    """FIRST_VALUE or LAST_VALUE by time and then arrival, for where no ORDER BY can hold both."""
    extreme = "min" if function.upper().startswith("FIRST") else "max"
    kept = f" FILTER (WHERE {' AND '.join(conditions)})" if conditions else ""
    return f"({extreme}({{'time': {time}, 'arrival': {arrival}, 'value': {value}}}){kept}{over}).value"


def asof_join(side, source, alias, conditions, time, arrival):
    latest = f"SELECT * FROM {source} WHERE {' AND '.join(conditions)} ORDER BY {time} DESC, {arrival} DESC LIMIT 1"
    return f"{side}JOIN LATERAL ({latest}) {alias} ON true"
