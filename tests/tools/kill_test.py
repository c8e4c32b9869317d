"""A job that is killed at random moments, until it finishes, leaves the files of a run that never stopped."""
import gzip
import json
import random
import signal
import subprocess
import time
import unittest

from harness import PATIENCE, WEIR
from jobs import BARS, EMIT, RUNNING, START, STATE, WRITTEN, JobTest, csv, jsonl, trades

ROWS = 9000  # Several chunks of text, and several blocks of a capture.
SKIP = ("--on-error", "skip")
PACED = ("--speed", "300x")  # So that a fast machine has moments to be killed at.
JOIN = ("WITH j AS (SELECT t.*, q.px AS bid FROM trades t ASOF JOIN quotes q ON t.sym = q.sym AND t.ts >= q.ts) "
        "SELECT ts, sym, (px - bid) * lot * qty AS edge FROM j JOIN symbols USING (sym)")


class KillTest(JobTest):
    def checkpoint(self):
        path = self.folder / "state/checkpoint"
        return path.stat().st_mtime_ns if path.exists() else None

    def run_with_kills(self, *args, pace=PACED, options=WRITTEN):
        """Most kills come a little after some checkpoint, so that the job gets on however slow the machine is."""
        chance = random.Random(self.id())
        command = [WEIR, "run", *args, *self.writing("job", options), *STATE, *EMIT, *pace, "--checkpoint-every", "5ms"]
        for attempt in range(1000):
            last = self.checkpoint()
            with subprocess.Popen([*command, "--workers", str(chance.choice([0, 0, 1, 3]))], cwd=self.folder,
                                  stderr=subprocess.PIPE, text=True) as process:
                if attempt > 1 and chance.random() < 0.8:
                    self.wait_until(lambda: self.checkpoint() != last or process.poll() is not None)
                time.sleep(chance.random() * 0.01 * attempt)
                process.send_signal(signal.SIGKILL)
                errors = process.communicate(timeout=PATIENCE)[1]
            if process.returncode != -signal.SIGKILL:
                break
        self.assertEqual(process.returncode, 0, errors)
        self.assertGreater(attempt, 0)
        self.assert_as_unbroken(*args, *EMIT, options=options)

    def test_csv_with_bad_and_late_rows(self):
        self.run_with_kills(BARS, self.file("in.csv", csv(trades(ROWS, flawed=True))), *SKIP, "--time", "ts")

    def test_files_of_every_kind_merged_by_time(self):
        parts = [trades(ROWS // 3, seed, flawed=True) for seed in range(4)]
        parts[0][1500]["ts"] += 10**9
        files = [self.file("a.jsonl", jsonl(parts[0])), self.file("b.csv.gz", gzip.compress(csv(parts[1]).encode())),
                 self.file("c.csv", csv(parts[2]).encode("utf-16")),
                 self.file("d.json", json.dumps(parts[3], indent=1))]
        self.run_with_kills(BARS, *files, *SKIP, "--time", "ts", "--max-jump", "1h", pace=("--speed", "100x"))

    def test_a_table_is_lined_up_the_same(self):
        self.run_with_kills(RUNNING, self.file("in.csv", csv(trades(ROWS))), "--format", "table",
                            pace=(), options=["output"])

    def test_a_capture(self):
        self.weir("record", self.file("in.csv", csv(trades(ROWS, flawed=True))), "--time", "ts", "--output", "in.weir")
        self.run_with_kills(BARS, "in.weir", *SKIP)

    def test_named_inputs_and_their_capture(self):
        inputs = ["--input", "trades=" + self.file("t.csv", csv(trades(ROWS // 2, flawed=True))),
                  "--input", "quotes=" + self.file("q.jsonl", jsonl(trades(ROWS // 2, seed=3))),
                  "--lookup", "symbols=" + self.file("s.csv", "sym,lot\nA,100\nB,10\n"), "--schema", "qty long"]
        self.run_with_kills(JOIN, *inputs, *SKIP, pace=("--speed", "150x"))
        (self.folder / "state/checkpoint").unlink()
        (self.folder / "job.record").rename(self.folder / "in.weir")
        self.run_with_kills(JOIN, "in.weir", *SKIP, pace=("--speed", "150x"))

    def test_records_whose_elements_are_the_events(self):
        rows = trades(ROWS, flawed=True)
        books = [{"venue": f"V{i % 3}", "fills": rows[i:i + 30]} for i in range(0, ROWS, 30)]
        query = ("SELECT venue, f.ts AS ts, SUM(f.qty) OVER (PARTITION BY venue ORDER BY f.ts ROWS 3 PRECEDING) AS q "
                 "FROM T CROSS JOIN UNNEST(fills) AS u(f)")
        self.run_with_kills(query, self.file("in.jsonl", jsonl(books)), *SKIP, "--time", "f.ts")

    def test_a_type_that_proves_too_narrow(self):
        rows = [{"ts": START + i, "sym": "x" * 200, "px": 1, "qty": 1.5 if i == 7000 else i} for i in range(ROWS)]
        self.run_with_kills(RUNNING, self.file("in.csv", csv(rows)), pace=(), options=["output", "rejects"])
        self.assert_has(self.read("job.output")[:500], ",1.0\n")


if __name__ == "__main__":
    unittest.main()
