"""A bad query exits with 2 before any row, and says what is wrong and where."""
import unittest

from query_harness import QueryTest, lines

CSV = lines("ts,sym,px,qty 1,A,1.5,3")
CLOCK = ("--time=ts", "--time-unit=s")
BOUNDS = "GROUP BY window_start, window_end"


def seconds(*counts):
    return ", ".join(f"INTERVAL '{count}' SECOND" for count in counts)


def windowed(name, arguments, rest=BOUNDS, table="TABLE T"):
    return f"SELECT COUNT(*) FROM TABLE({name}({table}, DESCRIPTOR(ts), {arguments})) {rest}"


class Errors(QueryTest):
    def assert_refused(self, cases):
        for query, words in cases.items():
            with self.subTest(query[:200]):
                done = self.refused("run", self.file("query.sql", query), *CLOCK, stdin=CSV, saying=[words, "^"])
                self.assertEqual(done.out, "")

    def test_the_caret_is_under_the_fault(self):
        self.refused("run", "select px\nfrom T#length(3)\ngroup by syn", stdin=CSV,
                     saying=["  group by syn\n           ^~~\n"])

    def test_a_misspelt_name_gets_the_nearest(self):
        self.assert_refused({
            "select syn from T": "unknown column 'syn'; did you mean 'sym'?",
            "select px from T#lenght(3)": "did you mean 'length'?",
            "select stdev(px) from T": "did you mean 'stddev'?",
            "select cast(px as doubel) from T": "did you mean 'double'?",
            "select px from T#time_batch(1, 'FORCE_UPDAT')": "did you mean 'FORCE_UPDATE'?",
            "select px from T#expr(current_cont < 3)": "did you mean 'current_count'?",
            windowed("TUMBEL", seconds(1)): "did you mean 'TUMBLE'?",
        })

    def test_what_weir_lacks_is_named(self):
        self.assert_refused({query: "does not support " + feature for query, feature in {
            "select * from T a full join U b on a.sym = b.sym": "FULL JOIN",
            "select * from T anti join U using (sym, ts)": "ANTI JOIN",
            "select * from pattern [every a=T]": "patterns",
            "select * from T match_recognize (measures A.px as px pattern (A))": "patterns",
            "select px from T#length(3) output last every 3 events": "output clauses",
            "select px from T limit 3 offset 1": "OFFSET",
            "select distinct px from T": "SELECT DISTINCT",
            "select (select px from U) from T": "a subquery outside FROM",
            "insert into U select px from T": "INSERT INTO",
            "select sum(px) over (rows between current row and 1 following) from T": "frames that reach FOLLOWING",
            "select prev(1, px) from T#length(3)": "prev",
            "select px from T group by rollup(sym)": "ROLLUP",
            windowed("SESSION", seconds(1), "").replace("COUNT(*)", "px"): "SESSION without GROUP BY",
        }.items()})

    def test_select_rules(self):
        self.assert_refused({
            "select px from T(sum(qty) > 1)": "an aggregate cannot be used in a filter",
            "select px from T#length(3) where sum(qty) > 1": "an aggregate cannot be used in where",
            "select sum(max(px)) from T": "another aggregate",
            "select px from T group by 2": "a key cannot be a constant",
            "select px from T#unique('sym')": "backticks",
            "select px, qty as px from T": "two columns are named 'px'",
            "select total + 1, sum(px) as total from T": "write sum(px) again",
            "select percentile(px, 99) from T": "from 0 to 1",
            "select ema(px, 0) from T": "alpha must be above 0",
            "select vwap(px) from T": "takes 2 arguments",
            "select first(distinct px) from T": "does not take DISTINCT",
        })

    def test_types_and_literals(self):
        self.assert_refused({
            "select sym + 1 from T": "needs a number",
            "select sum(sym) from T": "needs a number",
            "select px from T(sym = 1)": "do not mix",
            "select (px + 1) || 'a' from T": "needs strings",
            "select px from T(qty)": "true or false",
            "select 9223372036854775808 from T": "64 bits",
            "select 9223372036854775807 + 1 from T": "overflows",
            "select 'open from T": "never closed",
            "select px from": "the query ends here",
        })

    def test_data_window_rules(self):
        self.assert_refused({"select px from T" + windows: words for windows, words in {
            "#length(0)": "at least 1",
            "#length(2.5)": "a whole number",
            "#length(qty)": "must be a constant",
            "#length": "write #length(100)",
            "#time(0)": "from 1 ns",
            "#time(0.1 nsec)": "from 1 ns",
            "#time(1 sec 1 min)": "from large to small",
            "#time(1 month)": "no fixed length",
            "#groupwin(sym)": "needs a window after it",
            "#length(3)#groupwin(sym)": "must come first",
            "#groupwin(sym)#groupwin(qty)#length(3)": "only once",
            "#groupwin(1)#length(3)": "cannot be a constant",
            "#length_batch(3)#time_batch(1)": "only one batch window",
            "#length_batch(3)#firsttime(1)": "firsttime counts as one",
            "#rank(3, px, qty)": "rank takes keys",
            "#ext_timed(px > 1, 1)": "a timestamp or a number",
        }.items()})

    def test_a_time_window_needs_a_clock(self):
        self.refused("run", "select px from T#time(1)", stdin=CSV, saying=["needs a clock", "--time"])

    def test_window_function_rules(self):
        self.assert_refused({
            windowed("TUMBLE", seconds(0)): "more than zero",
            windowed("HOP", seconds(-1, 2)): "more than zero",
            windowed("CUMULATE", seconds(0, 2)): "more than zero",
            windowed("SESSION", seconds(0)): "more than zero",
            windowed("HOP", seconds(2, 5)): "multiple",
            windowed("CUMULATE", seconds(2, 5)): "multiple",
            windowed("TUMBLE", seconds(5, 5)): "offset must be smaller",
            windowed("TUMBLE", seconds(5, -5)): "offset must be smaller",
            windowed("SESSION", seconds(5, 1)): "no argument after its gap",
            windowed("TUMBLE", seconds(5), table="TABLE T PARTITION BY sym"): "only SESSION",
            windowed("SESSION", "INTERVAL '1' MONTH"): "no fixed length",
            windowed("TUMBLE", "INTERVAL '292' YEAR"): "under 292 years",
            windowed("TUMBLE", "5"): "expected a duration",
            windowed("TUMBLE", "SIZE => " + seconds(5)): "all named or all positional",
            windowed("TUMBLE", seconds(5), "GROUP BY sym"): "window_start or window_end",
            windowed("TUMBLE", seconds(5), ""): "need GROUP BY",
            windowed("TUMBLE", seconds(5)).replace("COUNT(*)", "px"): "must be in GROUP BY",
            windowed("TUMBLE", seconds(5)).replace("SELECT", "SELECT irstream"): "no old stream",
            windowed("SESSION", seconds(5), BOUNDS + ", sym"): "PARTITION BY keys",
            windowed("SESSION", seconds(5), table="TABLE T PARTITION BY sym"): "PARTITION BY keys",
        })

    def test_size_is_limited_before_the_stack_is(self):
        self.assert_refused({
            f"select {'(' * 50_000}px{')' * 50_000} from T": "nest at most 100 deep",
            f"select {'(' * 101}px{')' * 101} from T": "nest at most 100 deep",
            f"select px{' + 1' * 1001} from T": "at most 1000 operators",
            f"select {'not ' * 50_000}true from T": "nest at most 100 deep",
            f"select {'- ' * 50_000}px from T": "nest at most 100 deep",
            f"select px{' + 1' * 50_000} from T": "at most 1000 operators",
            "select count(*) from T group by " + ", ".join(f"qty + {n}" for n in range(64)): "at most 63 parts",
            "select px from T" + " " * 2**20: "1 MiB",
        })

    def test_a_query_just_within_the_limits_runs(self):
        self.assert_values({f"{'(' * 100}one{')' * 100} as deep": 1, f"one{' + 1' * 1000} as tall": 1001})


if __name__ == "__main__":
    unittest.main()
