"""Stages, joins and OVER, apart from their rows: refusals, names, counts, when rows come, and memory."""
import json
import unittest

from query_harness import QueryTest, lines

TRADES = "ts,sym,px,qty 1,A,10.0,1 20,B,50.0,5 40,A,14.0,3 70,A,9.0,2 200,A,12.0,1 205,B,51.0,2"
CLOCK = ("--time=ts", "--time-unit=s")
MINUTE = "time_bucket(INTERVAL '1 minute', ts)"
BARS = f"SELECT {MINUTE} AS m, sym, sum(qty) AS v FROM T GROUP BY ALL"
CHANGES = f"WITH bars AS ({BARS}) SELECT m, sym, v - lag(v) OVER (PARTITION BY sym ORDER BY m) AS d FROM bars"
SIDES = "WITH t AS (SELECT * FROM L WHERE kind = 't'), q AS (SELECT * FROM L WHERE kind = 'q') "


def chain(length):
    """A query of this many stages with state."""
    stages = [f"s{n} AS (SELECT lag(px) OVER () AS px FROM {f's{n - 1}' if n else 'T'})" for n in range(length - 1)]
    return f"WITH {', '.join(stages)} SELECT lag(px) OVER () AS px FROM s{length - 2}"


class StagesTest(QueryTest):
    def stats(self, query, csv, *options):
        self.rows(query, csv, "--stats=stats.json", *options)
        return json.loads(self.read("stats.json"))

    def refusal(self, query, *saying, options=()):
        """Returns the message, without the query that it quotes."""
        done = self.weir("run", query, *CLOCK, *options, stdin=lines(TRADES), status=2)
        message = done.err.splitlines()[0]
        self.assert_has(message, *saying)
        self.assertEqual(done.out, "")
        return message

    def assert_refusals(self, wanted):
        for query, saying in wanted.items():
            with self.subTest(query):
                self.refusal(query, *saying)


class Refusals(StagesTest):
    def test_a_join_that_would_keep_a_stream(self):
        advice = ["no bound on time", "BETWEEN", "ASOF JOIN", "--lookup"]
        self.assert_refusals({
            "SELECT a.px FROM T a JOIN T b ON a.sym = b.sym": advice,
            "SELECT a.px FROM T a JOIN T b ON a.sym = b.sym AND b.ts <= a.ts": advice,
            "SELECT a.px FROM T a, T b WHERE a.sym = b.sym": advice,
            "SELECT a.px FROM T a ASOF JOIN T b ON a.ts <= b.ts": ["looks back", "BETWEEN"],
            "SELECT a.px FROM T a FULL JOIN T b USING (ts)": ["FULL JOIN", "LEFT JOIN"],
            "SELECT sym FROM T UNION SELECT sym FROM T": ["UNION ALL"]})

    def test_an_order_that_is_not_time(self):
        advice = ["whole stream", "PARTITION BY"]
        self.assert_refusals({
            "SELECT sum(qty) OVER (ORDER BY px) FROM T": advice,
            "SELECT sum(qty) OVER (ORDER BY ts DESC) FROM T": ["whole stream"],
            "SELECT sum(qty) OVER () FROM T": advice,
            "SELECT rank() OVER (PARTITION BY sym ORDER BY px) FROM T": ["bucket"],
            "SELECT sum(qty) OVER (ORDER BY ts ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM T": ["FOLLOWING", "LEAD"]
        })

    def test_a_stage_that_hands_no_time_on(self):
        for stage in ("SELECT ts, lead(px) OVER (ORDER BY ts) AS next FROM T", "SELECT ts FROM T ORDER BY px",
                      "SELECT ts FROM T#length_batch(2)", "SELECT qty AS ts FROM T",
                      "SELECT b.ts FROM T a ASOF JOIN T b ON a.ts > b.ts"):
            with self.subTest(stage):
                self.refusal(f"SELECT {MINUTE}, count(*) FROM ({stage}) s GROUP BY ALL", "needs a time")

    def test_a_stage_that_revises_must_be_last(self):
        for stage in ("select irstream sym from T#length(2)", BARS + " EMIT EARLY"):
            with self.subTest(stage):
                self.refusal(f"WITH s AS ({stage}) SELECT count(*) FROM s", "revises its rows", "last")

    def test_ambiguous_names(self):
        self.assert_refusals({
            "SELECT px FROM T a ASOF JOIN T b USING (sym, ts)": ["'a.px' or 'b.px'"],
            "SELECT 1 FROM T a ASOF JOIN T a USING (ts)": ["named 'a'", "AS"],
            "SELECT c.* FROM T a ASOF JOIN T b USING (ts)": ["nothing in FROM is named 'c'"],
            "WITH s AS (SELECT sym FROM T) SELECT px FROM s": ["unknown column 'px'"]})

    def test_clauses_out_of_place(self):
        self.assert_refusals({
            "SELECT sym, count(*) FROM T GROUP BY sym FILL": ["FILL needs", "time_bucket"],
            "SELECT sym FROM T EMIT EARLY": ["EMIT EARLY is for buckets"],
            "SELECT sym FROM T EMIT FINAL": ["running total"],
            BARS + " FILL EMIT EARLY": ["EMIT EARLY with FILL"],
            "SELECT sym FROM T QUALIFY px > 1": ["QUALIFY", "WHERE"],
            "SELECT sym FROM T ORDER BY 2": ["no item"]})

    def test_options_that_need_one_stage(self):
        self.refusal(CHANGES, "--id", options=["--id=sym"])
        self.refusal(CHANGES, "--held", options=["--held=held.jsonl"])
        self.assertFalse((self.folder / "held.jsonl").exists())

    def test_limits(self):
        def nested(depth):
            return "SELECT px FROM " + "(SELECT px FROM " * depth + "T" + ") s" * depth

        def union(streams):
            return " UNION ALL ".join(["SELECT px FROM T"] * streams)

        def join(keys):
            equal = " AND ".join(f"a.qty + {n} = b.qty + {n}" for n in range(keys))
            return f"SELECT a.px FROM T a ASOF JOIN T b ON {equal} AND a.ts >= b.ts"

        for query, most, rows in ((chain, 64, 6), (nested, 32, 6), (union, 256, 6 * 256), (join, 32, 6)):
            with self.subTest(query.__name__):
                self.assertEqual(len(self.rows(query(most), TRADES, *CLOCK)), rows)
                self.refusal(query(most + 1), str(most))

    def test_suggestions(self):
        self.refusal("SELECT lag(px) FROM T", "lag needs OVER")
        self.refusal("SELECT row_number() FROM T", "row_number needs OVER")
        self.refusal("SELECT row_numer() OVER (ORDER BY ts) FROM T", "did you mean 'row_number'")
        self.refusal("SELECT timebucket(INTERVAL '1 minute', ts) FROM T", "did you mean 'time_bucket'")
        for name in ("aj", "xbar", "foo", "ntile"):
            with self.subTest(name):
                self.assertNotIn("did you mean", self.refusal(f"SELECT {name}(px) FROM T", "unknown function"))


class Names(StagesTest):
    WORDS = "fill over final emit qualify asof on using with rows range all early every preceding".split()

    def names(self, query):
        return list(self.objects(query, TRADES, *CLOCK)[0])

    def test_new_words_can_name_columns(self):
        for word in self.WORDS:
            with self.subTest(word):
                csv = f"ts,{word} 1,5 2,5 61,7"
                self.assertEqual(self.rows(f"select {word}, count(*) from T where {word} > 0 group by {word}", csv),
                                 [(5, 1), (5, 2), (7, 1)])
                self.assertEqual(self.column(f"SELECT sum({word}) OVER (PARTITION BY {word} ORDER BY ts) FROM T",
                                             csv, *CLOCK), [5, 10, 7])
                self.assertEqual(self.rows(f"SELECT {word}, count(*) FROM T GROUP BY {MINUTE}, {word}", csv, *CLOCK),
                                 [(5, 2), (7, 1)])

    def test_new_words_can_be_aliases(self):
        for word in self.WORDS:
            with self.subTest(word):
                self.assertEqual(self.names(f"select px as {word} from T"), [word])
                self.assertEqual(self.names(f"select max(px) {word}, sym from T"), [word, "sym"])
                self.assertEqual(self.column(f"select {word}.qty from T as {word}", "qty 3"), [3])

    def test_an_item_loses_its_prefix_only_in_the_new_forms(self):
        self.assertEqual(self.names("select t.px from T as t"), ["t.px"])
        self.assertEqual(self.names("SELECT t.px FROM (SELECT * FROM T) t"), ["px"])
        self.assertEqual(self.names("SELECT t.px, lag(px) OVER () FROM T t"), ["px", "lag(px) OVER ()"])
        self.assertEqual(self.names("SELECT a.sym, a.px, b.px FROM T a ASOF JOIN T b USING (ts)"),
                         ["sym", "a.px", "b.px"])

    def test_a_star_gives_the_columns_of_using_once(self):
        self.assertEqual(self.names("SELECT * FROM T ASOF JOIN (SELECT ts, sym, px AS bid FROM T) q USING (sym, ts)"),
                         ["ts", "sym", "px", "qty", "bid"])

    def test_a_column_wins_over_an_alias(self):
        self.assertEqual(self.rows("SELECT -qty AS qty, qty AS kept FROM T WHERE qty > 4", TRADES), [(-5, 5)])


class Counts(StagesTest):
    QUERY = (f"WITH big AS (SELECT * FROM T WHERE qty > 1), bars AS ({BARS.replace('FROM T', 'FROM big')}) "
             "SELECT m, lead(v) OVER (ORDER BY m) AS next FROM bars")

    def by_stage(self, stats):
        return [(stage["name"], stage["in"], stage["out"], stage["filtered"], stage["discarded"])
                for stage in stats["stages"][1:-1]]

    def test_under_emit(self):
        stats = self.stats(self.QUERY, TRADES, *CLOCK)
        self.assertEqual(self.by_stage(stats), [("big", 6, 4, 2, 0), ("bars", 4, 4, 0, 0), ("result", 4, 4, 0, 0)])
        self.assertEqual([stats[name] for name in ("accepted", "filtered", "rows", "partial_rows")], [6, 2, 4, 2])

    def test_under_discard(self):
        stats = self.stats(self.QUERY, TRADES, *CLOCK, "--on-stop=discard")
        self.assertEqual(self.by_stage(stats), [("big", 6, 4, 2, 0), ("bars", 4, 3, 0, 1), ("result", 3, 2, 0, 1)])
        self.assertEqual([stats[name] for name in ("discarded", "rows", "partial_rows")], [2, 2, 0])

    def test_explain_has_the_same_names(self):
        plan = self.weir("explain", self.QUERY, self.file("trades.csv", lines(TRADES)), *CLOCK).out
        self.assertEqual([line.split()[1] for line in plan.splitlines() if line.startswith("stage ")],
                         ["big", "bars", "result"])

    def test_final_and_sorted_rows_come_under_discard(self):
        for query, wanted in (("SELECT sum(qty) FROM T GROUP BY sym EMIT FINAL", [7, 7]),
                              ("SELECT qty FROM T ORDER BY px DESC LIMIT 3", [2, 5, 3])):
            with self.subTest(query):
                rows = self.rows(query, TRADES, "--on-stop=discard", "--meta")
                self.assertEqual([row[2:] for row in rows], [(False, value) for value in wanted])

    def test_a_failure_at_the_stop_closes_no_later_bucket(self):
        query = f"WITH b AS ({BARS}) SELECT time_bucket(INTERVAL '1 hour', m) AS h, sum(v) AS v FROM b GROUP BY h"
        events = lines(f"ts,sym,qty -9,A,6 -8,B,{2**62} -8,B,{2**62}")
        for workers in "02":
            done = self.weir("run", query, *CLOCK, "--workers", workers, stdin=events, status=1)
            self.assertEqual(done.out, "h,v\n")

    def test_sorting_a_running_total_brings_a_note(self):
        query = "SELECT sym, sum(qty) AS v FROM T GROUP BY sym ORDER BY v"
        self.assertIn("EMIT FINAL", self.weir("run", query, stdin=lines(TRADES)).err)
        self.assertEqual(self.weir("run", query + " EMIT FINAL", stdin=lines(TRADES)).err, "")

    def test_a_late_row_is_rejected_once_and_as_it_came(self):
        csv = "ts,sym,px,qty 1,A,1.0,1 130,A,2.0,1 5,B,3.0,7 131,A,4.0,1"
        for query in (CHANGES, f"SELECT {MINUTE}, sum(n) FROM (SELECT ts, qty * 2 AS n FROM T) s GROUP BY ALL",
                      "SELECT lag(n) OVER (ORDER BY at) FROM (SELECT ts AS at, qty AS n FROM T) s",
                      "SELECT a.px FROM T a ASOF JOIN T b USING (sym, ts)"):
            for workers in (0, 2):
                with self.subTest(query, workers=workers):
                    stats = self.stats(query, csv, *CLOCK, "--rejects=rejects.jsonl", f"--workers={workers}")
                    self.assertEqual(stats["late"], 1)
                    self.assertEqual([(row["kind"], row["line"], row["row"]) for row in self.records("rejects.jsonl")],
                                     [("late", 4, "5,B,3.0,7")])


class Timing(StagesTest):
    def test_a_bucket_that_comes_through_a_join_is_grouped_at_once_and_is_not_late_after_that(self):
        joined = (f"WITH bars AS ({BARS}), "
                  "again AS (SELECT m, count(*) AS n FROM (SELECT m + INTERVAL '1 minute' AS m FROM bars) b "
                  "ASOF LEFT JOIN T ON b.m >= T.ts GROUP BY m) ")
        regrouped = joined + "SELECT sum(n) FROM again GROUP BY time_bucket(INTERVAL '30 seconds', m)"
        self.assertEqual(self.column(regrouped, TRADES, *CLOCK), [2, 1, 2])
        self.assertEqual(self.column(joined + "SELECT n FROM again", "ts,sym,qty 1,A,1 61,A,1", *CLOCK,
                                     "--on-stop=discard"), [1])

    def assert_dialogue(self, query, steps, *options):
        """Each step sends lines down a pipe that stays open, and gets just these lines back."""
        for workers in (0, 2):
            with self.subTest(workers=workers):
                weir = self.live("run", query, *CLOCK, "--on-stop=discard", f"--workers={workers}", *options)
                so_far = ""
                for sent, wanted in steps:
                    weir.send(lines(sent))
                    so_far += lines(wanted)
                    weir.out.expect(lines(wanted))
                    self.assertEqual(weir.out.received.decode(), so_far)
                weir.stdin.close()
                self.assertEqual(weir.end(), (0, so_far))

    def test_a_second_stage_adds_no_wait(self):
        self.assert_dialogue(CHANGES, [("ts,sym,qty 1,A,1 59,A,2 60,A,7", "m,sym,d 0,A,"), ("120,B,1", "60,A,4")])

    def test_lateness_is_waited_out_once(self):
        self.assert_dialogue(CHANGES, [("ts,sym,qty 1,A,1 70,A,7", "m,sym,d 0,A,"),
                                       ("129,B,1 119,A,1 130,B,1", "60,A,7")], "--lateness=10s")

    def test_a_rows_frame_does_not_wait(self):
        self.assert_dialogue("SELECT sum(qty) OVER (ORDER BY ts ROWS 1 PRECEDING) AS v FROM T",
                             [("ts,qty 1,1", "v 1"), ("1,2", "3"), ("2,4", "6")])

    def test_a_range_frame_waits_for_ties(self):
        self.assert_dialogue("SELECT sum(qty) OVER (ORDER BY ts) AS v FROM T",
                             [("ts,qty 1,1 1,2 2,4", "v 3 3"), ("3,1", "7")])

    def test_an_as_of_join_waits_only_for_quotes_that_count(self):
        query = SIDES + "SELECT t.ts, q.px FROM t ASOF JOIN q ON t.ts {} q.ts"
        self.assert_dialogue(query.format(">"), [("ts,kind,px 1,q,10 2,t,0", "ts,px 2,10")])
        self.assert_dialogue(query.format(">="), [("ts,kind,px 1,q,10 2,t,0 2,q,11 3,q,12", "ts,px 2,11")])

    def test_an_interval_join_gives_a_pair_at_once_and_a_miss_when_its_span_has_passed(self):
        query = SIDES + "SELECT t.ts, q.px FROM t LEFT JOIN q ON q.ts BETWEEN t.ts AND t.ts + INTERVAL '5' SECOND"
        self.assert_dialogue(query, [("ts,kind,px 1,t,0 2,q,10", "ts,px 1,10"), ("10,t,0 16,other,0", "10,")])

    def test_emit_early_every(self):
        self.assert_dialogue(BARS + " EMIT EARLY EVERY INTERVAL '20 seconds'", [
            ("ts,sym,qty 1,A,1 2,B,2 3,A,4 21,A,1", "_time,_op,_partial,m,sym,v 20,insert,true,0,A,5 "
                                                    "20,insert,true,0,B,2"),
            ("41,B,1", "40,insert,true,0,A,6"),
            ("60,A,1", "60,insert,false,0,A,6 60,insert,false,0,B,3")], "--meta")

    def test_limit_ends_a_pipe_that_stays_open(self):
        for query, wanted in (("SELECT qty FROM T", "qty 1 5"), (CHANGES, "m,sym,d 0,A, 0,B,")):
            for workers in (0, 2):
                with self.subTest(query, workers=workers):
                    weir = self.live("run", query + " LIMIT 2", *CLOCK, f"--workers={workers}")
                    weir.send(lines(TRADES))
                    self.assertEqual(weir.end(), (0, lines(wanted)))


class Memory(StagesTest):
    def state_bytes(self, query, events):
        """The small limit shrinks the reserve, which would hide any growth."""
        csv = "ts,kind,sym,id,px,qty " + " ".join(f"{n},{'tq'[n % 2]},S{n % 7},{n // 2},{n % 13}.5,{n % 5}"
                                                  for n in range(events))
        self.weir("run", query, *CLOCK, "--format=none", "--stats=stats.json", "--memory-limit=1M", stdin=lines(csv))
        stats = json.loads(self.read("stats.json"))
        self.assertGreater(stats["rows"], 0)
        return stats["workers"][0]["bytes"]

    def test_ten_times_the_events_take_the_same(self):
        for query in (CHANGES,
                      f"SELECT {MINUTE}, id, count(*) FROM T GROUP BY ALL FILL FOR INTERVAL '1 minute'",
                      "SELECT max(px) OVER (PARTITION BY id ORDER BY ts RANGE INTERVAL '1 minute' PRECEDING) FROM T",
                      "SELECT sum(qty) OVER (PARTITION BY sym ORDER BY ts) FROM T",
                      f"SELECT rank() OVER (PARTITION BY {MINUTE} ORDER BY px) FROM T",
                      "SELECT ts FROM T ORDER BY ts DESC LIMIT 10",
                      SIDES + "SELECT q.px FROM t ASOF JOIN q USING (sym, ts)",
                      SIDES + "SELECT q.px FROM t LEFT JOIN q ON t.id = q.id AND q.ts BETWEEN t.ts AND t.ts + 5 sec"):
            with self.subTest(query):
                self.assertEqual(self.state_bytes(query, 100_000), self.state_bytes(query, 10_000))

    def test_a_sort_without_limit_is_held_to_the_memory_limit(self):
        self.refused("run", "SELECT n FROM T ORDER BY n DESC", "--memory-limit=1M", saying=["memory"], status=1,
                     stdin="n\n" + "1\n" * 200_000)


if __name__ == "__main__":
    unittest.main()
