"""DBN, and ITCH in files and in packet captures."""
import gzip
import json
import struct
import unittest

from harness import CommandTest
from market_files import (DAY, JULY_1, NO_PRICE, dbn_metadata, dbn_quote, dbn_record, ethernet, ip, itch, itch_listing,
                          mold, pcap, pcapng)

ALL = "select * from T"
ONE = 10**9


class MarketTest(CommandTest):
    def objects(self, query, content, *options, status=0):
        """Without their nulls, and with decimals as they are printed. Standard error is left in `said`."""
        done = self.weir("run", query, self.file("feed", content), "--format=jsonl", "--time-output=ns", *options,
                         status=status)
        self.said = done.err
        rows = [json.loads(line, parse_float=str) for line in done.out.splitlines()]
        return [{name: value for name, value in row.items() if value is not None} for row in rows]

    def column(self, name, content, *options, status=0):
        return [row.get(name) for row in self.objects(f"select {name} from T", content, *options, status=status)]

    def assert_streams(self, name, pieces):
        """Each of `pieces` is bytes for a pipe that stays open, and a value that must then come."""
        weir = self.live("run", f"select {name} from T")
        for piece, value in pieces:
            weir.stdin.write(piece)
            weir.out.expect(value)
        weir.terminate()
        self.assertEqual(weir.end()[1].split(), [name, *(value for _, value in pieces)])


class Dbn(MarketTest):
    HEAD = {"ts_recv": JULY_1, "ts_event": JULY_1 - 1, "rtype": 0, "publisher_id": 2, "instrument_id": 7}
    TRADE = {**HEAD, "action": "T", "side": "B", "depth": 1, "price": "-0.000000001", "size": 3, "flags": 130,
             "ts_in_delta": -5, "sequence": 4_000_000_000}

    def trades(self, *sizes):
        return dbn_metadata("trades") + b"".join(dbn_quote(JULY_1 + size, ONE, size) for size in sizes)

    def test_trades_of_each_version(self):
        for version in (1, 2, 3):
            content = dbn_metadata("trades", version, [("ESU4", 20240701, 20240702, "7")]) + dbn_quote(JULY_1, -1, 3)
            row, = self.objects(ALL, gzip.compress(content))
            self.assertEqual(list(row.items()), [*self.TRADE.items(), ("symbol", "ESU4")])

    def test_a_time_of_day_and_a_null_that_can_match_nothing_are_pointed_out(self):
        self.objects("select size from T where ts_recv < '16:00'", self.trades(1), "--null=1")
        self.assert_has(self.said, "ts_recv::time", "--null is for text")

    def test_books(self):
        for schema, rtype, depth in (("mbp-1", 1, 1), ("tbbo", 1, 1), ("mbp-10", 10, 10), ("bbo-1s", 0xC3, 1)):
            levels = [(n * ONE, NO_PRICE, n + 1, n + 2, n + 3, n + 4) for n in range(depth)]
            wanted = {name: value for name, value in {**self.TRADE, "rtype": rtype}.items()
                      if schema != "bbo-1s" or name not in ("action", "depth", "ts_in_delta")}
            for n in range(depth):
                wanted |= {f"bid_px_0{n}": f"{n}.0", f"bid_sz_0{n}": n + 1, f"ask_sz_0{n}": n + 2,
                           f"bid_ct_0{n}": n + 3, f"ask_ct_0{n}": n + 4}
            content = dbn_metadata(schema) + dbn_quote(JULY_1, -1, 3, rtype=rtype, levels=levels)
            self.assertEqual(self.objects(ALL, content), [wanted])

    def test_orders_keep_every_bit_of_their_ids(self):
        body = struct.pack("<QqIBBccQiI", 2**64 - 2, NO_PRICE, 3, 8, 9, b"R", b"N", JULY_1, 6, 5)
        content = dbn_metadata("mbo") + dbn_record(0xA0, 7, JULY_1 - 1, body)
        self.assertEqual(self.objects(ALL, content, status=1), [])
        self.assert_has(self.said, "--schema 'order_id decimal(38,0)'")
        self.assertEqual(self.objects(ALL, content, "--schema=order_id decimal(38,0)"),
                         [{**self.HEAD, "rtype": 0xA0, "action": "R", "side": "N", "size": 3, "channel_id": 9,
                           "order_id": f"{2**64 - 2}.0", "flags": 8, "ts_in_delta": 6, "sequence": 5}])

    def test_bars_and_a_volume_that_no_long_holds(self):
        content = dbn_metadata("ohlcv-1m") + b"".join(
            dbn_record(0x21, 7, JULY_1, struct.pack("<4qQ", 2, 4, 1, 3, volume)) for volume in (5, 2**63, 6))
        self.assertEqual(self.objects("select open, high, low, close from T", content)[0],
                         {"open": "0.000000002", "high": "0.000000004", "low": "0.000000001", "close": "0.000000003"})
        self.assertEqual(self.column("volume", content, "--on-error=skip"), [5, 6])
        self.assertEqual(self.column("volume", content, status=1), [5])
        self.assert_has(self.said, "9223372036854775808 is too large")

    def test_symbols_go_by_the_day_of_receipt(self):
        terms = [("ESU4", 20240701, 20240702, "7"), ("A LONG OPTION", 20240702, 20240703, "7"),
                 ("NQU4", 20240701, 20240703, "4103")]
        records = b"".join(dbn_quote(JULY_1 + after, 1, 1, instrument) for after, instrument in
                           ((-1, 7), (0, 7), (1, 4103), (DAY - 1, 7), (DAY, 7), (DAY, 8), (2 * DAY, 7)))
        for metadata in (dbn_metadata("trades", 2, terms), dbn_metadata("trades", 2, [
                (found, first, end, asked) for asked, first, end, found in terms], by_id=True)):
            self.assertEqual(self.column("symbol", metadata + records),
                             [None, "ESU4", "NQU4", "ESU4", "A LONG OPTION", None, None])

    def test_a_live_stream(self):
        out = struct.pack("<Q", JULY_1 + 9)
        for version, layout in ((1, "<22s22s20x"), (3, "<x71sx71s16x")):
            def mapping(symbol):
                return dbn_record(0x16, 7, 0, struct.pack(layout, b"ES.c.0", symbol) + out)
            content = (dbn_metadata("mixed", version, ts_out=True) + mapping(b"ESU4") + dbn_quote(JULY_1, 1, 1,
                                                                                                  tail=out)
                       + dbn_record(0x17, 0, 0, bytes(64) + out) + mapping(b"ESZ4")
                       + dbn_quote(JULY_1, 1, 1, rtype=1, levels=[(1, 2, 3, 4, 5, 6)], tail=out))
            self.assertEqual(self.objects("select symbol, ask_sz_00, ts_out from T", content),
                             [{"symbol": "ESU4", "ts_out": JULY_1 + 9},
                              {"symbol": "ESZ4", "ask_sz_00": 4, "ts_out": JULY_1 + 9}])
            self.assert_has(self.said, "1 record")

    def test_on_a_pipe(self):
        content = self.trades(111, 222)
        self.assert_streams("size", [(content[:-20], "111"), (content[-20:], "222")])

    def test_files_merge_and_resume(self):
        odd, even = self.file("odd", self.trades(*range(1, 6000, 2))), self.file("even",
                                                                                 self.trades(*range(2, 6000, 2)))
        self.assertEqual(self.weir("run", "select size from T", odd, even, "--time=ts_recv").out.split()[1:],
                         [str(n) for n in range(1, 6000)])
        for sizes in ((1, 2), (1, 2, 3)):
            self.weir("run", "select sum(size) as n from T", self.file("growing", self.trades(*sizes)), "--state=state",
                      "--output=out.csv")
        self.assertEqual(self.read("out.csv").split(), ["n", "1", "3", "6"])

    def test_damage(self):
        good = self.trades(1)
        for content, rows, saying in (
                (good[:50], [], "cut short at byte 50"), (self.trades(1, 2)[:-1], [1], "cut short"),
                (good + b"\x0c", [1], "cut short"), (good + bytes(48), [1], f"damaged at byte {len(good)}"),
                (good + b"\x0c\x77" + bytes(46), [1], "no record has the type 119"),
                (good + dbn_record(0x21, 7, 0, bytes(40)), [1], "not of the schema trades"),
                (good[:112] + b"\xff" + good[113:], [], "the metadata"), (b"DBN\x04" + good[4:], [], "version 4"),
                (dbn_metadata("definition"), [], "schema definition")):
            self.assertEqual(self.column("size", content, status=1), rows)
            self.assert_has(self.said, "feed", saying)

    def test_a_header_that_starts_like_the_magic_is_text(self):
        self.assertEqual(self.column("DBN", b"DBN\tpx\n1\t2\n"), [1])


def added(shares):
    return itch("A", 1, shares, shares, "B", shares, "ACME", 10000)


class Itch(MarketTest):
    def test_each_message(self):
        order = {"stock": "ACME", "order_ref": 2**40}
        add = {**order, "side": "S", "shares": 3, "price": "429496.7295"}
        cases = [
            ("S", ["O"], {"event_code": "O"}),
            ("A", [2**40, "S", 3, "ACME", 2**32 - 1], add),
            ("F", [2**40, "S", 3, "ACME", 2**32 - 1, "MM"], {**add, "mpid": "MM"}),
            ("P", [2**40, "S", 3, "ACME", 2**32 - 1, 4], {**add, "match_number": 4}),
            ("E", [2**40, 1, 4], {**order, "shares": 1, "match_number": 4}),
            ("C", [2**40, 1, 4, "Y", 5],
             {**order, "shares": 1, "match_number": 4, "printable": "Y", "price": "0.0005"}),
            ("X", [2**40, 1], {**order, "shares": 1}),
            ("U", [2**40, 9, 2, 5], {**order, "new_order_ref": 9, "shares": 2, "price": "0.0005"}),
            ("D", [2**40], order),
            ("Q", [2**33, "ACME", 5, 4, "C"],
             {"shares": 2**33, "price": "0.0005", "match_number": 4, "cross_type": "C"}),
            ("B", [4], {"match_number": 4}),
            ("H", ["ACME", "H", " ", "T12"], {"trading_state": "H", "reason": "T12"}),
            ("Y", ["ACME", "1"], {"reg_sho_action": "1"}),
            ("L", ["MM", "ACME", "Y", "N", "A"],
             {"mpid": "MM", "primary_maker": "Y", "maker_mode": "N", "participant_state": "A"}),
            ("V", [1, 2, 3], {"level_1": "0.00000001", "level_2": "0.00000002", "level_3": "0.00000003"}),
            ("W", ["2"], {"breached_level": "2"}),
            ("K", ["ACME", 9, "A", 5], {"release_time": 9, "release_qualifier": "A", "ipo_price": "0.0005"}),
            ("J", ["ACME", 2, 3, 1, 4],
             {"reference_price": "0.0002", "upper_collar": "0.0003", "lower_collar": "0.0001", "collar_extension": 4}),
            ("h", ["ACME", "Q", "T"], {"market_code": "Q", "halt_action": "T"}),
            ("I", [5, 6, "B", "ACME", 1, 2, 3, "O", "L"],
             {"paired_shares": 5, "imbalance_shares": 6, "imbalance_direction": "B", "far_price": "0.0001",
              "near_price": "0.0002", "reference_price": "0.0003", "cross_type": "O", "price_variation": "L"}),
            ("N", ["ACME", "B"], {"interest_flag": "B"}),
            ("O", ["ACME", "Y", 1, 2, 3, 9, 4, 5],
             {"open_eligible": "Y", "min_price": "0.0001", "max_price": "0.0002", "near_price": "0.0003",
              "near_time": 9,
              "lower_collar": "0.0004", "upper_collar": "0.0005"})]
        locate = {kind: 0 if kind in "SVW" else 300 for kind, _, _ in cases}
        messages = [itch_listing(300, "ACME"),
                    *(itch(kind, locate[kind], DAY - 1, *fields) for kind, fields, _ in cases)]
        for content in (b"".join(messages) + bytes(2), b"".join(bytes(2) + message[2:] for message in messages)):
            listing, *rows = self.objects(ALL, content)
            self.assertEqual((listing["round_lot_size"], listing["issue_subtype"], listing["inverse"]), (100, "Z", "N"))
            for row, (kind, _, wanted) in zip(rows, cases, strict=True):
                head = {"type": kind, "ts": DAY - 1, "stock_locate": locate[kind], "tracking_number": 3}
                own = {name: value for name, value in row.items() if name not in ("order_side", "order_price")}
                self.assertEqual(own, {**head, **({"stock": "ACME"} if locate[kind] else {}), **wanted})

    def test_stock_comes_from_earlier_messages(self):
        content = (itch("D", 2, 0, 1) + itch_listing(2, "EIGHT.WS") + itch("D", 2, 0, 1) + added(1) + itch("D", 1, 0, 1)
                   + itch_listing(2, "BOLT") + itch("D", 2, 0, 1))
        self.assertEqual(self.column("stock", content), [None, "EIGHT.WS", "EIGHT.WS", "ACME", "ACME", "BOLT", "BOLT"])

    def test_an_order_is_known_while_it_rests(self):
        content = (added(5) + itch("E", 1, 0, 5, 2, 1) + itch("U", 1, 0, 5, 6, 3, 20000) + itch("X", 1, 0, 5, 1)
                   + itch("X", 1, 0, 6, 1) + itch("E", 1, 0, 6, 2, 2) + itch("D", 1, 0, 6))
        self.assertEqual(self.column("order_price", content), ["1.0"] * 3 + [None, "2.0", "2.0", None])
        self.assertEqual(self.column("order_side", content), ["B"] * 3 + [None, "B", "B", None])

    def test_many_reads(self):
        self.assertEqual(self.column("shares", gzip.compress(b"".join(map(added, range(5000))))), list(range(5000)))

    def test_on_a_pipe(self):
        self.assert_streams("shares", [(added(111) + added(222)[:1], "111"), (added(222)[1:], "222")])

    def test_damage(self):
        for tail, saying in ((added(2)[:-1], "cut short at byte 75"), (b"\0", "cut short"),
                             (b"\0\x25" + added(2)[2:], "at byte 38 (a message of type 'A' has 36 bytes, not 37)"),
                             (b"\0\0z" + added(2), "no message of ITCH 5.0 has the type 'z'")):
            self.assertEqual(self.column("shares", added(1) + tail, "--on-error=skip", status=1), [1])
            self.assert_has(self.said, saying)
        self.assertEqual(self.column("shares", added(1) + b"\0\2z?" + added(2), "--on-error=skip"), [1, 2])


def numbered(first, count, **options):
    return ethernet(mold(first, [added(n) for n in range(first, first + count)], **options))


class Packets(MarketTest):
    def test_files_and_links(self):
        payload = mold(7, [added(1), added(2)])
        for content in (pcap([ethernet(payload)]), pcap([ethernet(payload, tags=2)], order=">"),
                        gzip.compress(pcapng([ethernet(payload, version=6)])), pcap([ip(payload)], link=101),
                        pcap([bytes(14) + b"\x08\x00" + ip(payload)], link=113),
                        pcap([b"\2\0\0\0" + ip(payload)], link=0),
                        pcap([b"\x08\x00" + bytes(18) + ip(payload)], link=276)):
            self.assertEqual(self.objects("select shares, stock, sequence, ts_recv from T", content),
                             [{"shares": n, "stock": "ACME", "sequence": 6 + n, "ts_recv": JULY_1 + 1000}
                              for n in (1, 2)])
            self.assertEqual(self.said, "")

    def test_gaps_and_duplicates(self):
        frames = [numbered(11, 2), numbered(11, 3), numbered(16, 1), numbered(14, 2), numbered(19, 1), numbered(15, 1),
                  numbered(23, 0), ethernet(b"not a packet of the feed at all"),
                  ethernet(mold(20, [added(1)]), protocol=6)]
        self.assertEqual(self.column("shares", pcap(frames)), [11, 12, 13, 16, 14, 15, 19])
        self.assert_has(self.said, "5 messages", "2 gaps", "17", "3 duplicate", "2 packets")

    def test_packets_with_no_numbers(self):
        self.assertEqual(self.objects("select shares, sequence from T", pcap([ethernet(mold(0, [added(5)]))] * 2)),
                         [{"shares": 5}] * 2)
        self.assertEqual(self.said, "")

    def test_sessions_are_apart(self):
        frames = [numbered(1, 1), ethernet(mold(1, [itch("D", 1, 0, 1)], b"SESSION002")),
                  ethernet(mold(2, [itch("D", 1, 0, 1)]))]
        self.assertEqual(self.column("stock", pcap(frames)), ["ACME", None, "ACME"])

    def test_many_packets(self):
        self.assertEqual(self.column("shares", pcapng([numbered(n, 7) for n in range(1, 2101, 7)])),
                         list(range(1, 2101)))

    def test_on_a_pipe(self):
        content = pcap([numbered(111, 1), numbered(222, 1), numbered(333, 1)])
        size = 16 + len(numbered(1, 1))
        self.assert_streams("shares",
                            [(content[:-size - 9], "111"), (content[-size - 9:-size], "222"), (content[-size:], "333")])

    def test_damage(self):
        content = pcap([numbered(1, 1), numbered(2, 2)[:-9], numbered(4, 1)])
        self.assertEqual(self.column("shares", content, status=1), [1, 2])
        self.assert_has(self.said, "in packet 2, a message is cut short")
        self.assertEqual(self.column("shares", content[:-1], "--on-error=skip", status=1), [1, 2])
        self.assert_has(self.said, "cut short in packet 3")
        for content, saying in ((content[:10], "cut short in its header"), (pcap([], link=105), "802.11"),
                                (pcap([ethernet(b"other")]), "holds no ITCH")):
            self.assertEqual(self.column("shares", content, status=1), [])
            self.assert_has(self.said, saying)


if __name__ == "__main__":
    unittest.main()
