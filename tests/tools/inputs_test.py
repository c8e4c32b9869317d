"""Several named inputs and lookups: on files, on pipes, and through one capture."""
import gzip
import json
import os
import pathlib
import signal
import threading
import unittest

from harness import SECONDS, CommandTest

GOLDEN = pathlib.Path(__file__).resolve().parent.parent / "io/capture"
TRADES = "ts,sym,px\n2,A,10\n4,B,20\n6,A,11\n"
QUOTES = "at,sym,bid\n1,A,9\n4,B,19\n5,A,8\n"
SYMBOLS = "sym,lot\nA,100\nB,10\n"
BOTH = ("--input", "trades=t.csv", "--input", "quotes=q.csv", *SECONDS)
LOOKUP = ("--lookup", "symbols=s.csv")
PIPES = ("--input", "trades=t.pipe", "--input", "quotes=q.pipe", *SECONDS)
TIMES = ("--time", "ts", "--set", "quotes.time=at")

ASOF = "SELECT t.ts, px, bid FROM trades t ASOF LEFT JOIN quotes q ON t.sym = q.sym AND t.ts >= q.at"
ASOF_ROWS = "ts,px,bid\n2,10,9\n4,20,19\n6,11,8\n"
UNION = "SELECT 't' AS kind, ts FROM trades UNION ALL SELECT 'q', at FROM quotes"
UNITS = "SELECT px * lot AS units FROM trades JOIN symbols USING (sym)"
UNITS_ROWS = "units\n1000\n200\n1100\n"
ALL_THREE = f"SELECT ts, bid * lot AS v FROM ({ASOF.replace('px,', 't.sym,')}) j JOIN symbols USING (sym)"


def order_of(output):
    return " ".join(line.replace(",", "") for line in output.splitlines()[1:])


class InputsTest(CommandTest):
    def setUp(self):
        super().setUp()
        for name, text in (("t.csv", TRADES), ("q.csv", QUOTES), ("s.csv", SYMBOLS)):
            self.file(name, text)


class FilesTest(InputsTest):
    def test_each_input_has_the_time_that_the_query_uses(self):
        self.assertEqual(self.weir("run", ASOF, *BOTH).out, ASOF_ROWS)

    def test_the_input_named_first_wins_a_tie(self):
        self.assertEqual(order_of(self.weir("run", UNION, *BOTH, *TIMES).out), "q1 t2 t4 q4 q5 t6")
        swapped = self.weir("run", UNION, "--input", "QUOTES=q.csv", "--input=trades=t.csv", *SECONDS, *TIMES)
        self.assertEqual(order_of(swapped.out), "q1 t2 q4 t4 q5 t6")

    def test_with_no_clock_inputs_are_read_in_turn(self):
        self.assertEqual(order_of(self.weir("run", UNION, *BOTH).out), "t2 t4 t6 q1 q4 q5")

    def test_files_of_one_name_are_merged(self):
        self.file("more.jsonl", '{"at": 3, "sym": "A", "bid": 1}\n')
        done = self.weir("run", UNION, *BOTH, *TIMES, "--input", "quotes=more.jsonl")
        self.assertEqual(order_of(done.out), "q1 t2 q3 t4 q4 q5 t6")

    def test_set_overrides_an_option_for_one_input(self):
        self.file("q.csv", "1000;A;9\n4000;B;19\n5000;A;8\n")
        own = ("--set", "quotes.columns=at,sym,bid", "--set", "quotes.time-unit=ms")
        self.assertEqual(self.weir("run", ASOF, *BOTH, *own).out, ASOF_ROWS)

    def test_a_plain_schema_is_for_the_inputs_that_have_its_columns(self):
        done = self.weir("run", ASOF, *BOTH, "--schema", "bid double")
        self.assertEqual(done.out, "ts,px,bid\n2,10,9.0\n4,20,19.0\n6,11,8.0\n")
        self.refused("run", ASOF, *BOTH, "--schema", "ask double", saying=["no input has a column 'ask'"])

    def test_a_lookup_takes_no_time_and_goes_with_files_or_standard_input(self):
        self.assertEqual(self.weir("run", UNITS, "t.csv", *LOOKUP, "--time", "ts", *SECONDS).out, UNITS_ROWS)
        self.assertEqual(self.weir("run", UNITS, *LOOKUP, stdin=TRADES).out, UNITS_ROWS)
        self.assertEqual(self.weir("run", UNITS, "t.csv", *LOOKUP, "--time", "system").out, UNITS_ROWS)

    def test_one_input_takes_its_time_from_the_query(self):
        query = "SELECT time_bucket(INTERVAL '5' SECOND, ts) AS t, COUNT(*) AS n FROM T GROUP BY ALL"
        self.assertEqual(self.weir("run", query, "t.csv", *SECONDS).out, "t,n\n0,2\n5,1\n")
        self.refused("run", query, "t.csv", "--time", "system", saying=["from the column 'ts'"])

    def test_a_bare_name_is_found_in_an_empty_input_or_far_down_a_json_file(self):
        self.file("q.csv", "")
        self.assertEqual(self.weir("run", ASOF, *BOTH).out, "ts,px,bid\n2,10,\n4,20,\n6,11,\n")
        self.file("q.csv", '{"at": 1, "sym": "B"}\n' * 100_000 + '{"at": 3, "sym": "A", "bid": 5}\n')
        self.assertEqual(self.weir("run", ASOF, *BOTH).out, "ts,px,bid\n2,10,\n4,20,\n6,11,5\n")

    def test_an_empty_input_has_the_columns_of_using(self):
        done = self.weir("run", "SELECT px, lot FROM T JOIN lots USING (venue)", self.file("empty", ""),
                         "--lookup", "lots=" + self.file("lots.csv", "venue,lot\nX,10\n"))
        self.assertEqual(done.out, "px,lot\n")

    def test_mistakes_are_named(self):
        for arguments, words in (
                (("--input", "t.csv"), "NAME=FILE"),
                (("--input", "trades=t.csv", "--input", "quote=q.csv"), "did you mean 'quote'?"),
                ((*BOTH, *LOOKUP), "--lookup symbols: the query reads nothing of that name"),
                ((*BOTH, "s.csv"), "does not read s.csv"),
                ((*BOTH, "--lookup", "quotes=q.csv"), "both an --input and a --lookup"),
                ((*BOTH, "--set", "quotes=at"), "NAME.OPTION=VALUE"),
                ((*BOTH, "--set", "qoutes.time=at"), "did you mean 'quotes'?"),
                ((*BOTH, "--set", "quotes.time-units=s"), "did you mean 'time-unit'?"),
                ((*BOTH, "--set", "quotes.time-unit=days"), "quotes: --time-unit"),
                ((*BOTH, "--time", "ts"), "quotes: --time: there is no column 'ts'"),
                ((*BOTH, "--set", "trades.time=ts"), "--set quotes.time=COL"),
                ((*BOTH, "--idle", "1s"), "--idle needs a clock"),
                ((*BOTH, "--id", "sym"), "--id"),
                ((*BOTH, "--output", "q.csv"), "would destroy it"),
                (("--input", "trades=-", "--input", "quotes=-"), "standard input is named twice")):
            with self.subTest(arguments=arguments):
                self.refused("run", UNION, *arguments, saying=[words])
        self.refused("run", UNITS, "t.csv", *LOOKUP, "--set", "symbols.time=lot", saying=["a lookup has no time"])

    def test_bad_and_late_rows_name_their_file(self):
        self.file("q.csv", QUOTES + "2,A,7\nsoon,A,1\n")
        self.refused("run", ASOF, *BOTH, status=1, saying=["q.csv, line 6, column at"])
        done = self.weir("run", ASOF, *BOTH, "--on-error", "skip", "--rejects", "rejects")
        self.assertEqual(done.out, ASOF_ROWS)
        self.assertEqual([(row["kind"], row["file"], row["line"], row["row"]) for row in self.records("rejects")],
                         [("late", "q.csv", 5, "2,A,7"), ("skipped", "q.csv", 6, "soon,A,1")])

    def test_a_jump_in_one_input_costs_only_its_row(self):
        self.file("q.csv", QUOTES.replace("4,B", "90000,A,1\n4,B"))
        done = self.weir("run", ASOF, *BOTH, "--max-jump", "1h", "--on-error", "skip")
        self.assertEqual(done.out, ASOF_ROWS)
        self.assert_has(done.err, "q.csv, line 3, column at")

    def test_a_type_is_widened_in_its_own_input_alone(self):
        self.file("q.csv", "at,sym,px\n" + "1,A,9\n" * 300_000 + "3,B,1.5\n")
        query = "SELECT t.px AS t, q.px AS q FROM trades t ASOF JOIN quotes q ON t.sym = q.sym AND t.ts >= q.at"
        done = self.weir("run", query, *BOTH, "--output", "rows")
        self.assert_has(done.err, "q.csv, line 300002: quotes.px turns out to be a double")
        self.assertEqual(self.read("rows"), "t,q\n10,9.0\n20,1.5\n11,9.0\n")
        self.file("q.csv", "at,sym,px\n1,A,9\n" + "3,A,9\n" * 300_000 + "3,B,1.5\n")
        self.file("t.csv", "ts,sym,px\n" + "2,A,10\n" * 100_000)
        as_text = query.replace("q.px AS", "CAST(q.px AS string) AS")
        self.refused("run", as_text, *BOTH, status=1, saying=["--set 'quotes.schema=px double'"])

    def test_until_and_speed_follow_the_one_clock(self):
        done = self.weir("run", ALL_THREE, *BOTH, *LOOKUP, "--until", "9", "--speed", "1000x", "--meta")
        self.assertEqual([line.split(",")[2:] for line in done.out.splitlines()[1:]],
                         [["false", "2", "900"], ["false", "4", "190"], ["false", "6", "800"]])

    def test_describe_shows_each_input(self):
        done = self.weir("describe", *BOTH, *LOOKUP, *TIMES)
        facts = [line[10:] for line in done.out.splitlines() if line.startswith(("input", "lookup", "time"))]
        self.assertEqual(facts, ["trades", "ts, in s", "quotes", "at, in s", "symbols"])

    def test_explain_needs_only_schemas(self):
        schemas = ("--set", "trades.schema=ts long, sym string, px long",
                   "--set", "quotes.schema=at long, sym string, bid long")
        self.assertEqual(self.weir("explain", ASOF, *schemas, *SECONDS).out, self.weir("explain", ASOF, *BOTH).out)

    def test_latency_takes_them(self):
        self.file("t.csv", "ts,sym,px\n" + "".join(f"{n},A,1\n" for n in range(500)))
        done = self.weir("latency", ALL_THREE, *BOTH, *LOOKUP, "--speed", "100000x", "--workers", "0", "--stats", "-")
        self.assertIn("t.csv, q.csv, s.csv", json.dumps(json.loads(done.out)))


class PipesTest(InputsTest):
    def setUp(self):
        super().setUp()
        for name in ("t.pipe", "q.pipe"):
            os.mkfifo(self.folder / name)

    def writers(self):
        """Opens the second input first, as a writer may."""
        quotes = self.enterContext(open(self.folder / "q.pipe", "w", buffering=1))
        return self.enterContext(open(self.folder / "t.pipe", "w", buffering=1)), quotes

    def test_one_writer_may_fill_either_pipe_first(self):
        def write():
            trades, quotes = self.writers()
            with trades, quotes:
                quotes.write("at,sym,bid\n" + "1,A,9\n" * 100_000)
                trades.write("ts,sym,px\n2,A,10\n")
                quotes.write("3,A,8\n" * 100_000)
                trades.write("4,A,11\n")

        weir = self.live("run", ASOF, *PIPES)
        threading.Thread(target=write, daemon=True).start()
        self.assertEqual(weir.end(), (0, "ts,px,bid\n2,10,9\n4,11,8\n"))

    def test_the_merge_waits_for_the_input_that_is_behind(self):
        weir = self.live("run", UNION, *PIPES, *TIMES)
        trades, quotes = self.writers()
        trades.write(TRADES)
        quotes.write("at,sym,bid\n3,A,9\n")
        weir.out.expect("q,3\n")
        quotes.write("5,A,9\n")
        weir.out.expect("q,5\n")
        weir.send_signal(signal.SIGTERM)
        status, output = weir.end()
        self.assertEqual((status, order_of(output)), (-signal.SIGTERM, "t2 q3 t4 q5"))

    def test_idle_passes_over_a_quiet_input_and_a_capture_keeps_what_was_decided(self):
        for start, rest in (("at,sym,bid\n1,A,9\n", ""), ("at,sym,bid\n", ""), ("", "at,sym,bid\n")):
            with self.subTest(start=start):
                weir = self.live("run", UNION, *PIPES, *TIMES, "--idle", "50ms", "--record", "day.weir")
                trades, quotes = self.writers()
                with trades, quotes:
                    quotes.write(start)
                    trades.write(TRADES)
                    weir.out.expect("t,6\n")
                    quotes.write(rest + "3,A,7\n")
                    weir.out.expect("q,3\n")
                status, output = weir.end()
                self.assertEqual((status, order_of(output)[-11:]), (0, "t2 t4 t6 q3"))
                self.assertEqual(self.weir("run", UNION, "day.weir").out, output)
                bids = self.weir("run", "select bid from quotes(at = 3)", "day.weir")
                self.assertEqual(bids.out, "bid\n7\n")

    def test_a_join_starts_without_an_input_that_has_said_nothing(self):
        weir = self.live("run", ASOF, *PIPES, "--idle", "50ms", "--lateness", "1s")
        trades, quotes = self.writers()
        with trades, quotes:
            trades.write(TRADES)
            weir.out.expect("4,20,\n")
            quotes.write('{"at": 6, "sym": "A", "bid": 8}\n')
        self.assertEqual(weir.end(), (0, "ts,px,bid\n2,10,\n4,20,\n6,11,8\n"))
        self.assert_has(weir.err.rest(), "quotes: no row has come within --idle")

    def test_on_the_system_clock_no_input_waits_for_another(self):
        weir = self.live("run", UNION, *PIPES, "--time", "system", "--meta", "--record", "day.weir")
        trades, quotes = self.writers()
        with trades, quotes:
            quotes.write(QUOTES)
            trades.write(TRADES)
            weir.out.expect("q,5\n")
            trades.write("7,A,1\n")
            weir.out.expect("t,7\n")
        status, output = weir.end()
        self.assertEqual((status, self.weir("run", UNION, "day.weir").out), (0, output))

    def test_a_signal_ends_the_wait_for_a_writer(self):
        weir = self.live("run", UNION, *PIPES, *TIMES)
        self.writers()
        weir.send_signal(signal.SIGINT)
        self.assertEqual(weir.end()[0], -signal.SIGINT)


class CaptureTest(InputsTest):
    def replays(self, query, *arguments, capture="day.weir"):
        """The output from the file, which is also that through a pipe."""
        output = self.weir("run", query, capture, *arguments).out
        piped = self.live("run", query, *arguments)
        content = (self.folder / capture).read_bytes()
        threading.Thread(target=lambda: (piped.stdin.write(content), piped.stdin.close()), daemon=True).start()
        self.assertEqual(piped.end(), (0, output))
        return output

    def test_a_run_replays_exactly(self):
        self.file("t.csv", "ts,sym,px\n" + "".join(f"{n - n % 11 // 10 * 9},{'AB'[n % 2]},{n}\n" for n in range(9000)))
        self.file("q.csv", "at,sym,bid\n" + "".join(f"{n // 3},{'AB'[n % 2]},{n}\n" for n in range(27000)))
        options = ("--lateness", "2s", "--meta", "--until", "8999", "--on-stop", "discard")
        live = self.weir("run", ALL_THREE, *BOTH, *LOOKUP, *options, "--record", "day.weir")
        self.assertGreater(live.out.count("\n"), 8000)
        self.assertEqual(self.replays(ALL_THREE), live.out)
        self.file("day.gz", gzip.compress((self.folder / "day.weir").read_bytes()))
        self.assertEqual(self.replays(ALL_THREE, capture="day.gz"), live.out)
        self.weir("record", "day.weir", "--output", "again.weir")
        self.assertEqual(self.replays(ALL_THREE, capture="again.weir"), live.out)

    def test_any_query_gets_the_answers_of_the_source(self):
        for clocks in ((), TIMES, ("--time", "px", "--set", "quotes.time=bid")):
            with self.subTest(clocks=clocks):
                self.weir("record", *BOTH, *LOOKUP, *clocks, "--output", "day.weir")
                self.assertEqual(self.replays(ASOF, *SECONDS), ASOF_ROWS)
                self.assertEqual(self.replays(UNITS), UNITS_ROWS)
                self.assertEqual(self.replays("select * from quotes"), QUOTES)
                self.assertEqual(self.replays(UNION), self.weir("run", UNION, *BOTH, *clocks).out)
        self.refused("run", "select * from T", "day.weir", saying=["the inputs are trades, quotes, symbols"])

    def test_a_value_that_was_bad_for_one_query_keeps_its_place_for_another(self):
        self.file("q.csv", QUOTES.replace("5,A,8", "7,A,oops"))
        self.weir("run", ASOF, *BOTH, "--schema", "bid long", "--on-error", "skip", "--record", "day.weir")
        self.assertEqual(order_of(self.replays(UNION)), "q1 t2 t4 q4 t6 q7")
        self.refused("run", ASOF, "day.weir", "--on-error", "fail", status=1, saying=["day.weir:quotes, event 3"])

    def test_its_inputs_can_be_picked_and_replaced(self):
        self.weir("record", *BOTH, *LOOKUP, *TIMES, "--output", "day.weir")
        self.file("lots.csv", "sym,lot\nB,2\n")
        self.assertEqual(self.replays(UNITS, "--lookup", "symbols=lots.csv"), "units\n40\n")
        picked = self.weir("run", ASOF, "--input", "trades=t.csv", "--input", "quotes=day.weir", *SECONDS)
        self.assertEqual(picked.out, ASOF_ROWS)
        self.assertEqual(self.weir("run", UNITS, "day.weir", "day.weir").out.count("1000"), 2)
        self.refused("run", UNITS, "day.weir", "t.csv", status=1, saying=["does not have the same inputs"])

    def test_the_example_of_the_format_replays(self):
        rows = self.replays(ALL_THREE, capture=GOLDEN / "golden-v2-inputs.weir")
        self.assertEqual(rows, "ts,v\n2,900\n4,190\n6,800\n")

    def test_typed_and_spelled_inputs_record_together(self):
        golden = GOLDEN / "golden-v1.weir"
        self.weir("record", "--input", f"old={golden}", *LOOKUP, "--output", "day.weir")
        query = "select * from old"
        self.assertEqual(self.replays(query), self.weir("run", query, golden).out)

    def test_damage_costs_only_what_follows_it(self):
        self.file("t.csv", "ts,sym,px\n" + "".join(f"{n},A,1\n" for n in range(5000)))
        whole = self.weir("run", UNION, *BOTH, *TIMES, "--record", "day.weir").out
        self.file("torn.weir", (self.folder / "day.weir").read_bytes()[:-100])
        done = self.refused("run", UNION, "torn.weir", status=1, saying=["torn.weir: stopped at", "after 4096 events"])
        self.assertEqual(done.out.splitlines(), whole.splitlines()[:1 + 4096])


if __name__ == "__main__":
    unittest.main()
