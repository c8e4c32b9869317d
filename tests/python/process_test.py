"""weir as a guest in a Python process. Each test has a process of its own."""
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import textwrap
import unittest

PATIENCE = 120
FRAMES = {
    "pyarrow": ("pyarrow.table({'n': [1, 2]})", "result.to_arrow()['n'].to_pylist()"),
    "pandas": ("pandas.DataFrame({'n': [1, 2]})", "result.to_pandas()['n'].tolist()"),
    "polars": ("polars.DataFrame({'n': [1, 2]})", "polars.DataFrame(result)['n'].to_list()"),
    "duckdb": ("duckdb.sql('SELECT * FROM range(1, 3) r(n)')", "[n for n, in duckdb.sql('FROM result').fetchall()]"),
}


class ProcessTest(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, script):
        process = self.enterContext(subprocess.Popen(
            [sys.executable, "-u", "-c", textwrap.dedent(script)], cwd=self.folder, text=True, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)))
        self.addCleanup(process.kill)
        return process

    def assert_prints(self, process, expected):
        self.assertEqual((*process.communicate(timeout=PATIENCE), process.returncode), (expected, "", 0))

    def test_each_library_in_either_order_of_import(self):
        subprocess.run([sys.executable, "-m", "weir", "run", "select * from T", "--output", "n.parquet"],
                       input=b"n\n5\n", cwd=self.folder, check=True)
        own = "import weir; print(weir.query('select n from T', 'n.parquet').to_pylist())"
        for library, (frame, values) in FRAMES.items():
            for imports in (f"{own}; import {library}", f"import {library}; {own}"):
                with self.subTest(imports):
                    self.assert_prints(self.start(f"""
                        {imports}
                        result = weir.query("select sum(n) as n from T", {frame}, workers=1)
                        print({values})"""), "[{'n': 5}]\n[1, 3]\n")

    def test_it_needs_no_library_and_prints_nothing(self):
        process = self.start("""
            import sys, weir
            result = weir.query("select n from T", {"ts": [1700000000], "n": [1]}, time="ts")
            repr(result)
            print(len(result.report.notes), {"numpy", "pyarrow", "pandas", "polars"} & set(sys.modules))""")
        self.assert_prints(process, "1 set()\n")

    def test_pandas_without_pyarrow(self):
        process = self.start("""
            import sys
            sys.modules["pyarrow"] = None
            import pandas as pd, weir
            frame = pd.DataFrame({"sym": ["A", None], "px": [1.5, None], "id": pd.array([None, 2**62 + 1], "Int64")},
                                 pd.to_datetime([1, 2], utc=True).rename("ts"))
            print(weir.query("select * from T", frame, time_output="ns").to_pylist())""")
        rows = [{"sym": "A", "px": 1.5, "id": None, "ts": 1}, {"sym": None, "px": None, "id": 2**62 + 1, "ts": 2}]
        self.assert_prints(process, f"{rows}\n")

    def test_other_threads_run_meanwhile(self):
        """The query can end only if Python goes on to write its input."""
        os.mkfifo(self.folder / "pipe")
        self.assert_prints(self.start("""
            import concurrent.futures, weir
            running = concurrent.futures.ThreadPoolExecutor().submit(weir.query, "select n from T", "pipe")
            with open("pipe", "w") as pipe:
                pipe.write("n\\n1\\n")
            print(running.result().to_pylist())"""), "[{'n': 1}]\n")

    def test_ctrl_c_ends_a_query_and_its_threads(self):
        endless = {
            "rows": ("select count(*) from T emit final", "endless(print)", ""),
            "a stream that has to be sorted": ("select n from T", "endless(print)", ", time='n', time_unit='s'"),
            "a jump of the clock": ("select count(*) from T#time_batch(1 msec, 'FORCE_UPDATE') having count(*) > 5",
                                    "print() or {'n': [0, 10**9]}", ", time='n', time_unit='s'"),
            "a quiet pipe": ("select n from T", "print() or 'pipe'", ""),
        }
        os.mkfifo(self.folder / "pipe")
        self.addCleanup(os.close, os.open(self.folder / "pipe", os.O_RDWR))
        for name, (query, data, options) in endless.items():
            with self.subTest(name):
                process = self.start(f"""
                    import os, time, pyarrow as pa, weir
                    def endless(announce):
                        def batches():
                            announce()
                            while True:
                                time.sleep(0.001)
                                yield batch
                        batch = pa.record_batch({{"n": [1]}})
                        return pa.RecordBatchReader.from_batches(batch.schema, batches())
                    def threads():
                        return len(os.listdir("/proc/self/task"))
                    pa.array([1])
                    before = threads()
                    try:
                        weir.query({query!r}, {data}, workers=1{options})
                    except KeyboardInterrupt:
                        time.sleep(0.1)
                        print(threads() - before, len(weir.query("select * from T", {{"n": [1]}})))""")
                process.stdout.readline()
                self.wait_for_query(process)
                process.send_signal(signal.SIGINT)
                self.assert_prints(process, "0 1\n")

    @staticmethod
    def wait_for_query(process):
        """Until the run has made its descriptor for interrupts, so that the signal does not come before it."""
        descriptors = pathlib.Path(f"/proc/{process.pid}/fd")
        while process.poll() is None and not any("eventfd" in os.path.realpath(one) for one in descriptors.iterdir()):
            pass

    def test_ctrl_c_ends_a_push_and_loses_no_row(self):
        self.assert_prints(self.start("""
            import signal, numpy, weir
            live = weir.Stream("select n from T", "n long")
            def interrupt(number, frame):
                if frame.f_code.co_name == "<lambda>":
                    signal.setitimer(signal.ITIMER_REAL, 0)
                    raise KeyboardInterrupt
            signal.signal(signal.SIGALRM, interrupt)
            signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
            try:
                live.push({"n": numpy.arange(2_000_000)})
            except KeyboardInterrupt:
                print(live.report.accepted < 2_000_000, len(live.stop()) == live.report.accepted)"""), "True True\n")

    def test_python_may_exit_while_a_daemon_thread_is_in_weir(self):
        self.assert_prints(self.start("""
            import threading, time, weir
            def work(step):
                while True:
                    step({"n": [1]})
            for step in (weir.Stream("select n from T", "n long").push, lambda n: weir.query("select n from T", n)):
                threading.Thread(target=work, args=[step], daemon=True).start()
            time.sleep(0.2)"""), "")

    def test_a_dropped_stream_leaves_no_thread(self):
        self.assert_prints(self.start("""
            import os, time, weir
            def await_threads(count):
                while len(os.listdir("/proc/self/task")) != count:
                    time.sleep(0.01)
            def start():
                live = weir.Stream("select k, sum(n) from T group by k", "k long, n long", workers=2)
                live.push({"k": 1, "n": 1})
                await_threads(3)
                return live
            start()
            await_threads(1)
            with start() as kept:
                pass
            await_threads(1)
            left_running = start()
            print("done")"""), "done\n")


if __name__ == "__main__":
    unittest.main()
