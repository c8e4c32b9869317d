"""Aggregates in every kind of window and frame, against a slow recomputation from the events that each holds."""
import collections
import decimal
import itertools
import json
import math
import operator
import random
import unittest

from model.expressions import percentile
from query_harness import QueryTest

Event = collections.namedtuple("Event", "ts id side px qty name cost b0 b1 b2 b3")
SCHEMA = ("--schema=ts long, id long, side long, px double, qty long, name string, cost decimal(38,2), "
          "b0 long, b1 long, b2 long, b3 long")
BITS = 60  # Each event has a bit of its own in one of b0 to b3, so their sums say which events a row is of.
HALF_LIFE = 7


def events_from(seed, stragglers=True):
    """With ties, nulls, and gaps of thousands of half-lives."""
    draw = random.Random(seed)
    clock = -100
    for number in range(4 * BITS):
        clock += 30_000 if draw.random() < 0.01 else draw.choice([0, 0, 0, 1, 1, 1, 1, 2, 2, 9])
        px = draw.choice([math.nan, math.inf, -math.inf]) if draw.random() < 0.01 else draw.randrange(-8, 32) / 4
        values = [px, draw.randrange(6), draw.choice(["A", "B", "LONG.NAME.1", "LONG.NAME.2"]),
                  decimal.Decimal(draw.choice(["1" + "0" * 33, "-" + "9" * 25, "7"]) + f".0{draw.randrange(3)}")]
        yield Event(clock - draw.randrange(25) * (stragglers and draw.random() < 0.25), number, draw.randrange(2),
                    *(None if draw.random() < 0.1 else value for value in values),
                    *((number // BITS == part) << number % BITS for part in range(4)))


def nan_last(value):
    return (1, 0) if value != value else (0, value)


def of_some(*columns):
    """Skips the events that have a null there. The result is null if that is all of them."""
    get = operator.attrgetter("id", *columns)
    return lambda slow: lambda held: slow(some) if (some := [e for e in held if None not in get(e)]) else None


def picked(extreme, value, by):
    return of_some(value, by)(lambda held: getattr(extreme(held, key=lambda e: nan_last(getattr(e, by))), value))


def ranked(fraction, collect=list):
    @of_some("px")
    def slow(held):
        values = sorted(collect(math.nan if e.px != e.px else e.px for e in held), key=nan_last)
        return values[int(fraction * (len(values) - 1))]  # These have so few bits that a sketch keeps them exactly.
    return slow


def line(measure):
    @of_some("px", "qty")
    def slow(held):
        y, x = [e.px for e in held], [e.qty for e in held]
        mean_y, mean_x = sum(y) / len(y), sum(x) / len(x)
        dy, dx = [value - mean_y for value in y], [value - mean_x for value in x]
        yy, xx, xy = (sum(a * b for a, b in zip(*pair)) for pair in ((dy, dy), (dx, dx), (dx, dy)))
        divisor = {"corr": math.sqrt(xx * yy) if xx else 0, "covar_samp": len(x) - 1, "covar_pop": len(x)}
        if divisor.get(measure, xx) == 0:
            return None
        quotient = xy / divisor.get(measure, xx)
        return mean_y - quotient * mean_x if measure == "regr_intercept" else quotient
    return slow


def twap(held, keeps_events):
    times = [e.ts for e in held] if keeps_events else itertools.accumulate((e.ts for e in held), max)
    points = sorted(zip(times, (e.px for e in held)), key=lambda point: point[0])
    area = sum(px * (until - ts) for (ts, px), (until, _) in zip(points, points[1:]) if until > ts)
    return area / (points[-1][0] - points[0][0]) if points[-1][0] > points[0][0] else points[-1][1]


@of_some("px")
def ema(held):
    newest = max(e.ts for e in held)
    weights = [0.5 ** ((newest - e.ts) / HALF_LIFE) for e in held]
    return sum(e.px * weight if math.isfinite(e.px) else e.px for e, weight in zip(held, weights)) / sum(weights)


def calls(keeps_events):
    """Maps each call to what it should give for the events, which come in the order that decides a tie."""
    return {
        "twap(px)": of_some("px")(lambda held: twap(held, keeps_events)),
        "approx_percentile(px, 0.5)": ranked(0.5),
        "approx_percentile(px, 0.99)": ranked(0.99),
        "approx_percentile(DISTINCT px, 0.25)": ranked(0.25, set),
        "quantile_cont(qty, 0.75)": of_some("qty")(lambda held: percentile([e.qty for e in held], 0.75)),
        "count_if(qty > 2)": of_some("qty")(lambda held: sum(e.qty > 2 for e in held)),
        "bool_and(qty > 0)": of_some("qty")(lambda held: all(e.qty > 0 for e in held)),
        "bool_or(qty > 4)": of_some("qty")(lambda held: any(e.qty > 4 for e in held)),
        f"ema(px, {HALF_LIFE} sec)": ema,
        **{f"{name}(px, qty)": line(name)
           for name in ("corr", "covar_samp", "covar_pop", "regr_slope", "regr_intercept")},
        "arg_max(id, px)": picked(max, "id", "px"),
        "arg_min(px, qty)": picked(min, "px", "qty"),
        "max_by(id, name)": picked(max, "id", "name"),
        "min_by(name, px)": picked(min, "name", "px"),
        "arg_max(name, cost)": picked(max, "name", "cost"),
        "min_by(cost, name)": picked(min, "cost", "name"),
    }


TAKEN_BACK, COMMUTING = 6, 14  # With only so many of the calls, a window runs on another store.


class AgainstRecomputation(QueryTest):
    def check(self, query, *options, over="", by_time=False, keeps_events=True, count=None, stragglers=True):
        """`query` has {} for the items."""
        events = list(events_from(query + over, stragglers))
        wanted = list(calls(keeps_events).items())[:count]
        items = [f"sum(b{part})" for part in range(4)]
        items += [call + suffix for call, _ in wanted for suffix in ("", " FILTER (WHERE id % 3 <> 1)")]
        csv = "".join(",".join("" if value is None else str(value) for value in row) + "\n"
                      for row in [Event._fields, *events])
        text = query.format(", ".join(f"{item} {over} AS c{place}" for place, item in enumerate(items)))
        out = self.weir("run", text, SCHEMA, "--time=ts", "--time-unit=s", "--format=jsonl", "--input-format=csv",
                        *options, stdin=csv).out
        rows = [list(json.loads(row, parse_float=decimal.Decimal).values()) for row in out.splitlines()]
        self.assertTrue(rows)
        for row in rows:
            members = sum((bits or 0) << BITS * part for part, bits in enumerate(row[:4]))
            held = sorted((e for e in events if members >> e.id & 1), key=lambda e: e.ts * by_time)
            expected = [slow(some) for _, slow in wanted for some in (held, [e for e in held if e.id % 3 != 1])]
            for item, actual, value in zip(items[4:], row[4:], expected, strict=True):
                if not self.agree(actual, value):
                    self.fail(f"{item} is {actual}, not {value}, in {query} {over} {options} over {held}")

    @staticmethod
    def agree(actual, value):
        if actual is None or not isinstance(value, float):
            return actual == value
        return math.isclose(float(actual), value, abs_tol=1e-9) or (math.isnan(value) and math.isnan(float(actual)))

    def test_running_totals(self):
        self.check("select {} from T group by side", keeps_events=False)
        self.check("select {} from T group by side emit final", keeps_events=False)

    def test_data_windows(self):
        for window in ("length(1)", "length(6)", "length(130)", "time(20 sec)", "time_batch(30 sec)", "firstlength(20)",
                       "length_batch(50)", "sort(20, qty)", "unique(qty, name)", "time_order(ts, 15 sec)",
                       "length(9)#time(9 sec) retain-union", "expr(current_count < 12)"):
            self.check(f"select {{}} from T#groupwin(side)#{window} group by side")
        self.check("select {} from T#length(40) where qty > 1 group by side", "--workers=2")
        self.check("select {} from T#time(20 sec) group by side", count=TAKEN_BACK)
        self.check("select {} from T#unique(qty, name)", count=COMMUTING)

    def test_window_functions_and_buckets(self):
        windows = [f"{function}(table T, descriptor(ts), {sizes}) group by window_start, window_end"
                   for function, sizes in (("tumble", "60 sec"), ("hop", "15 sec, 60 sec"),
                                           ("cumulate", "15 sec, 60 sec"), ("session", "4 sec"))]
        bucket = "T group by side, time_bucket(interval 40 second, ts)"
        for lateness in ("0s", "10s", "30s"):
            for window in (*windows, bucket, bucket + " fill for 2 min"):
                self.check("select {} from " + window, "--lateness", lateness, by_time=True)
        self.check(f"select {{}} from {bucket} emit early", "--lateness=10s", "--workers=2", by_time=True)

    def test_frames(self):
        for frame in ("", "rows unbounded preceding", "rows 7 preceding", "rows between 9 preceding and 3 preceding",
                      "range 12 preceding", "range between 20 preceding and 5 preceding"):
            self.check("select {} from T", "--lateness=10s", over=f"over (partition by side order by ts {frame})",
                       by_time=True)
        self.check("select {} from T", over="over (rows 12 preceding)")
        self.check("select {} from T", over="over (rows unbounded preceding)", keeps_events=False)
        for order in ("", "order by id", "order by id rows 5 preceding"):
            self.check("select {} from T", "--lateness=30s",
                       over=f"over (partition by time_bucket(interval 40 second, ts) {order})")

    def test_later_stages(self):
        columns = ", ".join(Event._fields[1:])
        self.check(f"select {{}} from (select {columns} from T#length(1))#length(9)")
        self.check(f"select {{}} from (select time_bucket(interval 40 second, ts) as t, {columns} from T) group by t",
                   "--lateness=30s", stragglers=False)
        self.check("select {} from (select *, lag(px) over (order by ts) as was from T)", "--lateness=30s",
                   by_time=True)
        self.check(f"select {{}} from (select ts + 5 sec as t, {columns} from T where side = 0 union all "
                   f"select ts + 5 sec, {columns} from T where side = 1) group by time_bucket(interval 1 minute, t)",
                   "--lateness=30s", by_time=True)


class Particulars(QueryTest):
    TIMED = ("--time=ts", "--time-unit=s")

    def test_bars_weigh_by_their_bucket(self):
        bars = "(select time_bucket(interval 10 second, ts) as t, last(px) as px from T group by t)"
        self.assertEqual(self.rows(f"select twap(px), ema(px, 10 sec) from {bars}", "ts,px 1,2 7,8 12,2 31,0",
                                   *self.TIMED), [(8, 8), (8, 4), (4, 12 / 11)])

    def test_the_condition_of_a_window_can_weigh_by_time(self):
        self.assertEqual(self.column("select count(*) from T#expr(twap(px) < 5)", "ts,px 0,1 1,9 3,1 4,1", *self.TIMED),
                         [1, 2, 1, 2])

    def test_nothing_cancels_or_stays_behind(self):
        csv = "ts,x,y 0,1e17,nan 1,1000000001,0.1 2,1000000002,0.1 3,1000000003,0.1"
        items = "covar_samp(x, x), corr(x, x), corr(y, x), regr_slope(y, x), regr_slope(x, y), twap(x), ema(y, 1 sec)"
        self.assertEqual(self.rows(f"select {items} from T#length(3)", csv, *self.TIMED)[-1],
                         (1, 1, None, 0, None, 1000000001.5, 0.1))

    def test_the_ends_of_the_ranges(self):
        csv = "ts,x,n -9000000000,1.5e308,9223372036854775807 9000000000,-1.5e308,-9223372036854775808"
        self.assertEqual(self.rows("select twap(x), ema(x, 1 nsec), arg_min(x, n), arg_max(x, n) from T", csv,
                                   *self.TIMED),
                         [(1.5e308,) * 4, (1.5e308, -1.5e308, -1.5e308, 1.5e308)])

    def test_a_sketch_is_within_one_percent_whatever_the_range(self):
        draw = random.Random(1)
        values = [draw.choice([-1, 0, 1, 1]) * 10 ** draw.uniform(-320, 308) for _ in range(600)]
        shares = [0, 0.01, 0.3, 0.5, 0.9, 0.999, 1]  # More than have a cursor.
        rows = self.rows(f"select {', '.join(f'approx_percentile(x, {q})' for q in shares)} from T#length(200)",
                         " ".join(["x", *map(repr, values)]))
        self.assertEqual(len(rows), len(values))
        for end, row in enumerate(rows, 1):
            held = sorted(values[max(0, end - 200):end])
            for share, actual in zip(shares, row, strict=True):
                exact = held[int(share * (len(held) - 1))]
                self.assertLessEqual(abs(actual - exact), abs(exact) / 100)

    def test_quoted_digits_rank_as_numbers_and_are_picked_as_text(self):
        done = self.weir("run", "select max_by(id, px) as id from T emit final", "--format=jsonl",
                         stdin='{"id": "007", "px": "10.5"}\n{"id": "8", "px": "9.5"}\n')
        self.assertEqual(json.loads(done.out), {"id": "007"})

    def test_mistakes(self):
        path = self.file("t.csv", "ts,px,name\n1,2.5,A\n")
        self.refused("run", "select twap(px) from T#length(2)", path, saying=["--time"])
        self.refused("run", "select ema(px, 5 sec) from T", path, saying=["--time"])
        for query, message in {
            "select ema(px, 0 sec) from T": "a half-life must be from 1 ns",
            "select ema(px, 5 sec / 100) from T": "expected a duration",
            "select ema(px, interval 1 month) from T": "month",
            "select ema(px, 5) from T": "or else a half-life",
            "select twap(distinct px) from T": "does not take DISTINCT",
            "select twap(px) from (select max(px) as px from T#length_batch(2))": "these rows have none",
            "select twap(px) from (select px from T union all select max(px) from T#length_batch(2))": "have none",
            "select count_if(px) from T": "must be true or false",
            "select corr(px, name) from T": "corr needs a number",
            "select arg_max(px) from T": "takes 2 arguments",
            "select approx_percentile(px, 99) from T": "from 0 to 1",
        }.items():
            self.refused("run", query, path, *self.TIMED, saying=[message])


if __name__ == "__main__":
    unittest.main()
