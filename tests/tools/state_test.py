"""--state from run to run: what goes on, and what is refused."""
import gzip
import os
import pathlib
import random
import resource
import shutil
import signal
import subprocess
import unittest
import zlib

from harness import PATIENCE, WEIR
from jobs import BARS, EMIT, HEADER, RUNNING, START, STATE, JobTest, csv, jsonl, trades

ROWS = trades(600)
SUMS = "select sum(x) as total from T"


class ResumingTest(JobTest):
    def job(self, *args, **options):
        return self.weir("run", *args, *STATE, **options)

    def test_tomorrows_file_continues_todays_windows(self):
        self.job(BARS, self.file("1.csv", csv(ROWS[:250])), *self.writing("job"))
        self.assertEqual(self.records("job.stats")[0]["discarded"], 0)
        # It has another format and order of columns, and whole prices that would be taken for longs.
        later = [{"qty": row["qty"], "px": int(row["px"]), "sym": row["sym"], "ts": row["ts"]} for row in ROWS[250:]]
        self.job(BARS, self.file("2.jsonl", jsonl(later)), *self.writing("job"), *EMIT, "--workers", "2")
        self.assert_as_unbroken(BARS, "1.csv", "2.jsonl", options=["output", "rejects"])
        self.assertEqual(self.weir("run", BARS, "job.record").out, self.read("job.output"))

    def test_a_file_that_grows_by_any_bytes(self):
        for name, text in (("in.csv", csv(ROWS).replace("\n", "\r\n")), ("in.jsonl", jsonl(ROWS))):
            shutil.rmtree(self.folder / "state", ignore_errors=True)
            cuts = [0, *sorted(random.Random(1).sample(range(100, len(text)), 5)), len(text)]
            output = ""
            for start, end in zip(cuts, cuts[1:]):
                self.append(name, text[start:end])
                output += self.job(BARS, name).out
            self.assertEqual(output + self.job(BARS, name, *EMIT).out, self.weir("run", BARS, name).out)

    def test_a_compressed_file_that_grows(self):
        output = self.job(RUNNING, self.file("in.gz", gzip.compress(csv(ROWS[:300]).encode()))).out
        self.append("in.gz", gzip.compress(csv(ROWS[300:], header="").encode()))
        self.assertEqual(output + self.job(RUNNING, "in.gz").out, self.weir("run", RUNNING, "in.gz").out)

    def test_a_last_line_with_no_end_waits_for_the_next_run(self):
        first = self.job(SUMS, self.file("1.csv", "x\n1\n2"))
        self.assertEqual(first.out, "total\n1\n")
        self.assert_has(first.err, "the last line of 1.csv has no line end")
        self.assertEqual(self.job(SUMS, self.file("2.jsonl", '{"x": 4}')).out, "3\n7\n")
        self.append("2.jsonl", '\n{"x": 8}\n')
        self.assertEqual(self.job(SUMS, "1.csv", "2.jsonl").out, "15\n")

    def test_a_large_file_is_not_read_again(self):
        text = "x\n" + "1\n" * 800_000
        self.job(SUMS + " having sum(x) > 800000", self.file("in.csv", text))
        with open(self.folder / "in.csv", "r+b") as file:  # Between the stretches that are compared.
            file.seek(len(text) // 64 * 50 - 1000)
            file.write(b"?\n?\n" * 10 + b"11111111")
        self.append("in.csv", "5\n")
        self.assertEqual(self.job(SUMS + " having sum(x) > 800000", "in.csv").out, "800005\n")

    def test_a_finished_job_adds_nothing(self):
        self.file("in.csv", csv(ROWS[:250]))
        for ending in ((), EMIT, ("--on-stop", "discard"), ("--until", str(START + 2600), "--time", "ts")):
            with self.subTest(ending):
                shutil.rmtree(self.folder / "state", ignore_errors=True)
                self.assertNotEqual(self.job(BARS, "in.csv", *ending).out, "")
                self.assertEqual(self.job(BARS, "in.csv", *ending).out, "")
                shutil.rmtree(self.folder / "state")
                self.job(BARS, "in.csv", *ending, *self.writing("job"))
                before = {path: path.read_bytes() for path in self.folder.glob("job.[or]*")}
                self.job(BARS, "in.csv", *ending, *self.writing("job"))
                self.assertEqual({path: path.read_bytes() for path in before}, before)

    def test_more_input_takes_back_the_partial_rows_of_a_stop(self):
        self.job(BARS, self.file("in.csv", csv(ROWS[:250])), *EMIT, *self.writing("job", ["output"]))
        self.append("in.csv", csv(ROWS[250:], header=""))
        self.job(BARS, "in.csv", *EMIT, *self.writing("job", ["output"]))
        self.assert_as_unbroken(BARS, "in.csv", options=["output"])

    def test_a_file_is_known_under_another_name(self):
        self.job(SUMS, self.file("log", "x\n1\n"))
        self.append("log", "2\n")
        os.rename(self.folder / "log", self.folder / "log.1")
        self.assertEqual(self.job(SUMS, "log.1", self.file("log", "x\n4\n")).out, "3\n7\n")
        self.assertEqual(self.job(SUMS, "./log", str(self.folder / "log.1")).out, "")

    def test_pipes_just_go_on(self):
        self.assertEqual(self.job(SUMS, stdin="x\n1.5\n").out, "total\n1.5\n")
        self.assertEqual(self.job(SUMS, stdin="").out, "")
        self.assertEqual(self.job(SUMS, stdin="x\n2\nbad\n", status=1).out, "3.5\n")
        self.assertEqual(self.job(SUMS, stdin="x\n3\n").out, "6.5\n")

    def test_later_rows_need_no_header(self):
        query = "select k, sum(x) as total from T group by k"
        self.job(query, stdin="x;k\n1,5;a\n")
        self.assertEqual(self.job(query, stdin="2,25;a\n").out, "a,3.75\n")
        self.assertEqual(self.job(query, self.file("in.csv", "k,x\na,1\n")).out, "a,4.75\n")
        self.assertEqual(self.job(query, stdin="a,2\n").out, "a,6.75\n")

    def test_a_run_with_no_rows_settles_no_types(self):
        self.assertEqual(self.job(SUMS, stdin="").out, "total\n")
        self.assertEqual(self.job(SUMS, stdin="x\n2\n").out, "2\n")

    def test_a_signal_saves(self):
        query = "select count(*) as n from T#time_batch(1 day)"
        process = self.live("run", query, *STATE, "--time", "system", "--checkpoint-every", "1ms", "--stats", "stats")
        process.send("x\n1\n2\n")
        self.wait_until(lambda: (self.folder / "state/checkpoint").exists())
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.end(), (-signal.SIGTERM, "n\n"))
        self.assertEqual(self.records("stats")[0]["discarded"], 0)
        self.assertEqual(self.job(query, "--time", "system", *EMIT, stdin="x\n3\n").out, "3\n")

    def test_a_wider_type_starts_the_job_again(self):
        self.job(SUMS, self.file("1.csv", "x\n1\n2\n"), "--output", "out")
        self.job(SUMS, self.file("2.csv", "x\n0.5\n"), "--output", "out")
        self.assertEqual(self.read("out"), "total\n1.0\n3.0\n3.5\n")
        shutil.rmtree(self.folder / "state")
        self.assertEqual(self.job(SUMS, "1.csv").out + self.job(SUMS, "2.csv").out, "total\n1\n3\n3.5\n")

    def test_a_wider_type_is_a_bad_row_once_earlier_input_is_gone(self):
        self.job(SUMS, self.file("1.csv", "x\n1\n"))
        (self.folder / "1.csv").unlink()
        self.refused("run", SUMS, self.file("2.csv", "x\n0.5\n"), *STATE, status=1, saying=["2.csv, line 2"])

    def test_a_type_that_was_guessed_gives_way_to_values(self):
        query = "select k, sum(x) as total from T group by k"
        self.job(query, self.file("1.csv", "k,x\na,\n"), "--output", "out")
        self.job(query, self.file("2.csv", "k,x\na,2\n"), "--output", "out")
        self.assertEqual(self.read("out"), self.weir("run", query, "1.csv", "2.csv").out)

    def test_select_all_keeps_its_columns(self):
        self.job("select * from T", self.file("1.jsonl", '{"a": 1, "b": 2}\n'))
        done = self.job("select * from T", self.file("2.jsonl", '{"c": 5, "b": 4}\n'))
        self.assertEqual(done.out, ",4\n")
        self.assert_has(done.err, "leaves out the key 'c'")

    def test_a_bad_row_can_be_mended_or_skipped(self):
        self.job(SUMS, self.file("in.csv", "x\n1\n"), "--output", "out")
        self.append("in.csv", "2\nbad\n")
        self.job(SUMS, "in.csv", "--output", "out", status=1)
        self.job(SUMS, self.file("in.csv", "x\n1\n2\n4\nbad\n8\n"), "--output", "out", "--on-error", "skip")
        self.assertEqual(self.read("out"), "total\n1\n3\n7\n15\n")

    def test_a_file_is_on_record_before_its_first_row(self):
        for name, text in (("1.csv", "bad\n2\n"), ("2.csv", "x\nbad\n2\n")):  # One that has grown, and a new one.
            with self.subTest(name):
                shutil.rmtree(self.folder / "state", ignore_errors=True)
                self.job(SUMS, self.file("1.csv", "x\n1\n"))
                self.append(name, text)
                self.job(SUMS, name, status=1)
                done = self.job(SUMS, self.file("3.csv", "x\n4\n"), "--on-error", "skip")
                self.assertEqual(done.out, "3\n7\n")
                self.assert_has(done.err, f"the rest of {name} first", "a job that starts with --rejects")

    def test_each_run_may_write_a_file_of_its_own(self):
        self.job(SUMS, self.file("1.csv", "x\n1\n"), "--output", "1.out")
        self.file("2.out", "what a run that was killed before its first checkpoint wrote")
        self.job(SUMS, self.file("2.csv", "x\n2\n"), "--output", "2.out", "--stats", "stats")
        self.assertEqual((self.read("1.out"), self.read("2.out")), ("total\n1\n", "total\n3\n"))
        self.assertEqual(self.records("stats")[0]["unwritten"], 0)

    def test_a_lookup_from_a_pipe_is_read_once(self):
        query = "SELECT k, lot FROM T JOIN lots USING (k)"
        rows = [self.job(query, self.file(f"{n}.csv", "k,n\na,1\n"), "--lookup", "lots=-", stdin="k,lot\na,5\n").out
                for n in (1, 2)]
        self.assertEqual(rows, ["k,lot\na,5\n", "a,5\n"])


class GoldenTest(JobTest):
    """golden_job/ is a job that the first release with checkpoints saved. Never make it again."""

    ARGS = ("job.sql", "--input", "trades=trades.csv", "--input", "quotes=quotes.jsonl", "--lookup", "lots=lots.csv",
            "--schema", "qty long", "--on-error", "skip", "--max-jump", "1h")

    def test_it_goes_on_in_this_release(self):
        shutil.copytree(pathlib.Path(__file__).parent / "golden_job", self.folder, dirs_exist_ok=True)
        saved = self.read("job.output")
        for name in ("trades.csv", "quotes.jsonl"):
            self.append(name, self.read(name + ".more"))
        done = self.weir("run", *self.ARGS, *self.writing("job"), *STATE, *EMIT, "--workers", "2")
        self.assertNotIn("starts again", done.err)
        self.assertLess(len(saved), len(self.read("job.output")))
        self.assert_as_unbroken(*self.ARGS, options=["output", "rejects"])
        self.assertEqual(self.weir("run", "job.sql", "job.record").out, self.read("job.output"))


class RefusalTest(JobTest):
    def setUp(self):
        super().setUp()
        self.rest = [*self.writing("job"), *STATE]
        self.weir("run", BARS, self.file("in.csv", csv(ROWS[:300])), *self.rest)
        self.append("job.output", "a row from after the checkpoint\n")

    def refused_untouched(self, *args, saying, query=BARS, file="in.csv"):
        before = self.everything()
        self.refused("run", query, file, *self.rest, *args, status=1, saying=saying)
        self.assertTrue(self.everything() == before)

    def test_another_query_schema_or_lateness(self):
        self.refused_untouched(query=BARS.replace("'1'", "'2'"), saying=["different query"])
        self.refused_untouched("--schema", "qty double", saying=["different", "double"])
        self.refused_untouched("--lateness", "1s", saying=["different lateness"])

    def test_options_that_change_the_bytes(self):
        for option in (("--format", "jsonl"), ("--meta",), ("--time-output", "iso"), ("--max-jump", "1h")):
            self.refused_untouched(*option, saying=["different", option[0]])
        self.refused_untouched("--time-unit", "us", saying=["different clock"])

    def test_times_in_another_unit(self):
        self.refused_untouched(file=self.file("2.csv", HEADER + f"{START}000,A,1,1\n"), saying=["are not in ms"])

    def test_a_damaged_checkpoint(self):
        good = (self.folder / "state/checkpoint").read_bytes()
        for bad in (b"", good[:-1], good[:100] + bytes([good[100] ^ 1]) + good[101:]):
            self.file("state/checkpoint", bad)
            self.refused_untouched(saying=["state/checkpoint", "damaged"])

    def test_damage_behind_a_good_checksum_crashes_nothing(self):
        chance = random.Random(0)
        self.rest = [*self.writing("small"), "--state", "small", "--format", "table"]
        self.weir("run", BARS, self.file("small.csv", csv(ROWS[95:105])), *self.rest)
        self.append("small.csv", csv(ROWS[105:300], header=""))
        good = self.everything()
        path = self.folder / "small/checkpoint"
        after_engine = 16 + int.from_bytes(good[path][40:48], "little")
        for _ in range(100):
            for name, content in good.items():
                name.write_bytes(content)
            body = bytearray(good[path][32:])
            body[chance.randrange(after_engine, len(body))] = chance.choice([0, 1, 2, 0x7f, 0xff])
            header = good[path][:24] + zlib.crc32(body).to_bytes(4, "little")
            path.write_bytes(header + zlib.crc32(header).to_bytes(4, "little") + body)
            done = subprocess.run([WEIR, "run", BARS, "small.csv", *self.rest], cwd=self.folder, capture_output=True,
                                  timeout=PATIENCE)
            self.assertIn(done.returncode, (0, 1, 2), done.stderr)
            self.assertNotIn(b"checksum", done.stderr)

    def test_an_input_that_was_rewritten(self):
        text = self.read("in.csv")
        middle = text.index(",A,", len(text) // 2)
        for other in (text[:-20], text[:middle] + ",B," + text[middle + 3:], csv(trades(400, seed=1))):
            self.file("in.csv", other)
            self.refused_untouched(saying=["in.csv was rewritten"])

    def test_a_last_line_that_was_taken_for_whole_and_has_grown(self):
        self.append("in.csv", f"{START + 9000},A,1.5,1")
        self.weir("run", BARS, "in.csv", *self.rest, *EMIT)
        self.append("in.csv", "0\n")
        self.refused_untouched(saying=["the last line of in.csv had no line end"])

    def test_an_output_that_is_not_as_it_was(self):
        for name in ("job.output", "job.record"):
            good = (self.folder / name).read_bytes()
            for bad, cause in ((good[:20], "is shorter"), (b"x" + good, "does not begin")):
                self.file(name, bad)
                self.refused_untouched(saying=[name, cause])
            (self.folder / name).unlink()
            self.refused_untouched(saying=[name, "is missing"])
            self.file(name, good)
        os.utime(self.folder / self.file("yesterday", "kept"), (0, 0))
        self.refused_untouched("--output", "yesterday", saying=["yesterday is not empty"])

    def test_another_lookup(self):
        self.rest, query = ["--state", "joined"], "SELECT ts, lot FROM T JOIN lots USING (sym)"
        self.weir("run", query, "in.csv", *self.rest, "--lookup", "lots=" + self.file("lots", "sym,lot\nA,1\n"))
        for other in ("sym,lot\nA,2\n", "sym,lot\nA,1\nB,2\n"):
            self.refused_untouched("--lookup", "lots=" + self.file("lots", other), query=query, saying=["lookup lots"])

    def test_a_second_process(self):
        self.rest = ["--state", "busy"]
        first = self.live("run", SUMS, *self.rest)
        first.send("x\n1\n")
        first.out.expect("1\n")
        self.refused_untouched("--output", "job.output", saying=["busy is in use"])
        first.kill()
        first.wait(PATIENCE)
        self.weir("run", SUMS, *self.rest, stdin="x\n1\n")

    def test_a_full_disk_leaves_the_last_checkpoint_good(self):
        query = "select k, count(*) as n from T group by k"
        keys = [self.file(f"{n}.csv", "k\n" + "".join(f"{key}\n" for key in range(n))) for n in (2, 2000)]
        self.weir("run", query, keys[0], "--state", "small")
        good = (self.folder / "small/checkpoint").read_bytes()
        self.refused("run", query, keys[1], "--state", "small", status=1, saying=["cannot write the checkpoint"],
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) + 100,) * 2))
        self.assertEqual((self.folder / "small/checkpoint").read_bytes(), good)
        self.assertTrue(self.weir("run", query, keys[1], "--state", "small").out.startswith("0,2\n1,2\n2,1\n"))

    def test_options_that_need_a_directory(self):
        for option in (("--on-stop", "save"), ("--checkpoint-every", "1s")):
            self.refused("run", SUMS, *option, saying=[option[0], "needs --state"])
        self.refused("run", SUMS, "in.csv", "--state", "new", saying=["x"])
        self.refused("run", SUMS, "--state", "new", "--output", "new/checkpoint", saying=["would destroy it"])
        self.assertFalse((self.folder / "new").exists())
        self.refused("run", SUMS, "--state", "in.csv", status=1, saying=["cannot keep state in in.csv"])


if __name__ == "__main__":
    unittest.main()
