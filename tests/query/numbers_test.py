"""Random expressions on longs, doubles and decimals give DuckDB's values."""
import json
import math
import random
import unittest
from decimal import Decimal

import duckdb

from query_harness import QueryTest

COLUMNS = {"long": "m n", "double": "x y", "decimal": "p q"}
SCHEMA = "m bigint, n bigint, x double, y double, p decimal(12,2), q decimal(12,4)"
# Each letter in braces is an expression of that type. None leaves the domain in which the two systems agree.
FORMS = {
    "long": ["({l} + {l})", "({l} % 7)", "({l} & {l})", "({l} | {l})", "(abs({l}) << 2)", "({l} >> ({l} & 3))",
             "({l} >> 70)", "sign({l})::bigint", "sign({d})::bigint", "sign({e})::bigint", "trunc({l})",
             "(1 + {l} & 6 | 1)"],
    "double": ["({d} * {l})", "({d} + {e})", "({e} / 4)", "pow({d}, 2)", "log(abs({d}) + 1)", "log(3, abs({e}) + 1)",
               "log2(abs({l}) + 1)", "sqrt(abs({e}))", "trunc(x)", "try_cast(({d})::varchar || '' AS double)",
               "try_cast('x' || ({l})::varchar AS double)"],
    "decimal": ["({e} + {e})", "({e} - {l})", "({e} * 1.5)", "(p::decimal(38,2) * q)", "({e} % 0.25)", "abs({e})",
                "round({e}, 1)", "round({e}, -1)", "floor({e})", "ceil({e})", "trunc({e})", "({e})::decimal(30,1)"],
    "bool": ["({e} < {e})", "({e} >= {l})", "({l} = {l})", "({e} IN (0.5, 1, -2.25))", "isnan({d})", "isfinite({d})"],
}
LETTERS = {"l": "long", "d": "double", "e": "decimal", "b": "bool"}


def expression(rng, kind, depth):
    if kind != "bool" and (depth <= 0 or rng.random() < 0.15):
        return rng.choice(COLUMNS[kind].split())
    own = "{" + next(letter for letter, name in LETTERS.items() if name == kind) + "}"
    choices = [f"if({{b}}, {own}, {own})", f"ifnull({own}, {own})"] + [f"nullif({own}, {own})"] * (kind != "double")
    head, *rest = rng.choice(FORMS[kind] + choices * (depth > 0)).split("{")
    return head + "".join(expression(rng, LETTERS[part[0]], depth - 1) + part[2:] for part in rest)


def random_line(rng):
    values = [rng.randint(-4, 9), rng.randint(-99, 99), rng.randint(-40, 40) / 8, rng.uniform(-9, 9),
              Decimal(rng.randint(-12, 12)) / 4, Decimal(rng.randint(-10**6, 10**6)).scaleb(-4)]
    return ",".join("" if rng.random() < 0.08 else str(value) for value in values)


class AgainstDuckdb(QueryTest):
    def test_random_expressions(self):
        rng = random.Random(0)
        self.file("in.csv", "m,n,x,y,p,q\n" + "".join(random_line(rng) + "\n" for _ in range(150)))
        database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        database.execute(f"CREATE TABLE T ({SCHEMA}); COPY T FROM '{self.folder}/in.csv' (HEADER)")
        for _ in range(30):
            items = [(kind, expression(rng, kind, 3)) for kind in list(FORMS) * 5]
            query = f"SELECT {', '.join(f'{sql} AS c{i}' for i, (_, sql) in enumerate(items))} FROM T"
            done = self.weir("run", query, "in.csv", f"--schema={SCHEMA}", "--format=jsonl")
            got = [json.loads(line, parse_float=Decimal).values() for line in done.out.splitlines()]
            for wanted_row, row in zip(database.execute(query).fetchall(), got, strict=True):
                for (kind, sql), wanted, value in zip(items, wanted_row, row, strict=True):
                    if kind != "double" or None in (wanted, value):
                        self.assertEqual(value, wanted, sql)
                    else:
                        self.assertTrue(math.isclose(value, wanted, rel_tol=1e-9, abs_tol=1e-9), (sql, value, wanted))


class Edges(QueryTest):
    def test_values(self):
        self.assert_values({"isnan(0 / 0)": True, "isfinite(1 / 0)": False, "sign(0 / 0)": 0, "-n << 63": -2**63,
                            "0 << 99": 0, "nullif(n, null)": 1, "nullif('a', 'a')": None, "if(null, 1, 2)": 2,
                            "if(n = 1, 5, n << 99)": 5, "try_cast('9e99' as long)": None}, "n 1")

    def test_a_shift_does_not_wrap(self):
        for shift, cause in (("n << 63", "overflows"), ("n << 64", "overflows"), ("n << -1", "negative")):
            self.refused("run", f"select {shift} from T", stdin="n\n1\n", saying=[shift, cause], status=1)


if __name__ == "__main__":
    unittest.main()
