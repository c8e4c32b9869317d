"""weir latency: what it counts, writes and refuses. How long anything took is never asserted."""
import json
import os
import unittest
from xml.etree import ElementTree

from harness import BATCHES, CALLS, SECONDS, CommandTest, column, tumble

BRIEF = ("--rounds", "2", "--events", "1000", "--warmup", "500")
WHOLE = ("--rounds", "1", "--warmup", "0")
PERCENTILES = ("p50", "p90", "p99", "p999", "p9999", "max")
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
        self.assert_has(done.out, "#length(100)", "generated trades", "p99.99", "bare ring", "jitter")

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
                                 ("--cpus", str(CPUS[-1] + 1), "CPU"), ("--schema", "a long", "FILE"),
                                 ("--plot", "s.json", "same file"), ("--plot", "-", "--hgrm", "-", "only one"),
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
