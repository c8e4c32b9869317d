"""Costs that must follow the job, and not the width of a row or the time that passes."""
import os
import unittest

from query_harness import QueryTest


class Costs(QueryTest):
    def test_a_forced_timer_that_can_give_no_row_sleeps_and_keeps_its_phase(self):
        # Firing every nanosecond of this gap would take centuries.
        csv = f"ts,k 0,a 1,b {10**18},b {10**18},a"
        for window in "time_batch(3 nsec, 'FORCE_UPDATE')", "time_length_batch(3 nsec, 9, 'FORCE_UPDATE')":
            rows = self.rows(f"select k, count(*) from T#groupwin(k)#{window} group by k", csv, "--meta",
                             "--time=ts", "--time-unit=ns", f"--until={10**18 + 3}")
            self.assertEqual([(time, key, count) for time, _, _, key, count in rows],
                             [(3, "a", 1), (4, "b", 1), (6, "a", 0), (7, "b", 0),
                              (10**18 + 2, "a", 1), (10**18 + 3, "b", 1)])

    def peak_megabytes(self, query, value, columns):
        path = self.file("wide.csv", ",".join(f"c{i}" for i in range(columns)) + "\n" + ",".join([value] * columns))
        arguments = ["weir", "run", query, self.folder / path, "--workers=1", "--format=none"]
        child = os.posix_spawn(os.environ["WEIR"], arguments, os.environ)
        _, status, usage = os.wait4(child, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss / 1024

    def test_one_wide_row_takes_little_memory(self):
        for query in "select * from T", "select irstream * from T#length(10)":
            for value in "1", "some text":
                self.assertLess(self.peak_megabytes(query, value, 4096) - self.peak_megabytes(query, value, 4), 150)


if __name__ == "__main__":
    unittest.main()
