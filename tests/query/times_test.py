"""The functions on times, against DuckDB on random times, and what they make of a column's type and unit."""
import random
import unittest

import duckdb
from query_harness import QueryTest, lines

SECOND = 10**9
DAY = 86400 * SECOND
ZONES = ["America/New_York", "Europe/London", "Asia/Kolkata", "Australia/Lord_Howe", "Pacific/Apia", "UTC"]
PARTS = ["year", "month", "day", "hour", "minute", "second", "isodow"]
MORE_PARTS = ["quarter", "week", "isoyear", "dow", "doy", "millisecond", "microsecond", "YEARS"]


def random_times(first_year, last_year, unit):
    """Half of them are within a week of a new year, where the rules for weeks differ."""
    chance = random.Random(first_year)
    times = [0, -unit, DAY - unit, 11016 * DAY]
    for _ in range(1000):
        new_year = int((chance.randrange(first_year, last_year) - 1970) * 365.2425) * DAY
        times += [new_year + chance.randrange(-7 * DAY, 7 * DAY), new_year + chance.randrange(365 * DAY)]
    return [time // unit * unit for time in times]


class AgainstDuckDB(QueryTest):
    def compare(self, times, items, their_time="make_timestamp(ns // 1000)", our_time="ts"):
        """Each item is an expression with {} for the time."""
        database = duckdb.connect()
        database.execute(f"CREATE TABLE T AS SELECT unnest({times})::bigint AS ns")
        wanted = database.execute(f"SELECT {', '.join(item.format(their_time) for item in items)} FROM T").fetchall()
        rows = self.rows(f"SELECT {', '.join(item.format(our_time) for item in items)} FROM T",
                         "ts " + " ".join(map(str, times)), "--time-unit=ns")
        for time, row, theirs in zip(times, rows, wanted, strict=True):
            self.assertEqual(dict(zip(items, row)), dict(zip(items, theirs)), time)

    def test_parts(self):
        self.compare(random_times(1679, 2261, 1000),
                     [f"{part}({{}})" for part in PARTS] + ["date_part('Hour', {})"] +
                     [f"extract({part} FROM {{}})" for part in PARTS + MORE_PARTS])
        self.compare(random_times(1679, 2261, SECOND // 4), ["extract(epoch FROM {})"])

    def test_strftime(self):
        formats = [f"%{code}" for code in "aAbBcdfgGhHIjmMpSTuUVwWxXyYzZ%"] + [f"%-{code}" for code in "dHIjmMSy"]
        self.compare(random_times(1679, 2261, 1000),
                     [f"strftime({{}}, '{text}')" for text in formats + ["le %-d %B %Y à %Hh%M, 100%%"]])

    def test_nanoseconds(self):
        self.compare([abs(time) for time in random_times(1970, 2261, 1)], ["strftime({}, '%S.%n')", "epoch_ns({})"],
                     "make_timestamp_ns(ns)")

    def test_dates_and_times_of_day(self):
        self.compare(random_times(1679, 2261, 1000), [
            "epoch_ns({}::DATE)", "epoch_ns(CAST({} AS TIME))", "minute({}::TIME)",
            "{}::TIME BETWEEN '09:30' AND '16:00:00'", "{}::TIME < TIME '12:00:00.5'", "{}::TIME < TIME '24:00:00'",
            "{}::DATE > DATE '2000-01-01'", "{}::DATE IN ('1970-01-01', '2000-02-29')"])

    def test_months_as_buckets(self):
        self.compare(random_times(1700, 2261, 1000), [f"epoch_ns({bucket})" for bucket in (
            "date_trunc('month', {})", "date_trunc('quarter', {})", "date_trunc('year', {})",
            "time_bucket(INTERVAL '7' MONTH, {})", "time_bucket(INTERVAL '3 years', {}, INTERVAL '4 months')",
            "time_bucket(INTERVAL '2 months', {}, INTERVAL '-30 hours')")])

    def test_wall_clocks(self):
        for zone in ZONES:
            with self.subTest(zone):
                self.compare(random_times(1971, 2025, SECOND),
                             ["strftime({}, '%c')", "isodow({})", "epoch_ns({}::TIME)"],
                             f"(to_timestamp(ns // {SECOND}) AT TIME ZONE '{zone}')", f"(ts AT TIME ZONE '{zone}')")


class Columns(QueryTest):
    def test_the_unit_of_a_number_is_inferred_though_it_is_not_the_clock(self):
        for cell in "1710028800", "1710028800000", "1710028800000000000", "1710028800.5", "2024-03-10":
            for query in ("SELECT day(at) FROM T", "SELECT day(at::DATE) FROM T", "SELECT day(max(at)) FROM T",
                          "SELECT extract(day FROM at AT TIME ZONE 'Asia/Tokyo') FROM T",
                          "SELECT day(date_trunc('hour', at)) FROM T", "SELECT day(t) FROM (SELECT at AS t FROM T) x"):
                with self.subTest(query, cell=cell):
                    self.assertEqual(self.column(query, f"id,at 7,{cell}"), [10])

    def test_a_unit_that_is_not_evident_is_asked_for(self):
        self.refused("run", "SELECT hour(at) FROM T", stdin=lines("at 7200"), saying=["--time-unit"])
        self.assertEqual(self.column("SELECT hour(at) FROM T", "at 7200", "--time-unit=s"), [2])

    def test_quoted_numbers_and_times_of_day_are_times(self):
        done = self.weir("run", "SELECT year(at) AS y FROM T", stdin='{"at": "1710028800000", "n": 1}\n')
        self.assertIn("2024", done.out)
        self.assertEqual(self.column("SELECT hour(at) FROM T WHERE at >= '09:30'", "at 09:29:59 14:30:01.5"), [14])

    def test_null_gives_null(self):
        self.assert_values(dict.fromkeys(["year(at)", "at::DATE", "strftime(at, '%Y')", "at AT TIME ZONE 'Asia/Tokyo'",
                                          "extract(dow FROM null)"]), "at,n ,1", "--schema=at timestamp")


class Refusals(QueryTest):
    def test_bad_constants_are_errors_in_the_query(self):
        for item, words in {
            "extract(huor FROM ts)": "no part 'huor'; did you mean 'hour'?",
            "extract(abs FROM ts)": "no part 'abs'",
            "date_part(sym, ts)": "in quotes",
            "strftime(ts, '%Q')": "no specifier '%Q'",
            "strftime(ts, '%-Y')": "no specifier '%-Y'",
            "strftime(ts, '5%')": "no specifier '%'",
            "strftime(ts, '')": "needs a format",
            f"strftime(ts, '{'%B' * 200}')": "too long",
            "strftime(ts, sym)": "in quotes",
            "ts AT TIME ZONE sym": "in quotes",
            "hour(true)": "must be a timestamp",
            "DATE '2023-02-29'": "is not a timestamp",
            "ts::TIME > '9.30 or so'": "is not a timestamp",
        }.items():
            with self.subTest(item):
                self.refused("run", f"SELECT {item} FROM T", stdin=lines("ts,sym 2024-01-02T00:00:00Z,A"),
                             saying=[words, "^"])

    def test_a_wall_clock_past_the_end_of_time_fails_the_run(self):
        self.refused("run", "SELECT ts AT TIME ZONE 'Asia/Tokyo' FROM T", "--time-unit=ns",
                     stdin=lines(f"ts {2**63 - 2}"), status=1, saying=["outside the years"])


if __name__ == "__main__":
    unittest.main()
