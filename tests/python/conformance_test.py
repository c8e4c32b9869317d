"""The conformance cases, through `weir.query`, and where it can take them through a `Stream` that is resumed."""
import decimal
import importlib.machinery
import json
import pathlib
import re
import tempfile
import types
import unittest
import warnings

import pyarrow as pa
import weir

CASES = pathlib.Path(__file__).resolve().parent.parent / "conformance"
runner = types.ModuleType("runner")
runner.__file__ = str(CASES / "run")
importlib.machinery.SourceFileLoader("runner", runner.__file__).exec_module(runner)

TYPES = {"long": pa.int64(), "double": pa.float64(), "string": pa.string(), "bool": pa.bool_(),
         "timestamp": pa.timestamp("ms")}
MILLISECOND = 10**6


def array_of(values, kind):
    if digits := re.findall(r"\d+", kind):
        exact = [None if value is None else decimal.Decimal(str(value)) for value in values]
        return pa.array(exact, pa.decimal128(*map(int, digits)))
    if kind == "double":
        values = [None if value is None else float(value) for value in values]
    return pa.array(values, TYPES[kind])


def frame_of(source, retracts=False):
    fields = re.findall(r"(\w+) (\w+(?:\(.*?\))?)", source["schema"])
    columns = {name: array_of([event[index] for event in source["events"]], kind)
               for index, (name, kind) in enumerate(fields)}
    if retracts:
        columns["_op"] = array_of([(event[len(fields):] or ["insert"])[0] for event in source["events"]], "string")
    return pa.table(columns)


def as_the_command_prints(case, name, column):
    if pa.types.is_timestamp(column.type):
        times = column.cast(pa.timestamp("ns", column.type.tz)).cast(pa.int64()).to_pylist()
        if any(isinstance(row[case["columns"].index(name)], str) for row in case["rows"]):
            return column.to_pylist()
        return [time if time is None else time / MILLISECOND if time % MILLISECOND else time // MILLISECOND
                for time in times]
    if pa.types.is_decimal(column.type) and name not in case.get("exact", []):
        return [None if value is None else float(value) for value in column.to_pylist()]
    values = column.to_pylist()
    if name in case.get("exact", []):
        return [None if value is None else decimal.Decimal(str(value)) for value in values]
    return [json.dumps(value) if isinstance(value, float) and value - value != 0 else value for value in values]


class ConformanceTest(unittest.TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings(action="ignore", category=weir.DataWarning))
        self.scratch = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())) / "scratch"
        self.cases = [case for case in runner.load([CASES], "") if "events" in case or "inputs" in case]

    def check(self, case, rows, report):
        columns = [as_the_command_prints(case, name, rows[name]) for name in case["columns"]]
        self.assertIsNone(runner.rows_difference(case, [list(row) for row in zip(*columns)]))
        self.assertGreaterEqual(rows["_partial"].to_pylist().count(False), case.get("released", 0))
        self.assertEqual({name: report[name] for name in case.get("stats", {})}, case.get("stats", {}))

    @staticmethod
    def options_of(case):
        return {name.replace("-", "_"): value for name, value in case["options"].items()} | {"meta": True}

    def test_query(self):
        self.assertGreater(len(self.cases), 1000)
        for number, case in enumerate(self.cases):
            with self.subTest(case["name"]):
                data = frame_of(case, "id" in case["options"]) if "events" in case else {
                    name: frame_of(source) for name, source in case["inputs"].items()}
                lookups = {name: frame_of(source) for name, source in case.get("lookups", {}).items()}
                result = weir.query(case["query"], data, lookups=lookups, reorder=False, workers=number % 3,
                                    held=self.scratch if "held" in case else None, **self.options_of(case))
                self.check(case, result.to_arrow(), result.report)
                if "held" in case:
                    held = sorted(json.loads(line)["id"] for line in self.scratch.read_text().splitlines())
                    self.assertEqual(held, case["held"])

    def test_stream(self):
        cases = [case for case in self.cases if "events" in case and "id" not in case["options"]]
        self.assertGreater(len(cases), 800)
        for number, case in enumerate(cases):
            with self.subTest(case["name"]):
                options, events = self.options_of(case), frame_of(case)
                until, cut = options.pop("until", None), number % (len(events) + 1)
                with weir.Stream(case["query"], case["schema"], **options) as first:
                    parts = [first.push(events[:cut])]
                    first.save(self.scratch)
                second = weir.Stream.resume(self.scratch, case["query"], case["schema"], workers=number % 3, **options)
                parts.append(second.push(events[cut:]))
                if until is not None:
                    parts.append(second.advance_to(until))
                parts.append(second.stop())
                self.check(case, pa.concat_tables(map(pa.table, parts)), second.report)


if __name__ == "__main__":
    unittest.main()
