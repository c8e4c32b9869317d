"""The text functions: against DuckDB on random Unicode, and where they refuse."""
import json
import random
import unittest

import duckdb

from query_harness import QueryTest

ALPHABET = "aab,,- AB1%_!\t\n\u00a0\u2003éÉжЖ日😀"
PATTERNS = ["", "a", "a*", "a|ab", "(a+)(b)?", "(.)(.)", "^.", ".$", r"\d+", r"\pL+", "[é-ж]", "É", r"(\s)|(,)", "^$",
            r"\b", "a.", "(?P<x>B)"]


def text(rng, longest):
    return None if rng.random() < 0.03 else "".join(rng.choices(ALPHABET, k=rng.randint(0, longest)))


def number(rng):
    return None if rng.random() < 0.03 else rng.randint(-9, 9)


class AgainstDuckDB(QueryTest):
    def assert_same(self, calls, seed):
        rng = random.Random(seed)
        # The first row has no ASCII, or DuckDB would take a shortcut on which substring has other edges.
        events = [("日", "日", "日", "日", 1, 1)]
        events += [(text(rng, rng.choice((3, 8, 30))), text(rng, 2), text(rng, 9),
                    "".join(rng.choices(["%", "%", "_", "a", "B", "é", "Ж", "!%", "!!"], k=rng.randint(0, 4))),
                    number(rng), number(rng)) for _ in range(1500)]
        self.file("t.jsonl", "".join(json.dumps(dict(zip("snrpij", event))) + "\n" for event in events))
        types = {**dict.fromkeys("snrp", "varchar"), **dict.fromkeys("ij", "bigint")}
        query = "select " + ", ".join(f"{call} as c{i}" for i, call in enumerate(calls)) + " from T"
        database = duckdb.connect()
        database.execute(f"create table T as from read_json('{self.folder / 't.jsonl'}', columns = {types})")
        schema = ", ".join(f"{name} {kind}" for name, kind in types.items())
        done = self.weir("run", query, "t.jsonl", "--format=jsonl", "--schema", schema)
        rows = [json.loads(line).values() for line in done.out.split("\n")[:-1]]
        for event, ours, theirs in zip(events, rows, database.execute(query).fetchall(), strict=True):
            self.assertEqual(dict(zip(calls, ours)), dict(zip(calls, theirs)), event)

    def test_functions(self):
        self.assert_same([
            "length(s)", "len(s)", "substring(s, i)", "substr(s, i, j)", "substring(s, 2, 4)", "trim(s)", "ltrim(s)",
            "rtrim(s)", "trim(s, r)", "ltrim(s, r)", "rtrim(s, r)", "replace(s, n, r)", "replace(s, ',', '')",
            "split_part(s, n, i)", "split_part(s, ',', i)", "split_part(s, 'aa', -1)", "starts_with(s, n)",
            "ends_with(s, n)", "contains(s, n)", "contains('a,b', n)", "s ilike p", "s not ilike p escape '!'",
            "length(trim(replace(s || r, n, 'é')))",
            r"lower(regexp_replace(s, '[^ -~]', '', 'g'))", r"upper(regexp_replace(s, '[^ -~]', '', 'g'))"], seed=1)

    def test_regular_expressions(self):
        forms = ["regexp_matches(s, '{}')", "regexp_matches(s, '{}', 'is')", "regexp_matches(s, '{}', 'l')",
                 "regexp_extract(s, '{}')", "regexp_extract(s, '{}', 1)", "regexp_extract(s, '{}', 2, 'i')",
                 "regexp_replace(s, '{}', r)", r"regexp_replace(s, '{}', '<\0\\>', 'g')",
                 "regexp_replace(s, '{}', n, 'gi')"]
        self.assert_same([form.format(pattern) for form in forms for pattern in PATTERNS], seed=2)


class Text(QueryTest):
    def test_lower_and_upper_change_only_ascii(self):
        self.assert_values({"lower(s)": "Éaé@[z", "upper(s)": "ÉAé@[Z"}, "s ÉAé@[z")

    def test_positions_may_be_any_long(self):
        most = 2**63 - 1
        self.assert_values({f"substring(s, 2, {most})": "bc", f"substring(s, {most}, -{most})": "abc",
                            f"substring(s, {-most - 1}, {-most - 1})": "", f"split_part(s, 'b', {-most - 1})": "",
                            f"split_part(s, 'b', {most})": ""}, "s abc")

    def test_calls_that_differ_in_options_are_different_keys(self):
        query = "select regexp_extract(s, '(a)(b)', 1), regexp_extract(s, '(a)(b)', 2), count(*) from T group by all"
        self.assertEqual(self.rows(query, "s ab"), [("a", "b", 1)])

    def test_a_pattern_may_be_joined_from_constants_or_be_null(self):
        self.assert_values({"regexp_matches(s, 'a' || '.')": True, "regexp_matches(s, null)": None,
                            r"regexp_replace('ab', '(a)(b)', '\2\1')": "ba"}, "s ab")

    def test_a_bad_call_is_refused_in_one_message(self):
        for call, place, cause in (
                ("regexp_matches(s, 'a(b')", "'a(b'", "missing ): a(b"),
                ("regexp_matches(s, '(?=a)')", "'(?=a)'", "invalid perl operator"),
                ("regexp_matches('a', lower(s))", "lower(s)", "must be a constant"),
                ("regexp_matches(s, 'a', 'x')", "'x'", "no option 'x'"),
                ("regexp_matches(s, 'a', 'g')", "'g'", "only for regexp_replace"),
                ("regexp_extract(s, 'a', 10)", "10", "from 0 to 9"),
                (r"regexp_replace(s, 'a', '\1')", r"'\1'", "no such group"),
                (r"regexp_replace(s, 'a', '\n')", r"'\n'", "a backslash must"),
                ("substring(s, 1.5)", "1.5", "a whole number")):
            with self.subTest(call):
                done = self.refused("run", f"select {call} from T", stdin="s\nab\n", saying=[cause])
                _, query, marks = done.err.splitlines()
                self.assertEqual(query[marks.index("^"):len(marks)], place)

    def test_a_bad_replacement_from_a_column_is_a_bad_row(self):
        self.refused("run", "select regexp_replace(s, 'a', s) from T", stdin="s\nab\na\\1\n", status=1,
                     saying=["line 3", "no such group"])


if __name__ == "__main__":
    unittest.main()
