"""What `weir explain` says of the store and the workers, and the hint about `where`."""
import unittest

from query_harness import QueryTest, lines

CLOCK = ("--time=ts", "--time-unit=s")
CSV = lines("ts,id,sym,px,_op 1,1,A,1.5,insert")
PER_SYMBOL = "select sym, avg(px) from T#groupwin(sym)#{} group by sym"


class Explain(QueryTest):
    def assert_plan(self, query, *options, **wanted):
        with self.subTest(query):
            done = self.weir("explain", query, self.file("in.csv", CSV), *CLOCK, *options)
            plan = dict(line.split(None, 1) for line in done.out.splitlines())
            for topic, words in wanted.items():
                self.assertIn(words, plan[topic])

    def test_totals_alone_need_no_events(self):
        self.assert_plan(PER_SYMBOL.format("length_batch(9)"), store="fold", key="sym", totals="avg(px)")
        self.assert_plan("select px, avg(px) from T#length(9)", store="ring")
        self.assert_plan("select * from T", store="fold")
        self.assert_plan(PER_SYMBOL.format("time_batch(9, 'FORCE_UPDATE')"), store="fold")
        self.assert_plan(PER_SYMBOL.format("firstunique(px)"), store="fold")
        for window in ("unique(px)", "sort(9, px)", "rank(px, 9, id)", "time_order(ts, 9)", "timetolive(ts)"):
            self.assert_plan(PER_SYMBOL.format(window), store="slot")
            self.assert_plan(f"select px, last(id) from T#{window}", store="slot")
        self.assert_plan(PER_SYMBOL.format("length(9)"), store="ring", window="length(9)", workers="split by sym")

    def test_it_says_why_events_are_kept(self):
        sliding = PER_SYMBOL.format("length(9)")
        self.assert_plan(PER_SYMBOL.format("expr(current_count < 9)"), store="whole events, because the window looks")
        self.assert_plan(PER_SYMBOL.format("length(9)#time(9)"), store="several windows", window="intersection")
        self.assert_plan("select px from T#length_batch(9)", store="rows show their columns")
        self.assert_plan(sliding.replace("select", "select irstream"), store="old stream")
        self.assert_plan(sliding.replace("group by", "where px > 1 group by"), store="where comes after")
        self.assert_plan(sliding, "--held=held.jsonl", store="snapshot")
        self.assert_plan(sliding, "--id=id", store="retracted", workers="one, because a retraction")

    def test_it_splits_without_groupwin_where_keys_cannot_affect_each_other(self):
        self.assert_plan("select sym, avg(px) from T#time(9) group by sym", workers="split by sym", store="ring")
        self.assert_plan("select sym, avg(px) from T group by sym", workers="split by sym", store="fold")
        self.assert_plan("select px from T#unique(sym)", workers="split by sym")

    def test_it_says_why_there_is_one_worker(self):
        self.assert_plan("select sym, avg(px) from T#length(9) group by sym", workers="all events share one window")
        self.assert_plan("select avg(px) from T#groupwin(sym)#length(9)", workers="the totals cover several")

    def test_window_functions_split_by_their_keys(self):
        query = ("SELECT COUNT(*) FROM HOP(TABLE T, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '9' SECOND) "
                 "GROUP BY window_start, window_end")
        self.assert_plan(query, workers="one, because there is no key", store="each slide")
        self.assert_plan(query + ", sym", workers="split by sym")


class WhereHint(QueryTest):
    def notes(self, source):
        return self.weir("run", f"select px from {source}", *CLOCK, stdin=lines("ts,px 1,1.5")).err

    def test_where_after_a_count_window_gets_one_line_that_spells_the_filter(self):
        hint, = self.notes("Trades#length(3) where px > 1").splitlines()
        self.assert_has(hint, "#length", "from Trades(px > 1)")

    def test_there_is_none_where_rejected_events_take_no_room(self):
        for source in ("T(px > 1)#length(3)", "T#time(3) where px > 1", "T where px > 1"):
            self.assertEqual(self.notes(source), "")


if __name__ == "__main__":
    unittest.main()
