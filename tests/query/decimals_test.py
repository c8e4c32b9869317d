"""Exact decimals: random expressions against Python's decimal, and the edges of reading, casting and totalling."""
import collections
import decimal
import json
import random
import unittest
from decimal import Decimal

from query_harness import QueryTest, lines

decimal.setcontext(decimal.Context(prec=200, rounding=decimal.ROUND_HALF_UP))
NINES = "9" * 38
COLUMNS = {"a": (18, 2), "b": (18, 8), "c": (9, 0), "d": (38, 10), "e": (38, 0), "f": (38, 25), "g": (18, 2)}
SCHEMA = "--schema=n long, " + ", ".join(f"{name} decimal({p}, {s})" for name, (p, s) in COLUMNS.items())
Term = collections.namedtuple("Term", "sql scale of")  # `of` takes a row.


class TooManyDigits(Exception):
    pass


def at_scale(value, scale, rounding=decimal.ROUND_HALF_UP):
    value = value.quantize(Decimal(1).scaleb(-scale), rounding)
    if abs(value).scaleb(max(scale, 0)) >= 10**38:
        raise TooManyDigits
    return value


def printed(value):
    whole, _, fraction = f"{value + 0:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0') or '0'}"


def random_value(rng, digits, scale):
    edge = rng.choice([2**62, 2**63, 2**53, 2**64, 10**18, 5 * 10**rng.randrange(30)]) + rng.randint(-1, 1)
    units = edge if rng.random() < 0.2 else rng.randrange(10**rng.choice([1, 3, 6, 12, rng.randint(1, digits)]))
    return Decimal(units % 10**digits * rng.choice([1, -1])).scaleb(-scale)


def random_row(rng):
    row = {name: random_value(rng, *sizes) for name, sizes in {**COLUMNS, "n": (18, 0)}.items()}
    return {name: None if rng.random() < 0.04 else value for name, value in row.items()}


def applied(sql, scale, rule, *terms):
    def of(row):
        values = [term.of(row) for term in terms]
        value = None if None in values else rule(*values)
        return None if value is None else at_scale(value, scale)
    return Term(sql, scale, of)


def aligned(term, scale):
    return applied(term.sql, scale, lambda x: x, term)


def random_operand(rng, depth):
    if rng.random() < 0.15:
        return Term("n", 0, lambda row: row["n"])
    if rng.random() < 0.25:
        scale = rng.randint(0, 4)
        value = Decimal(rng.randint(-3000, 3000)).scaleb(-scale)
        return Term(f"({value:f})", scale, lambda row: value)
    return random_term(rng, depth)


def random_term(rng, depth):
    if depth == 0:
        name = rng.choice(list(COLUMNS))
        return Term(name, COLUMNS[name][1], lambda row: row[name])
    x = random_term(rng, depth - 1)
    left, right = rng.sample([x, random_operand(rng, rng.randrange(depth))], 2)
    scale, digits = max(left.scale, right.scale), rng.randint(-3, 12)
    both = aligned(left, scale), aligned(right, scale)
    name, rounding = rng.choice([("floor", decimal.ROUND_FLOOR), ("ceil", decimal.ROUND_CEILING),
                                 ("trunc", decimal.ROUND_DOWN), ("round", decimal.ROUND_HALF_UP)])
    product = applied(f"({left.sql} * {right.sql})", left.scale + right.scale, lambda p, q: p * q, left, right)
    return rng.choice([
        applied(f"({left.sql} + {right.sql})", scale, lambda p, q: p + q, *both),
        applied(f"({left.sql} - {right.sql})", scale, lambda p, q: p - q, *both),
        applied(f"({left.sql} % {right.sql})", scale, lambda p, q: p % q if q else None, *both),
        applied(f"greatest({left.sql}, {right.sql})", scale, max, *both),
        applied(f"abs(-{x.sql})", x.scale, abs, x),
        applied(f"{name}({x.sql})", 0, lambda p: at_scale(p, 0, rounding), x),
        applied(f"round({x.sql}, {digits})", min(max(digits, 0), x.scale),
                lambda p: p.quantize(Decimal(1).scaleb(-digits)), x),
        applied(f"cast({x.sql} as decimal(38, {abs(digits)}))", abs(digits), lambda p: p, x),
    ] + [product] * 2 * (product.scale <= 38))


def csv_of(rows):
    cells = (",".join("" if value is None else f"{value:f}" for value in row.values()) for row in rows)
    return "\n".join([",".join(rows[0]), *cells]) + "\n"


class DecimalTest(QueryTest):
    def cells(self, query, text, *options):
        """The values as they are printed."""
        done = self.weir("run", query, "--format=jsonl", *options, stdin=text)
        return [list(json.loads(line, parse_float=str).values()) for line in done.out.splitlines()]

    def assert_printed(self, wanted, csv="one 1", *options):
        row, = self.cells(f"select {', '.join(wanted)} from T", lines(csv), *options)
        self.assertEqual(dict(zip(wanted, row)), wanted)

    def fails(self, query, csv, *options, saying, status=1):
        self.refused("run", query, *options, stdin=lines(csv), saying=saying, status=status)


class RandomExpressions(DecimalTest):
    def test_values_and_overflows_are_pythons(self):
        overflows = 0
        for seed in range(150):
            rng = random.Random(seed)
            x, y = random_term(rng, rng.randint(1, 4)), random_operand(rng, 1)
            query = f"select {x.sql}, {x.sql}::double, {x.sql} < {y.sql}, {x.sql} = {y.sql}, sign({x.sql}) from T"
            good, bad, wanted = [], [], []
            for row in (random_row(rng) for _ in range(150)):
                try:
                    value, other = x.of(row), y.of(row)
                except TooManyDigits:
                    bad += [row] * (None not in row.values())  # After a null, the rest is not worked out.
                    continue
                good.append(row)
                relations = [None] * 2 if None in (value, other) else [value < other, value == other]
                wanted.append([None] * 5 if value is None else
                              [printed(value), float(value), *relations, int(value.compare(0))])
            with self.subTest(seed=seed, query=query):
                got = self.cells(query, csv_of(good), SCHEMA) if good else []
                self.assertEqual([[row[0], row[1] and float(row[1]), *row[2:]] for row in got], wanted)
                if bad:
                    overflows += 1
                    self.assertRegex(self.weir("run", query, SCHEMA, stdin=csv_of(bad[:1]), status=1).err,
                                     r"more than 38 digits|does not fit in a decimal\(38")
        self.assertGreater(overflows, 20)

    def test_sliding_totals_are_pythons_with_any_workers_and_from_a_capture(self):
        rng = random.Random(1)
        rows = [{"k": Decimal(rng.choice([1, 10**30, 10**30 + 1])), "x": random_value(rng, 18, 8),
                 "y": rng.choice([random_value(rng, 36, 9), Decimal(10**25), None])} for _ in range(400)]
        query = ("select k, sum(x), min(x), sum(y), min(y), max(y), last_value(y), sum(distinct y), count(distinct y) "
                 "from T#groupwin(k)#length(7) group by k")
        held, wanted = collections.defaultdict(lambda: collections.deque(maxlen=7)), []
        for row in rows:
            held[row["k"]].append(row)
            xs, ys = ([one[name] for one in held[row["k"]] if one[name] is not None] for name in "xy")
            of_y = map(printed, [sum(ys), min(ys), max(ys), ys[-1], sum(set(ys))]) if ys else [None] * 5
            wanted.append([*map(printed, [row["k"], sum(xs), min(xs)]), *of_y, len(set(ys))])
        schema = "--schema=k decimal(38), x decimal(18,8), y numeric(38,9)"
        self.weir("record", self.file("in.csv", csv_of(rows)), "--output=in.weir")
        for options in (["in.csv"], ["in.csv", "--workers=3"], ["in.weir"]):
            self.assertEqual(self.cells(query, "", schema, *options), wanted, options)

    def test_a_double_is_rounded_from_its_shortest_digits(self):
        rng = random.Random(2)
        values = [rng.choice([rng.randrange(-10**6, 10**6) / 1000, rng.uniform(-1, 1) * 10.0**rng.randint(-25, 17)])
                  for _ in range(2000)]
        got = self.cells("select v::decimal(18,2), v::decimal(38,20) from T", "v\n" + "\n".join(map(repr, values)))
        self.assertEqual(got, [[printed(at_scale(Decimal(repr(value)), s)) for s in (2, 20)] for value in values])


class Rules(DecimalTest):
    def test_twenty_tenths_make_two_bars_of_ten(self):
        self.assertEqual(self.cells("select count(*), sum(v), avg(v) from T#expr_batch(sum(v) >= 1)",
                                    lines("v" + " 0.1" * 20), "--schema=v decimal(18,3)"), [[10, "1.0", "0.1"]] * 2)

    def test_literals_are_exact_beside_a_decimal_and_doubles_elsewhere(self):
        self.assert_printed({
            "0.1 + 0.2": "0.30000000000000004", "v + (0.1 + 0.2)": "0.4", "v * (1 + 0.1)": "0.11",
            "v + n * 0.1": "0.4", "v * case when n > 0 then 3.0 else -3.0 end": "0.3",
            "v * if(n < 0, null, 3.0)": "0.3",
            "v + 2e-1": "0.30000000000000004", "v + 0.2::double": "0.30000000000000004",
            "v * n::double": "0.30000000000000004", "v * 3 / 1": "0.3", "coalesce(null, v, 7)": "0.1",
            "v in (0.10, 5)": True, "v between 0.1 and 0.1000000000000000000000000001": True,
            "v < 0.1000000000000000000000000001": True, f"cast({NINES} as decimal(38))": NINES + ".0",
            f"cast({NINES} as decimal(38)) > v": True,
        }, "v,n 0.1,3", "--schema=v decimal(5,1)")

    def test_text_is_read_exactly_however_it_is_spelled(self):
        spellings = {"1.005": "1.01", "-1.005": "-1.01", "1.00499999999999999999999": "1.0", "-0.001": "0.0",
                     "+7": "7.0", "007.5": "7.5", ".5": "0.5", "1.5e3": "1500.0", "5E-3": "0.01", "0e999999999": "0.0",
                     "1e-999999999": "0.0", '"1,234.5"': "1234.5", "92233720368547758.07": "92233720368547758.07",
                     "NULL": None}
        for digits in (18, 38):
            got = self.cells("select v from T", lines(" ".join(["v", *spellings])), f"--schema=v decimal({digits},2)")
            self.assertEqual(got, [[value] for value in spellings.values()])
        self.assertEqual(self.cells("select v + w from T", '{"v":"0.1","w":0.2}\n',
                                    "--schema=v decimal(9,1), w decimal(9,1)"), [["0.3"]])

    def test_casts(self):
        self.assert_printed({
            "v::long": -2, "v::string": "-2.75", "v::bool": True, "v::decimal": "-3.0", "v::decimal(1,1)": "-2.8",
            "' 1.005 '::decimal(9,2)": "1.01", "true::decimal(2,1)": "1.0", "try_cast('x' as decimal(9,2))": None,
            "try_cast(1e40 as decimal(9,2))": None, "try_cast(0 / 0 as decimal)": None,
        }, "v -2.75", "--schema=v decimal(9,2)")

    def test_a_decimal_can_be_the_time(self):
        query = "select time_bucket(interval 1 second, ts)::decimal(20,3) as t, max(ts) from T group by t"
        self.assertEqual(self.cells(query, lines("ts 1700000000.999999999 1700000001.000000001"),
                                    "--schema=ts decimal(20,9)", "--time-unit=s"),
                         [["1700000000.0", "1700000000.999999999"], ["1700000001.0", "1700000001.000000001"]])

    def test_values_that_one_double_would_confuse_keep_their_order(self):
        values = [f"{10**30 + n}.0" for n in (2, 3, 1)]
        csv, schema = lines(" ".join(["v", *values])), "--schema=v decimal(38,1)"
        self.assertEqual(self.cells("select v from T order by v desc", csv, schema), [[values[i]] for i in (1, 0, 2)])
        self.assertEqual(self.cells("select max(v) from T#sort(1, v asc)", csv, schema),
                         [[values[i]] for i in (0, 0, 2)])
        self.assertEqual(self.cells("select first(v order by v), last(v order by v) from T emit final", csv, schema),
                         [[values[2], values[1]]])

    def test_first_and_last_go_by_a_wide_decimal_as_by_a_narrow_one(self):
        rng = random.Random(3)
        rows = [{"n": rng.choice([None, *map(Decimal, range(-2, 3))]), "x": rng.choice([None, Decimal(i), Decimal(i)])}
                for i in range(120)]
        for row in rows:
            row["v"] = row["n"] and (10**38 - 3 + abs(row["n"])).copy_sign(row["n"])
        items = ", ".join(f"{end}({value} order by @ {order}){where}" for end in ("first", "last")
                          for value in ("x", "'a long text ' || x::string")
                          for order in ("", "desc", "nulls first", "desc nulls first", "ignore nulls")
                          for where in ("", " filter (where x % 3 = 0)"))
        for window in ("length(4)", "length_batch(5)", "unique(n)"):
            by_narrow, by_wide = (self.cells(f"select {items.replace('@', by)} from T#{window}", csv_of(rows),
                                             "--schema=n decimal(9), x long, v decimal(38)") for by in "nv")
            self.assertTrue(by_narrow)
            self.assertEqual(by_wide, by_narrow, window)

    def test_first_and_last_go_by_the_extremes_of_a_long(self):
        least, most = -2**63, 2**63 - 1
        items = ("first(x order by n), last(x order by n), first(x order by n desc), "
                 "last(x order by n) filter (where x = 1)")
        for rows, wanted in [(f"1,{most}", [1, 1, 1, 1]), (f"1,{least} 2,{least}", [1, 2, 1, 1]),
                             (f"1, 2,{most} 3,{most - 1}", [3, 1, 2, 1])]:
            self.assertEqual(self.cells(f"select {items} from T emit final", lines("x,n " + rows),
                                        "--schema=x long, n long"), [wanted])

    def test_many_wide_results_fit_in_one_row(self):
        wanted = {f"sum(v + {n})": f"{10**30 + n}.0" for n in range(70)}
        self.assert_printed(wanted, f"v {10**30}", "--schema=v decimal(38)")


class Errors(DecimalTest):
    def test_only_a_sum_that_must_be_given_can_be_too_large(self):
        csv = " ".join(["v", *[NINES] * 4, *["-" + NINES] * 3])
        self.assertEqual(self.cells("select sum(v) from T#length_batch(7)", lines(csv), "--schema=v decimal(38)"),
                         [[NINES + ".0"]])
        self.fails("select sum(v) from T", csv, "--schema=v decimal(38)", saying=["sum(v) has more than 38 digits"])

    def test_a_sum_that_overflows_names_its_call(self):
        csv = f"n,m,v 1,{2**63 - 1},{NINES} 2,1,1"
        for call in ("sum(m)", "sum(distinct m)", "sum(m) filter (where n > 0)", "sum(coalesce(m, 0))", "sum(-v)",
                     "sum(distinct v)"):
            for over in ("", " over (rows 1 preceding)"):
                self.fails(f"select sum(n){over}, {call}{over} from T", csv, "--schema=n long, m long, v decimal(38)",
                           saying=[call])

    def test_a_cast_that_does_not_fit_names_itself_and_the_line(self):
        for value, cause in (("1e36", "does not fit in a decimal(38,2)"), ("NaN", "is not a"), ("-inf", "is not a")):
            self.fails("select cast(v as decimal(18,2)) from T", f"v 1.5 {value}",
                       saying=["cast(v as decimal(18,2))", cause, "line 3"])
        self.fails("select v::long from T", f"v {2**63}", "--schema=v decimal(38)", saying=["does not fit in a long"])

    def test_a_value_that_its_column_cannot_hold_is_a_bad_row(self):
        for digits, value, cause in ((18, "1e17", "declare it as a decimal(38,2)"), (38, "1e36", "more than 38 digits"),
                                     (38, "NaN", "is not a decimal"), (18, "x", "is not a number")):
            self.fails("select v from T", f"v 1 {value}", f"--schema=v decimal({digits},2)", saying=[value, cause])

    def test_bad_sizes_are_refused(self):
        for sizes in ("(39,2)", "(0)", "(5,6)", "(5,-1)", "()", "(1,1,1)"):
            self.fails("select v from T", "v 1", f"--schema=v decimal{sizes}", saying=[sizes, "1 to 38"], status=2)
        self.fails("select v::decimal(38,39) from T", "v 1", saying=["from 0 to 38"], status=2)
        self.fails("select v * v from T", "v 1", "--schema=v decimal(38,20)", saying=["v * v", "round"], status=2)


if __name__ == "__main__":
    unittest.main()
