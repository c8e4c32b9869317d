"""Every file in pipelines/recipes gives the rows that its comment promises."""
import math
import pathlib
import random
import statistics
import unittest

from market_files import itch
from query_harness import QueryTest, lines

RECIPES = pathlib.Path(__file__).resolve().parents[2] / "pipelines" / "recipes"
TRADES = "ts,sym,px,qty 0,A,10.0,1 10,B,50.0,5 20,A,14.0,3 30,A,8.0,2 59,A,9.0,2 60,A,11.0,4 190,B,52.0,1"


def trades(rows):
    return "sym,px,qty " + " ".join(f"{sym},{px:.2f},{qty}" for sym, px, qty in rows)


def wandering_prices():
    """Trades of two symbols over 90 minutes, some of them empty, and each symbol's (minute, close) in order."""
    chance = random.Random(1)
    ticks = [(ts, chance.choice("AB"), chance.randrange(360, 440) / 4)
             for ts in sorted(chance.choices(range(5400), k=400))]
    closes = {sym: list({ts // 60 * 60: px for ts, its, px in ticks if its == sym}.items()) for sym in "AB"}
    return "ts,sym,px " + " ".join(f"{ts},{sym},{px}" for ts, sym, px in ticks), closes


class Recipes(QueryTest):
    def recipe(self, csv, *options):
        """Runs the file that the test is named for."""
        name = self.id().rpartition(".test_")[2]
        return self.rows(str(RECIPES / f"{name}.sql"), csv, "--time-unit=s", *options)

    def against_quotes(self, csv, quotes, *options):
        return self.recipe(csv, "--input=trades=-", f"--input=quotes={self.file('quotes.csv', lines(quotes))}",
                           *options)

    def assert_close(self, rows, wanted):
        """In any order, to seven decimals."""
        self.assertEqual(len(rows), len(wanted))
        for row, wanted_row in zip(sorted(rows), sorted(wanted)):
            for value, wanted_value in zip(row, wanted_row, strict=True):
                self.assertAlmostEqual(value, wanted_value, msg=f"{row} is not {wanted_row}")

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

    def test_returns(self):
        csv, closes = wandering_prices()
        wanted = []
        for sym, bars in closes.items():
            returns = {minute: math.log(close / before) for (_, before), (minute, close) in zip(bars, bars[1:])}
            for minute, close in bars:
                recent = [value for at, value in returns.items() if minute - 1800 < at <= minute]
                wanted.append((minute, sym, close, returns.get(minute), math.hypot(*recent) if recent else None))
        self.assert_close(self.recipe(csv), wanted)

    def test_bollinger(self):
        csv, closes = wandering_prices()
        wanted = []
        for sym, bars in closes.items():
            for n in range(19, len(bars)):
                recent = [close for _, close in bars[n - 19:n + 1]]
                mean, width = statistics.mean(recent), 2 * statistics.pstdev(recent)
                wanted.append((bars[n][0], sym, recent[-1], mean, mean - width, mean + width))
        self.assert_close(self.recipe(csv), wanted)

    def test_rsi(self):
        csv, closes = wandering_prices()
        wanted = []
        for sym, bars in closes.items():
            for n in range(14, len(bars)):
                moves = [bars[i][1] - bars[i - 1][1] for i in range(n - 13, n + 1)]
                strength = sum(move for move in moves if move > 0) / -sum(move for move in moves if move < 0)
                wanted.append((bars[n][0], sym, bars[n][1], 100 - 100 / (1 + strength)))
        self.assert_close(self.recipe(csv), wanted)
        flat = "ts,sym,px " + " ".join(f"{60 * n},A,7.0" for n in range(15))
        self.assertEqual(self.recipe(flat), [(840, "A", 7, 50)])

    def test_effective_spread(self):
        rows = self.against_quotes("ts,sym,px,qty 1,B,9.0,1 5,A,100.5,1 10,A,199.5,3 60,A,200.0,2",
                                   "ts,sym,bid,ask 0,A,99.0,101.0 10,A,199.0,201.0 11,B,8.0,10.0")
        self.assertEqual(rows, [(0, "A", 2, (200 + 3 * 100) / 4, (100 + 3 * 50) / 4), (60, "A", 1, 100, 0)])

    def test_markouts(self):
        fills = "ts,sym,side,px 1,A,buy,10.0 2,B,buy,5.0 3,A,sell,12.0 19,A,buy,20.0"
        quotes = "ts,sym,bid,ask 0,A,9.0,11.0 2,A,10.0,12.0 9,B,5.0,6.0 11,A,12.0,14.0 12,A,14.0,16.0 20,A,20.0,22.0"
        whole = [(1, "A", "buy", 10, 1, 3), (2, "B", "buy", 5, None, 0.5), (3, "A", "sell", 12, 1, -3)]
        self.assertEqual(self.against_quotes(fills, quotes), whole + [(19, "A", "buy", 20, 1, 1)])
        self.assertEqual(self.against_quotes(fills, quotes, "--on-stop=discard"), whole)

    def test_lee_ready(self):
        rows = self.against_quotes("ts,sym,px 1,A,10.0 2,A,10.3 3,A,10.15 4,A,10.15 5,A,10.1 6,A,10.15 7,A,10.15",
                                   "ts,sym,bid,ask 1,A,10.1,10.2 6,A,10.15,10.25")
        self.assertEqual([sign for *_, sign in rows], [None, 1, -1, -1, -1, 1, -1])

    def test_top_movers(self):
        rows = self.recipe("ts,sym,px 0,D,8.0 1,A,8.0 2,B,8.0 3,C,8.0 4,A,99.0 5,D,10.0 6,A,9.0 7,B,4.0 8,C,6.0 "
                           "300,A,1.0 301,A,2.0")
        self.assertCountEqual(rows, [(0, 1, "B", -50), (0, 2, "C", -25), (0, 3, "D", 25), (300, 1, "A", 100)])

    def test_filled_bars(self):
        self.assertCountEqual(self.recipe(TRADES), [
            (0, "A", 10, 14, 8, 9, 8), (60, "A", 11, 11, 11, 11, 4), (120, "A", 11, 11, 11, 11, 0),
            (180, "A", 11, 11, 11, 11, 0), (0, "B", 50, 50, 50, 50, 5), (60, "B", 50, 50, 50, 50, 0),
            (120, "B", 50, 50, 50, 50, 0), (180, "B", 52, 52, 52, 52, 1)])

    def test_unanswered(self):
        log = "ts,id,kind 0,1,request 1,2,request 2,3,request 5,1,response 7,2,response 9,4,request"
        self.assertEqual(self.recipe(log), [(1, 2), (2, 3), (9, 4)])
        self.assertEqual(self.recipe(log, "--on-stop=discard"), [(1, 2), (2, 3)])

    def test_counter_rates(self):
        samples = "ts,host,total 0,a,1000 10,b,5 30,a,1120 45,a, 60,a,1150 70,b,65 80,a,30 110,a,150"
        self.assertEqual(self.recipe(samples), [(0, "a", 120, 2), (60, "a", 180, 3), (60, "b", 60, 1)])

    def on_itch(self):
        """An order that trades at its price, at another and in a cross; a hidden trade; and an unknown order."""
        minute = 60 * 10**9
        feed = self.file("day.itch", b"".join([
            itch("A", 1, 0, 7, "B", 100, "A", 100000), itch("E", 1, 1, 7, 10, 1), itch("C", 1, 2, 7, 20, 2, "Y", 90000),
            itch("C", 1, 3, 7, 30, 3, "N", 110000), itch("Q", 1, 4, 30, "A", 110000, 4, "O"),
            itch("Q", 2, 5, 0, "B", 0, 5, "O"), itch("P", 1, minute, 0, "B", 5, "A", 120000, 6),
            itch("E", 1, minute, 8, 1, 7)]))
        name = self.id().rpartition(".test_")[2]
        self.weir("run", str(RECIPES / f"{name}.sql"), feed, "--time-output=ns", "--format=jsonl", "--output=rows")
        return [tuple(row.values()) for row in self.records("rows")]

    def test_itch_trades(self):
        self.assertEqual([row[1:] for row in self.on_itch()],
                         [("A", 10, 10, 1), ("A", 9, 20, 2), ("A", 11, 30, 4), ("A", 12, 5, 6), ("A", None, 1, 7)])

    def test_itch_bars(self):
        self.assertEqual(self.on_itch(), [(0, "A", 10, 11, 9, 11, 60), (60 * 10**9, "A", 12, 12, 12, 12, 5)])


if __name__ == "__main__":
    unittest.main()
