"""weir run, explain and describe over finished inputs."""
import os
import re
import shlex
import unittest

from harness import BATCHES, CALLS, SECONDS, CommandTest, column, tumble

ALL = "select * from T"


class Usage(CommandTest):
    def test_help_leads_from_the_commands_to_every_option(self):
        self.assert_has(self.weir("--help").out, "run", "explain", "describe", "record")
        options = ("input-format schema columns time time-unit time-format time-zone time-output lateness until "
                   "max-jump id workers cpus wait memory-limit on-stop format output meta held stats on-error "
                   "rejects record speed escape-formulas").split()
        self.assert_has(self.weir("run", "--help").out, "Examples:", *(f"--{name} " for name in options))
        self.assertRegex(self.weir("--version").out, r"^weir \d+\.\d+\.\d+\n$")
        self.refused(saying=["Usage"])

    def test_a_bad_option_exits_2_and_is_named(self):
        bad = [("workers", "-1"), ("workers", "two"), ("workers", ""), ("cpus", "0,x"), ("format", "xml"),
               ("wait", "nap"), ("on-stop", "drop"), ("on-error", "ignore"), ("memory-limit", "2X"),
               ("memory-limit", "-1G"), ("lateness", "soon"), ("speed", "0x"), ("speed", "inf"),
               ("time-unit", "days"), ("time-output", "local"), ("schema", "px money"), ("delimiter", "ab"),
               ("time", "nope"), ("id", "nope"), ("input-format", "xls"), ("no-such-option", "1")]
        for name, value in bad:
            with self.subTest(name=name, value=value):
                self.refused("run", ALL, f"--{name}", value, stdin=CALLS, saying=[f"--{name}"])
        self.refused("run", ALL, "--workers", "2", "--cpus", "0", saying=["one CPU for each"])
        self.refused("run", BATCHES, "--cpus", "1023", stdin=CALLS, saying=["1023"])
        self.refused("run", saying=["QUERY", "weir run --help"])
        self.refused("rnu", saying=["'rnu'", "run"])
        self.refused("run", ALL, "--worker=2", saying=["did you mean '--workers'"])

    def test_an_empty_or_missing_value_is_refused(self):
        day = self.file("day.csv", CALLS)
        for command in (("run", ALL), ("explain", ALL), ("record",), ("describe",), ("latency", ALL)):
            options = re.findall(r"^  (--[a-z-]+) [^ ]", self.weir(command[0], "--help").out, re.MULTILINE)
            self.assertIn("--schema", options)
            for option in options:
                mistakes = [(day, option), (option, "--time-unit", "s", day), (option, "--", day)]
                for words in mistakes + ([] if option == "--id" else [(option + "=", day), (option, "", day)]):
                    self.refused(*command, *words, stdin=CALLS, saying=[f"the value of {option} is"])
        for flag in ("--meta=", "--meta=maybe"):
            self.refused("run", ALL, flag, day, saying=["--meta"])
        self.refused("run", ALL, "", saying=["FILE is empty"])
        self.assertEqual((os.listdir(self.folder), self.read(day)), ([day], CALLS))
        for no_id in (("--id=",), ("--id", "")):
            self.assertEqual(self.weir("run", ALL, *no_id, day).out, CALLS)

    def test_any_name_can_be_a_file(self):
        for name in ("[a]", "[a,b]", "[]", "++", "run", "a=b", "-1.csv", "-x.csv", "--meta", "--"):
            self.file(name, CALLS)
            for words in [("--", name)] + ([] if name.startswith(("--", "-x")) else [(name,)]):
                self.assertEqual(self.weir("run", ALL, *words).out, CALLS)
                self.assertIn("rows      8", self.weir("describe", *words).out)
            self.weir("run", ALL, "--output=" + name, stdin="n\n1\n")
            self.assertEqual(self.read(name), "n\n1\n")
        self.assertEqual(self.weir("run", "--", ALL, "-x.csv", "[a]").out, "n\n1\n1\n")
        self.assertEqual(self.weir("run", "-- A comment.\n" + ALL, "[a]", "--", "-", stdin="n\n2\n").out, "n\n1\n2\n")
        self.refused("run", ALL, "-x.csv", saying=["put -- before"])

    def test_cpus_takes_ranges_and_lists(self):
        cpu = min(os.sched_getaffinity(0))
        self.weir("run", BATCHES, "--cpus", f"{cpu}-{cpu},{cpu}", "--stats", "s.json", stdin=CALLS)
        self.assertEqual([worker["cpu"] for worker in self.records("s.json")[0]["workers"]], [cpu, cpu])
        self.weir("explain", BATCHES, "--cpus", "1,4-6,9,10-11", "--workers", "7", stdin=CALLS)
        for bad in ("5-2", "2-", "-2", "1-2-3", "1,,2", "1,", "0-1024", "0-256"):
            self.refused("run", BATCHES, "--cpus", bad, stdin=CALLS, saying=["--cpus", bad])

    def test_a_bad_query_exits_2_with_a_caret_and_spares_the_output_file(self):
        self.file("out.csv", "precious")
        self.refused("run", "select custmer from T", "--output", "out.csv", stdin=CALLS, saying=["^", "customer"])
        self.assertEqual(self.read("out.csv"), "precious")
        self.refused("run", tumble(1, "tz"), *SECONDS, stdin="ts\n1\n", saying=["tz", "ts"])

    def test_the_query_may_be_a_file(self):
        query = self.file("q.sql", "\ufeff-- Calls in threes.\n" + BATCHES + "\n")
        self.assertEqual(self.weir("run", query, stdin=CALLS).out, "customer,calls\nC1,3\nC1,3\nC1,2\n")
        self.refused("run", "missing.sql", saying=["missing.sql", "No such file"])
        self.refused("run", self.file("calls.csv", CALLS), saying=["the query comes first"])

    def test_what_needs_a_clock_names_the_option(self):
        self.refused("run", "select count(*) from T#time(1 sec)", stdin=CALLS, saying=["--time COL", "--time system"])
        for option in ("--speed=2x", "--until=5", "--max-jump=1s"):
            self.refused("run", ALL, option, stdin=CALLS, saying=[option.split("=")[0], "--time"])
        self.refused("run", tumble(1), "--time", "other", stdin="ts,other\n1,2\n", saying=["different clocks"])
        self.refused("run", tumble(1), "--time", "system", stdin="ts\n1\n", saying=["--time system"])

    def test_a_missing_input_exits_1(self):
        self.refused("run", ALL, "missing.csv", status=1, saying=["missing.csv"])


class Output(CommandTest):
    def test_eight_calls_stopped_both_ways(self):
        self.assertEqual(self.weir("run", BATCHES, "--meta", stdin=CALLS).out,
                         "_time,_op,_partial,customer,calls\n,insert,false,C1,3\n,insert,false,C1,3\n"
                         ",insert,true,C1,2\n")
        done = self.weir("run", BATCHES, "--on-stop", "discard", "--format", "jsonl", stdin=CALLS)
        self.assertEqual(done.out, '{"customer":"C1","calls":3}\n' * 2)
        self.assertIn("discarded 2 events", done.err)

    def test_select_star_has_a_json_key_that_first_comes_late_in_the_file(self):
        name = self.file("late.jsonl", '{"a": 1234567890}\n' * 70_000 + '{"a": 2, "b": 3}\n')
        lines = self.weir("run", ALL, name).out.splitlines()
        self.assertEqual((lines[0], lines[-1]), ("a,b", "2,3"))

    def test_stats_count_each_stage(self):
        query = BATCHES.replace("Calls#", "Calls(minutes > 1)#")
        done = self.weir("run", query, "--stats", "s.json", "--format", "none", "--on-error", "skip",
                         "--schema", "minutes long", stdin=CALLS + "C1,many\n")
        self.assertEqual(done.out, "")
        stats, = self.records("s.json")
        counts = dict(accepted=8, filtered=1, late=0, discarded=0, rows=3, partial_rows=1, grown=0, skipped=1)
        self.assertEqual({name: stats[name] for name in counts}, counts)
        self.assertEqual([worker["cpu"] for worker in stats["workers"]], [None])
        self.assertEqual([(stage["name"], stage["in"], stage["out"]) for stage in stats["stages"]],
                         [("source", 9, 8), ("filter", 8, 7), ("window", 7, 3), ("destination", 3, 3)])

    def test_held_lists_the_events_in_the_window(self):
        self.weir("run", "select minutes from T#length(2)", "--held", "held.jsonl", stdin=CALLS)
        self.assertEqual(self.records("held.jsonl"), [{"minutes": 7}, {"minutes": 8}])

    def test_times_come_out_as_they_went_in(self):
        numbers, text = "ts\n1700000000.75\n", "ts\n2024-03-25 14:30:01.75+01:00\n"
        cases = [(numbers, "input", "1700000000.5"), (numbers, "ns", "1700000000500000000"),
                 (numbers, "iso", "2023-11-14T22:13:20.500Z"), (text, "input", "2024-03-25T13:30:01.500Z")]
        for events, style, start in cases:
            self.assertEqual(self.weir("run", tumble(0.5), "--time-output", style, stdin=events).out,
                             f"window_start,n\n{start},1\n")

    def test_until_closes_windows_after_the_last_event(self):
        args = ("run", tumble(10), *SECONDS, "--on-stop", "discard")
        self.assertEqual(self.weir(*args, "--until", "9.999", stdin="ts\n1\n").out, "window_start,n\n")
        self.assertEqual(self.weir(*args, "--until", "10", stdin="ts\n1\n").out, "window_start,n\n0,1\n")

    def test_one_weir_retracts_from_the_next(self):
        first = self.weir("run", "select irstream minutes from T#length(2)", "--meta", stdin=CALLS).out
        total = "select sum(minutes) as total from T#keepall"
        self.assertTrue(self.weir("run", total, "--id", "minutes", stdin=first).out.endswith("\n15\n"))
        self.assertIn("--id", self.weir("run", total, stdin=first).err)

    def test_text_stays_text(self):
        events = 'id,note\n007,"=1+1"\n010,"a,""b""\nc"\n'
        self.assertEqual(self.weir("run", ALL, stdin=events).out, 'id,note\n007,=1+1\n010,"a,""b""\nc"\n')
        self.assertIn('007,"\'=1+1"\n', self.weir("run", ALL, "--escape-formulas", stdin=events).out)

    def test_the_planners_hint_goes_to_standard_error(self):
        done = self.weir("run", "select minutes from T#length(3) where minutes > 7", stdin=CALLS)
        self.assertEqual(done.out, "minutes\n8\n")
        self.assertIn("T(", done.err)


class BadRows(CommandTest):
    EVENTS = "ts,qty\n1,5\n12,6\n13,lots\n25,7\n"
    SUMS = tumble(10).replace("COUNT(*)", "SUM(qty)")

    def test_a_bad_row_exits_1_after_the_rows_of_earlier_events(self):
        for workers in "02":
            done = self.refused("run", self.SUMS, self.file("in.csv", self.EVENTS), *SECONDS, "--schema", "qty long",
                                "--workers", workers, status=1, saying=["in.csv, line 4, column qty", "lots"])
            self.assertEqual(done.out, "window_start,n\n0,5\n10,6\n")

    def test_skipped_and_late_rows_are_listed_in_order(self):
        events = self.file("in.csv", "ts,qty\n1,5\n25,6\n2,7\n26,lots\n21,8\n13,9\n")
        for workers in "02":
            done = self.weir("run", self.SUMS, events, *SECONDS, "--schema", "qty long", "--on-error", "skip",
                             "--rejects", "r.jsonl", "--workers", workers)
            self.assertEqual(done.out, "window_start,n\n0,5\n20,14\n")
            self.assert_has(done.err, "skipped 1 bad row", "2 late rows")
            self.assertEqual([(r["kind"], r["line"], r["column"], r["row"]) for r in self.records("r.jsonl")],
                             [("late", 4, None, "2,7"), ("skipped", 5, "qty", "26,lots"), ("late", 7, None, "13,9")])

    def test_a_row_on_which_an_expression_fails_is_a_bad_row(self):
        args = ("run", "select sum(n * n) as s from T#length(9)", self.file("in.csv", column("n", [2, 2**40, 3])))
        self.assertEqual(self.refused(*args, status=1, saying=["line 3", "overflow"]).out, "s\n4\n")
        self.assertEqual(self.weir(*args, "--on-error", "skip").out, "s\n4\n13\n")

    def test_a_failed_engine_exits_1(self):
        for workers in "02":
            self.refused("run", "select sum(n) from T", "--workers", workers, stdin=column("n", [2**62] * 3),
                         status=1, saying=["overflow"])
        self.refused("run", "select n from T#keepall", "--memory-limit", "8M", "--format", "none", "--held", "h",
                     stdin=column("n", range(1_500_000)), status=1, saying=["memory"])

    def test_one_future_time_is_loud_and_max_jump_rejects_it(self):
        events = self.file("in.csv", column("ts", [100, 101, 102000, 103, 104]))
        for workers in "02":
            self.assert_has(self.weir("run", tumble(10), events, *SECONDS, "--workers", workers).err,
                            "2 late rows", "moved to 102000 by in.csv, line 4", "--lateness 101897s")
        self.assertEqual(self.weir("run", tumble(10), events, *SECONDS, "--lateness", "101897s").err, "")
        args = ("run", tumble(10), events, *SECONDS, "--max-jump", "1h")
        self.refused(*args, status=1, saying=["line 4, column ts", "--max-jump 1h"])
        self.assertEqual(self.weir(*args, "--on-error", "skip").out, "window_start,n\n100,4\n")

    def test_the_row_that_moved_the_clock_is_remembered_across_many_stragglers(self):
        times = [t for second in range(1000, 41000) for t in (second, second - 0.5)]
        events = self.file("in.csv", column("ts", times[:60001] + [5] + times[60001:]))
        done = self.weir("run", tumble(100), events, *SECONDS, "--workers", "2", "--rejects", "r.jsonl")
        self.assert_has(done.err, "401 late rows", "moved to 31000 by in.csv, line 60002")
        self.assertEqual([r["row"] for r in self.records("r.jsonl")][299:303], ["30899.5", "5", "30999.5", "31099.5"])


class Widening(CommandTest):
    EVENTS = column("n", [*range(200_000), 0.5])

    def test_a_file_starts_again_and_no_row_comes_twice(self):
        args = ("run", "select n from T", self.file("in.csv", self.EVENTS))
        outputs = {self.weir(*args, "--workers", workers).out for workers in "02"}
        self.assertEqual(len(outputs), 1)
        lines = outputs.pop().splitlines()
        self.assertEqual((lines[0], [float(line) for line in lines[1:]]), ("n", [*range(200_000), 0.5]))

    def test_output_that_can_be_taken_back_has_the_wider_type_throughout(self):
        events = self.file("in.csv", self.EVENTS)
        self.weir("run", "select n from T", events, "--output", "out.csv")
        self.assertTrue(self.read("out.csv") == column("n", [*map(float, range(200_000)), 0.5]))
        self.assertEqual(self.weir("run", "select sum(n) as s from T#length_batch(150000)", events).out,
                         "s\n11249925000.0\n8749975000.5\n")

    def assert_fails_with_the_mending_schema(self, query, events, *options):
        args = ("run", query, self.file("in.csv", events), "--stats", "s.json", *options)
        done = self.refused(*args, status=1, saying=["in.csv, line", "gone out already"])
        stats, = self.records("s.json")
        self.assertTrue(stats["failed"])
        mended = self.weir(*args, *shlex.split(done.err.split("run again with ")[1].splitlines()[0]))
        self.assertNotIn("starts again", mended.err)
        return done.out, stats, mended.out

    def test_rows_that_went_out_and_would_now_differ_fail_the_run(self):
        sevens = ["7"] * 600_000
        for workers in "02":
            out, stats, mended = self.assert_fails_with_the_mending_schema(
                "select c from T(c is not null)", column("c", [*sevens, "NA", "9", "X1"]), "--workers", workers)
            self.assertTrue(out == column("c", [*sevens, "9"]))
            self.assertEqual(stats["rows"], 600_001)
            self.assertTrue(mended == column("c", [*sevens, "NA", "9", "X1"]))

    def test_every_way_for_them_to_differ(self):
        many = [*range(200_000)]
        self.assert_fails_with_the_mending_schema("select n from T(n >= 0)", column("n", [*many, 2**53 + 1, 0.5]))
        self.assert_fails_with_the_mending_schema("select n from T", column("n", [*many, "+5", "X1"]))
        self.assert_fails_with_the_mending_schema("select n from T", column("n", [*many, "X1"]), "--format", "jsonl")
        self.assert_fails_with_the_mending_schema("select n from T", column("n", [*many, "NA", 0.5, "X1"]),
                                                  "--output", "/dev/stdout")
        # Fewer rows in all than had gone out.
        self.assert_fails_with_the_mending_schema("select n from T(n is null)",
                                                  column("n", [*many, *["NA"] * 200_000, "X1"]), "--meta")

    def test_rejects_that_went_out_must_come_again(self):
        events = "ts,c\n" + "".join(f"{t},1\n" for t in (1000, *[0] * 2000, *[1000] * 200_000)) + "1000,X1\n"
        query = tumble(10).replace("GROUP BY", "WHERE c is null or ts > 0 GROUP BY")
        args = (*SECONDS, "--rejects", "-", "--output", "out.csv")
        same = self.weir("run", tumble(10).replace("*", "c"), self.file("in.csv", events), *args)
        self.assertEqual(same.out.count("\n"), 2000)
        self.assert_fails_with_the_mending_schema(query, events.replace("\n0,1", "\n0,NA"), *args)

    def test_text_that_is_spelled_as_the_numbers_were_goes_on(self):
        events = "a,b\n" + "".join(f"{n},{n}\n" for n in range(200_000)) + "X1,5\n" + "7,5\n" * 50_000 + "8,Y2\n"
        self.assertTrue(self.weir("run", ALL, self.file("in.csv", events)).out == events)

    def test_a_pipe_names_the_line_and_the_schema(self):
        self.refused("run", "select n from T", stdin=self.EVENTS, status=1, saying=["line 200002", "--schema"])


class ExplainAndDescribe(CommandTest):
    def test_explain_takes_a_file_or_a_schema_and_writes_nothing(self):
        plan = self.weir("explain", BATCHES, self.file("in.csv", CALLS), "--output", "out.csv").out
        self.assert_has(plan, "length_batch", "customer")
        self.assertFalse((self.folder / "out.csv").exists())
        status, from_schema = self.live("explain", BATCHES, "--schema", "customer string, minutes long").end()
        self.assertEqual((status, from_schema), (0, plan))

    def test_describe_gives_the_lateness_that_loses_nothing(self):
        events = self.file("in.csv", "ts;px\n1700000010;1,5\n1700000030;\n1700000005;2\n")
        self.assert_has(self.weir("describe", events).out, "CSV", "rows      3", "ts, in s",
                        "2023-11-14T22:13:25Z to 2023-11-14T22:13:50Z", "1 row out of order; --lateness 25s",
                        "px      double      1  1.5")
        self.assertNotIn("late", self.weir("run", tumble(1), events, "--lateness", "25s").err)

    def test_describe_takes_the_clock_that_most_rows_have(self):
        events = self.file("in.jsonl", '{"opened":1700000000}\n' + '{"ts":1700000001}\n' * 3)
        self.assert_has(self.weir("describe", events).out, "rows      3", "time      ts, in s")

    def test_describe_counts_bad_rows(self):
        self.assert_has(self.weir("describe", "--schema", "n long", stdin="n\n1\nx\n").out, "bad rows  1", "line 3")


if __name__ == "__main__":
    unittest.main()
