"""--record, weir record and replays."""
import gzip
import pathlib
import signal
import subprocess
import unittest

from harness import BATCHES, CALLS, SECONDS, WEIR, CommandTest, column, tumble

ALL = "select * from T"
GOLDEN = pathlib.Path(__file__).resolve().parent.parent / "io" / "capture" / "golden-v1.weir"
TRADES = ("ts,id,sym,px,note,_op\n1.5,1,A,10,a rather long note,insert\n12.25,2,B,,,insert\n9,3,A,11.5,x,insert\n"
          "21,1,A,10,,remove\n34,4,B,12,\"y,z\",insert\n")


class Replay(CommandTest):
    def assert_replays(self, query, *options, events=TRADES):
        live = self.weir("run", query, *options, "--record", "day.weir", stdin=events).out
        self.assertGreater(live.count("\n"), 1)
        for workers in "02":
            self.assertEqual(self.weir("run", query, "day.weir", "--workers", workers).out, live)
        self.assertEqual(self.weir("run", query, "day.weir", *options).out, live)

    def test_a_replay_needs_no_options(self):
        self.assert_replays(tumble(10), *SECONDS, "--lateness", "3s", "--on-stop", "discard", "--meta")
        self.assert_replays(tumble(10), *SECONDS, "--until", "99", "--format", "jsonl", "--time-output", "iso")
        self.assert_replays("select irstream sym, px from T#time(30 sec)", "--time", "ts", *SECONDS, "--id", "id")
        self.assert_replays(tumble(10), *SECONDS, "--max-jump", "12s", "--on-error", "skip")
        self.assert_replays("select sum(n * n) from T", "--on-error", "skip", events=column("n", [2, 2**40, 3]))
        self.assert_replays(ALL, "--escape-formulas", events=column("note", ["=a", "b"]))

    def test_options_override_what_was_recorded(self):
        self.weir("run", BATCHES, "--on-stop", "discard", "--meta", "--record", "day.weir", stdin=CALLS)
        self.assertEqual(self.weir("run", BATCHES, "day.weir", "--on-stop", "emit", "--meta=false").out,
                         "customer,calls\nC1,3\nC1,3\nC1,2\n")

    def test_a_capture_holds_the_columns_that_its_query_did_not_read(self):
        events = self.file("in.csv", TRADES)
        self.weir("run", "select count(*) from T", events, "--record", "day.weir", "--format", "none")
        self.assertEqual(self.weir("run", ALL, "day.weir").out, self.weir("run", ALL, events).out)

    def test_system_time_replays_exactly(self):
        cases = [("select irstream x from T#time(0.03 sec)", "remove"),
                 (tumble(0.03, "arrived").replace("window_start, COUNT(*)", "MAX(x)"), "insert")]
        for query, op in cases:
            weir = self.live("run", query, "--time", "system", "--meta", "--record", "day.weir", "--workers", "2")
            weir.send("x\n")
            for x in "123":
                weir.send(x + "\n")
                weir.out.expect(f"{op},false,{x}\n")
            weir.send_signal(signal.SIGTERM)
            _, live = weir.end()
            self.assertEqual(self.weir("run", query, "day.weir").out, live)
            self.assertEqual(self.weir("run", query, "day.weir", "--time", "system").out, live)

    def test_any_column_can_be_the_clock_of_a_later_query(self):
        events = self.file("in.csv", "ms,text,s\n1700000000250,2024-03-25 14:30:01,1.1\n,bad,\n"
                                     "1700000001750,2024-03-25 14:30:03,3.3\n")
        self.weir("record", events, "--output", "day.weir")
        for query, options in ((tumble(1, "ms"), ()), (tumble(1, "text"), ("--time-zone", "Asia/Tokyo")),
                               (tumble(0.1, "s"), SECONDS)):
            args = ("run", query, "--on-error", "skip", "--meta", *options)
            self.assertEqual(self.weir(*args, "day.weir").out, self.weir(*args, events).out)
        self.refused("run", tumble(1, "ms"), "day.weir", status=1, saying=["day.weir, event 2, column ms"])

    def test_a_capture_may_be_compressed_or_piped(self):
        capture = self.weir("record", "--output", "-", stdin=CALLS).stdout
        self.assertEqual(self.weir("run", ALL, self.file("day.gz", gzip.compress(capture))).out, CALLS)
        weir = self.live("run", ALL)
        weir.stdin.write(capture)
        weir.out.expect(CALLS)

    def test_files_are_merged_by_time_before_and_after_recording(self):
        files = [self.file("a.csv", column("ts", [1, 4])), self.file("b.csv", column("ts", [2, 3]))]
        for name, inputs in (("a.weir", files[:1]), ("b.weir", files[1:]), ("both.weir", files)):
            self.weir("record", *inputs, "--time", "ts", *SECONDS, "--output", name)
        for inputs in (["both.weir"], ["a.weir", "b.weir"]):
            self.assertEqual(self.weir("run", ALL, *inputs).out, column("ts", [1, 2, 3, 4]))

    def test_a_type_that_widens_late_is_recorded_wide(self):
        events = self.file("in.csv", column("n", [*range(200_000), 0.5]))
        live = self.weir("run", ALL, events, "--record", "day.weir").out
        self.assertTrue(self.weir("run", ALL, "day.weir").out == live)

    def test_schema_can_only_widen_a_typed_long(self):
        done = self.weir("run", "select ts from T(px < 0)", GOLDEN, "--time", "sent", "--schema", "ts double")
        self.assertEqual(done.out, "ts\n2500.0\n")
        self.refused("run", ALL, GOLDEN, "--schema", "ts bool", saying=["CAST"])

    def test_typed_captures_are_recorded_again_and_mix_with_those_of_text(self):
        self.weir("record", GOLDEN, "--output", "again.weir")
        self.assertEqual(self.weir("run", ALL, "again.weir").out, self.weir("run", ALL, GOLDEN).out)
        self.weir("record", "--time", "ts", "--time-unit", "ms", "--output", "day.weir",
                  stdin="ts,sym,px,buy,sent\n1100,B,2,,\n")
        self.assertEqual(self.weir("run", "select ts, px from T(ts < 2000)", GOLDEN, "day.weir").out,
                         "ts,px\n1000,189.5\n1100,2.0\n1250,\n")

    def test_the_golden_file(self):
        self.assertEqual(self.weir("run", "select ts, sym, px from T", GOLDEN).out,
                         "ts,sym,px\n1000,AAPL,189.5\n1250,a longer name,\n2500,,-0.25\n2400,AAPL,190.0\n")
        self.assert_has(self.weir("describe", GOLDEN).out, "capture, version 1", "--lateness 5s", "ts, in ms")

    def test_a_late_row_of_a_capture_is_listed_whole(self):
        self.weir("record", "--time", "ts", *SECONDS, "--output", "day.weir", stdin="ts,sym\n25,A\n2,B\n")
        self.weir("run", tumble(10), "day.weir", "--rejects", "r.jsonl")
        self.assertEqual([(r["line"], r["row"]) for r in self.records("r.jsonl")], [(2, '{"ts":2,"sym":"B"}')])


class Damage(CommandTest):
    def test_whole_blocks_before_the_damage_replay(self):
        self.weir("record", self.file("in.csv", column("n", range(10_000))), "--output", "day.weir")
        whole = (self.folder / "day.weir").read_bytes()
        flipped = whole[:-1000] + bytes([whole[-1000] ^ 4]) + whole[-999:]
        for damaged in (whole[:-1000], flipped):
            done = self.refused("run", ALL, self.file("bad.weir", damaged), status=1,
                                saying=["bad.weir", "byte", "after 8192 events"])
            self.assertTrue(done.out == column("n", range(8192)))

    def test_a_killed_recorder_leaves_what_it_had_seen(self):
        weir = self.live("run", BATCHES, "--record", "day.weir", "--on-stop", "discard")
        weir.send(CALLS)
        self.wait_until(lambda: b"C1,8" in subprocess.run([WEIR, "run", ALL, "day.weir"], cwd=self.folder,
                                                          capture_output=True).stdout)
        weir.kill()
        weir.wait()
        done = self.refused("run", BATCHES, "day.weir", status=1, saying=["after 8 events", "cut short"])
        self.assertEqual(done.out, "customer,calls\nC1,3\nC1,3\n")

    def test_a_recording_that_failed_does_not_pass_for_whole(self):
        self.refused("record", "--schema", "n long", "--output", "day.weir", stdin="n\n1\nx\n2\n", status=1,
                     saying=["line 3"])
        self.assertEqual(self.refused("run", ALL, "day.weir", status=1, saying=["cut short"]).out, "n\n1\n")


if __name__ == "__main__":
    unittest.main()
