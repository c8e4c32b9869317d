"""Files that are not tidy: each gives the right result, or a message with an option that then works."""
import gzip
import re
import resource
import shlex
import unittest

from harness import SECONDS, CommandTest, column, tumble

ALL = "select * from T"
PAST_THE_SAMPLE = 1 << 20


class Untidy(CommandTest):
    def rows(self, query, text, *options):
        """The lines under the header. A capture of the run must give them too."""
        done = self.weir("run", query, self.file("in.csv", text), *options)
        self.assertEqual(self.weir("run", query, "in.csv", *options, "--record", "day.weir").out, done.out)
        self.assertEqual(self.weir("run", query, "day.weir").out, done.out)
        return done.out.splitlines()[1:]

    def says(self, query, text, *options, status=0):
        return self.weir("run", query, self.file("in.csv", text), *options, status=status).err

    def advised(self, pattern, message):
        found = re.search(pattern, message)
        self.assertTrue(found, message)
        return shlex.split(found[0])


class TwoColumns(Untidy):
    def test_they_are_joined_in_any_spelling(self):
        for cells, options in (("2024.01.02,09:30", ()), ("20240102,093000", ()), ("20240102,93000", ()),
                               ("2024-01-02,04:30:00", ("--time-zone", "America/New_York")),
                               ("2024-01-02 00:00:00,1970-01-01T09:30:00Z", ()),
                               ("02/01/2024,09:30", ("--time-format", "%d/%m/%Y %H:%M"))):
            with self.subTest(cells=cells):
                text = f"day,time\n{cells}\n"
                self.assertEqual(self.rows("select day from T", text, "--time", "day,time", *options),
                                 ["2024-01-02T09:30:00Z"])
                self.assertEqual(self.rows(tumble(60, "day, time"), text, *options), ["2024-01-02T09:30:00Z,1"])

    def test_a_time_that_is_a_number_has_lost_its_first_zeros(self):
        for date in "20240113", "01/13/2024":
            text = f"d,t\n{date},130\n{date},5\n{date},1530\n"
            option = self.advised("--time-format '.*?'", self.says(ALL, text, "--time", "d,t", status=1))
            self.assertEqual(self.rows("select d from T", text, "--time", "d,t", *option),
                             [f"2024-01-13T{time}:00Z" for time in ("01:30", "00:05", "15:30")])
        options = "--time", "d,t", "--time-format", "%Y%m%d %H%M%S"
        self.assertEqual(self.rows("select d from T", "d,t\n20240113,1530\n", *options), ["2024-01-13T00:15:30Z"])

    def test_a_capture_with_no_clock_can_join_them_but_not_one_with_half(self):
        self.file("in.json", '{"d": "2024-01-02", "t": "09:30:05"}\n')
        self.weir("record", "in.json", "--output", "plain.weir")
        self.assert_has(self.weir("run", tumble(60, "d, t"), "plain.weir").out, "2024-01-02T09:30:00Z,1")
        self.weir("record", "in.json", "--time", "d", "--output", "dates.weir")
        self.refused("run", tumble(60, "d, t"), "dates.weir", saying=["--time d,t"])

    def test_a_job_keeps_to_both(self):
        self.file("in.csv", "d,t\n2024-01-02,09:30\n")
        self.weir("run", ALL, "in.csv", "--time", "d,t", "--state", "job")
        self.refused("run", ALL, "in.csv", "--time", "d", "--state", "job", status=1, saying=["d,t"])

    def test_one_of_them_alone_is_pointed_out(self):
        for clock in "d", "t":
            self.assert_has(self.says(ALL, "d,t\n2024-01-02,09:30\n", "--time", clock), "--time d,t")
        message = self.says(ALL, "<DATE>,<TIME>\n20240102,093000\n", "--time", "<DATE>", status=2)
        self.assert_has(message, "--time '<DATE>,<TIME>'", "DESCRIPTOR(`<DATE>`, `<TIME>`)")

    def test_a_name_may_have_a_comma(self):
        self.assertEqual(self.rows(ALL, '"at, utc"\n1700000000\n', "--time", "at, utc"), ["1700000000"])

    def test_describe_takes_both_and_no_constant(self):
        self.assert_has(self.weir("describe", stdin="Time,Date\n09:30,2024-01-02\n09:31,2024-01-02\n").out,
                        "time      Date,Time\n")
        self.assert_has(self.weir("describe", stdin="day,ts\n2024-01-02,1704187800\n2024-01-02,1704187801\n").out,
                        "time      ts, in s\n")


class Values(Untidy):
    def test_codes_stay_as_they_are_unless_they_are_amounts(self):
        for codes in (["250.1", "007.10", "401.9"], ["1e5", "12e4567"], ["594918104", "92343E102"],
                      ["1700000000000000001", "NaN"]):
            self.assertEqual(self.rows(ALL, column("c", codes)), codes)
        self.assertEqual(self.rows("select max(c) from T", column("c", ["09.50", "10.25"])), ["9.5", "10.25"])
        self.assertEqual(self.rows("select a from T(a < b)", "a,b\n09.50,100.5\n20.5,100.5\n"), ["9.5", "20.5"])

    def test_so_do_keys_that_show_it_late(self):
        query = "select count(*) from T group by c emit final"
        for usual, other, late in (("1700000000000000001", "1700000000000000002", "1.5"), ("7.1", "8.5", "007.1")):
            count = PAST_THE_SAMPLE // 100 * 2
            text = column("c,pad", [usual + "," + "x" * 100] * count + [other + ",", late + ","])
            done = self.weir("run", query, self.file("in.csv", text))
            self.assertEqual(sorted(map(int, done.out.split()[1:])), [1, 1, count])

    def test_spellings_that_merge_and_money_are_pointed_out(self):
        query = "select count(*) from T group by v"
        self.assert_has(self.says(query, column("v", ["1.1", "1.10"])), "'1.1' and '1.10'", "--schema 'v string'")
        self.assertEqual(self.says(query, column("v", ["1.1", "1.2", "1.1"])), "")
        prices = column("px", ['"$1,099.50"', "$99.50"])
        amount = re.search(r"cast\(.*\)", self.says("select px from T order by px", prices))[0]
        self.assertEqual(self.rows(f"select {amount} as x from T order by x", prices), ["99.5", "1099.5"])
        self.assertEqual(self.says(ALL, prices), "")

    def test_the_advice_on_amounts_keeps_to_their_marks_and_units(self):
        query = "select max(`a/b`) from T"
        for values, wanted in ((['"1.099,50 €"', '"-9,50 €"'], ["1099.5", "-9.5"]),
                               (["9.5ms", "20ms"], ["9.5", "20.0"])):
            amount = re.search(r"cast\(.*\)", self.says(query, column("a/b", values)))[0]
            self.assertEqual(self.rows(f"select {amount} from T", column("a/b", values)), wanted)
        self.assert_has(self.says(f"select {amount} from T", column("a/b", ["9ms", "1.2s"]), status=1), "'1.2s'")
        self.assert_has(self.says("select sum(px) from T", "px\n$5\n", status=2), "regexp_replace")

    def test_times_that_would_be_ordered_as_text_are_pointed_out(self):
        query = "select max(t) from T emit final"
        for values, latest in ((["12/31/2023", "01/02/2024"], "2024-01-02T00:00:00Z"),
                               (["9:30:00", "10:00:00"], "1970-01-01T10:00:00Z"),
                               (["2024-01-02 09:30", "NaT"], "2024-01-02T09:30:00Z")):
            message = self.says(query, column("t", values)).replace(" with --", " --")
            self.assertEqual(self.rows(query, column("t", values), *self.advised("--[sn].*'", message)), [latest])
        self.assertEqual(self.says("select max(d), max(t) from T", "d,t\n2024-01-02,09:30\n"), "")

    def test_a_dash_is_null_among_numbers_only(self):
        self.assertEqual(self.rows(ALL, "n,s\n-,-\n5,x\n"), [",-", "5,x"])
        self.assertEqual(self.rows("select n from T(n = '-')", "n\n-\n5\n"), ["-"])

    def test_nulls_can_be_named_for_any_column_and_input(self):
        self.assertEqual(self.rows(ALL, "n,s,k\n-999,?,1\n5,x,2\n", "--null", "-999", "--null", "?"), [",,1", "5,x,2"])
        self.file("a.json", '{"n": -1}\n{"n": 0}\n{"n": 2}\n')
        done = self.weir("run", "select n from a", "--input", "a=a.json", "--null", "0", "--set", "a.null=-1")
        self.assertEqual(done.out, "n\n\n0\n2\n")

    def test_a_column_has_one_decimal_mark(self):
        text = column("k;n", ["A;1.500"] * 300 + ["A;2,5"])
        option = self.advised("--decimal-mark .", self.says("select n from T", text, status=1))
        self.assertEqual(self.rows("select sum(n) from T emit final", text, *option), ["450002.5"])
        self.assertEqual(self.rows(ALL, "a;b\n1.5;2,5\n"), ["1.5,2.5"])


class Units(Untidy):
    def test_each_file_has_its_own_and_the_column_gets_the_finest(self):
        files = self.file("us.csv", "ts\n1735689600000001\n"), self.file("s.csv", "ts\n1735689540\n")
        query = "select ts + 0 as n from T"
        done = self.weir("run", query, *files, "--time", "ts", "--record", "day.weir")
        self.assertEqual(done.out, "n\n1735689540000000\n1735689600000001\n")
        self.assertEqual(self.weir("run", query, "day.weir").out, done.out)

    def test_a_stray_one_is_a_bad_row(self):
        text = column("ts", [1735689540000, 1735689541000, 1735689542])
        option = self.advised("--schema '.*'", self.says(ALL, text, "--time", "ts", status=1))
        self.assertEqual(self.rows(ALL, text, "--time", "ts", *option)[2], "2024-12-31T23:59:02Z")
        self.assertEqual(self.rows(ALL, text, "--time", "ts", "--time-unit", "ms")[2], "1735689542")

    def test_a_suggested_format_reads_the_value(self):
        for value, status in (("2024032514", 0), ("202403251400", 2), ("25.03.24 14:00:00,000", 1),
                              ("3/25/2024 2:00 PM", 1), ("Mon Mar 25 14:00:00 2024", 1), ("25-Mar-24 15:00 +01:00", 1),
                              ("2024-03-26+10:00", 1), ("Mon Mar 25 15:00:00 +0100 2024", 1),
                              ("Mon Mar 25 14:00:00 UTC 2024", 1)):
            with self.subTest(value=value):
                text = f'ts,n\n"{value}",1\n'
                option = self.advised("--time-format '.*?'", self.says(ALL, text, "--time", "ts", status=status))
                self.assertEqual(self.rows(ALL, text, "--time", "ts", *option), ["2024-03-25T14:00:00Z,1"])

    def test_digits_may_be_a_time_of_day(self):
        text = "ts\n093000000000001\n"
        option = self.advised("--time-format '.*?'", self.says(ALL, text, "--time", "ts", status=2))
        self.assertEqual(self.rows(ALL, text, "--time", "ts", *option), ["1970-01-01T09:30:00.000000001Z"])


class Times(Untidy):
    def test_literals_are_in_the_zone_unless_they_meet_a_wall_clock(self):
        text = column("ts", ["2024-01-02 08:00", "2024-01-02 10:00"])
        for test, count in (("ts >= '2024-01-02 09:30'", 1), ("ts >= timestamp '2024-01-02 09:30Z'", 0),
                            ("ts >= date '2024-01-02'", 2), ("ts::date = '2024-01-02'", 1),
                            ("ts at time zone 'Asia/Tokyo' < timestamp '2024-01-02 09:30'", 1),
                            ("(ts at time zone 'Asia/Tokyo')::time < time '09:30'", 1)):
            with self.subTest(test=test):
                rows = self.rows(f"select ts from T where {test}", text, "--time-zone", "Asia/Tokyo")
                self.assertEqual(len(rows), count)

    def test_differences_are_exact(self):
        text = "a,b\n1700000000.000000100,1700000000.000000350\n"
        self.assertEqual(self.rows("select b - a from T", text), ["0.00000025"])
        self.assertEqual(self.rows("select b - lag(a, 0) over (order by a) from T", text), ["2.5e-07"])
        option = self.advised("--schema '.*'", self.says("select b - a from T", text, "--schema", "a double"))
        self.assertEqual(self.rows("select b - a from T", text, *option), ["0.00000025"])

    def test_only_a_time_that_was_shown_twice_is_warned_of(self):
        for time, is_repeated in (("00:59:59", False), ("01:00:00", True), ("01:59:59", True), ("02:00:00", False)):
            message = self.says(ALL, f"ts\n2024-11-03 {time}\n", "--time-zone", "America/New_York")
            self.assertEqual("twice" in message, is_repeated, time)

    def test_a_time_of_day_may_be_compared_with_another(self):
        query = "select ts from T where ts > '09:30'"
        self.assertEqual(self.says(query, "ts\n10:00:00\n"), "")
        self.assert_has(self.says(query, "ts\n2024-01-02 09:00:00\n"), "ts::time")

    def test_only_a_row_that_is_filtered_needs_no_time(self):
        self.file("in.csv", "kind,ts\nping,\ntrade,5\nping,-\nother,\n")
        self.refused("run", tumble(10).replace("GROUP", "WHERE kind <> 'ping' GROUP"), "in.csv", *SECONDS, status=1,
                     saying=["line 5", "the time is missing"])
        self.file("q.csv", "ts,bid\n1,9\n")
        query = "WITH u AS (SELECT * FROM t WHERE kind = 'trade') SELECT bid FROM u ASOF JOIN q USING (ts)"
        done = self.weir("run", query, "--input", "t=in.csv", "--input", "q=q.csv", *SECONDS, "--stats", "stats")
        self.assertEqual(done.out, "bid\n9\n")
        self.assertEqual([self.records("stats")[0][count] for count in ("accepted", "filtered")], [5, 3])

    def test_nor_does_a_record_with_no_elements(self):
        text = '{"op": "hello"}\n{"ts": 5, "data": [1, 2]}\n'
        self.assertEqual(self.rows("select d from T, unnest(data) as d", text, "--time", "ts", *SECONDS), ["1", "2"])


class Edges(Untidy):
    def test_the_advice_on_a_long_header_works(self):
        for text, status in (("Price,Close,n\nTicker,ACME,ACME\nDate,,\n2024-01-02,9.5,7\n", 1),
                             ("day,at,n\n,,kg\n2024-01-02,09:30,7\n", 1),
                             ("#separator \\x09\n#fields\tts\tn\n#types\ttime\tcount\n1.5\t7\n2.5\t-\n", 2)):
            with self.subTest(text=text):
                message = self.says("select sum(n) from T", text, status=status)
                options = self.advised("--skip-lines .*'", message)
                self.assertEqual(self.rows("select sum(n) from T", text, *options)[-1], "7")

    def test_rows_that_a_long_header_spoils_are_no_trailer(self):
        message = self.says("select n from T", "#fields\tts\tn\n#types\ttime\tcount\n1.5\t7\n2.5\t8\n", status=1)
        self.assertRegex(message, "error: .*--skip-lines 2")

    def test_and_so_does_that_on_a_trailer(self):
        text = column("a,b", ["1,2"] * 40_000 + ["rows: 40000", "", "end", ""])
        options = self.advised(r"--skip-footer \d+", self.says(ALL, text, status=1))
        self.assertEqual(options[1], "2")
        self.file("in.gz", gzip.compress(text.encode()))
        done = self.weir("run", "select count(*) from T emit final", "in.gz", *options)
        self.assertEqual(done.out.split()[1], "40000")

    def test_lines_keep_their_numbers_and_a_job_its_place(self):
        self.assert_has(self.says(ALL, 'a "title\n\nb\n{"n": 1}\n{\n', "--skip-lines", "3", status=1), "line 5")
        for text, rows in (("x\ny\nn\n1\n", "n\n1\n"), ("x\ny\nn\n1\n2\n", "2\n")):
            done = self.weir("run", ALL, self.file("log", text), "--skip-lines", "2", "--state", "job")
            self.assertEqual(done.out, rows)

    def test_each_part_of_a_followed_log_has_them(self):
        self.file("log", "x\ny\nn\n1\n")
        process = self.live("run", ALL, "log", "--skip-lines", "2", "--follow")
        process.out.expect("n\n1\n")
        (self.folder / "log").rename(self.folder / "log.1")
        self.file("log", "x\ny\nn\n2\n")
        process.out.expect("n\n1\n2\n")
        self.refused("run", ALL, "log", "--skip-footer", "1", "--follow", saying=["--skip-footer"])


class Queries(Untidy):
    def test_notes_come_only_with_the_trap(self):
        self.assertEqual(self.says('select n from T where sym = "A"', "sym,n\nA,1\n"), "")
        self.assertEqual(self.says("select sum(n) from T#groupwin(sym)#length(2) group by sym", "sym,n\nA,1\n"), "")

    def test_a_feed_that_is_dead_from_the_start_raises_an_alarm(self):
        process = self.live("run", "select count(*) as n, max(px) from T#time_batch(50 msec, 'START_EAGER')",
                            "--time", "system")
        process.out.expect("0,\n0,\n")
        process.send('{"px": 1.5}\n')
        process.out.expect("1,1.5\n")


class ManyFiles(CommandTest):
    def test_there_may_be_more_than_descriptors(self):
        files = [self.file(f"{n}.csv", column("ts", [n, n + 100])) for n in range(100)]
        for options in ((), ("--state", "job")):
            done = self.weir("run", ALL, *files, "--time", "ts", *SECONDS, *options,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)))
            self.assertEqual(done.out, column("ts", range(200)))


if __name__ == "__main__":
    unittest.main()
