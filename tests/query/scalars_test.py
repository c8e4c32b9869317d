"""Functions, CAST, LIKE, literals and times in expressions."""
import math
import unittest

from query_harness import QueryTest, lines

HIGHEST, LOWEST = 2**63 - 1, -2**63


class Functions(QueryTest):
    def test_rounding_keeps_the_type_and_takes_halves_away_from_zero(self):
        self.assert_values({
            "round(d)": 3.0, "round(-d)": -3.0, "round(2.675, 2)": 2.68, "round(1250.0, -2)": 1300.0,
            "round(n, -1)": -20, "round(n, 3)": -15, "round(n, -30)": 0, "round(1e300, 2)": 1e300,
            "floor(-d)": -3.0, "ceil(-d)": -2.0, "ceiling(d)": 3.0, "floor(n)": -15, "abs(n)": 15, "abs(-d)": 2.5,
        }, "d,n 2.5,-15")

    def test_real_functions_follow_ieee_outside_their_domain(self):
        self.assert_values({
            "sqrt(n)": 2.0, "sqrt(-n)": "NaN", "ln(1)": 0.0, "ln(n - 4)": "-Infinity", "log10(1000)": 3.0,
            "exp(1)": math.e, "power(n, 0.5)": 2.0, "n / 0": "Infinity", "0 / 0": "NaN", "1.5 % 0": "NaN",
            "7 / 2": 3.5, "-7 % n": -3, "mod(7, -n)": 3,
        }, "n 4")

    def test_least_and_greatest_take_any_one_type(self):
        self.assert_values({"least(n, 2, 9)": 2, "greatest(n, 2.5)": 4.0, "min(n, 3)": 3, "max('a', s)": "b",
                            "greatest(n, 0 / 0)": "NaN", "least(n, 0 / 0)": 4.0}, "n,s 4,b")

    def test_null_goes_through_every_function_but_coalesce(self):
        calls = ["abs(n)", "round(n)", "round(1.5, n)", "floor(n)", "sqrt(n)", "power(2, n)", "least(1, n)",
                 "greatest(n, 1)", "cast(n as string)", "cast(n as string) like '%'"]
        self.assert_values({**dict.fromkeys(calls), "coalesce(n, null, 2)": 2}, "n,v ,1", "--schema=n long")

    def test_like(self):
        self.assert_values({
            "s like 'a%c'": True, "s like 'a_b%'": True, "s like 'a__b%'": False, "s like 'A%'": False,
            "s not like '%b'": True, "s like '%b%b%'": False, "'' like '%'": True, "'' like '_'": False,
            "s like '%!%c' escape '!'": True, "'abc' like '%!%c' escape '!'": False, "'aaab' like '%aab'": True,
        }, "s aéb%c")

    def test_only_a_doubled_quote_escapes(self):
        self.assert_values({"'it''s'": "it's", '"a""b"': 'a"b', r"'a\n'": "a\\n"})

    def test_between_is_three_valued_only_beside_a_window_function(self):
        select, csv = "select v between 5 and 1, v between null and 9 from ", "ts,v 0,3"
        self.assertEqual(self.rows(select + "T", csv), [(True, False)])
        self.assertEqual(self.rows(select + "TUMBLE(TABLE T, DESCRIPTOR(ts), INTERVAL '1' DAY)", csv, "--time-unit=s"),
                         [(False, None)])


class Casts(QueryTest):
    def test_conversions(self):
        self.assert_values({
            "cast(d as long)": -2, "cast(d, int)": -2, "cast(7 as double)": 7.0, "cast(d as string)": "-2.75",
            "cast(' 12 ' as bigint)": 12, "cast('1e3' as double)": 1000.0, "cast('TRUE' as boolean)": True,
            "cast(d as bool)": True, "cast(true as long)": 1, "cast(false as varchar)": "false",
            "cast(d as decimal(10, 1))": -2.8, f"cast('{HIGHEST}' as long)": HIGHEST, "cast(null as long)": None,
        }, "d -2.75")

    def test_a_value_that_does_not_convert_fails_the_run(self):
        for cast, cell in (("long", "12x"), ("long", "1e19"), ("bool", "maybe"), ("timestamp", "noon")):
            with self.subTest(cell):
                self.refused("run", f"select cast(s as {cast}) from T", "--schema=s string", stdin=lines(f"s {cell}"),
                             status=1, saying=[f"'{cell}' is not a {cast}"])


class Times(QueryTest):
    def test_text_times_count_nanoseconds(self):
        self.assert_values({
            "ts + 1": 1_704_153_600_000_000_001, "ts + 1 sec": "2024-01-02T00:00:01Z", "ts > '2024-01-01'": True,
            "ts - timestamp '2024-01-01T23:59:59Z'": 1_000_000_000,
        }, "ts 2024-01-02T00:00:00Z", "--time=ts")

    def test_numeric_times_keep_their_unit(self):
        self.assert_values({"ts + 1": 5001, "ts + 2 sec": 7000}, "ts 5000", "--time=ts", "--time-unit=ms")


class Overflow(QueryTest):
    def test_arithmetic_that_overflows_fails_the_run_and_names_itself(self):
        for text, value in (("v + 1", HIGHEST), ("v - 1", LOWEST), ("v * v", 2**32), ("-v", LOWEST),
                            ("abs(v)", LOWEST), ("round(v, -1)", HIGHEST)):
            with self.subTest(text):
                self.refused("run", f"select {text} from T", stdin=lines(f"v {value}"), status=1,
                             saying=[f"{text} overflows a 64-bit integer"])

    def test_the_lowest_integer_can_be_written_and_divided(self):
        self.assert_values({str(LOWEST): LOWEST, "v % -1": 0, "v / -1": 2.0**63}, f"v {LOWEST}")

    def test_a_sum_fails_only_if_a_result_does_not_fit(self):
        csv = f"k,v 1,{HIGHEST} 1,1 1,-2"
        self.assertEqual(self.column("select sum(v) from T#length_batch(3)", csv), [HIGHEST - 1])
        for workers in "02":
            self.refused("run", "select sum(v) from T#groupwin(k)#length(3) group by k", "--workers", workers,
                         stdin=lines(csv), status=1, saying=["sum(v) overflows"])

    def test_an_average_does_not_overflow(self):
        self.assertEqual(self.column("select avg(v) from T#length_batch(2)", f"v {HIGHEST} {HIGHEST}"), [2.0**63])


if __name__ == "__main__":
    unittest.main()
