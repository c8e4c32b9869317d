"""What a run must give, and how much of its order is settled."""
import collections
import math


class Unspecified(Exception):
    """The values depend on an order that the rules leave open."""


class Outcome:
    def __init__(self, accepted):
        self.blocks = {"insert": [], "remove": []}  # For each label, (rows, whether their order is settled).
        self.stats = dict(accepted=accepted, filtered=0, late=0, discarded=0, rows=0, partial_rows=0)
        self.held = []

    def add(self, label, rows, ordered):
        if rows:
            self.blocks[label].append((rows, ordered))
            self.stats["rows"] += len(rows)
            self.stats["partial_rows"] += sum(row["_partial"] for row in rows)

    def difference(self, rows):
        """Returns None if `rows` are these rows, in an order that the rules allow."""
        for label, blocks in self.blocks.items():
            got = [row for row in rows if row["_op"] == label]
            at = 0
            for wanted, ordered in blocks:
                problem = difference(wanted, got[at:at + len(wanted)], ordered)
                if problem:
                    return f"near {label} row {at}: {problem}"
                at += len(wanted)
            if at < len(got):
                return f"unexpected {got[at]}"
        return None


def same_value(wanted, got):
    if isinstance(wanted, float) and not math.isfinite(wanted):
        return got == ("NaN" if math.isnan(wanted) else "Infinity" if wanted > 0 else "-Infinity")
    if {type(wanted), type(got)} in ({float}, {float, int}):
        return math.isclose(wanted, got, rel_tol=1e-9, abs_tol=1e-9)
    return type(wanted) is type(got) and wanted == got


def same_row(wanted, got):
    return wanted == got or all(same_value(wanted[name], value) for name, value in got.items())


def difference(wanted, got, ordered):
    left = collections.deque(got)
    for row in wanted:
        places = range(min(1, len(left)) if ordered else len(left))
        place = next((place for place in places if same_row(row, left[place])), None)
        if place is None:
            return f"wanted {row}, got {list(left)[:3]}"
        del left[place]
    return f"unexpected {left[0]}" if left else None
