"""A floating-point result depends only on what the window holds, however events leave it."""
import unittest

from query_harness import QueryTest

DOUBLES = "--schema=v double"


class Sliding(QueryTest):
    def assert_last(self, totals, size, values, wanted):
        csv = "slot,v " + " ".join(f"{place % size},{value}" for place, value in enumerate(values.split()))
        # The ring store, the linked store in order, and the slot store.
        for window, options in ((f"length({size})", []), (f"length({size})", ["--held=held"]), ("unique(slot)", [])):
            with self.subTest(window=window, options=options):
                self.assertEqual(self.rows(f"select {totals} from T#{window}", csv, DOUBLES, *options)[-1], wanted)

    def test_a_huge_value_leaves_no_residue(self):
        self.assert_last("sum(v), avg(v), vwap(v, v), ema(v, 0.5), sum(distinct v)", 2, "1e17 1 1", (2, 1, 1, 1, 1))

    def test_infinity_and_nan_leave_with_their_events(self):
        for value in ("Infinity", "-Infinity", "NaN"):
            self.assert_last("sum(v), avg(v), stddev(v), max(v), median(v), ema(v, 0.5), sum(distinct v)", 2,
                             f"1 {value} 1 1", (2, 1, 0, 1, 1, 1, 1))

    def test_infinity_stays_infinite_while_it_is_held(self):
        self.assert_last("sum(v), avg(v), ema(v, 0.5), percentile(v, 0.9)", 3, "1 Infinity 2", ("Infinity",) * 4)

    def test_variance_does_not_cancel(self):
        self.assert_last("var_samp(v), stddev(v)", 3, "1000000001 1000000002 1000000003", (1, 1))
        self.assert_last("var_samp(v), var_pop(v)", 3, "1000 0 0 0", (0, 0))

    def test_nan_is_above_every_number(self):
        self.assert_last("min(v), max(v), median(v)", 4, "1 NaN 3 4", (1, "NaN", 3.5))
        self.assertEqual(self.rows("select min(v), max(v), median(v) from T#length_batch(4)", "v 1 NaN 3 4", DOUBLES),
                         [(1, "NaN", 3.5)])
        self.assertEqual(self.column("select rstream v from T#sort(1, v)", "v NaN Infinity 1", DOUBLES),
                         ["NaN", "Infinity"])

    def test_nothing_to_aggregate_is_null(self):
        self.assert_last("vwap(v, v), stddev(v), var_pop(v)", 1, "5 0", (None, None, 0))
        self.assertEqual(self.rows("select sum(v), avg(v), count(v) from T#length(1)", "k,v 1,0.1 1,", DOUBLES)[-1],
                         (None, None, 0))

    def test_a_hopping_window_forgets_the_slices_that_it_has_passed(self):
        query = ("SELECT SUM(v) FROM HOP(TABLE T, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '2' SECOND) "
                 "GROUP BY window_start, window_end")
        self.assertEqual(self.column(query, "ts,v 0,1e17 1,NaN 2,1 3,1", DOUBLES, "--time-unit=s"),
                         [1e17, "NaN", "NaN", 2, 1])


class Keys(QueryTest):
    CSV = "v 0.0 -0.0 NaN -NaN"

    def test_the_zeros_are_one_key_and_so_are_the_nans(self):
        for source in ("T", "T#groupwin(v)#length(9)", "T#length(9)"):
            for workers in "03":
                with self.subTest(source=source, workers=workers):
                    rows = self.rows(f"select v, count(*) from {source} group by v", self.CSV, DOUBLES,
                                     "--workers", workers)
                    self.assertEqual(rows, [(0, 1), (0, 2), ("NaN", 1), ("NaN", 2)])

    def test_they_are_one_value_to_unique_and_to_distinct(self):
        for query in ("select count(*) from T#unique(v)", "select count(distinct v) from T#length(9)",
                      "select count(distinct v) from T"):
            with self.subTest(query):
                self.assertEqual(self.column(query, self.CSV, DOUBLES), [1, 1, 2, 2])

    def test_they_compare_equal(self):
        self.assert_values({"z = 0": True, "z < 0": False, "n = n": True, "n > 1 / 0": True, "n in (0 / 0)": True},
                           "z,n -0.0,NaN", "--schema=z double, n double")

    def test_the_parts_of_a_key_do_not_run_together(self):
        self.assertEqual(self.column("select count(*) from T group by a, b", "a,b ab,c a,bc ab,c"), [1, 1, 2])


if __name__ == "__main__":
    unittest.main()
