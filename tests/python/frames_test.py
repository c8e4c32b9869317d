"""What `weir.query` takes and gives."""
import array
import datetime as dt
import pathlib
import pickle
import tempfile
import unittest
import zoneinfo
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import weir
from polars.testing import assert_frame_equal

ALL = "select * from T"
SECONDS = "SELECT time_bucket(INTERVAL '10 seconds', ts) AS t, sum(qty) AS qty FROM T GROUP BY ALL"
TEXTS = ["", "seven77", "eight888", None, "twelve bytes", "thirteen byte", "ñ€😀" * 20]
NEW_YORK = zoneinfo.ZoneInfo("America/New_York")


def every_type(repeats=1):
    def column(values, kind):
        return pa.array(((values + [None]) * 7)[:7] * repeats, kind)

    return pa.table({
        **{f"i{bits}": column([-2**(bits - 1), 2**(bits - 1) - 1], f"int{bits}") for bits in (8, 16, 32, 64)},
        **{f"u{bits}": column([0, 2**min(bits, 63) - 1], f"uint{bits}") for bits in (8, 16, 32, 64)},
        "f32": column([0.1, float("inf")], pa.float32()),
        "f64": column([0.1, -1e300], pa.float64()),
        "flag": column([True, False, True], pa.bool_()),
        **{f"text_{kind}": column(TEXTS, kind) for kind in (pa.string(), pa.large_string(), pa.string_view())},
        "category": column(TEXTS, pa.string()).dictionary_encode(),
        **{f"at_{unit}": column([1_700_000_001, -1], pa.timestamp(unit)) for unit in ("s", "ms", "us")},
        "at_ns": column([1_700_000_000_999_999_999], pa.timestamp("ns", "Asia/Tokyo")),
        "day": column([19_000, -1], pa.date32()),
        "clock": column([34_200_000_001], pa.time64("us")),
        "span": column([1500], pa.duration("ms")),
        "d32": column([Decimal("-1234.56")], pa.decimal32(9, 2)),
        "d64": column([Decimal("-1234.56")], pa.decimal64(18, 4)),
        "d128": column([Decimal("0.01"), Decimal("-" + "9" * 36 + ".99")], pa.decimal128(38, 2)),
        "d256": column([Decimal("-7.5")], pa.decimal256(20, 1)),
        "nothing": column([], pa.null()),
    })


def values(result, name):
    return [row[name] for row in result.to_pylist()]


class RoundTripTest(unittest.TestCase):
    def test_pyarrow(self):
        table = every_type()
        self.assertEqual(pa.table(weir.query(ALL, table)), table)

    def test_slices_and_chunks(self):
        whole = every_type(100)
        table = pa.concat_tables([whole[3:9], whole[:0], whole[13:690]])
        rows = weir.query(ALL, table).to_arrow()
        rows.validate(full=True)
        self.assertEqual(rows, table)
        struct = whole.select(["i8", "flag", "text_string"]).to_struct_array().combine_chunks()[5:]
        self.assertEqual(weir.query(ALL, struct).to_pylist(), struct.to_pylist())

    def test_many_batches(self):
        count = 1_200_000
        table = pa.table({"n": pa.array(np.arange(count), mask=np.arange(count) % 1000 == 7),
                          "text": pa.array(TEXTS).take(np.arange(count) % 7),
                          "id": pa.array(np.arange(count) // 3).cast(pa.string()).dictionary_encode()})
        rows = weir.query(ALL, table).to_arrow()
        rows.validate(full=True)
        self.assertGreater(rows["n"].num_chunks, 1)
        plain = table.schema.set(2, pa.field("id", pa.string()))
        self.assertTrue(rows.cast(plain).equals(table.cast(plain)))

    def test_no_rows(self):
        table = every_type()[:0]
        self.assertEqual(weir.query(ALL, table).to_arrow().schema, table.schema)

    def test_polars(self):
        frame = pl.DataFrame(every_type().drop_columns(["d256"])).with_columns(nan=float("nan"))
        for given in (frame, frame.lazy()):
            assert_frame_equal(pl.DataFrame(weir.query(ALL, given)), frame)
        enum = pl.DataFrame({"side": pl.Series(["sell", "buy"], dtype=pl.Enum(["buy", "sell"]))})
        self.assertEqual(weir.query(ALL, enum).to_polars()["side"].to_list(), ["sell", "buy"])

    def test_pandas(self):
        frame = pd.DataFrame({
            "ts": pd.to_datetime([1_700_000_000_000_000_001, None], utc=True).tz_convert("Europe/Paris"),
            "sym": ["A", None],
            "size": pd.Categorical(["large", "small"], ["small", "medium", "large"], ordered=True),
            "id": pd.array([2**62 + 1, None], "Int64"),
            "px": [1.5, np.nan],
            "fee": [Decimal("0.10"), None],
        })
        pd.testing.assert_frame_equal(weir.query(ALL, frame).to_pandas(), frame)
        self.assertEqual(values(weir.query("select sym from T", frame.set_index("sym")), "sym"), ["A", None])

    def test_pandas_loses_no_column(self):
        evenly = pd.DataFrame({"ts": [1, 2, 3], "px": [4, 5, 6]}).set_index("ts")
        self.assertEqual(values(weir.query("select ts from T", evenly), "ts"), [1, 2, 3])
        mixed = pd.DataFrame({"x": [1, 2], "junk": [1, "a"]}, pd.Index([7, 9], name="x"))
        self.assertEqual(values(weir.query("select x from T", mixed), "x"), [1, 2])
        with self.assertRaisesRegex(weir.InputError, "two columns called 'a'"):
            weir.query(ALL, pd.DataFrame([[1, 2]], columns=["a", "a"]))
        with self.assertRaisesRegex(weir.OptionError, "holds periods"):
            weir.query(ALL, pd.DataFrame({"month": pd.period_range("2024-01", periods=1, freq="M")}))

    def test_the_clock_keeps_its_type_through_over_and_joins(self):
        table = pa.table({"ts": pa.array([1, 2], pa.timestamp("us", "Asia/Tokyo")), "n": [1, 2]})
        for query, data in (("select ts, count(*) over (order by ts rows 1 preceding) as n from T", table),
                            ("select b.ts, a.n from a asof join b on a.ts >= b.ts", {"a": table, "b": table})):
            self.assertEqual(weir.query(query, data).to_arrow(), table)

    def test_parts_of_one_input_share_what_they_can(self):
        parts = [pa.table({"ts": pa.array([1], pa.timestamp(unit, "Asia/Tokyo")), "n": column})
                 for unit, column in (("s", pa.nulls(1)), ("ns", pa.array([1], "int8")), ("ns", pa.nulls(1)))]
        self.assertEqual(weir.query(ALL, parts).to_arrow().schema.types, [pa.timestamp("ns", "Asia/Tokyo"), pa.int8()])

    def test_duckdb(self):
        made = "SELECT 1.5 AS px, sum(i) AS total, 'A' AS sym, TIMESTAMP_NS '2024-01-02 03:04:05.000000006' AS ts " \
               "FROM range(5) r(i)"
        result = weir.query(ALL, duckdb.sql(made))  # noqa: F841
        self.assertEqual(duckdb.sql("SELECT * FROM result").to_arrow_table(), duckdb.sql(made).to_arrow_table())

    def test_two_relations_of_one_connection(self):
        left, right = (duckdb.sql(f"SELECT i AS ts, i * {n} AS v FROM range(3000000) r(i)") for n in (1, 2))
        result = weir.query("SELECT count(*) AS n, sum(b.v - a.v) AS d FROM a ASOF JOIN b ON a.ts >= b.ts EMIT FINAL",
                            {"a": left, "b": right}, time_unit="s")
        self.assertEqual(result.to_pylist(), [{"n": 3_000_000, "d": sum(range(3_000_000))}])

    def test_a_result_is_an_input_and_can_be_read_again(self):
        result = weir.query(ALL, every_type())
        self.assertEqual(weir.query(ALL, result).to_arrow(), result.to_arrow())

    def test_computed_columns_have_weirs_types_and_the_clocks_zone(self):
        table = pa.table({"ts": pa.array([1, 2], pa.timestamp("s", "Asia/Tokyo")), "qty": pa.array([100, 100], "int8")})
        self.assertEqual(weir.query(SECONDS, table).to_arrow(),
                         pa.table({"t": pa.array([0], pa.timestamp("ns", "Asia/Tokyo")), "qty": [200]}))


class ArraysTest(unittest.TestCase):
    def test_lists(self):
        columns = {"n": [1, None], "x": [1, 2.5], "s": ["é", None], "b": [None, True], "big": [2**70, 1],
                   "d": [Decimal("1.25"), Decimal("-3")], "none": [None, None],
                   "t": [dt.datetime(2024, 7, 1, 9, 30, 0, 5, NEW_YORK), None]}
        rows = [dict(zip(columns, row)) for row in zip(*columns.values())]
        self.assertEqual(weir.query(ALL, columns).to_pylist(), rows)

    def test_numpy_and_buffers(self):
        columns = {"strided": np.arange(6, dtype=">i4")[::2], "flag": np.array([True, False, True]),
                   "ts": np.array([1, "NaT", 3], "M8[ns]"), "day": np.array([0, 1, 2], "M8[D]"),
                   "text": np.array(["a", "bc", ""]), "masked": np.ma.array([1.0, 2.0, 3.0], mask=[0, 1, 0]),
                   "buffer": array.array("d", [1, 2, 3]), "series": pl.Series([7, 8, 9]),
                   "chunks": pa.chunked_array([[1], [2, 3]])}
        self.assertEqual(weir.query(ALL, columns, time_output="ns").to_arrow().to_pydict(), {
            "strided": [0, 2, 4], "flag": [True, False, True], "ts": [1, None, 3],
            "day": [0, 86400 * 10**9, 2 * 86400 * 10**9], "text": ["a", "bc", ""], "masked": [1, None, 3],
            "buffer": [1, 2, 3], "series": [7, 8, 9], "chunks": [1, 2, 3]})

    def test_a_list_of_numpys_times_keeps_the_finest_unit(self):
        times = [np.datetime64("2024-01-01"), np.datetime64("2024-01-01T12:30")]
        self.assertEqual(values(weir.query(ALL, {"t": times}), "t")[1], dt.datetime(2024, 1, 1, 12, 30))

    def test_a_column_may_have_the_name_of_the_stream(self):
        self.assertEqual(values(weir.query("select t from T", {"t": [1]}), "t"), [1])
        self.assertEqual(values(weir.query("select t from T", {"d": ["a"], "t": ["09:30"]}), "t"), ["09:30"])

    def test_lists_of_times_of_day_and_of_durations(self):
        columns = {"at": [dt.time(), dt.time(9, 30, 0, 5), None], "took": [dt.timedelta(days=-1), None, dt.timedelta()],
                   "exact": [pd.Timedelta(-1), dt.timedelta(microseconds=1), None]}
        self.assertEqual(weir.query(ALL, columns).to_arrow().to_pydict(), columns)

    def test_lengths_must_agree(self):
        with self.assertRaisesRegex(weir.OptionError, "'b' has length 1, and the first 2"):
            weir.query(ALL, {"a": [1, 2], "b": [1]})


class UnreadableTest(unittest.TestCase):
    def test_a_type_is_an_error_only_if_it_is_used(self):
        for frame in (pa.table({"n": [1], "tags": [[1]]}), pl.DataFrame({"n": [1], "tags": [{"a": 1}]}),
                      pd.DataFrame({"n": [1], "tags": [object()]}), {"n": [1], "tags": [object()]}):
            self.assertEqual(values(weir.query("select n from T", frame), "n"), [1])
            for query in (ALL, "select sum(tags) from T"):
                with self.assertRaisesRegex(weir.OptionError, "'tags' holds .*, which weir cannot read"):
                    weir.query(query, frame)

    def test_a_value_out_of_range_is_a_bad_row(self):
        for column, cause in ((pa.array([1, 2**63, 3], "uint64"), "too large"),
                              (pa.array([1, 253402300799, 3], pa.timestamp("s")), "outside the years")):
            table = pa.table({"n": [1, 2, 3], "v": column})
            message = f"(?s)event 2, column v: .*{cause}.*on_error='skip'"
            with self.assertRaisesRegex(weir.InputError, message) as caught:
                weir.query(ALL, table)
            self.assertEqual(values(caught.exception.result, "n"), [1])
            self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).args, caught.exception.args)
            with self.assertWarnsRegex(weir.DataWarning, "skipped 1 bad row"):
                self.assertEqual(values(weir.query(ALL, table, on_error="skip"), "n"), [1, 3])

    def test_a_stream_that_fails(self):
        def batches():
            yield pa.record_batch({"n": [1]})
            raise RuntimeError("the feed broke")

        with self.assertRaisesRegex(weir.InputError, "the feed broke"):
            weir.query(ALL, pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches()))


class TimeTest(unittest.TestCase):
    def test_a_table_is_sorted_stably_if_the_query_uses_time(self):
        for ts in ([25, 1, 25, 1], [2.5, 1.0, 2.5, 1.0], ["2024-01-02", "2024-01-01"] * 2):
            table = {"ts": ts, "n": [0, 1, 2, 3]}
            self.assertEqual(values(weir.query("select n from T", table), "n"), [0, 1, 2, 3])
            self.assertEqual(values(weir.query("select n from T", table, time="ts", time_unit="s"), "n"), [1, 3, 0, 2])
        result = weir.query("select sum(n) as s from T#ext_timed(ts, 1 day)", table)
        self.assertEqual(values(result, "s"), [1, 4, 0, 2])

    def test_late_rows_warn(self):
        with self.assertWarnsRegex(weir.DataWarning, "(?s)1 late row.*lateness='24s'") as caught:
            result = weir.query(SECONDS, {"ts": [25, 1], "qty": [1, 2]}, time_unit="s", reorder=False)
        self.assertEqual((caught.filename, values(result, "qty"), result.report.late), (__file__, [1], 1))
        kept = weir.query(SECONDS, {"ts": [25, 1], "qty": [1, 2]}, time_unit="s", reorder=False,
                          lateness=dt.timedelta(seconds=24))
        self.assertEqual(values(kept, "qty"), [2, 1])

    def test_a_file_is_put_in_order_on_request(self):
        with tempfile.NamedTemporaryFile("w") as file:
            print("ts,qty\n25,1\n1,2", file=file, flush=True)
            self.assertEqual(values(weir.query(SECONDS, file.name, time_unit="s", reorder=True), "qty"), [2, 1])

    def test_the_unit_comes_from_the_first_time_however_late(self):
        table = pa.table({"ts": pa.chunked_array([[None], [None], [1_700_000_000]], "int64"), "qty": [1, 2, 4]})
        with self.assertWarnsRegex(weir.DataWarning, "skipped 2"):
            self.assertEqual(values(weir.query(SECONDS, table, on_error="skip"), "t")[0].year, 2023)

    def test_a_zone_is_spelled_as_arrow_has_it(self):
        for given, spelled in (("utc", "UTC"), ("-0330", "-03:30"), ("UTC+2", "+02:00")):
            self.assertEqual(weir.query(ALL, {"t": [dt.date(2024, 1, 1)]}, time_zone=given).to_arrow()["t"].type.tz,
                             spelled)

    def test_time_zone_is_for_times_that_have_none(self):
        table = {"local": [dt.datetime(2024, 7, 1, 9, 30)], "utc": [dt.datetime(2024, 7, 1, 9, 30, tzinfo=dt.UTC)]}
        self.assertEqual(weir.query(ALL, table, time_zone="America/New_York").to_pylist(),
                         [{"local": dt.datetime(2024, 7, 1, 9, 30, tzinfo=NEW_YORK), "utc": table["utc"][0]}])


class CallTest(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_frames_files_and_lookups_together(self):
        pq.write_table(pa.table({"ms": [1000, 5000], "sym": ["A", "A"], "bid": [9, 8]}), self.folder / "q.parquet")
        (self.folder / "lots.csv").write_text("sym,lot\nA,100\n")
        (self.folder / "edge.sql").write_text("""
            WITH j AS (SELECT t.*, bid FROM trades t ASOF JOIN quotes q ON t.sym = q.sym AND t.ts >= q.ms)
            SELECT (px - bid) * lot AS edge FROM j JOIN symbols USING (sym)""")
        trades = pl.DataFrame({"ts": [6, 2], "sym": ["A", "A"], "px": [11, 10]})
        result = weir.query(self.folder / "edge.sql", {"trades": trades, "quotes": self.folder / "q.parquet"},
                            lookups={"symbols": str(self.folder / "lots.csv")}, workers=2, time_unit="s",
                            set={"quotes": {"time_unit": "ms"}})
        self.assertEqual(values(result, "edge"), [100, 300])

    def test_a_run_that_starts_again_gives_each_row_once(self):
        path = self.folder / "wider.csv"
        path.write_text("n\n" + "1\n" * 700_000 + "1.5\n")
        result = weir.query("select n from T", path)
        self.assertEqual((len(result), result.to_polars()["n"].sum()), (700_001, 700_001.5))

    def test_schema_converts(self):
        result = weir.query("select px + px as twice from T", {"px": [0.1]}, schema="px decimal(18, 2)")
        self.assertEqual(values(result, "twice"), [Decimal("0.2")])

    def test_errors(self):
        with self.assertRaisesRegex(weir.QueryError, r"select pz from T -- --time\n +\^"):
            weir.query("select pz from T -- --time", {"px": [1]})
        with self.assertRaisesRegex(TypeError, "did you mean 'workers'"):
            weir.query(ALL, {"px": [1]}, worker=2)
        with self.assertRaisesRegex(weir.OptionError, "^workers takes a whole number"):
            weir.query(ALL, {"px": [1]}, workers=-1)
        with self.assertRaisesRegex(weir.InputError, "missing.csv"):
            weir.query(ALL, self.folder / "missing.csv")
        with self.assertRaisesRegex(TypeError, "cannot read a int"):
            weir.query(ALL, 7)

    def test_a_result_shows_as_a_table(self):
        result = weir.query(ALL, {"<b>": ["<i>\x1b"] * 99 + [None], "ts": np.arange(100).astype("M8[ns]")})
        self.assertIn("<th>&lt;b&gt;</th>", result._repr_html_())
        self.assertIn("<td>1970-01-01 00:00:00.000000099</td>", result._repr_html_())
        self.assertNotIn("<i>", result._repr_html_())
        lines = repr(result).splitlines()
        self.assertEqual((lines[3], lines[-1], len(lines)), (r"<i>\x1b  1970-01-01 00:00:00", "100 rows", 15))


if __name__ == "__main__":
    unittest.main()
