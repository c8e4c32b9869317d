"""SIGINT, SIGTERM and SIGHUP."""
import gzip
import os
import pathlib
import re
import signal
import time
import unittest

from harness import BATCHES, CALLS, PATIENCE, SECONDS, STOP_SIGNALS, CommandTest, column, tumble

ECHO = 0.5  # Seconds within which a repeat is the same signal.
# One event gives far more rows than a pipe holds, so the stop lasts for as long as nobody reads them.
HOPS = tumble(1).replace("TUMBLE", "HOP").replace("SECOND)", "SECOND, INTERVAL '1' DAY)")


class Barrier(CommandTest):
    def stuck_in_the_stop(self, number):
        """Returns the process, and a time before it had the signal."""
        weir = self.live("run", HOPS, *SECONDS)
        weir.send("ts\n1\n")
        weir.out.expect("window_start")
        before = time.monotonic()
        weir.send_signal(number)
        weir.err.expect("stopping")
        return weir, before

    def test_a_signal_runs_it_and_then_ends_the_process(self):
        for number in STOP_SIGNALS:
            for on_stop, last, discarded in (("emit", "C1,2\n", 0), ("discard", "", 2)):
                weir = self.live("run", BATCHES, "--on-stop", on_stop, "--stats", "s.json", "--workers", "2")
                weir.send(CALLS)
                weir.out.expect("C1,3\nC1,3\n")
                weir.send_signal(number)
                self.assertEqual(weir.end(), (-number, "customer,calls\nC1,3\nC1,3\n" + last))
                self.assertIn("stopping on a signal", weir.err.rest())
                stats, = self.records("s.json")
                self.assertEqual((stats["discarded"], stats["signal"], stats["failed"]), (discarded, number, False))

    def test_a_repeat_at_once_is_the_same_signal(self):
        for first, second in ((signal.SIGTERM, signal.SIGTERM), (signal.SIGTERM, signal.SIGHUP)):
            for _ in range(5):  # A loaded machine may put too long between the two.
                weir, before = self.stuck_in_the_stop(first)
                weir.send_signal(second)
                status, rows = weir.end()
                if rows.count("\n") == 86401 or time.monotonic() - before < ECHO:
                    break
            self.assertEqual((status, rows.count("\n")), (-first, 86401))

    def test_a_second_signal_ends_a_stop_that_is_stuck(self):
        for second, pause in ((signal.SIGTERM, 0), (signal.SIGINT, ECHO + 0.1)):
            weir, _ = self.stuck_in_the_stop(signal.SIGINT)
            time.sleep(pause)
            weir.send_signal(second)
            self.assertEqual(weir.wait(PATIENCE), -second)

    def test_a_slow_reader_gets_every_row_of_a_large_stop(self):
        keys = 150_000
        weir = self.live("run", BATCHES)
        weir.send(column("customer", range(keys)) + "0\n0\n")
        weir.out.expect("0,3\n")
        weir.send_signal(signal.SIGTERM)
        weir.err.expect("stopping")
        time.sleep(1.1)
        status, rows = weir.end()
        self.assertEqual((status, rows.count("\n")), (-signal.SIGTERM, 1 + keys))

    def test_a_signal_that_was_inherited_as_ignored_stays_so(self):
        weir = self.live("run", "select n from T", ignoring=(signal.SIGINT, signal.SIGHUP))
        weir.send("n\n1\n")
        weir.out.expect("1\n")
        weir.send_signal(signal.SIGINT)
        weir.send_signal(signal.SIGHUP)
        weir.send("2\n")
        weir.stdin.close()
        self.assertEqual(weir.end(), (0, "n\n1\n2\n"))

    def test_record_completes_its_capture(self):
        weir = self.live("record", "--output", "day.weir", "--schema", "n long", "--on-error", "skip", "--rejects", "-")
        weir.send("n\n1\nx\n")
        weir.out.expect("skipped")
        weir.send_signal(signal.SIGHUP)
        self.assertEqual(weir.end()[0], -signal.SIGHUP)
        self.assertIn("recorded 1 event", weir.err.rest())
        self.assertEqual(self.weir("run", "select n from T", "day.weir").out, "n\n1\n")

    def test_describe_says_that_it_has_not_seen_all(self):
        weir = self.live("describe")
        weir.send(column("n", range(100_000)))  # More than a pipe holds, so it has begun to read.
        weir.send_signal(signal.SIGINT)
        self.assertEqual(weir.end()[0], -signal.SIGINT)
        self.assertIn("only what was read before the signal", weir.err.rest())

    def test_the_scan_of_a_long_input_ends(self):
        rows = gzip.compress(b"1700000000,1\n" * 1_000_000)
        events = self.file("in.gz", gzip.compress(b"ts,n\n") + rows * 500)
        for command in (("record", events, "--output", "day.weir"),
                        ("run", "select sum(n) from T#time(1 sec)", events, "--record", "day.weir", "--stats", "s")):
            weir = self.live(*command, "--time", "ts")
            status = pathlib.Path(f"/proc/{weir.pid}/status")
            self.wait_until(lambda: int(re.search(r"SigCgt:\s*(\w+)", status.read_text())[1], 16) & 1)  # SIGHUP
            weir.send_signal(signal.SIGHUP)
            self.assertEqual(weir.end()[0], -signal.SIGHUP)
            self.assertNotIn("error", weir.err.rest())
            self.assertIn("rows      0", self.weir("describe", "day.weir").out)
        self.assertEqual(self.records("s")[0]["accepted"], 0)

    def test_the_wait_for_the_reader_of_a_fifo_ends(self):
        os.mkfifo(self.folder / "fifo")
        weir = self.live("run", BATCHES, self.file("in.csv", CALLS), "--output", "new.csv", "--stats", "fifo")
        self.wait_until((self.folder / "new.csv").exists)
        weir.send_signal(signal.SIGINT)
        self.assertEqual(weir.end()[0], -signal.SIGINT)
        self.assertFalse((self.folder / "new.csv").exists())


class EndlessRows(CommandTest):
    FORCED = "select count(*) as n from T#time_batch(1 msec, 'FORCE_UPDATE')"
    STEPS = ("SELECT window_end, k, COUNT(*) AS n FROM TABLE(CUMULATE(TABLE T, DESCRIPTOR(ts), INTERVAL '0.001' "
             "SECOND, INTERVAL '10000' DAY)) GROUP BY window_start, window_end, k")

    def interrupt(self, query, events, *options):
        """Returns the counts, having checked them against the rows."""
        weir = self.live("run", query, self.file("in.csv", "ts,k\n" + events), "--time", "ts", *SECONDS,
                         "--stats", "s.json", *options)
        weir.out.expect("\n")
        weir.send_signal(signal.SIGINT)
        weir.err.expect("stopping")
        time.sleep(1)  # Its second of grace passes with the pipe full, which spares the test millions of rows.
        lines = 0
        while weir.out.received or weir.out.read_more():
            lines += weir.out.received.count(b"\n")
            weir.out.received = b""
            self.assertLess(lines, 10**7)
        self.assertEqual(weir.wait(PATIENCE), -signal.SIGINT)
        self.assertIn("cut short", weir.err.rest())
        stats, = self.records("s.json")
        self.assertEqual((stats["rows"], stats["failed"], stats["signal"]), (lines - 1, True, signal.SIGINT))
        return stats

    def test_in_a_jump_of_the_clock(self):
        for query in (self.FORCED, self.STEPS):
            stats = self.interrupt(query, "0,a\n800000000,a\n800000001,a\n", "--record", "day.weir")
            self.assertEqual((stats["accepted"], stats["discarded"], stats["partial_rows"]), (2, 1, 0))
            self.assertEqual(self.weir("run", "select ts from T", "day.weir").out, "ts\n0\n800000000\n")

    def test_on_the_way_to_until(self):
        stats = self.interrupt(self.FORCED, "0,a\n", "--until", "800000000")
        self.assertEqual((stats["accepted"], stats["discarded"]), (1, 0))

    def test_on_workers(self):
        for query, events in (self.FORCED, "0,a\n800000000,a\n"), (self.STEPS, "0,a\n0,b\n"):
            self.assertEqual(self.interrupt(query, events, "--workers", "2")["accepted"], 2)

    def test_when_no_more_rows_pass_having(self):
        for workers in "0", "2":
            query = self.STEPS + " HAVING window_end < INTERVAL '100' SECOND"
            weir = self.live("run", query, self.file("in.csv", "ts,k\n0,a\n"), "--time", "ts", *SECONDS,
                             "--workers", workers)
            weir.out.expect("\n")
            weir.send_signal(signal.SIGINT)
            weir.out.rest()
            self.assertEqual(weir.wait(PATIENCE), -signal.SIGINT)
            self.assertIn("cut short", weir.err.rest())

    def test_in_the_stop(self):
        stats = self.interrupt(self.STEPS, "0,a\n0,b\n")
        self.assertEqual((stats["accepted"], stats["discarded"], stats["partial_rows"]), (2, 0, stats["rows"]))


if __name__ == "__main__":
    unittest.main()
