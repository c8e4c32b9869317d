"""Text that is not a table: FIX, logfmt, JSON after a prefix or in arrays, and --pattern. Also zip."""
import gzip
import io
import json
import unittest
import zipfile

from harness import CommandTest

ALL = "select * from T"


def fix(fields, separator="|"):
    return separator.join(["8=FIX.4.4", "9=0", *fields.split(" "), "10=007", ""])


def zipped(files, method=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


class LogTest(CommandTest):
    def rows(self, query, content, *options):
        """Fractions are as they are printed. What was skipped, and why, is left in `rejects`."""
        done = self.weir("run", query, self.file("log", content), "--format=jsonl", "--on-error=skip",
                         "--rejects=rejects", *options)
        self.rejects = self.read("rejects")
        return [tuple(json.loads(line, parse_float=str).values()) for line in done.out.splitlines()]

    def assert_rejected(self, *causes):
        self.assertEqual(len(self.rejects.splitlines()), len(causes), self.rejects)
        for line, cause in zip(self.rejects.splitlines(), causes):
            self.assertIn(cause, line)

    def assert_resumes(self, query, first, second, wanted, *options):
        """The file grows between two runs."""
        for text in (first, first + second):
            self.weir("run", query, self.file("growing", text), "--state=state", "--output=out.csv", *options)
        self.assertEqual(self.read("out.csv").split(), wanted)


class Fix(LogTest):
    FILLS = ["35=8 55=ACME 31=0.1 32=5", "35=0", "35=8 55=BOLT 31=0.2 32=7"]

    def test_every_separator_and_line_end(self):
        for separator in ("\x01", "|", "^A"):
            for end in ("", "\n", "\r\n"):
                text = "".join(fix(fields, separator) + end for fields in self.FILLS)
                self.assertEqual(self.rows("select `55`, sum(`31`), `32` from T(`35` = '8')", text),
                                 [("ACME", "0.1", 5), ("BOLT", "0.3", 7)])
                self.assert_rejected()

    def test_prices_are_decimals_in_a_capture_too(self):
        self.weir("record", self.file("log", "".join(map(fix, self.FILLS))), "--output=log.weir")
        self.assertEqual(self.weir("run", "select sum(`31`) as s from T emit final", "log.weir").out, "s\n0.3\n")

    def test_digits_are_text_or_a_number_as_the_query_needs(self):
        for value in ("1", "'1'"):
            self.assertEqual(self.rows(f"select `55` from T(`54` = {value})", fix("54=1 55=A") + fix("54=2 55=B")),
                             [("A",)])

    def test_a_price_with_more_places_is_not_rounded(self):
        self.assertEqual(self.rows("select `44` from T", fix("44=1.5") + fix("44=0.000000000125")),
                         [("1.5",), ("0.000000000125",)])

    def test_a_repeated_tag_is_numbered(self):
        self.assertEqual(self.rows("select `269`, `269_2`, `271_2` from T",
                                   fix("269=0 271=5 269=1 271=6") + fix("269=2")),
                         [(0, 1, 6), (2, None, None)])

    def test_raw_data_may_hold_a_whole_message(self):
        inner = fix("35=D")
        self.assertEqual(self.rows("select `213`, `35` from T", fix(f"35=n 212={len(inner)} 213={inner}") * 2),
                         [(inner, "n")] * 2)

    def test_a_prefix_can_be_the_clock(self):
        text = f"20240102-09:30:00.5 : {fix('35=A')}\nCreated session\n20240102-09:30:01 : {fix('35=0')[:-1]} in\n"
        self.assertEqual(self.rows("select _prefix, `35`, _suffix from T", text, "--time=_prefix"),
                         [("2024-01-02T09:30:00.500Z", "A", None), ("2024-01-02T09:30:01Z", "0", "in")])
        self.assert_rejected("no FIX message")

    def test_damage_spoils_one_message(self):
        for end in ("", "\n"):
            messages = [fix("34=1"), fix("34=2")[:-8], fix("34=3"), fix("34=4 oops"), fix("34=5"), fix("34=66")[:-9],
                        fix("34=7"), fix("34=8")[:-3]]
            self.assertEqual(self.rows("select `34` from T", end.join(messages)), [(1,), (3,), (5,), (7,)])
            self.assert_rejected("cut short", "not 'oops", "cut short", "cut short")

    def test_a_cut_field_may_quote_another_message(self):
        text = fix("34=1 58=" + fix("34=9"), "\x01")[:-8] + fix("34=2", "\x01")
        self.assertEqual(self.rows("select `34` from T", text), [(2,)])
        self.assert_rejected("cut short")

    def test_no_line_ends_across_many_chunks(self):
        text = "".join(fix(f"34={n}") for n in range(1, 10001))
        self.assertEqual(self.rows("select count(*), sum(`34`) from T#length_batch(10000)",
                                   gzip.compress(text.encode())),
                         [(10000, 50005000)])

    def test_a_message_on_a_pipe_needs_no_line_end(self):
        weir = self.live("run", "select `55` from T")
        for symbol in ("ACME", "BOLT"):
            weir.send(fix(f"55={symbol}", "\x01"))
            weir.out.expect(symbol)

    def test_resumes_within_a_message(self):
        self.assert_resumes("select sum(`32`) as n from T", fix("32=1") + fix("32=20")[:-9], fix("32=20")[-9:],
                            ["n", "1", "21"])


class Logfmt(LogTest):
    def test_values(self):
        text = ('at=2024-01-02T09:30:00Z msg="a \\"b\\"\\tc" ms=5 url=/x?a=1,b\n'
                '# restarted\nms=7.5 cached msg="C:\\dir" url=\n')
        self.assertEqual(self.rows(ALL, text), [("2024-01-02T09:30:00Z", 'a "b"\tc', "5.0", "/x?a=1,b", None),
                                                (None, "C:\\dir", "7.5", None, True)])

    def test_bad_lines(self):
        text = "starting up now\n" + "n=1 a=b\n" * 4 + 'n=2 msg="cut\n=3\n'
        self.assertEqual(self.rows("select n from T", text), [(1,)] * 4)
        self.assert_rejected("no key=value", "is not closed", "expected key=value")

    def test_tables_that_hold_pairs_stay_tables(self):
        self.assertEqual(self.rows(ALL, "tags\na=1 b=2\na=2 b=3\n"), [("a=1 b=2",), ("a=2 b=3",)])
        self.assertEqual(self.rows(ALL, "sym=A day=2\nts,px\n1,2\n"), [(1, 2)])
        self.assertEqual(self.rows(ALL, f"n,raw\n1,{fix('35=0')}\n"), [(1, fix("35=0"))])
        self.assertEqual(self.rows(ALL, 'n\tbody\n1\t{"a":1}\n2\t{"a":2}\n'), [(1, '{"a":1}'), (2, '{"a":2}')])

    def test_is_followed(self):
        weir = self.live("run", "select sym from T", self.file("log", "sym=ACME px=1\n"), "--follow")
        weir.out.expect("ACME")
        with open(self.folder / "log", "a") as log:
            log.write("px=2 sym=BOLT\n")
        weir.out.expect("BOLT")

    def test_a_capture_has_keys_that_its_run_did_not_use(self):
        self.rows("select a from T", "a=1 b=x\na=2 c\n", "--record=log.weir")
        self.assertEqual(self.weir("run", ALL, "log.weir", "--format=csv").out, "a,b,c\n1,x,\n2,,true\n")


class Json(LogTest):
    def test_prefix(self):
        text = '[1700000000] {"d":{"px":1}}\n1700000001: {"d":{"px":2}}\nconnection lost\n1700000002 {"d":{"px":3}\n'
        for options in ([], ["--input-format=jsonl"]):
            self.assertEqual(self.rows("select _prefix, d.px from T", text, *options),
                             [(1700000000, 1), (1700000001, 2)])
            self.assert_rejected("no JSON object", "the JSON ends")

    def test_arrays_after_a_time(self):
        text = '1700000000.5: [7,{"a":1}]\n1700000001.5: {"c1":8,"b":[2]}\n1700000002.5: [9,[1]\n'
        self.assertEqual(self.rows("select _prefix, c1 from T", text), [("1700000000.5", 7), ("1700000001.5", 8)])
        self.assert_rejected("after the prefix")
        self.assertEqual(self.rows(ALL, "took [5]\ntook [6]\n"), [("took [6]",)])

    def test_text_above_an_array(self):
        for name, array in (("n", '[{"n": 1},\n{"n": 2}]'), ("c1", "[[1],\n[2]]")):
            query = f"select {name} from T"
            self.assertEqual(self.rows(query, "// Monday, all day\n\n" + array), [(1,), (2,)])
            self.assert_rejected()
            self.refused("run", query, self.file("log", "HTTP/2 200\n\n" + array), saying=["--skip-lines 2"])
            self.assertEqual(self.weir("run", query, "log", "--skip-lines=2").out.split(), [name, "1", "2"])
        self.assert_has(self.weir("run", ALL, self.file("log", 'Monday\n["a",1]\n["b",2]\n')).err, "--skip-lines 1")

    def test_rows_that_are_arrays(self):
        rows = [[1, "a]", {"k": 5}, [7, 8]], [2, None]]
        for text in (json.dumps(rows), json.dumps(rows, indent=1), "".join(json.dumps(row) + "\n" for row in rows),
                     "".join(json.dumps([row]) + "\n" for row in rows)):
            self.assertEqual(self.rows("select c1, c2, c3.k, c4[2] from T", text),
                             [(1, "a]", 5, "8"), (2, None, None, None)])
        self.assertEqual(self.rows("select px, c3 from T", "[[1,2,3]]", "--columns=ts,px"), [(2, 3)])

    def test_a_long_array_of_arrays_resumes(self):
        text = json.dumps([[n, [0]] for n in range(20000)])
        self.assert_resumes("select count(*) as n, sum(c1) as s from T#length_batch(20000)", text[:150001],
                            text[150001:],
                            ["n,s", "20000,199990000"])

    def test_damaged_array_of_arrays(self):
        self.assertEqual(self.rows(ALL, '[[1],{"a":1,"b":[2]},[3 4],[5]]'), [(1,), (5,)])
        self.assert_rejected("expected an array", "expected ','")
        done = self.refused("run", ALL, self.file("cut", "[[1],[2],[3"), saying=["cut short"], status=1)
        self.assertEqual(done.out, "c1\n1\n2\n")


class Pattern(LogTest):
    LOG = b"2024-01-02 09:30:00,125 GET caf\xe9 took 5 ms\r\n# a stray line\n2024-01-02 09:30:01,500 PUT b took long \n"

    def test_named_groups_are_columns(self):
        pattern = r"--pattern=(?P<verb>[A-Z]+) (?<path>\S+) (took) (?:(?P<ms>\d+) ms|long)$"
        self.assertEqual(self.rows(ALL, self.LOG, pattern), [("GET", "café", 5), ("PUT", "b", None)])
        self.assert_rejected("does not match --pattern")
        self.refused("run", "select verbs from T", "log", pattern, saying=["'verb'"])

    def test_a_line_may_hold_any_byte(self):
        self.assertEqual(self.rows(ALL, "took 5\0\n", r"--pattern=(?P<ms>\d+)"), [(5,)])

    def test_bad_patterns(self):
        log = self.file("log", self.LOG)
        self.refused("run", ALL, log, "--pattern=(?P<a>", saying=["--pattern: missing )"])
        self.refused("run", ALL, log, "--pattern=(.*)", saying=["no named group"])
        self.refused("run", ALL, log, "--pattern=(?P<a>.)", "--columns=a", saying=["--columns"])

    def test_is_named_when_text_is_no_table(self):
        for text in (self.LOG, "Jan 2 09:30:00 host sshd[7]: session opened\n" * 3):
            self.refused("run", "select ms from T", self.file("log", text), saying=["--pattern"])
            self.assertIn("--pattern", self.weir("describe", "log").err)
        table = "Trades of 2 January 2024\nts,note\n1,a long note with 2 more words\n2,and one with 3 more than that\n"
        self.assertNotIn("--pattern", self.weir("describe", self.file("table", table)).err)


class Zip(LogTest):
    CSV = "n\n" + "".join(f"{n}\n" for n in range(30000))
    COUNT = "select count(*) from T#length_batch(30000)"

    def test_one_file(self):
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            archive = zipped({"día/": "", "día/n.csv": self.CSV, "__MACOSX/día/._n.csv": "?"}, method)
            self.assertEqual(self.rows(self.COUNT, archive), [(30000,)])
        self.assertEqual(self.rows(ALL, zipped({"a.gz": gzip.compress(b"a=1 b=2")})), [(1, 2)])

    def test_on_a_pipe(self):
        for files, status in (({"a": "n\n1\n"}, 0), ({"a": "n\n1\n", "b": "n\n2\n"}, 1)):
            weir = self.live("run", ALL)
            weir.stdin.write(zipped(files))
            weir.stdin.close()
            self.assertEqual(weir.end(), (status, "n\n1\n"))

    def test_refusals(self):
        for files, saying in (({"README": "Read me", "n.csv": self.CSV}, "more than one file, 'README' and 'n.csv'"),
                              ({"[Content_Types].xml": "", "xl/a.xml": ""}, "spreadsheet"), ({}, "holds no file")):
            done = self.refused("run", "select n from T", self.file("a.zip", zipped(files)), saying=[saying], status=1)
            self.assertEqual(done.out, "")

    def test_damage(self):
        archive = zipped({"n.csv": self.CSV})
        self.refused("run", self.COUNT, self.file("a.zip", archive[:-999]), saying=["zip data is cut short"], status=1)
        changed = zipped({"n.csv": self.CSV}, zipfile.ZIP_STORED).replace(b"\n777\n", b"\n778\n")
        self.refused("run", self.COUNT, self.file("a.zip", changed), saying=["a.zip", "CRC"], status=1)


if __name__ == "__main__":
    unittest.main()
