"""A capture gives the answers of its source: the same bytes and status for any query, however it was recorded."""
import json
import random
import subprocess
import unittest

from harness import PATIENCE, SECONDS, WEIR, CommandTest, column, tumble

ALL = "select * from T"
SKIP = ("--on-error", "skip")

# Each is the JSON that one column may hold.
FAMILIES = {
    "longs": ["1", "-20", "300", "0", "9007199254740993", "-9223372036854775808"],
    "quoted longs": ['"9"', '"100"', '"-3"'],
    "decimals": ["1.5", "2.50", "-0.25", "3", "-0.0", "1e3", "0.30000000000000004", "NaN"],
    "quoted decimals": ['"1.50"', '"10.25"', '"9"', '" 2.5 "'],
    "codes": ['"007"', "12", '"A7"', "12345678901234567890"],
    "strays": ["1", "2", "3", "4.5", "5.5", '"oops"', '"NA"'],
    "words": ['"a"', '"a longer one"', '""', '"NA"', '"caf\\u00e9"', '"x,\\"y\\"\\n"'],
    "bools": ["true", "false", '"TRUE"'],
    "times": ['"2024-03-25 14:30:01"', '"2024-03-25T14:30:02.5+02:00"', '"2024-03-26"'],
    "epochs": ["1711377001.000000001", "1711377002", "1711377003.25"],
    "nested": ['{"k":1}', '{"k": "2", "j": {"i": null}}', "[1, 2]", "7"],
    "nothing": ["null"],
}
QUERIES = ["select {0} from T", "select max({0}), min({0}) from T", "select sum({0}) from T#length(2)",
           "select {0}, count(*) from T group by {0}", "select n from T({0} like '%0%')", "select n from T({0} > 2)",
           "select n from T({0} = '9')", "select n from T({0})", "select n from T({0} is null)",
           "select {0}.k from T", "select {0} || 'x' from T", "select n from T#sort(2, {0})",
           "select cast({0} as double) from T", "select {1} from T"]


def random_source(chance):
    """The text of a table with columns n and ts, and three random ones."""
    families = {name: FAMILIES[chance.choice(list(FAMILIES))] for name in "abc"}
    starts = {name: chance.choice([0, 0, 3]) for name in families}
    rows = [{"n": str(n), "ts": str(1711377000 + n),
             **{name: chance.choice(values) for name, values in families.items()
                if n >= starts[name] and chance.random() < 0.85}} for n in range(8)]
    if chance.random() < 0.6:
        return "".join("{" + ",".join(f'"{key}":{value}' for key, value in row.items()) + "}\n" for row in rows)
    delimiter = chance.choice(",;")

    def cell(value):
        text = json.loads(value) if value.startswith('"') else value
        text = text.replace(".", ",") if delimiter == ";" and text[-1:].isdigit() else text
        return '"' + text.replace('"', '""') + '"' if set(text) & set('"\n' + delimiter) else text
    names = ["n", "ts", *families]
    lines = [names] + [[cell(row.get(name, "")) for name in names] for row in rows]
    return "".join(delimiter.join(line) + "\n" for line in lines)


class Answers(CommandTest):
    def answer(self, *args):
        done = subprocess.run([WEIR, "run", *args], cwd=self.folder, capture_output=True, timeout=PATIENCE)
        return done.returncode, done.stdout

    def record_live(self, text, *args):
        """Sends all but the first row only when the header of the capture is written, and the columns are chosen."""
        (self.folder / "live.weir").unlink(missing_ok=True)
        first = len("".join(text.splitlines(keepends=True)[:1 if text.startswith("{") else 2]))
        weir = self.live(*args)
        weir.send(text[:first])
        self.wait_until(lambda: (self.folder / "live.weir").exists() and (self.folder / "live.weir").stat().st_size)
        weir.send(text[first:])
        weir.stdin.close()
        status, output = weir.end()
        errors = weir.err.rest()
        self.assertEqual(status, 0, errors)
        return output, errors

    def test_random_queries_on_random_sources(self):
        answered = 0
        for seed in range(24):
            chance = random.Random(seed)
            text = random_source(chance)
            for old in self.folder.iterdir():
                old.unlink()  # Overwriting a file can cost a wait for the disk.
            source = self.file("source", text)
            clock = chance.choice([(), ("--time", "ts")])
            self.weir("record", source, *clock, "--output", "file.weir")
            self.weir("run", "select a from T", source, *clock, *SKIP, "--record", "run.weir")
            self.weir("record", "run.weir", "--output", "again.weir")
            captures = ["file.weir", "run.weir", "again.weir"]
            # A pipe's dialect is that of its first row.
            if text.startswith("{"):
                self.record_live(text, "record", *clock, "--output", "live.weir")
                captures.append("live.weir")

            runs = [(ALL,), (tumble(2),), ("select b, c from T", "--schema", "b string, c double")]
            runs += [(query.format(name, name.upper()),) for query in chance.sample(QUERIES, 4) for name in "abc"]
            runs += [] if clock else [(tumble(1, "b"),)]
            for run in runs:
                options = (*run, "--format", "jsonl", "--on-error", chance.choice(["skip", "fail"]))
                expected = self.answer(*options, source, *clock)
                answered += expected[0] == 0
                for capture in chance.sample(captures, 2):
                    self.assertEqual(self.answer(*options, capture), expected, f"{seed} {capture} {options}\n{text}")
        self.assertGreater(answered, 180)

    def test_digits_in_quotes_are_what_each_query_makes_of_them(self):
        self.weir("run", "select q from T", "--record", "day.weir", stdin='{"q":"9","n":1}\n{"q":"100","n":2}\n')
        self.assertEqual(self.weir("run", "select max(q) as m from T", "day.weir").out, "m\n9\n100\n")
        self.assertEqual(self.weir("run", "select n from T(q like '1%')", "day.weir").out, "n\n2\n")

    def test_a_live_capture_gains_columns_and_widens_types(self):
        text = ('{"n":1,"id":null,"note":null}\n{"n":2.5,"id":9007199254740993,"note":"text","late":{"key":true}}\n')
        for args in (("record", "--output", "live.weir"), ("run", "select count(*) from T", "--record", "live.weir")):
            self.record_live(text, *args)
            self.assertEqual(self.weir("run", ALL, "live.weir").out,
                             "n,id,note,late.key\n1.0,,,\n2.5,9007199254740993,text,true\n")
        self.record_live("n,id\n1,\n2.5,A7\n", "record", "--output", "live.weir")
        self.assertEqual(self.weir("run", ALL, "live.weir").out, "n,id\n1.0,\n2.5,A7\n")

    def test_the_recorded_query_replays_as_it_ran_and_others_see_everything(self):
        text = '{"n":1}\n{"n":2.5}\n{"n":"007"}\n{"n":3,"late":1,"later":2}\n'
        for clock in ((), ("--time", "system")):
            live, errors = self.record_live(text, "run", ALL, *SKIP, *clock, "--record", "live.weir")
            self.assertEqual(live, "n\n1\n3\n")
            replay = self.weir("run", ALL, "live.weir")
            self.assertEqual(replay.out, live)
            for said in (errors, replay.err):
                self.assert_has(said, "skipped 2 bad rows")
                self.assertEqual(said.count("leaves out the key 'late'"), 1)
            self.assertEqual(self.weir("run", "select n, later from T", "live.weir").out,
                             "n,later\n1,\n2.5,\n007,\n3,2\n")

    def test_values_far_into_a_capture_count_too(self):
        rows = ['{"n":%d,"s":"%040d"}\n' % (n, n) for n in range(40_000)]
        text = "".join(rows) + '{"n":0.5,"o":{"late":"x"}}\n'
        self.weir("record", self.file("source", text), "--output", "file.weir")
        self.record_live(text, "record", "--output", "live.weir")
        for query in ("select n, o from T(s is null)", "select * from T(n < 1)"):
            expected = self.weir("run", query, "source").out
            for capture in ("file.weir", "live.weir"):
                self.assertEqual(self.weir("run", query, capture).out, expected)

    def test_how_times_were_read_is_recorded(self):
        source = self.file("in.csv", "at,sent\n10.03.2024 02:30,10.03.2024 01:00\n")
        options = ("--time", "at", "--time-format", "%d.%m.%Y %H:%M", "--time-zone", "America/New_York")
        self.weir("record", source, *options, "--output", "day.weir")
        self.assertEqual(self.weir("run", ALL, "day.weir").out, "at,sent\n2024-03-10T07:30:00Z,2024-03-10T06:00:00Z\n")
        self.assertEqual(self.weir("run", tumble(60, "sent"), "day.weir").out,
                         "window_start,n\n2024-03-10T06:00:00Z,1\n")

    def test_captures_share_their_columns_as_their_sources_do(self):
        sources = [self.file("a", "ts;px\n1;1,5\n4;1.000,5\n"), self.file("b", '{"ts":2,"PX":3,"k":"x"}\n')]
        clock = ("--time", "ts", *SECONDS)
        for name, inputs in (("a.weir", sources[:1]), ("b.weir", sources[1:]), ("both.weir", sources)):
            self.weir("record", *inputs, *clock, "--output", name)
        for inputs in ([*sources, *clock], ["both.weir"], ["a.weir", "b.weir"]):
            self.assertEqual(self.weir("run", ALL, *inputs).out, "ts,px,k\n1,1.5,\n2,3.0,x\n4,1000.5,\n")


class Omissions(CommandTest):
    def test_select_all_on_a_pipe_warns_of_a_key_as_it_comes(self):
        weir = self.live("run", ALL)
        weir.send('{"n":1}\n')
        weir.out.expect("n\n1\n")
        weir.send('{"n":2,"late":3}\n')
        weir.err.expect("leaves out the key 'late'")

    def test_rows_of_only_nulls_are_counted_when_written_and_when_read(self):
        for query in (ALL, "select a from T"):
            written = self.weir("run", query, stdin='{"a":"x","b":1}\n{}\n{"a":""}\n{}\n')
            self.assert_has(written.err, "wrote 2 rows of only nulls")
            read = self.weir("run", "select count(*) as n from T", stdin=written.out)
            self.assert_has(read.err, "skipped 2 blank rows")
            self.assertEqual(read.out, column("n", [1, 2]))


if __name__ == "__main__":
    unittest.main()
