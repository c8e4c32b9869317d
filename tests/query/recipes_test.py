"""Every file in pipelines/recipes gives the rows that its comment promises."""
import pathlib
import statistics
import unittest

from query_harness import QueryTest

RECIPES = pathlib.Path(__file__).resolve().parents[2] / "pipelines" / "recipes"
TRADES = "ts,sym,px,qty 0,A,10.0,1 10,B,50.0,5 20,A,14.0,3 30,A,8.0,2 59,A,9.0,2 60,A,11.0,4 190,B,52.0,1"


def trades(rows):
    return "sym,px,qty " + " ".join(f"{sym},{px:.2f},{qty}" for sym, px, qty in rows)


class Recipes(QueryTest):
    def recipe(self, csv, *options):
        """Runs the file that the test is named for."""
        name = self.id().rpartition(".test_")[2]
        return self.rows(str(RECIPES / f"{name}.sql"), csv, "--time-unit=s", *options)

    def test_none_is_untested(self):
        tested = {name.removeprefix("test_") for name in dir(self)}
        self.assertEqual({path.stem for path in RECIPES.glob("*.sql")} - tested, set())

    def test_bars(self):
        self.assertEqual(self.recipe(TRADES), [(0, "A", 10, 14, 8, 9, 8), (0, "B", 50, 50, 50, 50, 5),
                                               (60, "A", 11, 11, 11, 11, 4), (180, "B", 52, 52, 52, 52, 1)])

    def test_vwap(self):
        self.assertEqual(self.recipe("ts,sym,px,qty 0,A,10.0,1 100,A,14.0,3 400,B,5.0,2", "--time=ts"),
                         [("A", 10, 1), ("A", 13, 4), ("A", 14, 3), ("A", None, None), ("B", 5, 2)])

    def test_tick_bars(self):
        csv = trades((sym, n, 2) for n in range(1, 102) for sym in "AB")
        self.assertEqual(self.recipe(csv), [(sym, 1, 100, 1, 100, 200) for sym in "AB"]
                         + [(sym, 101, 101, 101, 101, 2) for sym in "AB"])

    def test_volume_bars(self):
        csv = trades([("A", 5, 4000), ("B", 1, 10000), ("A", 7, 5999), ("A", 4, 500), ("A", 6, 1)])
        self.assertEqual(self.recipe(csv, "--on-stop=discard"), [("B", 1, 1, 1, 1, 10000), ("A", 5, 7, 4, 4, 10499)])

    def test_band_alert(self):
        prices = [10, 11, 10, 11, 10, 11, 10, 99] + [10, 11] * 15 + [20]
        (sym, px, mean, deviation), = self.recipe(trades(("A", px, 1) for px in prices))
        self.assertEqual((sym, px), ("A", 20))
        self.assertAlmostEqual(mean, statistics.mean(prices[-20:]))
        self.assertAlmostEqual(deviation, statistics.stdev(prices[-20:]))

    def test_intraday_volume(self):
        self.assertEqual(self.recipe(TRADES + " 86400,A,9.0,7"),
                         [(60, "A", 8), (60, "B", 5), (120, "A", 12), (240, "B", 6), (86460, "A", 7)])

    def test_top_n(self):
        csv = trades([("A", 1, 5), ("A", 2, 9), ("B", 3, 1), ("A", 4, 7), ("A", 5, 8)])
        rows = self.recipe(csv, "--meta", "--held=held.jsonl")
        self.assertEqual([(op, qty) for _, op, _, _, _, qty in rows[-2:]], [("insert", 8), ("remove", 5)])
        self.assertCountEqual([(row["sym"], row["qty"]) for row in self.records("held.jsonl")],
                              [("A", 9), ("A", 8), ("A", 7), ("B", 1)])

    def test_latency_percentiles(self):
        csv = "ts,service,latency_ms " + " ".join(f"1,api,{n}" for n in range(101)) + " 2,db,4 3,db,104"
        self.assertEqual(self.recipe(csv), [(0, "api", 101, 50, 99, 100), (0, "db", 2, 54, 103, 104)])

    def test_support_calls(self):
        csv = "customer" + " C1" * 8 + " C2"
        self.assertEqual(self.recipe(csv), [("C1", 3), ("C1", 3), ("C1", 2), ("C2", 1)])
        self.assertEqual(self.recipe(csv, "--on-stop=discard"), [("C1", 3), ("C1", 3)])


if __name__ == "__main__":
    unittest.main()
