"""What the tests of --state share: trades to read, and a job's files beside those of a run that never stopped."""
import json
import random

from harness import CommandTest

START = 1_700_000_000_000
HEADER = "ts,sym,px,qty\n"
BARS = ("SELECT window_start, sym, COUNT(*) AS n, AVG(px) AS px, SUM(qty) AS qty FROM TABLE(TUMBLE(TABLE T, "
        "DESCRIPTOR(ts), INTERVAL '1' SECOND)) GROUP BY window_start, window_end, sym")
RUNNING = "select ts, sym, sum(qty) as total from T#groupwin(sym)#length(5) group by sym"
STATE = ("--state", "state")
EMIT = ("--on-stop", "emit")
WRITTEN = ("output", "rejects", "record")
COUNTS = ("accepted", "skipped", "filtered", "late", "discarded", "rows", "partial_rows", "unwritten", "failed")


def trades(count, seed=0, flawed=False):
    """Ten milliseconds apart. If `flawed`, a few are late, and a few have a quantity that is no number."""
    chance = random.Random(seed)
    rows = []
    for i in range(count):
        flaw = chance.random() if flawed and i > 10 else 1
        rows.append({"ts": START + 10 * i + seed - (5000 if flaw < 0.01 else 0),
                     "sym": chance.choice(["A", "B", "a symbol with a long name", f"S{i // 500}"]),
                     "px": chance.randint(1, 9999) / 100 + 0.005,
                     "qty": "many" if 0.01 < flaw < 0.02 else chance.randint(1, 99)})
    return rows


def csv(rows, header=HEADER):
    return header + "".join(",".join(map(str, row.values())) + "\n" for row in rows)


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


class JobTest(CommandTest):
    def writing(self, name, options=WRITTEN):
        return [word for option in (*options, "stats") for word in (f"--{option}", f"{name}.{option}")]

    def append(self, name, content):
        with open(self.folder / name, "ab") as file:
            file.write(content.encode() if isinstance(content, str) else content)

    def assert_as_unbroken(self, *args, options=WRITTEN):
        """The files of `writing("job")` are those of one run with `args`."""
        self.weir("run", *args, *self.writing("unbroken", options))
        for option in options:
            wanted, got = ((self.folder / f"{name}.{option}").read_bytes() for name in ("unbroken", "job"))
            self.assertTrue(wanted == got, f"--{option} differs: {len(got)} bytes for {len(wanted)}")
        wanted, got = (self.records(f"{name}.stats")[0] for name in ("unbroken", "job"))
        self.assertGreater(wanted["rows"], 0)
        self.assertEqual({name: got[name] for name in COUNTS}, {name: wanted[name] for name in COUNTS})

    def everything(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
