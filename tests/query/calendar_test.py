"""Buckets and window functions in time zones, against lists of bounds that are made with Python's zoneinfo."""
import bisect
import collections
import functools
import json
import os
import random
import unittest
import zlib
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from query_harness import QueryTest, lines

MINUTE, HOUR, DAY = 60, 3600, 86400
NEW_YORK = "America/New_York"

# Each with a year in which its clocks do something of note.
YEARS = [
    (NEW_YORK, 2024),
    (NEW_YORK, 1967),  # Before the epoch.
    (NEW_YORK, 2240),  # Long after the last change that the database lists.
    ("Europe/London", 2024),
    ("Europe/Dublin", 2025),  # Its winter is the exception.
    ("Europe/Moscow", 2014),  # Back for good.
    ("America/Sao_Paulo", 2017),  # It skips midnight, and repeats the hour before.
    ("America/Havana", 2020),  # It repeats midnight, on the first of a month.
    ("America/Asuncion", 2023),  # It skips the midnight that starts a month.
    ("America/St_Johns", 2006),  # Back from 00:01 into the day before.
    ("Australia/Lord_Howe", 2024),  # By half an hour.
    ("Asia/Kathmandu", 1985),  # By a quarter.
    ("Africa/Monrovia", 1972),  # By 44 minutes and 30 seconds.
    ("Antarctica/Troll", 2024),  # By two hours.
    ("Africa/Casablanca", 2024),  # Twice in five weeks.
    ("Pacific/Chatham", 2024),
    ("Pacific/Apia", 2011),  # It has no 30 December.
    ("Pacific/Kwajalein", 1969),  # Back by 23 hours.
]
ACROSS_THE_DATE_LINE = {"Pacific/Apia", "Pacific/Kwajalein"}

Months = collections.namedtuple("Months", "count")


def interval(length):
    return f"INTERVAL '{length.count}' MONTH" if isinstance(length, Months) else f"INTERVAL '{length}' SECOND"


def window_function(name, zone, *lengths):
    return f"{name}(TABLE T, DESCRIPTOR(ts), {', '.join(map(interval, lengths))}, TIME_ZONE => '{zone}')"


class Year:
    """Times are in seconds."""

    def __init__(self, name, year):
        self.name, self.year, self.zone = name, year, ZoneInfo(name)
        self.first = self.time_of(datetime(year, 1, 1))
        self.changes = [time for time in range(self.first, self.first + 367 * DAY, HOUR)
                        if self.reading(time) - self.reading(time - HOUR) != timedelta(hours=1)]
        assert self.changes, name

    def time_of(self, reading):
        return int(reading.replace(tzinfo=self.zone).timestamp())  # By the offset before a change.

    def reading(self, time):
        return datetime.fromtimestamp(time, self.zone).replace(tzinfo=None, fold=0)

    @functools.cache
    def periods(self, width, offset, origin):
        """Where they start, with a repeat for any that the zone skips."""
        if isinstance(width, Months):
            months = range((self.year - 2) * 12, (self.year + 3) * 12)
            readings = [datetime(n // 12, n % 12 + 1, 1) for n in months if (n - origin.year * 12) % width.count == 0]
        else:
            first = (datetime(self.year, 1, 1) - origin) // timedelta(seconds=width)
            numbers = range(first - 70, first + 440 * DAY // width + 9)
            readings = [origin + timedelta(seconds=n * width) for n in numbers]
        return [self.time_of(reading + timedelta(seconds=offset)) for reading in readings]

    @functools.cache
    def bounds(self, width, offset=0, origin=datetime(1970, 1, 1)):
        if isinstance(width, Months) or width >= DAY:
            return sorted(set(self.periods(width, offset, origin)))
        days = self.bounds(DAY, offset)
        return [bound for start, end in zip(days, days[1:]) for bound in range(start, end, width)]

    def buckets(self, width, offset=0):
        return self.bounds(width, offset, datetime(2000, 1, 3))

    def times(self):
        """In order: thick around each change, on and just before the hours there, and thin elsewhere."""
        chance = random.Random(self.name)
        times = [self.first + chance.randrange(365 * DAY) for _ in range(30)]
        for change in self.changes:
            times += [change + chance.randrange(-2 * DAY, 2 * DAY) for _ in range(40)]
            times += [bound - early for bound in self.bounds(30 * MINUTE) for early in (0, 1)
                      if abs(bound - change) <= 3 * HOUR]
        return sorted(times + [bound - early for bound in self.bounds(Months(1))[25:36] for early in (0, 1)])

    def hops(self, slide, size, offset):
        """A window's start by its end."""
        ends = self.bounds(slide, offset)
        if isinstance(slide, Months) or slide >= DAY:
            periods = self.periods(slide, offset, datetime(1970, 1, 1))
            slides = size.count // slide.count if isinstance(slide, Months) else size // slide
            return dict(reversed(list(zip(periods[slides:], periods))))
        assert size < DAY
        return dict(zip(ends[size // slide:], ends))


def floor(bounds, time):
    return bounds[bisect.bisect_right(bounds, time) - 1]


def after(bounds, time):
    return bounds[bisect.bisect_right(bounds, time)]


def shuffled(times, reach):
    chance = random.Random(reach)
    return sorted(times, key=lambda time: time + chance.randrange(reach))


def counted(windows, times, lateness):
    """Rows of start, end and count. `windows` gives a start by its end."""
    ends, counts, clock = sorted(windows), collections.Counter(), times[0]
    for time in times:
        at = bisect.bisect_right(ends, time)
        while at < len(ends) and windows[ends[at]] <= time:
            counts[ends[at]] += ends[at] + lateness > clock
            at += 1
        clock = max(clock, time)
    return [(windows[end], end, count) for end, count in sorted(counts.items()) if count]


def tumbling(bounds):
    return dict(zip(bounds[1:], bounds))


ALL = [Year(*year) for year in YEARS]


class CalendarTest(QueryTest):
    def over(self, times, query, *options):
        return self.rows(query, "ts " + " ".join(map(str, times)), "--time=ts", "--time-unit=s", *options)

    def timed(self, times, query, *options):
        """The rows that come before the stop, each after the clock at which it does. None may be late."""
        rows = self.over(times, query, "--meta", "--on-stop=discard", "--stats=stats.json", *options)
        self.assertEqual(json.loads(self.read("stats.json"))["late"], 0)
        return [(time, *values) for time, _, _, *values in rows]

    def for_each_year(self, years, test):
        for year in years:
            with self.subTest(zone=year.name, year=year.year):
                test(year, year.times())


def in_every_zone(test):
    return lambda self: self.for_each_year(ALL, functools.partial(test, self))


def in_some_zones(test):
    """A quarter of them, and another quarter for another test, unless $WEIR_EVERY_ZONE is set."""
    years = ALL if "WEIR_EVERY_ZONE" in os.environ else ALL[zlib.crc32(test.__name__.encode()) % 4::4]
    return lambda self: self.for_each_year(years, functools.partial(test, self))


class Buckets(CalendarTest):
    WIDTHS = [(DAY, 0), (DAY, 17 * HOUR), (DAY, 150 * MINUTE), (DAY, 90 * MINUTE), (DAY, -30 * MINUTE), (3 * DAY, 0),
              (36 * HOUR, 0), (7 * DAY, 0), (7 * DAY, -DAY), (Months(1), 0), (Months(5), -7 * HOUR),
              (15 * MINUTE, 0), (HOUR, 0), (4 * HOUR, 0), (7 * HOUR, 30 * MINUTE)]

    @in_every_zone
    def test_as_scalars(self, year, times):
        calls = {f"time_bucket({interval(width)}, ts, {interval(offset)}, '{year.name}')": year.buckets(width, offset)
                 for width, offset in self.WIDTHS}
        units = {"hour": HOUR, "day": DAY, "week": 7 * DAY, "quarter": Months(3), "year": Months(12)}
        for unit, width in units.items():
            calls[f"date_trunc('{unit}', ts, '{year.name}')"] = year.buckets(width)
        columns = zip(*self.over(times, f"SELECT {', '.join(calls)} FROM T"))
        for (call, bounds), column in zip(calls.items(), columns, strict=True):
            self.assertEqual(list(column), [floor(bounds, time) for time in times], call)

    @in_every_zone
    def test_as_windows_with_stragglers(self, year, times):
        times = shuffled(times, 9 * HOUR)
        for workers, (width, offset) in enumerate(random.Random(year.name).sample(self.WIDTHS, 4)):
            query = (f"SELECT time_bucket({interval(width)}, ts, {interval(offset)}, '{year.name}') AS t, count(*), "
                     "ts * 0 AS k FROM T GROUP BY ALL")
            wanted = counted(tumbling(year.buckets(width, offset)), times, 5 * HOUR)
            self.assertEqual(self.over(times, query, "--lateness=5h", f"--workers={workers}"),
                             [(start, count, 0) for start, _, count in wanted], query)

    @in_some_zones
    def test_fill(self, year, times):
        times = times[::7]
        for width, reach in (DAY, 2), (Months(1), 1):
            bounds = year.buckets(width)
            span = Months(reach) if isinstance(width, Months) else reach * DAY
            query = f"SELECT time_bucket({interval(width)}, ts, '{year.name}') AS t, count(*) FROM T GROUP BY t FILL"
            counts = collections.Counter(floor(bounds, time) for time in times)
            filled = [(start, counts[start]) for start in bounds if min(counts) <= start <= max(counts)]
            self.assertEqual(self.over(times, query), filled)
            periods = year.periods(width, 0, datetime(2000, 1, 3))
            near = {start for at, busy in enumerate(periods) if busy in counts for start in periods[at:at + reach + 1]}
            self.assertEqual(self.over(times, f"{query} FOR {interval(span)}"),
                             [row for row in filled if row[0] in near])

    def test_spellings(self):
        self.assert_values({
            "time_bucket('3 months', ts)": "2024-04-01T00:00:00Z",
            "time_bucket(INTERVAL 1 QUARTER, ts)": "2024-04-01T00:00:00Z",
            "time_bucket(INTERVAL '1.5 years', ts)": "2024-01-01T00:00:00Z",
            "time_bucket(1 year 5 months, ts)": "2024-02-01T00:00:00Z",
            "time_bucket(INTERVAL '1' YEAR, ts, INTERVAL '6' MONTH)": "2023-07-01T00:00:00Z",
            "time_bucket('1 year'::interval, ts, -INTERVAL '3' MONTH)": "2023-10-01T00:00:00Z",
            "time_bucket('1 day', ts, '-2 hours')": "2024-05-14T22:00:00Z",
            "time_bucket('1 day', ts, '-02:00')": "2024-05-15T02:00:00Z",
            "time_bucket('1 day', ts, 'Etc/GMT+5')": "2024-05-15T05:00:00Z",
            "time_bucket('1 day', ts, '17h', 'Asia/Tokyo')": "2024-05-15T08:00:00Z",
            "date_trunc('MONTH', ts)": "2024-05-01T00:00:00Z",
            "date_trunc('day', null, 'Asia/Tokyo')": None,
        }, "ts 2024-05-15T12:00:00Z")

    def test_calls_in_other_zones_are_other_keys(self):
        self.assertEqual(
            self.over([0, 16 * HOUR], "SELECT date_trunc('day', ts, 'UTC'), date_trunc('day', ts, 'Asia/Tokyo'), "
                      "count(*) FROM T GROUP BY ALL"), [(0, -9 * HOUR, 1), (0, 15 * HOUR, 1)])

    def test_the_ends_of_time_cut_windows_short(self):
        first, last = -2**63 + 1, 2**63 - 2
        for name, lengths in ("TUMBLE", [Months(12)]), ("HOP", [DAY, 2 * DAY]), ("CUMULATE", [DAY, Months(1)]):
            rows = self.rows(f"SELECT window_start, window_end FROM {window_function(name, NEW_YORK, *lengths)} "
                             "GROUP BY window_start, window_end FILL FOR 1 day",
                             f"ts {first} {last}", "--time-unit=ns")
            self.assertEqual((rows[0][0], rows[-1][1]), (first - 1, last + 1))


class WindowFunctions(CalendarTest):
    def check(self, source, windows, times):
        query = f"SELECT window_start, window_end, count(*) FROM {source} GROUP BY window_start, window_end"
        times = shuffled(times, 4 * HOUR)
        wanted = counted(windows, times, 2 * HOUR)
        self.assertEqual(self.over(times, query, "--lateness=2h"), wanted, query)
        early = self.over(times, query + " EMIT EARLY", "--lateness=2h")
        self.assertEqual(set(early), {(start, end, n + 1) for start, end, count in wanted for n in range(count)}, query)

    @in_some_zones
    def test_tumble(self, year, times):
        for size, offset in (DAY, 0), (7 * DAY, 150 * MINUTE), (Months(1), 0), (5 * HOUR, HOUR):
            self.check(window_function("TUMBLE", year.name, size, offset), tumbling(year.bounds(size, offset)), times)

    @in_some_zones
    def test_hop(self, year, times):
        for lengths in (DAY, 3 * DAY, 0), (Months(1), Months(3), HOUR), (2 * HOUR, 6 * HOUR, 0):
            self.check(window_function("HOP", year.name, *lengths), year.hops(*lengths), times)

    @in_some_zones
    def test_cumulate(self, year, times):
        for step, size, offset in (4 * HOUR, DAY, 17 * HOUR), (DAY, Months(1), 0), (2 * HOUR, 6 * HOUR, 0):
            windows = {end: floor(year.bounds(size, offset), end - 1) for end in year.bounds(step, offset)[1:]}
            self.check(window_function("CUMULATE", year.name, step, size, offset), windows, times)

    @in_some_zones
    def test_a_day_that_slides_by_hours_starts_at_the_same_reading(self, year, times):
        source, bounds = window_function("HOP", year.name, HOUR, DAY), year.bounds(HOUR)
        windows = {end: start for start, end in self.over(times, f"SELECT window_start, window_end FROM {source}")}
        self.check(source, windows, times)
        self.assertLessEqual({after(bounds, time) for time in times}, set(windows))
        self.assertEqual(sorted(windows.values()), [windows[end] for end in sorted(windows)])
        for end, start in windows.items():
            self.assertEqual(floor(bounds, start), start)
            reading = year.reading(end) - timedelta(days=1)
            is_first_reading = year.time_of(year.reading(end) - timedelta(seconds=1)) == end - 1
            if is_first_reading and year.reading(year.time_of(reading)) == reading:
                self.assertLessEqual(abs(start - year.time_of(reading)), HOUR // 2)

    def test_the_zone_can_be_named_among_the_others(self):
        source = "TUMBLE(DATA => TABLE T, TIMECOL => DESCRIPTOR(ts), time_zone => 'Asia/Tokyo', SIZE => 1 day)"
        self.assertEqual(self.over([0], f"SELECT window_start FROM {source}"), [(-9 * HOUR,)])
        plan = self.weir("explain", f"SELECT window_start FROM {source}", "--time-unit=s", stdin=lines("ts 0")).out
        self.assertIn("tumble(1 day, 'Asia/Tokyo') on ts", plan)


class LaterStages(CalendarTest):
    """Each row must come exactly when the lateness has passed after the last window that it needs."""

    def check(self, query, times, bounds, shift=0):
        counts = collections.Counter(floor(bounds, time) for time in times)
        wanted = [(after(bounds, start) + HOUR, start + shift, count) for start, count in counts.items()]
        self.assertEqual(self.timed(shuffled(times, HOUR), query, "--lateness=1h"),
                         [row for row in wanted if row[0] <= times[-1]], query)

    @in_some_zones
    def test_buckets_of_buckets(self, year, times):
        day, month = (f"date_trunc('{unit}', %s, '{year.name}')" for unit in ("day", "month"))
        days = f"WITH d AS (SELECT {day % 'ts'} AS t, {month % 'ts'} AS m, count(*) AS n FROM T GROUP BY ALL) "
        self.check(days + "SELECT t, sum(n) FROM d GROUP BY t", times, year.bounds(DAY))
        self.check(days + "SELECT t + 5 hours AS u, sum(n) FROM d GROUP BY u", times, year.bounds(DAY), shift=5 * HOUR)
        self.check(days + "SELECT m, sum(n) FROM d GROUP BY m", times, year.bounds(Months(1)))
        self.check(days + f"SELECT {month % 't'} AS u, sum(n) FROM d GROUP BY u", times, year.bounds(Months(1)))
        self.check(f"WITH d AS (SELECT {day % 'ts'} AS t FROM T UNION ALL SELECT {day % 'ts'} FROM T WHERE false) "
                   "SELECT t, count(*) FROM d GROUP BY t", times, year.bounds(DAY))

    @in_some_zones
    def test_plain_buckets_of_local_days(self, year, times):
        days = year.bounds(DAY)
        weeks = range(year.first // (7 * DAY) * 7 * DAY - 10 * DAY, year.first + 400 * DAY, 7 * DAY)
        counts = collections.Counter(floor(weeks, floor(days, time)) for time in times)
        wanted = [(after(days, week + 7 * DAY - 1), week, count) for week, count in counts.items()]
        self.assertEqual(
            self.timed(times, f"WITH d AS (SELECT date_trunc('day', ts, '{year.name}') AS t, count(*) AS n FROM T "
                       "GROUP BY t) SELECT date_trunc('week', t) AS w, sum(n) FROM d GROUP BY w"),
            [row for row in wanted if row[0] <= times[-1]])

    @in_some_zones
    def test_bounds_of_window_functions(self, year, times):
        def staged(name, *lengths):
            return (f"WITH w AS (SELECT window_start AS s, window_end AS e, count(*) AS n FROM "
                    f"{window_function(name, year.name, *lengths)} GROUP BY window_start, window_end) ")

        days, months = year.bounds(DAY), year.bounds(Months(1))
        self.check(staged("TUMBLE", DAY) + ", x AS (SELECT e, s, sum(n) AS n FROM w GROUP BY e, s) "
                   "SELECT s, sum(n) FROM x GROUP BY s", times, days)
        self.check(staged("CUMULATE", DAY, Months(1)) + "SELECT s, max(n) FROM w GROUP BY s", times, months)
        for name, lengths, windows in (("HOP", (DAY, 3 * DAY), year.hops(DAY, 3 * DAY, 0)),
                                       ("HOP", (2 * HOUR, 6 * HOUR), year.hops(2 * HOUR, 6 * HOUR, 0)),
                                       ("TUMBLE", (Months(1),), tumbling(months))):
            rows = counted(windows, times, 0)
            stages = staged(name, *lengths) + ", x AS (SELECT s, e, sum(n) AS n FROM w GROUP BY s, e) "
            self.assertEqual(self.timed(times, stages + "SELECT e, sum(n) FROM x GROUP BY e"),
                             [(end, end, count) for _, end, count in rows if end <= times[-1]], lengths)
            last_ends = {start: end for start, end, _ in rows}
            wanted = [(end, start) for start, end in last_ends.items() if end <= times[-1]]
            by_start = self.timed(times, stages + "SELECT s FROM x GROUP BY s")
            if year.name not in ACROSS_THE_DATE_LINE or lengths != (DAY, 3 * DAY):
                self.assertEqual(by_start, wanted, lengths)
                continue
            # The longest window there has four days, and a start that is handed on twice is awaited as long.
            self.assertGreaterEqual(len(by_start), len(wanted) - 2)
            for (clock, start), (end, wanted_start) in zip(by_start, wanted):
                self.assertEqual(start, wanted_start)
                self.assertTrue(end <= clock <= end + 2 * DAY, start)

    @in_some_zones
    def test_no_row_is_late_in_a_random_chain_of_buckets(self, year, times):
        chance = random.Random(f"{year.name}{year.year}")

        def bucket_of(time):
            width, offset = chance.choice(Buckets.WIDTHS)
            zone = chance.choice(["", f", '{NEW_YORK}'"] + 3 * [f", '{year.name}'"])
            before, later = (chance.choice(["", "", " + 5 hours", " - 40 days"]) for _ in range(2))
            return f"time_bucket({interval(width)}, {time}{before}, {interval(offset)}{zone}){later}"

        for _ in range(5):
            staged, at_once = "SELECT ts AS t, 1 AS n FROM T", "ts"
            for _ in range(3):
                handed_on, other = bucket_of("{0}"), bucket_of("t")
                staged = chance.choice([
                    f"SELECT {handed_on.format('t')} AS t, {other} AS u, sum(n) AS n FROM ({staged}) x GROUP BY 1, 2",
                    f"SELECT {handed_on.format('t')} AS t, n, sum(n) OVER (PARTITION BY {other}) FROM ({staged}) x"])
                at_once = handed_on.format(at_once)
            wanted = collections.Counter(time for time, in self.over(times, f"SELECT {at_once} FROM T"))
            query = f"SELECT t, sum(n) FROM ({staged}) x GROUP BY t"
            self.assertEqual(self.over(shuffled(times, HOUR), query, "--lateness=1h", "--workers=2"),
                             sorted(wanted.items()), query)

    @in_some_zones
    def test_over_and_joins(self, year, times):
        days, day = year.bounds(DAY), f"date_trunc('day', ts, '{year.name}')"
        counts = collections.Counter(floor(days, time) for time in times)
        whole = [(after(days, time), time, counts[floor(days, time)]) for time in times]
        whole = [row for row in whole if row[0] <= times[-1]]
        self.assertEqual(self.timed(times, f"SELECT ts, count(*) OVER (PARTITION BY {day}) FROM T"), whole)
        self.assertEqual(
            self.timed(times, f"WITH d AS (SELECT {day} AS t, count(*) AS n FROM T GROUP BY t) "
                       f"SELECT ts, n FROM T JOIN d ON {day} = d.t"), whole)
        self.assertEqual(
            self.timed(times, f"SELECT row_number() OVER (PARTITION BY {day} ORDER BY ts) FROM T"),
            [(time, at + 1 - bisect.bisect_left(times, floor(days, time))) for at, time in enumerate(times)])


class Refusals(QueryTest):
    def assert_refused(self, cases):
        for query, words in cases.items():
            with self.subTest(query):
                self.refused("run", query, "--time=ts", "--time-unit=s", stdin=lines("ts,sym 1,A"), saying=[words, "^"])

    def test_a_zone_is_a_name_and_not_a_path(self):
        self.file("Mine", b"TZif" + bytes(32) + b"\0\0\0\1\0\0\0\4" + b"\0\0\x0e\x10\0\0MIN\0")
        for name in ("Mars/Olympus", "", "America", "localtime", "zone.tab", "Mine", "./Mine",
                     str(self.folder / "Mine"), f"file:{self.folder}/Mine", f"Europe/../../../..{self.folder}/Mine"):
            self.assert_refused({f"SELECT {item} FROM T": "is not a zone" for item in (
                f"date_trunc('day', ts, '{name}')", f"time_bucket(1 day, ts, '{name}')", f"ts AT TIME ZONE '{name}'")})
        self.refused("run", f"SELECT * FROM {window_function('TUMBLE', 'Paris', DAY)}", stdin=lines("ts 1700000000"),
                     saying=["'Paris' is not a zone", "^~~~~~~\n"])

    def test_lengths_that_make_no_calendar(self):
        def source(name, *lengths):
            return f"SELECT count(*) FROM {window_function(name, NEW_YORK, *lengths)} GROUP BY window_start"

        self.assert_refused({
            source("HOP", DAY, Months(1)): "must slide by months",
            source("HOP", Months(2), Months(3)): "multiple",
            source("HOP", Months(1), 62 * DAY): "multiple",
            source("HOP", 12 * HOUR, 36 * HOUR): "whole days",
            source("HOP", HOUR, DAY): "must have window_end",
            source("CUMULATE", 7 * DAY, Months(1)): "divide a day",
            source("TUMBLE", Months(1), Months(1)): "offset must be smaller",
            source("TUMBLE", DAY, Months(1)): "offset by months",
            source("TUMBLE", Months(0)): "more than zero",
            source("SESSION", DAY): "no argument 'TIME_ZONE'",
            source("TUMBLE", DAY).replace("York'", "York', 1 hour"): "TIME_ZONE at the end",
            "SELECT time_bucket('1 month 1 day', ts) FROM T": "do not mix",
            "SELECT time_bucket('0.5 months', ts) FROM T": "must be whole",
            "SELECT time_bucket('-1 month', ts) FROM T": "more than zero",
            "SELECT date_trunc('fortnight', ts) FROM T": "expected a unit",
            "SELECT date_trunc('day', ts, sym) FROM T": "a time zone in quotes",
            "SELECT ts + INTERVAL '1' MONTH FROM T": "no fixed length",
            "SELECT count(*) FROM T GROUP BY date_trunc('day', ts) FILL FOR 1 month": "no fixed length",
            "SELECT count(*) FROM T GROUP BY date_trunc('month', ts) EMIT EARLY EVERY 1 month": "no fixed length",
            "SELECT count(*) FROM T GROUP BY date_trunc('day', ts AT TIME ZONE 'Asia/Tokyo')": "give the zone to a",
        })


if __name__ == "__main__":
    unittest.main()
