"""A slow second reading of docs/windows.md that shares no code with weir: it keeps everything and recomputes."""
from . import data_query, window_functions
from .outcome import Unspecified
from .syntax import parse

__all__ = ["Unspecified", "predict"]


def predict(case):
    """Returns the Outcome of a case, which has the form of a conformance case. All times are in ms."""
    names = [field.split()[0] for field in case["schema"].split(",")] + ["_op"]
    events = [dict(zip(names, values), _arrival=arrival) for arrival, values in enumerate(case["events"])]
    query = parse(case["query"], names[:-1])
    return (window_functions if query.function else data_query).run(query, events, case["options"])
