"""The command on a real broker. $WEIR is the command, and tests/tools must be in $PYTHONPATH.

What a query should give is what it gives on a file of the same events.
"""
import collections
import json
import os
import pathlib
import random
import re
import signal
import subprocess
import time
import unittest
import zlib

from cluster import Broker
from harness import PATIENCE, WEIR, CommandTest

TO_THE_END = ("--kafka", "enable.partition.eof=true")
BRISK = ("--kafka", "session.timeout.ms=2000", "--kafka", "heartbeat.interval.ms=200")
JSON = ("--format", "jsonl")
MOVING = "select sym, n, sum(px) as total from T#groupwin(sym)#length(7) group by sym"
BARS = """SELECT sym, window_start, COUNT(*) AS trades, SUM(px) AS total
          FROM TABLE(TUMBLE(TABLE T, DESCRIPTOR(ts), INTERVAL '1' SECOND)) GROUP BY sym, window_start, window_end"""
GLOBAL = "select n, sum(qty) as total from T#length(5)"

# Preloaded, it names each file that is synced.
SHOW_SYNCS = r"""
#include <stdio.h>
#include <stdlib.h>

int fsync(int descriptor) {
  char link[64], path[4096];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (realpath(link, path)) fprintf(stderr, "synced %s\n", path);
  return 0;
}
"""


def setUpModule():
    global broker
    broker = unittest.enterModuleContext(Broker())


def trades(count, symbols=12):
    chance = random.Random(count)
    return [{"ts": 1_700_000_000_000 + 10 * n, "n": n, "sym": f"S{chance.randrange(symbols)}",
             "px": chance.randrange(10_000) / 100, "qty": chance.randrange(9)} for n in range(count)]


def partition_of(key, partitions=4):
    return zlib.crc32(key.encode()) % partitions


def by_symbol(lines):
    """The order of each symbol's rows is fixed, and no other."""
    groups = collections.defaultdict(list)
    for line in lines:
        groups[json.loads(line)["sym"]].append(line)
    return groups


class KafkaTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.name = self.id().rsplit(".", 1)[1]
        self.input, self.output = f"{self.name}-in", f"{self.name}-out"
        self.source, self.sink = (f"kafka://{broker.address}/{topic}" for topic in (self.input, self.output))

    def events_file(self, events):
        return self.file("events.jsonl", "".join(json.dumps(event) + "\n" for event in events))

    def expected(self, query, events, *options):
        return self.weir("run", query, self.events_file(events), *JSON, *options).out.splitlines()

    def start(self, *args):
        """Its messages go to the file `log`."""
        with (self.folder / "log").open("a") as log:
            process = self.enterContext(subprocess.Popen([WEIR, "run", *args], cwd=self.folder, stderr=log))
        self.addCleanup(process.kill)
        return process

    def kill(self, process):
        self.assertIsNone(process.poll(), self.read("log"))
        process.kill()
        process.wait()

    def stop(self, *processes):
        for process in processes:
            process.terminate()
        for process in processes:
            self.assertEqual(process.wait(PATIENCE), -signal.SIGTERM, self.read("log"))
        self.assertNotIn("error:", self.read("log"))

    def await_rows(self, count, topic=None):
        def have_come():
            self.assertNotIn("error:", self.read("log"))
            return len(broker.rows(topic or self.output)) >= count
        self.wait_until(have_come)

    def assert_rows(self, found, expected):
        self.assertEqual(len(found), len(expected))
        self.assertTrue(by_symbol(found) == by_symbol(expected))


class OneProcess(KafkaTest):
    def test_partitions_are_merged_by_time(self):
        events = trades(3000)
        # Each transaction leaves offsets with no message.
        for part in (events[:1000], events[1000:]):
            broker.write(self.input, part, "-X", f"transactional.id={self.name}")
        done = self.weir("run", GLOBAL, self.source, "--time", "ts", *JSON, *TO_THE_END)
        self.assertEqual(done.out.splitlines(), self.expected(GLOBAL, events))

    def test_topic_joins_a_file_and_a_lookup_and_follows_a_file(self):
        events = trades(400)
        broker.write(self.input, events[200:])
        quotes = "".join(f"{event['ts'] - 1},{event['sym']},{event['n']}\n" for event in events[::3])
        query = "SELECT n, bid, lot FROM trades t ASOF JOIN quotes q USING (sym, ts) JOIN lots USING (sym)"
        others = ("--input", "quotes=" + self.file("q.csv", "ts,sym,bid\n" + quotes),
                  "--lookup", "lots=" + self.file("l.csv", "sym,lot\nS1,10\nS2,20\n"))
        expected = self.expected(query, events, *others)
        done = self.weir("run", query, "--input", "trades=" + self.events_file(events[:200]),
                         "--input", "trades=" + self.source, *others, *JSON, *TO_THE_END)
        self.assertGreater(len(expected), 20)
        self.assertEqual(done.out.splitlines(), expected)

    def test_rows_are_keyed_by_the_key(self):
        events = trades(40)
        cases = [("SELECT sym AS s, n FROM (select sym, n, sum(px) from T#groupwin(sym)#length(2) group by sym)",
                  lambda row: row["s"]),
                 ("select qty, sym, count(*) from T group by sym, qty", lambda row: f'["{row["sym"]}",{row["qty"]}]'),
                 (GLOBAL, lambda row: "NULL")]
        for number, (query, key_of) in enumerate(cases):
            with self.subTest(query):
                expected = self.expected(query, events)
                self.weir("run", query, "events.jsonl", "--output", f"{self.sink}{number}")
                messages = broker.messages(f"{self.output}{number}")
                self.assertCountEqual([(key, text) for _, key, text in messages],
                                      [(key_of(json.loads(text)), text) for text in expected])
        self.assertEqual([text for _, _, text in messages], expected)

    def test_quiet_partitions_hold_up_only_a_merge_with_no_idle(self):
        broker.write_texts(self.input, 2, [json.dumps(event) for event in trades(3)])
        for options in (("--time", "ts", "--idle", "50ms"), ()):
            self.assertEqual(self.weir("run", "select n from T limit 3", self.source, *options).out, "n\n0\n1\n2\n")
        waiting = self.live("run", "select n from T", self.source, "--time", "ts")
        waiting.err.expect("is quiet, and the merge by time holds back the others")

    def test_bad_messages_are_named(self):
        texts = ['{"n":1}', "nonsense", '{\n  "n": 2\n}', '{"n":"x"}', "# no comment", '{"n":3}\n{"n":4}', '{"n":5}']
        broker.write_texts(self.input, 1, texts[:2], "-X", f"transactional.id={self.name}")
        broker.write_texts(self.input, 1, texts[2:])
        run = ("run", "select n + 0 as n from T", self.source, *TO_THE_END)
        for mode in ((), ("--group", self.name)):
            with self.subTest(mode):
                done = self.refused(*run, *mode, status=1, saying=[f"{self.source}, partition 1, offset 1: "])
                self.assertEqual(done.out, "n\n1\n")
                done = self.weir(*run, *mode, "--on-error", "skip", "--rejects", f"{len(mode)}.jsonl")
                self.assertEqual(done.out, "n\n1\n2\n5\n")
                self.assertEqual([(one["file"], one["partition"], one["offset"])
                                  for one in self.records(f"{len(mode)}.jsonl")],
                                 [(self.source, 1, offset) for offset in (1, 4, 5, 6)])

    def test_types_come_from_the_first_message_alone(self):
        texts = ["[", '{"hello":1}', '{"ts":1700000000,"px":1}', '{"ts":1700000001,"px":1.5}']
        broker.write_texts(self.input, 0, texts)
        run = ("run", "select sum(px) as total from T", self.source, "--time", "ts", "--on-error", "skip", *TO_THE_END)
        self.assertEqual(self.weir(*run).out, "total\n1\n")
        self.assertEqual(self.weir(*run, "--schema", "px double").out, "total\n1.0\n2.5\n")

    def test_state_gives_each_row_once_through_kills(self):
        events = trades(6000)
        state = ("--time", "ts", "--checkpoint-every", "100ms", "--state")
        to_topic = (GLOBAL, self.source, *state, "one", "--output", self.sink)
        to_file = (GLOBAL, self.source, *state, "other", "--output", "rows", *JSON)
        for end in range(1500, 6001, 1500):
            processes = [self.start(*to_topic), self.start(*to_file)]
            broker.write(self.input, events[end - 1500:end - 700])
            self.await_rows(end - 1400)
            broker.write(self.input, events[end - 700:end])
            for process in processes:
                self.kill(process)
        for _ in range(2):
            self.weir("run", *to_topic, *TO_THE_END)
            self.weir("run", *to_file, *TO_THE_END)
        expected = self.expected(GLOBAL, events)
        self.assertTrue(broker.rows(self.output) == expected)
        self.assertTrue(self.read("rows").splitlines() == expected)

    def test_only_the_loss_of_unread_messages_fails_a_job(self):
        run = ("run", "select n from T", self.source, "--state", "state", *JSON, *TO_THE_END)
        broker.write_texts(self.input, 0, ['{"n":0}', '{"n":1}'])
        self.weir(*run)
        broker.write_texts(self.input, 0, ['{"n":2}'])
        broker.delete_before(self.input, 0, 2)
        self.assertEqual(self.weir(*run).out, '{"n":2}\n')
        broker.write_texts(self.input, 0, ['{"n":3}', '{"n":4}'])
        broker.delete_before(self.input, 0, 4)
        self.refused(*run, status=1, saying=["partition 0 does not have offset 3"])
        self.assertEqual(self.weir(*run, "--kafka", "auto.offset.reset=earliest").out, '{"n":4}\n')

    def test_finished_job_sends_its_partial_rows_once(self):
        expected = self.expected(BARS, trades(250))
        for _ in range(2):
            self.weir("run", BARS, "events.jsonl", "--output", self.sink, "--state", "state", "--on-stop", "emit")
        self.assert_rows(broker.rows(self.output), expected)

    def test_stop_that_could_not_be_sent_is_sent_once(self):
        query = "select sym from T#length_batch(5)"
        expected = self.expected(query, [{"sym": "a"}, {"sym": "b" * 5000}, {"sym": "c"}])
        run = ("run", query, "events.jsonl", "--output", self.sink, "--state", "state", "--on-stop", "emit")
        self.refused(*run, "--kafka", "message.max.bytes=2000", status=1, saying=["too large"])
        for _ in range(2):
            self.weir(*run)
        self.assert_rows(broker.rows(self.output), expected)

    def test_login_that_is_turned_down_fails_the_run(self):
        config = "security.protocol=sasl_plaintext\nsasl.mechanism=PLAIN\nsasl.username=me-too\nsasl.password=sesame\n"
        done = self.refused("run", GLOBAL, self.source, "--kafka-config", self.file("config", config), status=1,
                            saying=["SASL"])
        self.assertNotIn("sesame", done.err)

    def test_capture_replays_a_topic_and_holds_no_secret(self):
        broker.write(self.input, trades(100))
        config = self.file("config", "# Unused here.\nsasl.password = open-sesame\nssl.key.password=abracadabra")
        done = self.weir("run", GLOBAL, self.source, "--time", "ts", *TO_THE_END, "--kafka-config", config,
                         "--kafka", "debug=all", "--record", "day.weir", "--stats", "stats", "--state", "state")
        self.assertEqual(self.weir("run", GLOBAL, "day.weir").out, done.out)
        self.assertEqual(len(done.out.splitlines()), 101)
        written = [path.read_bytes() for path in self.folder.rglob("*") if path.is_file() and path.name != config]
        self.assertIn("sasl.password", done.err)
        for content in (done.stderr, *written):
            self.assertNotRegex(content, b"open-sesame|abracadabra")

    def test_row_that_is_too_large_fails_the_run(self):
        events = self.events_file([{"text": "x" * 1_100_000}])
        for state in ((), ("--state", "state")):
            self.refused("run", "select * from T", events, "--output", self.sink, *state, status=1,
                         saying=[self.output, "too large"])


class Group(KafkaTest):
    def test_three_processes_with_kills_and_a_broker_restart(self):
        """Two groups run at once, to share the restart: one keeps its state in Kafka, and one in a directory.

        So does a lone process, whose transactions time out while the broker is away.
        """
        events = trades(24_000)
        outputs = {self.output: (), self.output + "2": ("--state", "state")}
        commands = [(MOVING, self.source, "--group", topic, "--output", f"kafka://{broker.address}/{topic}", *BRISK,
                     "--checkpoint-every", "700ms", *state) for topic, state in outputs.items()]
        broker.write(self.input, events[:2000])
        groups = [[self.start(*command) for _ in range(3)] for command in commands]
        lone = self.start(MOVING, self.source, "--state", "lone", "--output", self.sink + "3",
                          "--kafka", "transaction.timeout.ms=2000")
        topics = [*outputs, self.output + "3"]
        for turn, begin in enumerate(range(2000, 24_000, 4400)):
            for topic in topics:
                self.await_rows(begin, topic)
            for step in range(begin, begin + 4400, 1100):
                broker.write(self.input, events[step:step + 1100])
            if turn == 2:
                broker.restart()
                continue
            time.sleep(random.uniform(0, 0.1))
            for group, command in zip(groups, commands):
                self.kill(group[turn % 3])
                group[turn % 3] = self.start(*command)
        for topic in topics:
            self.await_rows(len(events), topic)
        self.stop(*groups[0], *groups[1], lone)
        for topic in topics:
            self.assert_rows(broker.rows(topic), self.expected(MOVING, events))
        self.assert_has(self.read("log"), "partitioned by sym", "Connection refused", "retrying")

    def test_process_that_was_paused_adds_nothing(self):
        events = trades(3000)
        command = (MOVING, self.source, "--group", self.name, "--output", self.sink, *BRISK)
        broker.write(self.input, events[:1000])
        paused = self.start(*command)
        self.await_rows(1000)
        paused.send_signal(signal.SIGSTOP)
        broker.write(self.input, events[1000:2000])
        other = self.start(*command)
        self.await_rows(2000)
        paused.send_signal(signal.SIGCONT)
        self.stop(other)
        broker.write(self.input, events[2000:])
        self.await_rows(3000)
        self.stop(paused)
        self.assert_rows(broker.rows(self.output), self.expected(MOVING, events))

    def test_windows_outlive_a_stop_unless_it_emits_them(self):
        events = trades(1500)
        run = ("run", BARS, self.source, "--group", self.name, "--output", self.sink, "--meta", *TO_THE_END)
        broker.write(self.input, events[:750])
        self.weir(*run, "--workers", "2")
        broker.write(self.input, events[750:])
        for _ in range(2):
            self.weir(*run, "--on-stop", "emit")
        # Each partition has a clock of its own.
        found, expected = ([re.sub(r'"_time":\d+,', "", row) for row in rows]
                           for rows in (broker.rows(self.output), self.expected(BARS, events, "--meta")))
        self.assert_rows(found, expected)

    def test_each_partition_reads_a_lookup_once(self):
        events = trades(200, symbols=2)  # Some partitions stay empty.
        query = "SELECT sym, sum(px * lot) AS total FROM T JOIN lots USING (qty) GROUP BY sym"
        lookup = ("--lookup", "lots=" + self.file("lots.csv", "qty,lot\n1,10\n2,20\n"))
        for part in (events[:100], events[100:]):
            broker.write(self.input, part)
            self.weir("run", query, self.source, *lookup, "--group", self.name, "--state", "state", "--output", "rows",
                      "--stats", "stats", *JSON, *TO_THE_END)
        expected = self.expected(query, events, *lookup)
        self.assert_rows(self.read("rows").splitlines(), expected)
        self.assertEqual(self.records("stats")[0]["rows"], len(expected))

    def test_output_has_the_partitions_of_the_input_or_its_own(self):
        events = trades(500)
        broker.create(self.input, 5)
        broker.create(self.output + "2", 2)
        broker.write(self.input, events)
        self.weir("run", GLOBAL, self.source, "--output", self.sink, *TO_THE_END)
        self.assertEqual(broker.partitions(self.output), 5)
        for suffix, partitions in (("5", 5), ("2", 2)):
            self.weir("run", MOVING, self.source, "--group", self.name + suffix, "--output", self.sink + suffix,
                      *TO_THE_END)
            self.assertEqual(broker.partitions(self.output + suffix), partitions)
            messages = broker.messages(self.output + suffix)
            self.assert_rows([text for _, _, text in messages], self.expected(MOVING, events))
            self.assertTrue(all(int(number) == partition_of(key, partitions) for number, key, _ in messages))

    def test_checkpoint_may_be_larger_than_a_message(self):
        events = [{"sym": "A", "n": n, "text": f"{n:04}" * 500} for n in range(2000)]
        query = "select sym, n, count(distinct text) as texts from T#groupwin(sym)#length(1500) group by sym"
        run = ("run", query, self.source, "--group", self.name, "--output", "rows", *JSON, *TO_THE_END)
        broker.write(self.input, events[:1600])
        self.weir(*run)
        broker.write(self.input, events[1600:])
        self.weir(*run, "--on-stop", "discard")
        self.weir(*run)
        self.assertTrue(self.read("rows").splitlines() == self.expected(query, events))
        sizes = broker.kcat("-C", "-t", f"weir.{self.name}.{self.input}", "-e", "-f", r"%S\n").split()
        self.assertGreater(sum(map(int, sizes)), 3_000_000)

    def test_state_of_version_1_still_opens(self):
        """The file is the checkpoint after the first five of these messages, from a run with these names."""
        events = [{"sym": "A", "n": n, "px": n / 4} for n in range(10)]
        broker.write_texts("golden", 0, map(json.dumps, events))
        checkpoint = pathlib.Path(__file__).with_name("golden-v1.checkpoint").read_bytes()
        ledger = {"0/checkpoint/0": checkpoint[:100], "0/checkpoint/1": checkpoint[100:], "0/rows": b"7"}
        for key, value in ledger.items():
            broker.kcat("-P", "-t", "weir.g.golden", "-p", "0", "-k", key, self.folder / self.file("value", value))
        broker.delete_before("golden", 0, 5)
        self.weir("run", MOVING, f"kafka://{broker.address}/golden", "--group", "g",
                  "--output", f"kafka://{broker.address}/golden-out", *TO_THE_END)
        self.assertEqual(broker.rows("golden-out"), self.expected(MOVING, events)[7:])

    def test_refusal_changes_no_file(self):
        broker.write(self.input, trades(100))
        options = (self.source, "--group", self.name, "--output", "out", "--stats", "stats", *TO_THE_END)
        self.weir("run", MOVING, *options)
        whole, stats = self.read("out"), self.read("stats")
        self.file("out", whole + "half a li")
        self.refused("run", MOVING.replace("7", "8"), *options, status=1, saying=["query"])
        self.assertEqual((self.read("out"), self.read("stats")), (whole + "half a li", stats))
        self.weir("run", MOVING, *options)
        self.assertEqual(self.read("out"), whole)

    def test_stats_may_not_be_a_link_to_new_rows(self):
        broker.write(self.input, trades(10))
        (self.folder / "stats").symlink_to("out")
        self.refused("run", MOVING, self.source, "--group", self.name, "--output", "out", "--stats", "stats",
                     *TO_THE_END, saying=["same file"])

    def test_checkpoint_syncs_each_file_and_its_directory(self):
        broker.write(self.input, trades(10))
        self.file("syncs.c", SHOW_SYNCS)
        subprocess.run(["cc", "-shared", "-fPIC", "-o", "syncs.so", "syncs.c"], cwd=self.folder, check=True)
        folder = self.folder.resolve()
        with (folder / "out").open("w") as out:
            done = self.weir("run", MOVING, self.source, "--group", self.name, "--rejects", "rejects", *TO_THE_END,
                             stdout=out, env={**os.environ, "LD_PRELOAD": str(folder / "syncs.so")})
        self.assert_has(done.err, *(f"synced {path}\n" for path in (folder / "out", folder / "rejects", folder)))

    def test_what_would_break_the_promise_is_refused(self):
        broker.write(self.input, trades(100))
        options = (self.source, "--group", self.name, "--output", self.sink, *TO_THE_END)
        self.weir("run", MOVING, *options, "--state", "state")
        self.refused("run", MOVING.replace("7", "8"), *options, "--state", "state", status=1, saying=["query"])
        self.refused("run", MOVING, *options, "--state", "elsewhere", status=1, saying=["same --state"])
        self.refused("run", MOVING, *options, status=1, saying=["same --state"])
        self.assertEqual(len(broker.rows(self.output)), 100)


if __name__ == "__main__":
    unittest.main()
