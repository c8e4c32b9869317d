"""The files that weir writes: none is destroyed, and none is cut short in silence."""
import gzip
import os
import resource
import unittest

from harness import CALLS, PATIENCE, CommandTest, column

ALL = "select * from T"
RUN_OUTPUTS = ("--output", "--stats", "--held", "--rejects", "--record")


def limit_files(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class FailedStart(CommandTest):
    def assert_nothing_changes(self, command, options, bad_option, bad_path, status=1):
        others = [option for option in options if option != bad_option]
        words = [word for option in others for word in (option, option[2:])]
        for existing in ([], others):
            for option in existing:
                self.file(option[2:], "precious")
            before = {name: self.read(name) for name in os.listdir(self.folder)}
            self.refused(*command, *words, bad_option, bad_path, stdin=CALLS, status=status, saying=[bad_path])
            self.assertEqual({name: self.read(name) for name in os.listdir(self.folder)}, before)
        for option in others:
            os.remove(self.folder / option[2:])

    def test_a_path_that_cannot_be_opened_costs_no_other_file(self):
        for command, options in ((("run", "select minutes from T#length(2)"), RUN_OUTPUTS),
                                 (("record",), ("--output", "--rejects")),
                                 (("latency", "--events", "10", "--warmup", "10"), ("--stats", "--hgrm", "--plot"))):
            for option in options:
                with self.subTest(command=command[0], option=option):
                    self.assert_nothing_changes(command, options, option, "no/such/file")

    def test_nor_does_a_capture_that_cannot_begin(self):
        self.assert_nothing_changes(("run", ALL), RUN_OUTPUTS, "--record", "/dev/full")

    def test_nor_does_a_capture_for_a_terminal(self):
        weir, screen = self.on_terminal("run", ALL, self.file("in.csv", CALLS), "--record", "-",
                                        "--output", self.file("out.csv", "precious"))
        self.assertIn("a capture is binary", screen.rest())
        self.assertEqual((weir.wait(PATIENCE), self.read("out.csv")), (2, "precious"))

    def test_a_link_to_a_new_file_is_that_file(self):
        os.symlink("new", self.folder / "link")
        self.refused("run", ALL, "--output", "link", "--stats", "new", stdin=CALLS, saying=["same file"])
        self.assertEqual(os.listdir(self.folder), ["link"])

    def test_a_good_start_replaces_what_was_there(self):
        self.weir("run", ALL, "--output", self.file("out.csv", "x" * 1000), "--rejects", "new", stdin=CALLS)
        self.assertEqual((self.read("out.csv"), self.read("new")), (CALLS, ""))

    def test_a_capture_shares_standard_output_with_nothing(self):
        self.refused("run", ALL, "--record", "-", saying=["mix", "the rows"])
        self.refused("run", ALL, "--record", "-", "--format", "none", "--stats", "-", saying=["mix", "--stats"])
        self.refused("record", "--output", "-", "--rejects", "-", saying=["mix", "--rejects"])


class ReaderLeaves(CommandTest):
    EVENTS = column("n", [value for n in range(20_000) for value in (n, "x")])
    SKIP = ("--schema", "n long", "--on-error", "skip")

    def with_no_reader(self, *args, **options):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        return self.weir(*args, *self.SKIP, stdin=self.EVENTS, stdout=writing, **options)

    def test_the_output_is_completed_without_a_list_that_nobody_reads(self):
        for option in ("--rejects", "--held", "--stats"):
            done = self.with_no_reader("run", "select n from T#length_batch(30000)", option, "-", "--output", "out.csv")
            self.assertTrue(self.read("out.csv") == column("n", range(20_000)), option)
            self.assertEqual("reader of --rejects left" in done.err, option == "--rejects")

    def test_so_is_a_capture(self):
        for command in (("record", "--output"), ("run", ALL, "--format", "none", "--record")):
            self.with_no_reader(*command, "day.weir", "--rejects", "-")
            self.assertTrue(self.weir("run", ALL, "day.weir").out == column("n", range(20_000)))

    def test_a_capture_that_loses_its_reader_fails_the_run(self):
        done = self.with_no_reader("run", ALL, "--record", "-", "--output", "out.csv", status=1)
        self.assertIn("the capture", done.err)

    def test_with_nothing_else_to_write_the_run_ends(self):
        weir = self.live("run", ALL, *self.SKIP, "--format", "none", "--rejects", "-")
        weir.stdout.close()
        weir.send("n\nx\n")
        self.assertEqual(weir.wait(PATIENCE), 0)


class FilesThatFail(CommandTest):
    def test_every_output_reports_a_full_disk_and_a_bad_path(self):
        args = ("run", "select minutes from T#length(2)", "--on-error", "skip", "--schema", "minutes long")
        for option in RUN_OUTPUTS:
            with self.subTest(option):
                self.refused(*args, option, "/dev/full", stdin=CALLS + "C1,x\n", status=1,
                             saying=["/dev/full", "No space left"])
                self.refused(*args, option, "no/such/folder", stdin=CALLS, status=1, saying=["no/such/folder"])
        with open("/dev/full", "w") as full:
            self.refused(*args, stdin=CALLS, stdout=full, status=1, saying=["standard output"])

    def test_a_disk_that_fills_midway_names_the_byte(self):
        events = self.file("in.csv", column("n", range(100_000)))
        for option in ("--output", "--record"):
            self.refused("run", ALL, events, option, "out", "--workers", "1", preexec_fn=limit_files(20_000),
                         status=1, saying=["out after byte 20000"])

    def test_stats_count_only_the_rows_that_were_written_whole(self):
        events = self.file("in.csv", column("note", (f'"line\n""{n}"""' for n in range(30_000))))
        for output, header in (("csv", 1), ("jsonl", 0), ("table", 2)):
            for size, workers in ((20_003, "0"), (200_009, "2")):
                self.refused("run", "select note from T#length_batch(99999)", events, "--output", "out", "--stats", "s",
                             "--format", output, "--workers", workers, preexec_fn=limit_files(size), status=1,
                             saying=["File too large"])
                text = self.read("out")
                lines = text.count('"""\n') + 1 if output == "csv" else text.count("\n")
                stats, = self.records("s")
                self.assertEqual((stats["rows"], stats["partial_rows"]), (lines - header, lines - header))
                self.assertEqual((stats["stages"][-1]["in"], stats["stages"][-1]["out"]),
                                 (stats["rows"] + stats["unwritten"], stats["rows"]))

    def test_stats_say_whether_the_run_failed(self):
        cases = [(("--output", "/dev/full"), 0, "No space left"), (("--held", "/dev/full"), 8, "No space left"),
                 (("--schema", "minutes bool"), 1, "line 3"), ((), 8, None)]
        for options, rows, error in cases:
            self.weir("run", "select minutes from T#length(2)", "--stats", "s.json", *options, stdin=CALLS,
                      status=1 if error else 0)
            stats, = self.records("s.json")
            self.assertEqual((stats["rows"], stats["failed"], stats["signal"]), (rows, error is not None, None))
            self.assertTrue(error in stats["error"] if error else stats["error"] is None)

    def test_a_truncated_archive_exits_1(self):
        whole = gzip.compress(column("n", range(100_000)).encode())
        done = self.refused("run", ALL, self.file("in.gz", whole[:len(whole) // 2]), status=1, saying=["in.gz"])
        self.assertTrue(done.out.startswith("n\n0\n1\n"))

    def test_an_output_that_is_also_an_input_is_refused(self):
        self.file("in.csv", CALLS)
        self.file("q.sql", ALL)
        os.link(self.folder / "in.csv", self.folder / "alias.csv")
        for option in RUN_OUTPUTS:
            self.refused("run", ALL, "in.csv", option, "alias.csv", saying=[option, "in.csv"])
        self.refused("record", "in.csv", "--output", "./in.csv", saying=["same file"])
        self.refused("run", "q.sql", "in.csv", "--output", "q.sql", saying=["query"])
        self.refused("run", ALL, "in.csv", "--output", "new", "--stats", "./new", saying=["same file"])
        with open(self.folder / "in.csv", "r+") as both:
            self.refused("run", ALL, "--output", "in.csv", stdin=both, saying=["standard input"])
            self.refused("run", ALL, "in.csv", stdout=both, saying=["standard output"])
        self.assertEqual((self.read("in.csv"), self.read("q.sql")), (CALLS, ALL))


if __name__ == "__main__":
    unittest.main()
