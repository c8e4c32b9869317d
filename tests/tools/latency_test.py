"""weir latency: what it counts, writes and refuses. That anything was quick is never asserted."""
import json
import os
import time
import unittest
from xml.etree import ElementTree

from harness import BATCHES, CALLS, SECONDS, CommandTest, column, tumble

BRIEF = ("--rounds", "2", "--events", "1000", "--warmup", "500")
WHOLE = ("--rounds", "1", "--warmup", "0")
PERCENTILES = ("min", "p50", "p90", "p99", "p999", "p9999", "max")
SVG = "{http://www.w3.org/2000/svg}"
CPUS = sorted(os.sched_getaffinity(0))


class LatencyTest(CommandTest):
    def stats(self, *args, **options):
        return json.loads(self.weir("latency", *args, "--stats", "-", **options).out)

    def plot(self, name):
        """Returns the texts, and the number of curves."""
        picture = ElementTree.parse(self.folder / name)
        return [text.text for text in picture.iter(SVG + "text")], len(list(picture.iter(SVG + "polyline")))

    def test_the_default_query_is_told_in_every_form(self):
        done = self.weir("latency", *BRIEF, "--stats", "s.json", "--hgrm", "h.hgrm", "--plot", "p.svg")
        self.assert_has(done.out, "#length(100)", "generated trades", " min ", "p99.99", "bare ring", "jitter")

        stats = json.loads(self.read("s.json"))
        threads = 1 + len(stats["worker_cpus"])
        self.assertEqual(threads, min(len(CPUS), 2))
        self.assertNotIn(stats["feeder_cpu"], stats["worker_cpus"])
        self.assertEqual([stats[name] for name in ("rate", "samples", "floor_samples", "jitter_samples", "grown")],
                         [1e6, 2000, 2000, 2000 * threads, 0])
        for prefix in ("", "floor_", "jitter_"):
            figures = [stats[f"{prefix}{name}_ns"] for name in PERCENTILES]
            self.assertEqual(figures, sorted(figures))
        self.assert_has(done.err, *stats["warnings"])

        lines = [line.split() for line in self.read("h.hgrm").splitlines()]
        self.assertEqual(lines[0], ["Value", "Percentile", "TotalCount", "1/(1-Percentile)"])
        points = {float(line[1]): (round(float(line[0]) * 1000), int(line[2])) for line in lines[2:-3]}
        self.assertEqual(points[0.5][0], stats["p50_ns"])
        self.assertEqual(points[1], (stats["max_ns"], 2000))

        texts, curves = self.plot("p.svg")
        self.assert_has(texts, "weir", "bare ring", "jitter", "99.9%")
        self.assertEqual(curves, 3)

    def test_there_is_a_sample_for_each_row_on_every_route(self):
        self.file("in.csv", "ts,name\n" + "".join(f"{n // 4},a long name {n % 3}\n" for n in range(200)))
        queries = ["select name from T(ts > 39)",
                   "select name, count(*) from T#groupwin(name)#length_batch(7) group by name",
                   "select name, count(*) from T#time(5 sec) group by name having count(*) > 6",
                   tumble(10)]
        routes = [(), ("--workers", "0"), ("--sink", "feeder"), ("--workers", "2"), ("--wait", "sleep")]
        for query in queries:
            given = (query, "in.csv", "--time", "ts", *SECONDS)
            rows = len(self.weir("run", *given, "--on-stop", "discard").out.splitlines()) - 1
            for route in routes:
                with self.subTest(query=query, route=route):
                    stats = self.stats(*given, *WHOLE, *route)
                    self.assertEqual((stats["events"], stats["samples"]), (200, rows))

    def test_a_row_belongs_to_the_event_that_released_it(self):
        # The third and the sixth event end a batch.
        for warmup, rows in (("2", 2), ("3", 1), ("5", 1)):
            self.assertEqual(self.stats(BATCHES, "-", "--rounds", "1", "--warmup", warmup, stdin=CALLS)["samples"],
                             rows)
        self.refused("latency", BATCHES, "-", "--warmup", "6", stdin=CALLS, status=1, saying=["no rows"])

    def test_generated_trades_have_a_clock(self):
        query = "select count(*) from T#time_batch(1 msec)"
        self.assertEqual(self.stats(query, *BRIEF, "--clock", "steady")["samples"], 2 * 10)

    def test_several_rates(self):
        stats = self.stats(*BRIEF, "--rate", "2.5M,500k", "--plot", "p.svg")
        self.assertEqual([each["rate"] for each in stats["rates"]], [500e3, 2.5e6])
        self.assert_has(self.plot("p.svg")[0], "500k", "2.5M", "weir p99")

    def test_a_sweep_doubles_until_latency_takes_off(self):
        stats = self.stats(*BRIEF, "--sweep", "--rate", "100M")
        rates = [each["rate"] for each in stats["rates"]]
        self.assertEqual(rates, [rate for rate in (1e8, 2e8, 4e8, 8e8) if rate <= (stats["takeoff_rate"] or 1e9)])

    def test_the_ratio_is_withheld_when_the_rate_was_not_kept(self):
        # No machine pushes an event each nanosecond.
        done = self.weir("latency", *BRIEF, "--rate", "1000M", "--stats", "s.json")
        stats, = self.records("s.json")
        self.assertEqual((stats["kept_rate"], stats["p50_ratio"]), (False, None))
        self.assertIn("fell behind", done.err)
        self.assertIn("no ratio", done.out)
        self.assertNotIn("times the bare ring", done.out)

    def test_also_when_a_ring_hides_the_backlog_from_push(self):
        # The last event is pushed at once, and closes half a million windows.
        hops = tumble(1).replace("TUMBLE", "HOP").replace("SECOND)", "SECOND, INTERVAL '6' DAY)")
        stats = self.stats(hops, "-", *SECONDS, *WHOLE, "--rate", "1000", stdin=column("ts", [0] * 9 + [10**6]))
        self.assertEqual((stats["kept_rate"], stats["p50_ratio"]), (False, None))

    def test_a_rate_that_was_kept_has_its_ratio(self):
        for _ in range(20):  # A loaded machine may fail to keep any rate.
            done = self.weir("latency", "--rate", "100", "--events", "5", *WHOLE, "--workers", "0", "--stats", "s.json")
            stats, = self.records("s.json")
            if stats["kept_rate"]:
                break
        self.assertGreater(stats["p50_ratio"], 0)
        self.assertIn("times the bare ring", done.out)

    def test_a_replay_keeps_the_recorded_times(self):
        # Two bursts 2 s apart, and a straggler, which came with the second.
        events = self.file("in.csv", column("ts", [5] * 50 + [7] * 49 + [1]))
        self.weir("record", events, "--time", "ts", *SECONDS, "--output", "day.weir")
        for given in ((events, "--time", "ts", *SECONDS), ("day.weir", "--sink", "feeder")):
            before = time.monotonic()
            done = self.weir("latency", "select ts from T", *given, "--speed", "20x", "--stats", "s", "--plot", "p.svg")
            self.assertGreater(time.monotonic() - before, 0.29)  # A tenth of a second for each of three turns.
            stats, = self.records("s")
            self.assertEqual([stats[name] for name in ("speed", "rate", "warmup", "samples", "floor_samples")],
                             [20, 1000, 0, 100, 100])
            self.assert_has(done.out, "20x speed", "by its recorded time")
            self.assertIn("Latency at 20x the recorded pace, a mean of 1k events/s", self.plot("p.svg")[0])

    def test_a_replay_at_several_speeds(self):
        # Generated trades come 100 to a millisecond, so these span 9 ms.
        stats = self.stats(*BRIEF, "--speed", "90,9x")
        self.assertEqual([(each["speed"], each["rate"]) for each in stats["rates"]], [(9, 1e6), (90, 1e7)])
        stats = self.stats(*BRIEF, "--speed", "1800x", "--sweep")
        self.assertEqual([each["speed"] for each in stats["rates"]],
                         [1800 * n for n in (1, 2, 4) if 2e8 * n <= (stats["takeoff_rate"] or 1e9)])

    def test_a_replay_ends_after_ten_seconds_unless_told(self):
        query = ("latency", "select ts from T", "-", "--time", "ts", *SECONDS, "--stats", "-")
        done = self.weir(*query, "--speed", "100x", stdin=column("ts", [0, 1, 2, 1001]))
        self.assertEqual(json.loads(done.out)["events"], 3)
        self.assertIn("ends after 3 events", done.err)
        self.refused(*query, "--speed", "1x", stdin=column("ts", [3, 3]), status=1, saying=["all be due at once"])
        self.refused("latency", BATCHES, "-", "--speed", "1x", stdin=CALLS, saying=["--speed needs a clock"])

    @unittest.skipIf(len(CPUS) < 2, "it needs two CPUs")
    def test_a_named_cpu_may_be_outside_the_callers_set(self):
        stats = self.stats(*BRIEF, "--cpus", str(CPUS[1]), preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
        self.assertEqual((stats["feeder_cpu"], stats["worker_cpus"]), (CPUS[0], [CPUS[1]]))

    def test_one_cpu_means_no_worker(self):
        stats = self.stats(*BRIEF, preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
        self.assertEqual((stats["feeder_cpu"], stats["worker_cpus"], stats["samples"]), (CPUS[0], [], 2000))
        self.assertIn("only one CPU", " ".join(stats["warnings"]))

    def test_a_query_stays_text_in_the_plot(self):
        query = "select '</text><a>&\x01\uffff' as x from T where px < 150"
        self.assertEqual(self.stats(query, *BRIEF, "--plot", "p.svg")["query"], query)
        self.assert_has(" ".join(self.plot("p.svg")[0]), "select '</text><a>&", "px < 150")

    def test_bad_options_create_no_file(self):
        cpu = str(CPUS[0])
        for *options, saying in (("--rate", "0", "--rate"), ("--rate", "fast", "'fast'"), ("--rate", "1M,", "--rate"),
                                 ("--rate", "nan", "--rate"), ("--rounds", "0", "--rounds"),
                                 ("--clock", "sundial", "tsc or steady"), ("--time", "system", "each round"),
                                 ("--workers", "2", "--sink", "worker", "exactly one worker"),
                                 ("--cpus", cpu, "--feeder-cpu", cpu, "twice"),
                                 ("--cpus", "1023", "CPU 1023"), ("--schema", "a long", "FILE"),
                                 ("--plot", "s.json", "same file"), ("--plot", "-", "--hgrm", "-", "only one"),
                                 ("--speed", "0x", "--speed"), ("--speed", "1x,", "--speed"),
                                 ("--speed", "1x", "--rate", "1M", "only one"),
                                 ("--speed", "1e-12", "--events", "1000", "over a week"),
                                 ("select nothing from T", "nothing")):
            with self.subTest(options=options):
                self.refused("latency", *options, "--stats", "s.json", saying=[saying])
                self.assertEqual(os.listdir(self.folder), [])

    def test_bad_data(self):
        query = ("latency", "select n from T where n * n > 0", "-", "--schema", "n long")
        self.refused(*query, stdin=column("n", [1, "x"]), status=1, saying=["line 3"])
        self.refused(*query, stdin=column("n", [1, 2**62]), status=1, saying=["event 2", "overflow"])
        self.refused(*query, stdin="n\n", status=1, saying=["none to time"])


if __name__ == "__main__":
    unittest.main()
