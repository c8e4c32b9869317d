"""JSON arrays: their elements by index, and UNNEST."""
import json
import random
import unittest

from harness import CommandTest

T0 = 1_700_000_000_000
FROM = " FROM T, UNNEST(data) AS d"
PER_SECOND = "SELECT time_bucket(INTERVAL 1 SECOND, d.T) AS t, sum(d.q) AS q" + FROM + " GROUP BY t"


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def trades(*pairs):
    return {"data": [{"T": T0 + ms, "q": q} for ms, q in pairs]}


FEED = jsonl({"op": "subscribed"}, trades((100, 1), (1200, 2)), {"data": []}, trades((1300, 4), (2500, 8)))
SECONDS = [(T0, 1), (T0 + 1000, 6), (T0 + 2000, 8)]
BOOK = jsonl({"ts": T0, "sym": "A", "bids": [["10.50", "1"], ["10.25", "2"]], "asks": [["11.00", "4"]]},
             {"ts": T0 + 1000, "sym": "B", "bids": [], "asks": [["21.00", "8"]]})


class ArrayTest(CommandTest):
    def run_query(self, query, *args, stdin=""):
        done = self.weir("run", query, "--format=jsonl", *args, stdin=stdin)
        self.objects = [json.loads(line) for line in done.out.splitlines()]
        self.err = done.err
        return [tuple(row.values()) for row in self.objects]

    def rows(self, query, text, *options):
        """The same must come of a file, a pipe, workers, a replay and a capture that was made with no query."""
        self.file("in", text)
        piped = self.run_query(query, "--record=run.weir", "--workers=2", *options, stdin=text)
        self.weir("record", "in", "--output=plain.weir")
        others = [piped, self.run_query(query, "run.weir"), self.run_query(query + " ", "run.weir"),
                  self.run_query(query, "plain.weir", *options)]
        rows = self.run_query(query, "in", *options)
        self.assertEqual([repr(other) for other in others], [repr(rows)] * len(others))
        return rows

    def assert_rows(self, query, text, wanted, *options):
        self.assertEqual(repr(self.rows(query, text, *options)), repr(wanted))


class Indexes(ArrayTest):
    def test_elements_are_text_and_null_where_there_is_none(self):
        wanted = {"a[1]": "1.50", "a[2]": 'é"\n', "a[3]": None, "a[4]": "[7, [8]]", "a[4][2][1]": "8",
                  "a[4][1]::long + 1": 8, "a[5].px": "2", "a[5].Px": "1", "a[5]['PX']": "1", "a[5].in.x": "true",
                  "a[5].no": None, "a[6]": "", "a[7]": None, "a[0]": None, "a[-2].px": "2", "a[-7]": None,
                  "a[n]": 'é"\n', "a[1][1]": None, "a[1].x": None, "s[1]": None, "none[1]": None, "a[null]": None,
                  "len(a)": 6, "len(a[4])": 2, "len(e)": 0, "len(s)": 4, "len(none)": None}
        record = ('{"a": [1.50, "\\u00e9\\"\\n", null, [7, [8]], {"Px": 1, "px": 2, "in": {"x": true}}, ""], '
                  '"n": 2, "s": "[é,]", "e": [ ], "none": null}\n')
        row, = self.rows(f"SELECT {', '.join(wanted)} FROM T", record)
        self.assertEqual(dict(zip(wanted, row)), wanted)


class Digits(ArrayTest):
    def test_digits_that_a_text_function_takes_are_text(self):
        self.assert_rows("WITH a AS (SELECT zip AS code, px, n FROM T) "
                         "SELECT substr(code, 1, n), length(px), code || '!', n FROM a",
                         "zip,px,n\n10115,1.50,2\n", [("10", 4, "10115!", 2)])

    def test_a_column_that_orders_rows_stays_a_number(self):
        for query in ("SELECT upper(n) FROM T ORDER BY n", "SELECT upper(n), n AS k FROM T ORDER BY k DESC",
                      "SELECT upper(n), n FROM T ORDER BY 2", "SELECT n, upper(n) FROM T ORDER BY ALL",
                      "SELECT n FROM T UNION ALL SELECT n FROM T WHERE n LIKE '1%' ORDER BY n",
                      "SELECT upper(n), rank() OVER (PARTITION BY date_trunc('day', ts) ORDER BY n) FROM T"):
            with self.subTest(query):
                self.refused("run", query, stdin=f"ts,n\n{T0},9\n{T0},10\n", saying=["needs strings"])

    def test_an_amount_stays_a_number(self):
        self.refused("run", "select max(px), length(px) from T", stdin="px\n9\n10\n", saying=["length needs strings"])


class Unnest(ArrayTest):
    def test_keys_are_typed_as_those_of_records_are(self):
        text = jsonl({"id": 1, "data": [{"p": "1.5", "n": 2, "ok": True, "at": "2024-01-02T03:04:05Z", "in": {"x": 7}},
                                        {"p": "2", "N": 9}, None, 5]})
        self.assert_rows("SELECT id, d.p, d.n, d.ok, d.at + 1 sec AS later, D.IN.x, d['N'] AS big" + FROM, text,
                         [(1, 1.5, 2, True, "2024-01-02T03:04:06Z", 7, None), (1, 2.0, None, None, None, None, 9),
                          *[(1,) + (None,) * 6] * 2])
        self.assertEqual(list(self.objects[0])[:4], ["id", "p", "n", "ok"])

    def test_spellings(self):
        for clause in (", UNNEST(data) d", " CROSS JOIN UNNEST(T.data) AS d", ", LATERAL unnest(DATA) AS t(d)"):
            self.assert_rows("SELECT d * 2 FROM T" + clause, '{"data": [1, 2]}\n', [(2,), (4,)])

    def test_stars_and_names(self):
        text = jsonl({"k": "A", "data": [{"k": 1, "v": 2}]})
        for items, wanted in (("*", {"k": "A", "data": '[{"k": 1, "v": 2}]', "d": '{"k": 1, "v": 2}'}),
                              ("d.*", {"k": 1, "v": 2}), ("k, d.k, d.v", {"k": "A", "d.k": 1, "v": 2})):
            self.rows("SELECT " + items + FROM, text)
            self.assertEqual(self.objects, [wanted])

    def test_an_index_is_text_unless_the_query_needs_a_number(self):
        self.assert_rows("SELECT b[1], b[2] * 2, b[3], b[-1], len(b) FROM T, UNNEST(bids) b WHERE b[1]::double > 10.3",
                         BOOK, [("10.50", 2, None, "1", 2)])

    def test_a_schema_names_them_by_alias_or_by_array(self):
        for schema in ("d.q double", "data[].q double"):
            self.assert_rows("SELECT d.q" + FROM, jsonl(trades((0, 1))), [(1.0,)], "--schema", schema)
        self.assertEqual(self.run_query("SELECT * FROM T", "run.weir"), [(json.dumps(trades((0, 1))["data"]),)])

    def test_a_record_with_no_element_is_filtered_and_moves_the_clock(self):
        text = jsonl({"ts": T0, "data": [1]}, {"ts": T0 + 1, "data": None}, {"ts": T0 + 2},
                     {"ts": T0 + 1000, "data": []})
        self.assert_rows("SELECT time_bucket(INTERVAL 1 SECOND, ts) AS t, sum(d)" + FROM + " GROUP BY t", text,
                         [(T0, 1)], "--on-stop=discard", "--stats=stats")
        stats, = self.records("stats")
        self.assertEqual((stats["accepted"], stats["filtered"]), (4, 3))

    def test_arrays_that_are_all_empty_give_no_rows(self):
        self.assert_rows(PER_SECOND, '{"data": []}\n', [], "--time-unit=ms")

    def test_nested_keys_nested_arrays_and_products(self):
        text = jsonl({"msg": {"data": [{"k": "A", "xs": [1, 2]}, {"k": "B"}, {"k": "C", "xs": [3]}]}, "ys": [5, 6]})
        self.assert_rows("SELECT d.k, x FROM T, UNNEST(msg.data) d, UNNEST(d.xs) x", text,
                         [("A", 1), ("A", 2), ("C", 3)])
        self.assert_rows("SELECT a, b FROM T, UNNEST(ys) a, UNNEST(ys) b", text, [(5, 5), (5, 6), (6, 5), (6, 6)])
        self.assert_rows("SELECT y, x FROM T, UNNEST(ys) y, UNNEST(msg.data[3].xs) x", text, [(5, "3"), (6, "3")])

    def test_arrays_in_cells_of_csv(self):
        text = f'k,data\nA,"[{{""T"": {T0}, ""q"": 1.5}}]"\nB,\nC,NA\nD,[]\n'
        self.assert_rows(PER_SECOND, text, [(T0, 1.5)])

    def test_one_input_can_be_read_in_several_ways(self):
        self.assert_rows("SELECT 'bid' AS side, l[2]::long AS n FROM T, UNNEST(bids) l UNION ALL "
                         "SELECT 'ask', l[2]::long FROM T, UNNEST(asks) l UNION ALL SELECT sym, 0 FROM T", BOOK,
                         [("bid", 1), ("bid", 2), ("ask", 4), ("A", 0), ("ask", 8), ("B", 0)])

    def test_the_column_of_a_stage_gives_text(self):
        self.assert_rows("WITH s AS (SELECT time_bucket(INTERVAL 1 SECOND, ts) AS t, last(asks) AS asks FROM T "
                         "GROUP BY t) SELECT t, max(a[1]) AS px, sum(a[2]::long) AS n FROM s, UNNEST(asks) a "
                         "GROUP BY t", BOOK, [(T0, "11.00", 4), (T0 + 1000, "21.00", 8)])
        self.assert_rows("SELECT d.q FROM (SELECT * FROM T) s, UNNEST(s.data) d LIMIT 3", FEED,
                         [("1",), ("2",), ("4",)])

    def test_a_later_element_can_widen_a_type(self):
        self.file("in", jsonl({"data": [{"q": 1}] * 1000}) * 120 + jsonl({"data": [{"q": 0.5}]}))
        self.assertEqual(self.run_query("SELECT sum(d.q)" + FROM + " EMIT FINAL", "in"), [(120_000.5,)])

    def test_long_arrays_keep_their_long_text(self):
        rng = random.Random(1)
        groups = [{"name": f"group number {i}", "xs": [f"value number {rng.randrange(99)}" for _ in range(size)]}
                  for i, size in enumerate((3000, 0, 1, 100_000, 1024))]
        self.file("in", jsonl({"data": groups}))
        wanted = [(group["name"], x) for group in groups for x in group["xs"]]
        for source in ("T", "(SELECT data FROM T) s"):
            query = f"SELECT d.name, x FROM {source}, UNNEST(data) d, UNNEST(d.xs) x"
            self.assertTrue(self.run_query(query, "in") == wanted)


class Times(ArrayTest):
    def test_an_element_can_have_the_time(self):
        self.assert_rows(PER_SECOND, FEED, SECONDS)
        self.assert_rows("WITH s AS (SELECT d.T AS at, d.q" + FROM + ") "
                         "SELECT time_bucket(INTERVAL 1 SECOND, at) AS t, sum(q) FROM s GROUP BY t", FEED, SECONDS)
        self.assert_rows("WITH s AS (SELECT d.*" + FROM + ") SELECT window_start, sum(q) FROM "
                         "TUMBLE(TABLE s, DESCRIPTOR(T), INTERVAL '1' SECOND) GROUP BY window_start", FEED, SECONDS)
        self.assert_rows("SELECT sum(q) FROM (SELECT d.q" + FROM + ")#time_batch(1 sec)", FEED, [(1,), (6,), (8,)],
                         "--time=d.T")
        self.assertEqual(len(self.run_query("SELECT * FROM T", "run.weir")), 4)

    def test_so_can_an_index_or_a_date(self):
        for time in ("d[1]", "d[1]::long"):
            self.assert_rows(f"SELECT time_bucket(INTERVAL 1 SECOND, {time}) AS t, count(*)" + FROM + " GROUP BY t",
                             jsonl({"data": [[T0, 1], [T0 + 5, 1], [T0 + 1000, 1]]}), [(T0, 2), (T0 + 1000, 1)])
        self.assert_rows(PER_SECOND, jsonl({"data": [{"T": "2024-01-02T03:04:05.5Z", "q": 1}]}),
                         [("2024-01-02T03:04:05Z", 1)])
        self.run_query("SELECT * FROM T", "run.weir")
        self.assertEqual(list(self.objects[0]), ["data"])

    def test_a_window_closes_while_the_pipe_is_open(self):
        process = self.live("run", PER_SECOND)
        process.send(FEED)
        process.out.expect(f"{T0 + 1000},6\n")

    def test_each_element_is_late_or_bad_by_itself(self):
        text = FEED + jsonl(trades((50, 16), (2600, 32), (2700, "many")), {"data": [{"q": 1}]}, {"data": {"q": 1}})
        self.assert_rows(PER_SECOND, text, [*SECONDS[:2], (T0 + 2000, 40)], "--schema=d.q long", "--on-error=skip",
                         "--rejects=rejects", "--stats=stats")
        stats, = self.records("stats")
        self.assertEqual((stats["late"], stats["skipped"]), (1, 3))
        rejects = self.records("rejects")
        self.assertEqual([reject["line"] for reject in rejects], [5, 5, 6, 7])
        self.assertIn(json.dumps({"T": T0 + 50, "q": 16}), rejects[0].values())
        self.refused("run", PER_SECOND, "in", "--schema=d.q long", status=1,
                     saying=["line 5, column data[].q: in element 3, 'many' is not a number"])

    def test_elements_are_merged_with_other_inputs_by_their_own_times(self):
        self.file("trades", FEED)
        self.file("quotes", f"ts,bid\n{T0},7\n{T0 + 500},8\n{T0 + 2000},9\n")
        self.file("lots", "q,size\n1,odd\n2,round\n8,block\n")
        inputs = "--input=trades=trades", "--input=quotes=quotes", "--lookup=lots=lots"
        for source in ("trades t, UNNEST(data) d ASOF JOIN quotes ON d.T >= quotes.ts JOIN lots ON lots.q = d.q",
                       "(SELECT d.* FROM trades, UNNEST(data) d) d ASOF JOIN quotes ON d.T >= quotes.ts "
                       "JOIN lots USING (q)"):
            query, wanted = f"SELECT d.q, bid, size FROM {source}", [(1, 7, "odd"), (2, 8, "round"), (8, 9, "block")]
            self.assertEqual(self.run_query(query, *inputs, "--record=both.weir"), wanted)
            self.assertEqual(self.run_query(query, "both.weir"), wanted)

    def test_files_are_merged_by_the_times_of_elements(self):
        self.file("a", jsonl(trades((100, 1), (2500, 8))))
        self.file("b", jsonl(trades((1200, 2), (1300, 4))))
        self.assertEqual(self.run_query(PER_SECOND, "a", "b"), SECONDS)

    def test_after_a_join(self):
        self.file("book", BOOK)
        self.file("tags", jsonl({"sym": "A", "tags": ["x", "y"]}))
        for query, wanted in (
                ("SELECT sym, tag FROM T JOIN ref USING (sym), UNNEST(tags) tag", [("A", "x"), ("A", "y")]),
                ("SELECT tag FROM T, ref, UNNEST(ref.tags) tag WHERE T.sym = ref.sym AND tag > 'x'", [("y",)]),
                ("SELECT b[2] + 1 FROM T JOIN ref USING (sym), UNNEST(T.bids) b", [(2,), (3,)])):
            self.assertEqual(self.run_query(query, "book", "--lookup=ref=tags"), wanted)


class Refusals(ArrayTest):
    def test_queries(self):
        self.file("in", jsonl({"ts": T0, **trades((0, 1))}))
        for query, saying in (
                ("SELECT d.qq" + FROM, "no element of data has the key 'qq'; did you mean 'q'?"),
                ("SELECT d.q FROM T, UNNEST(dta) d", "unknown column 'dta'; did you mean 'data'?"),
                ("SELECT data[1.5] FROM T", "'[]' needs a whole number"),
                ("SELECT unnest(data) FROM T", "write FROM T, UNNEST(data) AS d"),
                ("SELECT d FROM UNNEST(data) d", "needs a stream before it"),
                ("SELECT d FROM T LEFT JOIN UNNEST(data) d ON true", "UNION ALL"),
                ("SELECT d FROM T#length(2), UNNEST(data) d", "put the window after it"),
                ("SELECT d FROM T, UNNEST(ts + 1) d", "needs a JSON array"),
                ("SELECT d" + FROM + ", UNNEST(data) d", "two UNNESTs are named 'd'"),
                ("SELECT d.* FROM (SELECT data FROM T) s, UNNEST(data) d", "name those to select"),
                (PER_SECOND.replace("FROM T", "FROM (SELECT * FROM T) s"), "UNNEST in the select that reads the input"),
                (PER_SECOND + " UNION ALL SELECT ts, 0 FROM T", "--input NAME=FILE")):
            with self.subTest(query):
                self.refused("run", query, "in", saying=[saying])
        self.refused("run", "SELECT d.q" + FROM, "in", "--time=d.when", saying=["data[].T, data[].q\n"])

    def test_values_that_are_not_arrays(self):
        for cell, saying in (("7", "'7' is none"), ('"[1, 2"', "ends where ',' or ']' should come"),
                             ("[a]", "bad JSON at byte 2"), ("[1] x", "expected nothing more")):
            with self.subTest(cell):
                text = f"k,data\nA,[1]\nB,{cell}\n"
                done = self.refused("run", "SELECT d" + FROM, stdin=text, status=1,
                                    saying=["line 3, column data", saying])
                self.assertEqual(done.out, "d\n1\n")
                self.refused("run", "SELECT d FROM (SELECT data FROM T) s, UNNEST(data) d", "--schema=data string",
                             stdin=text, status=1, saying=[saying])


if __name__ == "__main__":
    unittest.main()
