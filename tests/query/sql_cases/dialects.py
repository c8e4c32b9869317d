"""One text holds a query for weir and for DuckDB, with marks round the places where the two differ."""
import re

INNERMOST_CHOICE = re.compile("«([^«»¦]*)¦([^«»¦]*)»")


def either(weir, duckdb):
    return f"«{weir}¦{duckdb}»"


def resolved(text, side):
    choices = 1
    while choices:
        text, choices = INNERMOST_CHOICE.subn(side, text)
    return text


def for_weir(text):
    return resolved(text, r"\1")


def for_duckdb(text):
    return resolved(text, r"\2")


def span(ms):
    return f"to_milliseconds({ms})"


def interval(rng, ms):
    count, unit = (ms // 1000, "SECOND") if ms % 1000 == 0 else (ms, "MILLISECOND")
    spellings = [f"'{count}' {unit}", f"{count} {unit}", f"'{count} {unit.lower()}s'"]
    return either(f"INTERVAL {rng.choice(spellings)}", span(ms))


def shifted(rng, time, ms):
    return f"{time} {'+' if ms > 0 else '-'} {interval(rng, abs(ms))}" if ms else time


def clause(keyword, parts, separator=", "):
    return f" {keyword} {separator.join(parts)}" if parts else ""
