"""The corners in which Esper breaks its own rules, so that no recorded case can cover them: docs/differences.md."""
import unittest

from query_harness import QueryTest

CLOCK = ("--time=ts", "--time-unit=s")


class Windows(QueryTest):
    def changes(self, windows, events):
        """Events are `id,k,v`, or `-id` for a retraction, with an optional `@seconds`. Returns the like of "+1 -1"."""
        csv = "ts,_op,id,k,v"
        for event in events.split():
            fields, _, time = event.partition("@")
            cells = (fields.lstrip("-").split(",") + ["", ""])[:3]
            csv += f" {time or 0},{'remove' if fields[0] == '-' else 'insert'},{','.join(cells)}"
        self.shown = self.objects(f"select irstream id from T{windows}", csv, *CLOCK, "--meta", "--id=id",
                                  "--schema=ts long, id long, k string, v long", "--on-stop=discard")
        return " ".join(f"{'+' if row['_op'] == 'insert' else '-'}{row['id']}" for row in self.shown)

    def test_a_refused_event_that_pushes_another_out_is_never_old(self):
        self.assertEqual(self.changes("#firstunique(k)#length(1)", "1,A 2,A 3,A"), "+1 -1 +3")

    def test_a_union_lets_go_of_what_its_first_window_refused(self):
        self.assertEqual(self.changes("#firstevent#length(1) retain-union", "1 2 3"), "+1 +2 +3 -2")

    def test_a_union_of_a_batch_and_a_first_window_loses_no_event(self):
        self.assertEqual(self.changes("#firstevent#length_batch(2) retain-union", "1 2 3 4"), "+1 +2 +3 +4 -2")

    def test_an_event_retracted_from_a_union_after_its_release_is_old_once(self):
        self.assertEqual(self.changes("#length_batch(2)#length(1) retain-union", "1 2 -1 3 4"), "+1 +2 -1 +3 +4 -2")

    def test_a_pending_event_leaves_ext_timed_batch_unseen(self):
        self.assertEqual(self.changes("#ext_timed_batch(v, 10)", "1,A,0 2,B,1 -1 3,C,10"), "+2")
        self.assertEqual(self.changes("#ext_timed_batch(v, 10)#unique(k)", "1,A,0 2,A,1 3,C,10"), "+2")

    def test_an_event_retracted_from_an_intersection_with_firsttime_is_old(self):
        self.assertEqual(self.changes("#firsttime(10)#length(5)", "1 2 -1"), "+1 +2 -1")

    def test_rank_takes_null_as_an_order_and_as_a_key(self):
        self.assertEqual(self.changes("#rank(k, 3, v)", "1,A 2,A,5 3,,1 4,,2"), "+1 +2 -1 +3 +4 -3")

    def test_taking_an_event_out_of_rank_spares_the_one_that_replaced_it(self):
        self.assertEqual(self.changes("#rank(k, 5, v)#keepall", "1,A,1 2,A,2 3,A,3"), "+1 +2 -1 +3 -2")

    def test_taking_an_event_out_does_not_test_the_condition_again(self):
        self.assertEqual(self.changes("#expr(sum(v) >= 0)#unique(k)", "1,A,5 2,B,-4 3,A,0"), "+1 +2 +3 -1")
        self.assertEqual(self.changes("#expr_batch(sum(v) < 0)#unique(k)", "1,A,5 2,B,-4 3,A,9 4,C,-6"), "+2 +3 +4")

    def test_an_event_leaves_the_totals_of_a_condition_once(self):
        self.assertEqual(self.changes("#expr(sum(v) <= 10)#keepall", "1,A,6 2,B,6 3,C,6"), "+1 +2 -1 +3 -2")

    def test_oldest_timestamp_follows_the_event_that_stays_pending(self):
        window = "#expr_batch(newest_timestamp - oldest_timestamp >= 10, false)"
        self.assertEqual(self.changes(window, "1@0 2@5 3@10 4@15 5@20"), "+1 +2 +3 +4 -1 -2")
        self.assertEqual({row["_time"] for row in self.shown}, {10, 20})

    def test_newest_event_forgets_a_retracted_one_and_plain_columns_are_null(self):
        self.assertEqual(self.changes("#expr_batch(newest_event.v = 1 and v is null)", "1,A,1 2,A,2 -2"), "+1")

    def test_a_release_without_its_trigger_leaves_only_the_trigger_in_the_totals(self):
        self.assertEqual(self.changes("#expr_batch(sum(v) >= 10, false)", "1,A,4 2,A,4 3,A,4 4,A,4 5,A,4"),
                         "+1 +2 +3 +4 -1 -2")

    def test_the_ends_of_an_empty_batch_are_null(self):
        window = "#expr_batch(v = 1 or (oldest_timestamp is null and newest_event.id is null))"
        self.assertEqual(self.changes(window, "1,A,1 2,A,2 -2"), "+1 -1")

    def test_a_retracted_event_does_not_stop_the_scan_of_ext_timed(self):
        self.assertEqual(self.changes("#ext_timed(v, 10)", "1,A,100 2,A,0 -1 3,A,10"), "+1 +2 -1 +3 -2")

    def test_minus_one_is_a_time_like_any_other(self):
        self.assertEqual(self.changes("#ext_timed(v, 10)", "1,A,-20 2,A,-1"), "+1 +2 -1")

    def test_a_deadline_that_moves_into_the_past_fires_now(self):
        self.assertEqual(self.changes("#time_accum(10)", "1@0 2@8 -2@15"), "+1 +2 -2 -1")
        self.assertEqual([row["_time"] for row in self.shown], [0, 8, 15, 15])

    def test_an_event_with_a_null_timestamp_is_filtered(self):
        for window in ("ext_timed(v, 9)", "ext_timed_batch(v, 9)", "time_order(v, 9)", "timetolive(v)"):
            with self.subTest(window):
                ids = self.column(f"select id from T#{window}", "ts,id,v 0,1, 0,2,5", *CLOCK, "--stats=stats.json")
                self.assertEqual(ids, [2])
                self.assertRegex(self.read("stats.json"), r'"filtered": ?1\b')

    def test_a_query_may_have_two_expression_windows(self):
        self.assertEqual(self.changes("#expr(current_count <= 2)#expr(sum(v) < 10)", "1,A,1 2,A,1 3,A,1 4,A,9"),
                         "+1 +2 +3 -1 +4 -2 -3")
        self.assertEqual(self.changes("#expr(v > 0)#expr_batch(current_count = 2)", "1,A,0 2,A,1 3,A,1"), "+2 +3")


class Values(QueryTest):
    def test_what_would_throw_is_null(self):
        self.assert_values({"v % 0": None, "case when v = 7 then n else 1.5 end": None}, "v,n 7,", "--schema=n long")

    def test_stddev_returns_to_exactly_zero(self):
        deviations = self.column("select stddev(v) from T#length(3)", "v 1000.1 0.3 0.7 0.1 0.1 0.1 0.1")
        self.assertEqual(deviations[-2:], [0, 0])

    def test_whole_numbers_have_64_bits(self):
        self.assert_values({"2000000000 + 2000000000": 4_000_000_000})
        query = "select v from T#expr_batch(current_count * 2000000000 > 3000000000)"
        self.assertEqual(self.column(query, "v 1 2 3", "--on-stop=discard"), [1, 2])

    def test_is_not_compares_a_null_across_numeric_types(self):
        self.assert_values({"n is not 1.5": True, "1.5 is not n": True, "n is not d": False}, "n,d,v ,,1",
                           "--schema=n long, d double")

    def test_a_snapshot_leaves_out_what_having_rejects(self):
        self.rows("select v from T#keepall having v > 1", "v 1 2", "--held=held.jsonl")
        self.assertEqual(self.records("held.jsonl"), [{"v": 2}])

    def test_a_filter_heeds_a_null_in_not_in(self):
        self.assertEqual(self.column("select v from T(v not in (1, null))", "v 1 2"), [])
        self.assertEqual(self.column("select v from T(v not in (1, 3))", "v 1 2"), [2])

    def test_expressions_compile_wherever_they_stand(self):
        for source in ("T(not (v is null))", "T where not (v is null)", "T(v > 1.5)", "T where v > 1.5"):
            with self.subTest(source):
                self.assertEqual(self.column(f"select id from {source}", "id,v 1, 2,2"), [2])
        self.assert_values({"1.5 = 2.5": False, "-(a + b)": -3}, "a,b 1,2")


if __name__ == "__main__":
    unittest.main()
