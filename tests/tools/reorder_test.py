"""--reorder, and the messages that name it."""
import gzip
import os
import random
import signal
import unittest

from harness import SECONDS, CommandTest, column, tumble

BY_TS = ("--time", "ts", *SECONDS)
ALL = "select * from T"


def table(rows):
    return "ts,id,note\n" + "".join(f"{ts},{number},{note}\n" for ts, number, note in rows)


def jittered(count, jitter):
    """Times repeat, and notes are short, long or null."""
    chance = random.Random(count)
    return [(n // 3 + chance.randrange(jitter), n, "x" * chance.choice((0, 3, 8, 90))) for n in range(count)]


def by_time(rows):
    return sorted(rows, key=lambda row: row[0])


class Sorting(CommandTest):
    def test_the_sort_is_stable_in_memory_and_in_a_file(self):
        rows = jittered(30_000, 4_000)
        self.file("in.csv", table(rows))
        for options in (("all",), ("4000s",), ("all", "--memory-limit", "1M"), ("4000s", "--memory-limit", "1M")):
            with self.subTest(options=options):
                done = self.weir("run", ALL, "in.csv", *BY_TS, "--reorder", *options)
                self.assertTrue(done.out == table(by_time(rows)))
                self.assertEqual(done.err, "")
        self.refused("run", ALL, "in.csv", *BY_TS, "--reorder", "all", "--memory-limit", "1M", status=1,
                     env={**os.environ, "TMPDIR": "nowhere"}, saying=["in nowhere", "set TMPDIR"])

    def test_a_row_behind_the_delay_goes_on_at_once_and_is_counted(self):
        done = self.weir("run", ALL, *BY_TS, "--reorder", "2s", stdin=column("ts", [5, 3, 9, 8, 4, 7, 20]))
        self.assertEqual(done.out, column("ts", [3, 5, 4, 7, 8, 9, 20]))
        self.assert_has(done.err, "1 row came too late", "--reorder 5s")

    def test_each_input_is_sorted_before_the_merge(self):
        self.file("t.csv", "ts,px\n6,11\n2,10\n")
        self.file("q.csv", "ts,bid\n1,9\n5,8\n")
        done = self.weir("run", "SELECT px, bid FROM t ASOF JOIN q USING (ts)", "--input", "t=t.csv",
                         "--input", "q=q.csv", *SECONDS, "--set", "t.reorder=all")
        self.assertEqual(done.out, "px,bid\n10,9\n11,8\n")

    def test_bad_rows_keep_their_places_and_a_capture_has_the_new_order(self):
        self.file("in.csv", "ts,px\n3,1.5\n2,oops\nnever,1\n1,2.5\n")
        done = self.weir("run", "select ts, px from T", "in.csv", *BY_TS, "--schema", "px double", "--reorder", "all",
                         "--on-error", "skip", "--rejects", "bad", "--record", "day.weir")
        self.assertEqual(done.out, "ts,px\n1,2.5\n3,1.5\n")
        self.assertEqual([(bad["line"], bad["row"]) for bad in self.records("bad")], [(4, "never,1"), (3, "2,oops")])
        self.assertEqual(self.weir("run", "select ts from T", "day.weir").out, column("ts", [1, 2, 3]))

    def test_rows_that_wait_outlast_damage_and_a_signal(self):
        self.file("cut.gz", gzip.compress(column("ts", [3, 1, 2]).encode())[:-4])
        done = self.weir("run", ALL, "cut.gz", *BY_TS, "--reorder", "all", status=1)
        self.assertEqual(done.out, column("ts", [1, 2, 3]))
        process = self.live("run", ALL, *BY_TS, "--reorder", "5s")
        process.send(column("ts", [1, 9, 7]))
        process.out.expect("1\n")
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.end(), (-signal.SIGTERM, column("ts", [1, 7, 9])))

    def test_what_it_cannot_do_is_refused(self):
        self.refused("run", ALL, "--reorder", "all", stdin="n\n1\n", saying=["--reorder needs a clock"])
        self.refused("run", ALL, *BY_TS, "--reorder", "1s", "--state", "job", saying=["--reorder", "--state"])


class Advice(CommandTest):
    def test_disorder_names_the_option_that_mends_it(self):
        rows = column("ts", [100, 130, 105])
        for query, options, advice in (("select count(*) from T#time(9 sec)", BY_TS, "25s"),
                                       ("select count(*) from T#ext_timed(ts, 9 sec)", SECONDS, "all"),
                                       (tumble(10), SECONDS, "25s")):
            with self.subTest(query=query):
                self.assert_has(self.weir("run", query, *options, stdin=rows).err, "--reorder " + advice)
                self.assertEqual(self.weir("run", query, *options, "--reorder", advice, stdin=rows).err, "")

    def test_a_count_window_has_no_need_of_order(self):
        done = self.weir("run", "select count(*) from T#length(2)", *BY_TS, stdin=column("ts", [2, 1]))
        self.assertEqual(done.err, "")


if __name__ == "__main__":
    unittest.main()
