"""Parquet and Arrow IPC, in and out of the command. pyarrow, Polars and DuckDB write and read the other end."""
import datetime as dt
import gzip
import io
import json
import random
import shutil
import subprocess
import unittest
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
from harness import WEIR, CommandTest

ALL = "select * from T"
BARS = "SELECT time_bucket(INTERVAL '10 seconds', ts) AS t, sym, sum(qty) AS qty FROM T GROUP BY ALL"
TRADES = pa.table({
    "ts": pa.array([1_700_000_000_000_000_001, 1_700_000_015_000_000_000], pa.timestamp("ns", "UTC")),
    "sym": ["A", "a longer symbol"],
    "px": pa.array([Decimal("10.25"), None], pa.decimal128(12, 2)),
    "qty": pa.array([5, 7], pa.int32()),
})
AS_CSV = "ts,sym,px,qty\n2023-11-14T22:13:20.000000001Z,A,10.25,5\n2023-11-14T22:13:35Z,a longer symbol,,7\n"


def trades(seconds):
    return pa.table({"ts": pa.array(seconds, pa.timestamp("s")), "sym": [f"S{n % 3}" for n in seconds],
                     "qty": [n % 7 for n in seconds]})


def parquet(table, **options):
    pq.write_table(table, sink := io.BytesIO(), **options)
    return sink.getvalue()


def ipc(table, opener=pa.ipc.new_stream, **options):
    with opener(sink := io.BytesIO(), table.schema) as writer:
        writer.write_table(table, **options)
    return sink.getvalue()


class ReadingTest(CommandTest):
    def test_what_each_library_writes(self):
        frame, path = pl.DataFrame(TRADES), str(self.folder / "no-suffix")
        writers = {
            **{codec: lambda codec=codec: pq.write_table(TRADES, path, compression=codec)
               for codec in ("none", "snappy", "zstd", "gzip", "brotli", "lz4")},
            "feather": lambda: pyarrow.feather.write_feather(TRADES, path),
            "stream": lambda: self.file(path, ipc(TRADES)),
            "gzipped": lambda: self.file(path, gzip.compress(parquet(TRADES))),
            "Polars": lambda: frame.write_parquet(path),
            "Polars' IPC": lambda: frame.with_columns(pl.col("sym").cast(pl.Categorical)).write_ipc(path),
            "Polars' stream": lambda: frame.write_ipc_stream(path, compression="zstd"),
            "DuckDB": lambda: duckdb.from_arrow(TRADES.cast(TRADES.schema.set(0, pa.field("ts", pa.timestamp("ns"))))
                                                ).write_parquet(path),
        }
        for name, write in writers.items():
            with self.subTest(name):
                write()
                self.assertEqual(self.weir("run", ALL, path).out, AS_CSV)
                with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as pipe:
                    self.assertEqual(self.weir("run", ALL, stdin=pipe.stdout).out, AS_CSV)
                self.assertEqual(self.weir("run", "select count(*) as n from T", path).out, "n\n1\n2\n")

    def test_only_the_columns_that_are_used_are_read(self):
        table = pa.table({"tags": [{"a": [1], "b": 2}] * 99, "junk": range(99), "n": range(99)})
        content = bytearray(parquet(table))
        chunk = pq.read_metadata(io.BytesIO(content)).row_group(0).column(2)
        content[chunk.dictionary_page_offset:chunk.dictionary_page_offset + 40] = b"\xff" * 40
        self.file("t", content)
        self.assertEqual(self.weir("run", "select sum(n) as s from T emit final", "t").out, "s\n4851\n")
        self.refused("run", "select junk from T", "t", saying=["t is cut short or damaged"], status=1)
        self.refused("run", ALL, "t", saying=["'tags' holds structs", "select the others by name"])
        self.assert_has(self.weir("describe", self.file("u", parquet(table))).err, "'tags' holds structs")

    def test_several_files_are_merged_by_time(self):
        self.file("a", parquet(pa.table({"ts": [1, 3], "v": pa.array([1, 3], pa.int8())})))
        self.file("b", ipc(pa.table({"note": ["x"], "V": [2.5], "ts": [2]})))
        done = self.weir("run", "select ts, v, note from T", "a", "b", "--time", "ts", "--time-unit", "s")
        self.assertEqual(done.out, "ts,v,note\n1,1.0,\n2,2.5,x\n3,3.0,\n")
        self.assert_has(done.err, "a has no column 'note'")
        self.file("c", parquet(pa.table({"v": ["x"]})))
        self.refused("run", ALL, "a", "c", saying=["c holds 'v' as string", "--schema"], status=1)
        self.assertEqual(self.weir("run", "select v from T", "a", "c", "--schema", "v string").out, "v\n1\n3\nx\n")
        self.refused("run", ALL, "a", self.file("d", "v\n1\n"), saying=["d is CSV"], status=1)

    def test_times_as_numbers_and_text(self):
        for times in ([1_700_000_000_500], [1_700_000_000.5], ["2023-11-14T22:13:20.5Z"]):
            self.file("t", parquet(pa.table({"ts": times, "sym": ["A"], "qty": [1]})))
            self.assertEqual(self.weir("run", BARS, "t", "--time-output", "iso").out,
                             "t,sym,qty\n2023-11-14T22:13:20Z,A,1\n")
        self.refused("run", BARS, self.file("t", parquet(pa.table({"ts": [5], "sym": ["A"], "qty": [1]}))),
                     saying=["--time-unit"])

    def test_an_old_style_timestamp_does_not_wrap(self):
        self.file("t", parquet(pa.table({"ts": [dt.datetime(9999, 12, 31)]}), use_deprecated_int96_timestamps=True))
        self.refused("run", ALL, "t", saying=["outside the years"], status=1)

    def test_the_unit_comes_from_the_first_time_however_late(self):
        table = pa.table({"ts": [None, None, 1_700_000_000], "sym": ["A"] * 3, "qty": [1, 2, 4]})
        for content in (parquet(table, row_group_size=1), ipc(table, max_chunksize=1)):
            done = self.weir("run", BARS, self.file("t", content), "--on-error", "skip", "--time-output", "iso")
            self.assertEqual(done.out, "t,sym,qty\n2023-11-14T22:13:20Z,A,4\n")
            self.assert_has(done.err, "skipped 2 bad rows")

    def test_describe(self):
        self.assert_has(self.weir("describe", self.file("t", parquet(TRADES, row_group_size=1))).out,
                        "Parquet, 2 row groups", "rows      2\ntime      ts\n", "px      decimal(18,2)      1  10.25")

    def test_a_bad_row_is_listed(self):
        self.file("t", parquet(pa.table({"ts": [dt.datetime(2024, 1, 1), None], "sym": ["A", "B"], "qty": [1, 2]})))
        self.weir("run", BARS, "t", "--on-error", "skip", "--rejects", "rejects")
        [reject] = self.records("rejects")
        self.assertEqual((reject["line"], json.loads(reject["row"])), (2, {"ts": None, "sym": "B", "qty": 2}))

    def test_a_capture_replays_it(self):
        self.weir("record", self.file("t", parquet(TRADES)), "--output", "day.weir")
        self.assertEqual(self.weir("run", ALL, "day.weir").out, AS_CSV)

    def test_a_stream_on_a_pipe_is_handled_as_it_comes(self):
        live = self.live("run", "select sym from T")
        with pa.ipc.new_stream(live.stdin, TRADES.schema) as writer:
            writer.write_table(TRADES[:1])
            live.out.expect("sym\nA\n")
        live.stdin.close()
        self.assertEqual(live.end(), (0, "sym\nA\n"))

    def test_a_cut_file_is_an_error(self):
        table = trades(range(100))
        for content in (parquet(table), ipc(table, pa.ipc.new_file), ipc(table, max_chunksize=10)):
            for size in (9, len(content) // 2, len(content) - 8, len(content) - 1):
                done = self.refused("run", ALL, self.file("cut", content[:size]), saying=["cut is cut short"], status=1)
        self.assertEqual(done.out.count("\n"), 101)
        self.refused("run", ALL, self.file("two", content * 2), saying=["more after the stream's end"], status=1)

    def test_damage_never_crashes(self):
        chance = random.Random(1)
        table = trades(range(50)).append_column("kind", pa.array(["x", "y"] * 25).dictionary_encode())
        for content in (parquet(table, compression="none"), ipc(table, pa.ipc.new_file), ipc(table)):
            for _ in range(25):
                damaged = bytearray(content)
                damaged[chance.randrange(8, len(content))] = chance.choice([0, 0x7F, 0x80, 0xFF])
                done = subprocess.run([WEIR, "run", ALL, self.file("t", damaged)], cwd=self.folder, capture_output=True)
                self.assertIn(done.returncode, (0, 1, 2), done.stderr)
                self.assertNotIn(b"Sanitizer", done.stderr)

    def test_without_the_part_the_message_gives_the_command(self):
        shutil.copy(WEIR, self.folder)
        for arguments in ([self.file("t", parquet(TRADES))], [self.file("u", AS_CSV), "--output", "out.parquet"]):
            done = subprocess.run(["./weir", "run", ALL, *arguments], cwd=self.folder, capture_output=True, text=True)
            self.assertEqual(done.returncode, 1)
            self.assertIn("tools/add-arrow", done.stderr)
        self.assertFalse((self.folder / "out.parquet").exists())


class WritingTest(CommandTest):
    def test_types_survive(self):
        self.file("t", parquet(TRADES))
        self.weir("run", ALL, "t", "--output", "out.parquet", "--stats", "stats")
        self.assertEqual(pq.read_table(self.folder / "out.parquet"), TRADES)
        self.assertEqual(self.records("stats")[0]["rows"], 2)
        self.assertEqual(pl.read_parquet(self.folder / "out.parquet")["px"].to_list(), [Decimal("10.25"), None])
        self.assertEqual(duckdb.sql(f"SELECT sum(px) FROM '{self.folder}/out.parquet'").fetchone(), (Decimal("10.25"),))
        self.assertEqual(pa.ipc.open_stream(self.weir("run", ALL, "t", "--format", "arrow").stdout).read_all(), TRADES)

    def test_no_rows_still_make_a_file(self):
        self.weir("run", "select n from T where n > 1", "--output", "out.arrow", "--meta", stdin="n\n1\n")
        rows = pa.ipc.open_stream(self.folder / "out.arrow").read_all()
        self.assertEqual((rows.column_names, len(rows)), (["_time", "_op", "_partial", "n"], 0))

    def test_the_bytes_do_not_depend_on_the_workers(self):
        self.file("t", parquet(trades(range(1000))))
        inline, spread = (self.weir("run", BARS, "t", "--format", "parquet", "--workers", n).stdout for n in "03")
        self.assertEqual(inline, spread)

    def test_a_type_that_turns_out_wider(self):
        self.file("t", "n,text\n" + f"1,{'x' * 20}\n" * 70_000 + "1.5,x\n")
        self.weir("run", "select n from T", "t", "--output", "out.parquet")
        piped = self.weir("run", "select n from T", "t", "--format", "parquet").stdout
        self.assertEqual(piped, (self.folder / "out.parquet").read_bytes())
        self.assertEqual(pl.read_parquet(piped)["n"].sum(), 70_001.5)

    def test_a_failed_run_leaves_a_whole_file(self):
        self.weir("run", ALL, "--schema", "n long", "--output", "out.parquet", stdin="n\n1\nx\n", status=1)
        self.assertEqual(pq.read_table(self.folder / "out.parquet").to_pydict(), {"n": [1]})

    def test_a_full_disk_and_a_terminal(self):
        self.refused("run", ALL, "--format", "parquet", "--output", "/dev/full", "--stats", "stats", stdin="n\n1\n",
                     saying=["No space left"], status=1)
        self.assertEqual(self.records("stats")[0]["unwritten"], 1)
        process, screen = self.on_terminal("run", ALL, "--format", "arrow")
        screen.expect("standard output is a terminal")
        self.assertEqual(process.wait(), 2)


class StateTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.file("monday", parquet(trades(range(25)), row_group_size=10))
        self.file("tuesday", parquet(trades(range(25, 50)).select(["qty", "sym", "ts"])))

    def test_a_job_goes_on_with_the_next_file(self):
        self.weir("run", BARS, "monday", "--state", "state", "--output", "out")
        self.weir("run", BARS, "monday", "tuesday", "--state", "state", "--output", "out", "--on-stop", "emit")
        self.assertEqual(self.read("out"), self.weir("run", BARS, "monday", "tuesday").out)

    def test_a_killed_job_goes_on_within_a_file(self):
        job = ["run", BARS, "monday", "--state", "state", "--output", "out", "--on-stop", "emit"]
        live = self.live(*job, "--speed", "20x", "--checkpoint-every", "10ms")
        self.wait_until(lambda: (self.folder / "state/checkpoint").exists() and self.read("out").count("\n") > 1)
        live.kill()
        live.wait()
        self.weir(*job)
        self.assertEqual(self.read("out"), self.weir("run", BARS, "monday").out)

    def test_each_run_writes_a_file_of_its_own(self):
        for suffix, read in ((".parquet", pq.read_table), (".arrow", lambda path: pa.ipc.open_stream(path).read_all())):
            job = ["run", BARS, "--state", "state" + suffix, "--output"]
            self.weir(*job, "1" + suffix, "monday")
            self.refused(*job, "1" + suffix, "tuesday", saying=["name a new file"], status=1)
            self.weir(*job, "2" + suffix, "tuesday", "--on-stop", "emit")
            self.weir("run", BARS, "monday", "tuesday", "--output", "all" + suffix)
            self.assertEqual(pa.concat_tables([read(self.folder / (name + suffix)) for name in "12"]),
                             read(self.folder / ("all" + suffix)))


if __name__ == "__main__":
    unittest.main()
