"""Percentiles and DISTINCT aggregates over windows large enough to change the way that they are kept."""
import random
import unittest

from model.expressions import percentile
from query_harness import QueryTest

FRACTIONS = [step / 19 for step in range(20)]  # More than are read at once.
ITEMS = ", ".join([*(f"percentile(v, {fraction})" for fraction in FRACTIONS), "median(w)", "median(distinct v)",
                   "percentile(distinct v, 0.9)", "median(v) filter (where w > 9)", "count(distinct v)",
                   "count(distinct name)", "sum(distinct w)"])
SCHEMA = "--schema=ts long, v double, w long, name string"


def totals_of(events):
    def some(values, fraction):
        return percentile(values, fraction) if values else None

    vs = [v for _, v, _, _ in events if v is not None]
    ws = [w for _, _, w, _ in events]
    return (*(some(vs, fraction) for fraction in FRACTIONS), some(ws, 0.5), some(set(vs), 0.5), some(set(vs), 0.9),
            some([v for _, v, w, _ in events if v is not None and w > 9], 0.5), len(set(vs)),
            len({name for *_, name in events if name}), sum(set(ws)))


class LargeWindows(QueryTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(1)
        self.events = [(ts, None if ts < 3 or ts % 11 == 0 else draw.randrange(-900, 900) / 8, draw.randrange(20),
                        "x" * draw.randrange(20) + "y" * draw.randrange(20)) for ts in range(1500)]

    def rows_of(self, query, events, *options):
        lines = (",".join("" if value is None else str(value) for value in event) for event in events)
        return self.rows(query, " ".join(["ts,v,w,name", *lines]), SCHEMA, *options)

    def test_windows_that_slide_or_only_grow(self):
        events = self.events[:400]
        for window, length in (("", 400), ("#length(150)", 150), ("#sort(150, ts desc)", 150)):
            with self.subTest(window=window):
                self.assertEqual(self.rows_of(f"select {ITEMS} from T{window}", events),
                                 [totals_of(events[max(0, end - length):end]) for end in range(1, 401)])

    def test_window_functions_with_events_out_of_order(self):
        arriving = sorted(self.events, key=lambda event: event[0] + event[0] * 7919 % 200)
        for window, sizes, count in (("tumble", "700 nsec", 3), ("hop", "200 nsec, 600 nsec", 10),
                                     ("cumulate", "25 nsec, 1500 nsec", 60), ("session", "2 nsec", 1)):
            with self.subTest(window=window):
                rows = self.rows_of(f"select min(ts), max(ts), {ITEMS} from {window}(table T, descriptor(ts), {sizes}) "
                                    "group by window_start, window_end", arriving, "--time-unit=ns", "--lateness=200ns")
                self.assertEqual(len(rows), count)
                for first, last, *totals in rows:
                    self.assertEqual(tuple(totals), totals_of(self.events[first:last + 1]))

    def test_more_distinct_text_than_fits_a_cache(self):
        events = [(ts, None, 0, "" if ts % 9 == 0 else str(ts * ts % 30_011) * (1 + ts % 3)) for ts in range(40_000)]
        self.assertEqual(self.rows_of("select count(distinct name) from T#length_batch(40000)", events),
                         [(len({name for *_, name in events if name}),)])


if __name__ == "__main__":
    unittest.main()
