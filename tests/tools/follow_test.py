"""--follow, through each way in which a log is rotated, while weir runs and while it does not."""
import gzip
import os
import shutil
import signal
import unittest

from harness import PATIENCE
from jobs import EMIT, STATE, JobTest

ECHO = "select n, word from T"
HEADER = "n,word\n"


def lines(*numbers):
    return "".join(f"{n},w{n}\n" for n in numbers)


class FollowTest(JobTest):
    def setUp(self):
        super().setUp()
        self.file("log", HEADER + lines(1, 2))

    def follow(self, *args):
        return self.live("run", ECHO, "log", "--follow", "--output", "out", *args)

    def await_rows(self, last):
        wanted = HEADER + lines(*range(1, last + 1))
        self.wait_until(lambda: (self.folder / "out").exists() and len(self.read("out")) >= len(wanted))
        self.assertEqual(self.read("out"), wanted)

    def stop(self, process):
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(PATIENCE), -signal.SIGTERM)
        return process.err.rest()

    def rotate(self, how):
        for n in (2, 1):
            if (self.folder / f"log.{n}").exists():
                os.rename(self.folder / f"log.{n}", self.folder / f"log.{n + 1}")
        if how == "rename":
            os.rename(self.folder / "log", self.folder / "log.1")
        else:
            shutil.copy(self.folder / "log", self.folder / "log.1")
            os.truncate(self.folder / "log", 0)

    def test_half_a_line_is_waited_for(self):
        process = self.follow()
        self.append("log", lines(3) + "4,w")
        self.await_rows(3)
        self.append("log", "4\n5,")
        self.await_rows(4)
        self.stop(process)
        self.await_rows(4)

    def test_a_renamed_log_is_read_until_the_next_begins(self):
        self.follow()
        self.await_rows(2)
        self.rotate("rename")
        self.file("log", "")
        self.append("log.1", lines(3))
        self.await_rows(3)
        self.append("log.1", "4,w4")
        self.append("log", HEADER + lines(5))
        self.await_rows(5)

    def test_lines_that_only_the_copy_has(self):
        process = self.follow()
        self.await_rows(2)
        process.send_signal(signal.SIGSTOP)
        self.append("log", lines(3))
        self.rotate("copy")
        self.append("log", lines(*range(4, 20)))  # It is longer than it was, and has no header.
        process.send_signal(signal.SIGCONT)
        self.await_rows(19)

    def test_truncation_joins_no_halves(self):
        process = self.follow("--on-error", "skip", "--rejects", "rejects")
        self.append("log", lines(3) + "99,hal")
        self.await_rows(3)
        self.file("log", HEADER + "bad\n" + lines(4))
        self.await_rows(4)
        self.assert_has(self.stop(process), "log was truncated", "'99,hal' is left out")
        self.assertEqual([row["line"] for row in self.records("rejects")], [2])

    def test_a_new_part_may_respell_the_header_but_not_change_it(self):
        process = self.follow()
        self.await_rows(2)
        self.rotate("rename")
        self.file("log", '"N", "word"\r\n' + lines(3))
        self.await_rows(3)
        self.rotate("rename")
        self.file("log", "word,n\n5,4\n")
        self.assertEqual(process.wait(PATIENCE), 1)
        self.assert_has(process.err.rest(), "another header", "'word,n'")
        self.await_rows(3)

    def test_rotations_between_runs(self):
        last = 2
        for how, header, times in (("rename", HEADER, 1), ("copy", "", 1), ("rename", "", 2), ("copy", HEADER, 2)):
            process = self.follow(*STATE)
            self.await_rows(last)
            self.assertNotIn("warning", self.stop(process))
            for _ in range(times):
                self.append("log", lines(last + 1))
                self.rotate(how)
                self.append("log", header + lines(last + 2))
                last += 2
        self.follow(*STATE)
        self.await_rows(last)

    def test_a_kill_and_a_rotation(self):
        process = self.follow(*STATE, "--checkpoint-every", "1h")  # The first is made at once.
        self.wait_until((self.folder / "state/checkpoint").exists)
        self.append("log", lines(3))
        self.await_rows(3)
        process.kill()
        process.wait(PATIENCE)
        self.rotate("rename")
        self.append("log", HEADER + lines(4))
        self.follow(*STATE)
        self.await_rows(4)

    def test_a_job_may_begin_and_end_without_following(self):
        self.weir("run", ECHO, "log", "--output", "out", *STATE)
        self.append("log", lines(3))
        process = self.follow(*STATE)
        self.await_rows(3)
        self.rotate("rename")
        self.append("log", lines(4))
        self.await_rows(4)
        self.stop(process)
        self.append("log", "5,w5")
        self.weir("run", ECHO, "log", "--output", "out", *STATE, *EMIT)
        self.await_rows(5)

    def test_a_part_that_is_gone_is_reported(self):
        process = self.follow(*STATE)
        self.await_rows(2)
        self.stop(process)
        self.file("log", HEADER + lines(3))
        process = self.follow(*STATE)
        self.await_rows(3)
        self.assert_has(self.stop(process), "log was truncated or replaced")

    def test_a_quiet_log_among_others(self):
        query = "SELECT a.ts, b.v FROM a ASOF JOIN b ON a.ts >= b.ts"
        inputs = ["--input", "a=" + self.file("a", "ts\n"), "--input", "b=" + self.file("b", "ts,v\n1,x\n")]
        for now in (2, 4):
            process = self.live("run", query, *inputs, "--follow", "--idle", "10ms", "--time-unit", "s", *STATE,
                                "--schema", "ts long")
            self.append("a", f"{now}\n{now + 1}\n")
            process.out.expect(f"{now},x\n")
            self.stop(process)
        self.assertEqual(process.out.rest()[:8], "3,x\n4,x\n")

    def test_what_cannot_be_followed(self):
        self.refused("run", ECHO, self.file("log.gz", gzip.compress(HEADER.encode())), "--follow", saying=["gzip"])
        self.refused("run", ECHO, "log", self.file("other", HEADER + lines(1)), "--follow", saying=["never end"])
        self.refused("run", ECHO, "missing", "--follow", status=1, saying=["cannot open missing"])


if __name__ == "__main__":
    unittest.main()
