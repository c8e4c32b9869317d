"""What the command does about Kafka with no broker. tests/kafka has the rest."""
import signal
import socket
import unittest

from harness import CommandTest

KEYED = "select sym, sum(px) from T#groupwin(sym)#length(3) group by sym"
BARS = "SELECT sym, venue, time_bucket(INTERVAL '1' SECOND, ts) AS t, sum(px) AS px FROM T GROUP BY sym, venue, t"


class NoBroker(CommandTest):
    def setUp(self):
        super().setUp()
        closed = self.enterContext(socket.socket())  # It has the port, and takes no connection.
        closed.bind(("127.0.0.1", 0))
        self.brokers = "127.0.0.1:%d" % closed.getsockname()[1]
        self.topic = f"kafka://{self.brokers}/trades"

    def test_bad_addresses_and_options(self):
        rows = self.file("rows.csv", "sym,px\nA,1\n")
        for args, saying in [
            ([f"kafka://{self.brokers}"], "kafka://HOST:PORT/TOPIC"),
            ([self.topic + "/x"], "letters, digits"),
            ([self.topic, "--kafka", "acks"], "KEY=VALUE"),
            ([self.topic, "--kafka", "ack=1"], "no property 'ack'"),
            ([self.topic, "--kafka-config", "missing"], "missing"),
            ([self.topic, "--output", self.topic], "its own input"),
            ([self.topic, "--input-format", "csv"], "JSON"),
            ([rows, "--output", self.topic, "--format", "csv"], "JSON"),
            ([rows, "--rejects", self.topic], "only --output"),
            ([rows, "--kafka", "acks=1"], "no kafka://"),
            ([rows, "--group", "g"], "one topic"),
            ([rows, self.topic, "--group", "g"], "one topic"),
            ([self.topic, "--group", "a b"], "letters, digits"),
            ([self.topic, "--group", "g", "--record", "day.weir"], "--record"),
        ]:
            with self.subTest(args):
                self.refused("run", KEYED, *args, saying=[saying])

    def test_no_refusal_quotes_a_secret(self):
        for args, saying in [
            ([f"kafka://me:sesame@{self.brokers}/trades"], "--kafka-config"),
            ([self.topic, "--kafka-config", self.file("a", "# Mine\nsasl.password=open\nsesame\n")], "a, line 3"),
            ([self.topic, "--kafka-config", self.file("b", "sesame==\n")], "b, line 1"),
            ([self.topic, "--kafka-config", self.file("c", "security.protocol=sesame\n")], "security.protocol"),
            ([self.topic, "--kafka", "sesame"], "KEY=VALUE"),
            ([self.topic, "--kafka", "sasl.password:sesame=="], "KEY=VALUE"),
            (["--input", f"kafka://me:sesame@{self.brokers}/trades"], "NAME=FILE"),
        ]:
            with self.subTest(args):
                self.assertNotIn("sesame", self.refused("run", KEYED, *args, saying=[saying]).err)

    def test_state_is_with_a_group_or_without(self):
        rows = self.file("rows.csv", "sym,px\nA,1\n")
        self.weir("run", KEYED, rows, "--state", "alone")
        self.refused("run", KEYED, self.topic, "--state", "alone", "--group", "g", status=1, saying=["without --group"])
        (self.folder / "shared").mkdir()
        self.file("shared/g.trades.0.checkpoint", "")
        self.refused("run", KEYED, rows, "--state", "shared", status=1, saying=["with --group"])

    def test_group_refuses_what_does_not_split_by_key(self):
        for query, reason in [
            ("select sum(px) from T#length(3)", "length(3) takes the events of all keys"),
            ("select sym, sum(px) from T#length(3) group by sym", "all keys"),
            ("select count(*) from T", "running total"),
            (KEYED + " limit 5", "LIMIT"),
            ("select sym, px from T order by px", "ORDER BY"),
            (f"SELECT t, sum(px) OVER (ORDER BY t) FROM ({BARS})", "all keys"),
            (f"SELECT px, count(*) FROM ({BARS}) GROUP BY px", "an earlier stage by sym, venue"),
            ("SELECT a.px FROM T a ASOF JOIN T b ON a.sym = b.venue AND a.ts > b.ts", "the same key"),
            ("SELECT k, count(*) FROM (SELECT sym AS k, sum(px) FROM T GROUP BY sym UNION ALL "
             "SELECT sym || 'x' AS k, sum(px) FROM T GROUP BY sym) GROUP BY k", "an earlier stage by sym"),
        ]:
            with self.subTest(query):
                self.refused("run", query, self.topic, "--group", "g", saying=["does not split by key", reason])

    def test_group_says_what_the_topic_must_be_partitioned_by(self):
        lookup = ("--lookup", "lots=" + self.file("lots.csv", "venue,lot\nX,10\n"))
        for query, key, options in [
            (KEYED, "sym", ()),
            (BARS, "sym, venue", ()),
            (f"SELECT s, avg(px) OVER (PARTITION BY s ORDER BY t) FROM (SELECT sym AS s, t, px FROM ({BARS}))",
             "sym", ()),
            ("select lower(sym), count(*) from T group by lower(sym)", "lower(sym)", ()),
            ("SELECT a.px FROM T a ASOF JOIN T b ON a.sym = b.sym AND a.ts > b.ts", "sym", ()),
            ("SELECT sym, sum(px * lot) FROM T JOIN lots USING (venue) GROUP BY sym", "sym", lookup),
        ]:
            with self.subTest(query):
                process = self.live("run", query, self.topic, "--group", "g", *options)
                process.err.expect(f"must be partitioned by {key}:")
                process.kill()

    def test_broker_that_is_down_is_reported_and_retried_until_a_signal(self):
        process = self.live("run", KEYED, self.topic)
        process.err.expect("Connection refused")
        process.err.expect(f"still waiting for {self.brokers}")
        process.terminate()
        self.assertEqual(process.end(), (-signal.SIGTERM, ""))


if __name__ == "__main__":
    unittest.main()
