"""What weir raises."""
import warnings
from typing import TYPE_CHECKING

from ._options import in_python_terms

if TYPE_CHECKING:
    from ._result import Result


class Error(Exception):
    """Any failure of weir's, such as an overflow or the memory limit."""

    result: "Result | None" = None
    """The rows of the events before the failure, if `query` had begun to read."""

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), self.args  # So that it can leave a process of a pool, though its rows cannot.


class QueryError(Error, ValueError):
    """The query is wrong. The message shows its line, with a caret under the place."""


class OptionError(Error, ValueError):
    """An option or a schema is wrong, or does not suit the data."""


class InputError(Error):
    """A row is bad, or an input cannot be read. The message names the place and the cause."""


class CheckpointError(Error):
    """A checkpoint cannot be written or read, or is of another query."""


class DataWarning(UserWarning):
    """Rows were left out, as late or as bad, or may not mean what was intended."""

    result: "Result | None" = None
    """Where warnings are errors, the rows that the call would have returned."""


def warn(message: str, result: "Result", stacklevel: int) -> None:
    try:
        warnings.warn(message, DataWarning, stacklevel + 1)
    except DataWarning as raised:
        raised.result = result
        raise


_KINDS = {"query": QueryError, "option": OptionError, "input": InputError, "checkpoint": CheckpointError}


def from_native(kind: str | None, message: bytes) -> Error:
    return _KINDS.get(kind or "", Error)(in_python_terms(message.decode(errors="replace")))
