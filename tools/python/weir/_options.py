"""Keyword arguments as the command's options, and the command's messages in terms of those arguments."""
import datetime
import os
import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from . import _native

_REPEATS = _native.options()
# These say where rows come from and go to, which in Python are arguments and results.
_COMMAND_ONLY = {"input", "lookup", "format", "output", "escape-formulas", "state", "checkpoint-every", "follow",
                 "kafka", "kafka-config", "group"}
QUERY_OPTIONS = [name.replace("-", "_") for name in _REPEATS if name not in _COMMAND_ONLY]


def text_of(value: Any) -> str:
    """As a command line would spell it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime.timedelta):
        return f"{value // datetime.timedelta(microseconds=1) * 1000 + getattr(value, 'nanoseconds', 0)}ns"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return ", ".join(f"`{name}` {kind}" for name, kind in value.items())
    if isinstance(value, (list, tuple, range)):
        return ",".join(map(text_of, value))
    return str(value)


def _settings_of(value: Mapping[str, Any]) -> list[str]:
    """`set` is such as {"quotes": {"time_unit": "ms"}}."""
    if not all(isinstance(own, Mapping) for own in value.values()):
        raise TypeError("set takes a dict of options for each input, such as {'quotes': {'time': 'ts'}}")
    return [f"{name}.{option.replace('_', '-')}={'' if given is None else text_of(given)}"
            for name, own in value.items() for option, given in own.items()]


def options_of(given: Mapping[str, Any], allowed: Collection[str], caller: str) -> list[tuple[str, str]]:
    options: list[tuple[str, str]] = []
    for keyword, value in given.items():
        if keyword not in allowed:
            near = get_close_matches(keyword, allowed, 1)
            hint = f"did you mean {near[0]!r}?" if near else "it has " + ", ".join(allowed)
            raise TypeError(f"{caller} has no option {keyword!r}; {hint}")
        name = keyword.replace("_", "-")
        if name == "set" and isinstance(value, Mapping):
            value = _settings_of(value)
        values = value if _REPEATS[name] and isinstance(value, (list, tuple)) else [value]
        options += [(name, text_of(one)) for one in values if one is not None]
    return options


_SPELLINGS = [
    (r"--set (\w+)\.OPTION=VALUE", r"set={'\1': {OPTION: VALUE}}"),
    (r"--set (\w+)\.time=COL", r"set={'\1': {'time': COL}}"),
    (r"--input NAME=FILE", "{NAME: table}"),
    (r"StreamOptions::time", "time="),
]
_OPTION = re.compile(r"(?<![\w'-])--([a-z-]+)(?: (skip|all|system|emit|\d[\w.]*|[A-Z]{3,}|'[^']*'))?")


def _as_keyword(match: re.Match[str]) -> str:
    keyword, value = match[1].replace("-", "_"), match[2]
    if keyword not in QUERY_OPTIONS:
        return match[0]
    if value is None:
        return keyword
    return f"{keyword}={value if value.isupper() or value.isdigit() or value[0] == chr(39) else repr(value)}"


def in_python_terms(message: str) -> str:
    """Turns `--on-error skip` into `on_error='skip'`. A line of the query, which has a caret under it, stays."""
    lines = message.split("\n")
    for index, line in enumerate(lines):
        if index + 1 < len(lines) and lines[index + 1].lstrip().startswith("^"):
            continue
        for pattern, spelling in _SPELLINGS:
            line = re.sub(pattern, spelling, line)
        lines[index] = _OPTION.sub(_as_keyword, line)
    return "\n".join(lines)
