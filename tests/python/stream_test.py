"""`weir.Stream`. The conformance cases show that its rows are right, and resumed."""
import datetime as dt
import pathlib
import tempfile
import threading
import unittest
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import weir

BARS = "SELECT time_bucket(INTERVAL '10 seconds', ts) AS t, sym, sum(px) AS total FROM T GROUP BY ALL"
SCHEMA = "ts timestamp, sym string, px double"


def at(second, zone=None):
    return dt.datetime(2024, 1, 2, 9, 30, second, tzinfo=zone)


def totals(result):
    return [row["total"] for row in result.to_pylist()]


class StreamTest(unittest.TestCase):
    def test_rows_come_when_they_are_due(self):
        with weir.Stream(BARS, schema=SCHEMA) as live:
            self.assertFalse(live.push({"ts": at(1), "sym": "A", "px": 1}))
            self.assertFalse(live.push(pd.DataFrame({"px": [2.0], "ts": [at(2)], "other": [[1]], "sym": ["A"]})))
            ready = live.push(pl.DataFrame({"ts": [at(11)], "sym": ["A"], "px": [4.0]}))
            self.assertEqual(ready.to_pylist(), [{"t": at(0), "sym": "A", "total": 3.0}])
            self.assertEqual(totals(live.advance_to(at(20))), [4.0])
            self.assertFalse(live.push({"ts": "2024-01-02T09:30:21", "px": np.float32(8)}))
            self.assertEqual(live.stop().to_pylist(), [{"t": at(20), "sym": None, "total": 8.0}])
            self.assertEqual((live.report.accepted, live.report.partial_rows), (4, 1))
            with self.assertRaisesRegex(weir.Error, "stopped"):
                live.push({"ts": at(30)})

    def test_a_long_push_gives_the_rows_of_a_query(self):
        count = 200_000
        table = pa.table({"ts": pa.array(np.arange(count) * 10**7, pa.timestamp("ns", "Europe/Paris")),
                          "sym": pa.array(["A", "a longer symbol"] * (count // 2)), "px": np.arange(count) / 7})
        for schema in (table, table.schema, {"ts": "timestamp", "sym": "string", "px": "double"}):
            live = weir.Stream(BARS, schema, workers=2)
            rows = pa.concat_tables([live.push(table).to_arrow(), live.stop().to_arrow()])
            self.assertEqual(rows, weir.query(BARS, table).to_arrow())

    def test_an_arrow_schema_gives_the_zone_before_any_push(self):
        schema = pl.Schema({"ts": pl.Datetime("us", "Asia/Tokyo"), "sym": pl.String, "px": pl.Float64})
        self.assertEqual(weir.Stream(BARS, schema).stop().to_arrow()["t"].type, pa.timestamp("ns", "Asia/Tokyo"))

    def test_decimals_stay_exact(self):
        live = weir.Stream("select sum(px) as total from T", "px decimal(18, 2)")
        self.assertEqual(totals(live.push({"px": [Decimal("0.1"), Decimal("0.2")]})), [Decimal("0.1"), Decimal("0.3")])
        self.assertEqual(totals(live.push({"px": 0.7})), [Decimal(1)])

    def test_a_batch_that_does_not_fit_changes_nothing(self):
        live = weir.Stream("select sum(n) as total from T", "n long, note string")
        with self.assertRaisesRegex(weir.InputError, "event 2, column n: '1.5' is not a long"):
            live.push({"n": [1, 1.5], "note": ["", ""]})
        with self.assertRaisesRegex(weir.OptionError, "no column 'note'"):
            live.push({"n": [1]})
        with self.assertRaisesRegex(weir.OptionError, "none of the schema's columns"):
            live.push({"m": 1})
        self.assertEqual(totals(live.push({"n": 5})), [5])

    def test_late_and_skipped_rows_warn(self):
        live = weir.Stream(BARS, "ts long, sym string, px double", time_unit="s", on_error="skip")
        live.push({"ts": 25, "px": 1})
        with self.assertWarnsRegex(weir.DataWarning, "1 late row") as caught:
            live.push({"ts": 1, "px": 2})
        self.assertEqual(caught.filename, __file__)
        with self.assertWarnsRegex(weir.DataWarning, "skipped 3 bad rows"):
            live.push({"ts": [None, 2**62, 26], "sym": [None] * 3, "px": ["4", "8", "x"]})
        self.assertEqual(totals(live.stop()), [1])

    def test_a_warning_that_is_an_error_has_the_rows(self):
        live = weir.Stream(BARS, SCHEMA)
        live.push({"TS": at(11), "Px": 1})
        with warnings.catch_warnings(action="error"), self.assertRaises(weir.DataWarning) as caught:
            live.push({"ts": [at(1), at(21)], "sym": ["A"] * 2, "px": [2, 4]})
        self.assertEqual(totals(caught.exception.result), [1])

    def test_a_filtered_pandas_frame_serves_as_the_schema(self):
        frame = pd.DataFrame({"n": [1, 2, 4, 8]})
        live = weir.Stream("select sum(n) as total from T", frame[frame["n"] != 2])
        self.assertEqual(totals(live.push(frame)), [1, 3, 7, 15])

    def test_rows_before_a_bad_one_come_with_the_stop(self):
        live = weir.Stream(BARS, SCHEMA)
        with self.assertRaisesRegex(weir.InputError, "row 3, column ts"):
            live.push({"ts": [at(1), at(11), None], "sym": ["A"] * 3, "px": [1, 2, 4]})
        self.assertEqual(totals(live.stop("discard")), [1])
        self.assertEqual(live.report.discarded, 1)

    def test_a_checkpoint_is_for_its_query(self):
        path = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())) / "saved"
        with self.assertRaisesRegex(weir.CheckpointError, "saved"):
            weir.Stream.resume(path, BARS, SCHEMA)
        weir.Stream(BARS, SCHEMA).save(path)
        with self.assertRaisesRegex(weir.CheckpointError, "query"):
            weir.Stream.resume(path, BARS.replace("sum", "max"), SCHEMA)

    def test_threads_take_turns(self):
        live = weir.Stream("select count(*) as total from T emit final", "n long", workers=1)
        threads = [threading.Thread(target=lambda: [live.push({"n": np.arange(1000)}) for _ in range(50)])
                   for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(totals(live.stop()), [200_000])


if __name__ == "__main__":
    unittest.main()
