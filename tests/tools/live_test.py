"""Pipes that stay open, pacing and terminals."""
import json
import signal
import subprocess
import time
import unittest

from harness import BATCHES, CALLS, PATIENCE, SECONDS, CommandTest, column, tumble


class Pipes(CommandTest):
    def test_rows_come_out_while_the_pipe_is_open(self):
        for workers in "02":
            for output, row in (("csv", "C1,3\n"), ("jsonl", '"calls":3}\n'), ("table", "  3\n")):
                weir = self.live("run", BATCHES, "--workers", workers, "--format", output)
                weir.send("customer\nC1\nC1\nC1\n")
                weir.out.expect(row)
                weir.stdin.close()
                self.assertEqual(weir.end()[0], 0)

    def test_the_system_clock_closes_windows_on_a_quiet_stream(self):
        for query in ("select count(*) as n from T#time_batch(0.05 sec)", tumble(0.05, "arrived")):
            before = time.time_ns()
            weir = self.live("run", query, "--time", "system", "--meta", "--format", "jsonl", "--time-output", "ns",
                             "--workers", "1")
            weir.send('{"x":1}\n')
            weir.out.expect("}\n")
            row = json.loads(weir.out.received.splitlines()[0])
            self.assertEqual((row["n"], row["_partial"]), (1, False))
            self.assertTrue(before < row["_time"] <= time.time_ns())

    def test_a_late_row_is_loud_before_the_run_ends(self):
        weir = self.live("run", tumble(10), *SECONDS)
        weir.send(column("ts", [1, 25, 2]))
        weir.err.expect("--lateness 23s")

    def test_a_failed_worker_ends_a_quiet_run(self):
        weir = self.live("run", "select sum(n) from T", "--workers", "1")
        weir.send(column("n", [2**62] * 2))
        self.assertEqual(weir.end()[0], 1)
        self.assertIn("overflow", weir.err.rest())

    def test_a_closed_pipe_ends_the_run_quietly(self):
        busy = self.live("run", "select n from T", self.file("in.csv", column("n", range(300_000))), "--workers", "1")
        quiet = self.live("run", "select n from T")
        quiet.send("n\n0\n")
        for weir in (busy, quiet):
            weir.out.expect("n\n0\n")
            weir.stdout.close()
            self.assertEqual((weir.wait(PATIENCE), weir.err.rest()), (0, ""))


class Pacing(CommandTest):
    def test_a_row_waits_for_its_time_and_a_signal_ends_the_wait(self):
        events = self.file("in.csv", column("ts", [0, 0, 10**9]))
        weir = self.live("run", "select ts from T", events, "--time", "ts", *SECONDS, "--speed", "1000x")
        weir.out.expect("ts\n0\n0\n")
        self.assertRaises(subprocess.TimeoutExpired, weir.wait, 0.2)
        weir.send_signal(signal.SIGINT)
        self.assertEqual(weir.end(), (-signal.SIGINT, "ts\n0\n0\n"))

    def test_pacing_changes_no_row(self):
        args = ("run", tumble(10), self.file("in.csv", column("ts", [1, 25, 2, 31, 30, 60])), *SECONDS, "--meta")
        paced, unpaced = self.weir(*args, "--speed", "1000"), self.weir(*args)
        self.assertEqual(paced.out, unpaced.out)
        self.assertIn("moved to 25 by in.csv, line 3", paced.err)


class Terminal(CommandTest):
    def test_a_run_shows_a_table_and_its_stages(self):
        _, screen = self.on_terminal("run", BATCHES, self.file("in.csv", CALLS), "--on-stop", "discard")
        shown = screen.rest()
        self.assert_has(shown, "customer  calls\n--------  -----\nC1            3\nC1            3\n\nstage ")
        self.assertRegex(shown, r"source +8 +8\nfilter +8 +8\nwindow +8 +2 .*2 discarded\ndestination +2 +2 ")

    def test_control_characters_never_reach_it(self):
        events = self.file("in.csv", "n,a\x1b[2J\n1,\x1b]0;owned\x07\n\x1b[31m,x\n")
        runs = [("run", "select * from T", "--format", output) for output in ("table", "csv", "jsonl")]
        for args in (*runs, ("describe",)):
            shown = self.on_terminal(*args, events, "--schema", "n long")[1].rest().replace("\x1b[K", "")
            self.assertIn("owned", shown)
            self.assertNotRegex(shown, "[\x1b\x07]")

    def test_a_long_run_shows_progress_and_removes_it(self):
        events = self.file("in.csv", column("ts", [0, 10**9]))
        weir, screen = self.on_terminal("run", tumble(1), events, *SECONDS, "--speed", "1x")
        screen.expect("rows read")
        weir.send_signal(signal.SIGTERM)
        self.assertIn("\r\x1b[Kwindow_start", screen.rest())

    def test_explain_says_what_it_needs(self):
        weir, screen = self.on_terminal("explain", BATCHES)
        self.assert_has(screen.rest(), "FILE", "--schema")
        self.assertEqual(weir.wait(PATIENCE), 2)

    def test_a_capture_is_not_written_to_it(self):
        _, screen = self.on_terminal("record", self.file("in.csv", CALLS), "--output", "-")
        self.assertIn("a capture is binary", screen.rest())


if __name__ == "__main__":
    unittest.main()
