"""The broker of tests/kafka/broker, and kcat to write and read its topics."""
import json
import pathlib
import signal
import socket
import struct
import subprocess

PATIENCE = 120  # Seconds.


class Broker(subprocess.Popen):
    def __init__(self):
        super().__init__([pathlib.Path(__file__).with_name("broker")], stdout=subprocess.PIPE, text=True)
        self.address = self.await_ready()

    def __exit__(self, *error):
        self.terminate()
        super().__exit__(*error)

    def await_ready(self):
        address = self.stdout.readline().strip()
        assert address.startswith("127.0.0.1:"), "the broker did not start"
        return address

    def restart(self):
        self.send_signal(signal.SIGHUP)
        self.await_ready()

    def kcat(self, *args, stdin=""):
        done = subprocess.run(["kcat", "-q", "-b", self.address, *args], input=stdin, capture_output=True, text=True,
                              timeout=PATIENCE)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, topic, events, *options, key="sym"):
        """Each event goes to the partition of its key."""
        self.kcat("-P", "-t", topic, "-K", "|", *options,
                  stdin="".join(f"{event[key]}|{json.dumps(event)}\n" for event in events))

    def write_texts(self, topic, partition, texts, *options):
        self.kcat("-P", "-t", topic, "-p", str(partition), "-D", "|", *options, stdin="|".join(texts))

    def ask(self, kind, version, topic, rest):
        """A request about one topic, for what kcat cannot do."""
        request = struct.pack(">hhihih", kind, version, 0, -1, 1, len(topic)) + topic.encode() + rest
        host, port = self.address.split(":")
        with socket.create_connection((host, int(port)), PATIENCE) as connection:
            connection.sendall(struct.pack(">i", len(request)) + request)
            connection.recv(1)

    def create(self, topic, partitions):
        # CreateTopics: one replica, no assignment, no setting, a timeout, and not a dry run.
        self.ask(19, 2, topic, struct.pack(">ihiii?", partitions, 1, 0, 0, 60_000, False))

    def delete_before(self, topic, partition, offset):
        # DeleteRecords, with a timeout.
        self.ask(21, 0, topic, struct.pack(">iiqi", 1, partition, offset, 60_000))

    def partitions(self, topic):
        """0 if there is no such topic. Asking about all of them makes none."""
        topics = json.loads(self.kcat("-L", "-J"))["topics"]
        return sum(len(one["partitions"]) for one in topics if one["topic"] == topic)

    def messages(self, topic):
        """Those that are committed, as (partition, key, text)."""
        if not self.partitions(topic):
            return []
        lines = self.kcat("-C", "-t", topic, "-e", "-Z", "-f", r"%p\t%k\t%s\n", "-X", "isolation.level=read_committed",
                          "-X", "fetch.wait.max.ms=10")
        return [tuple(line.split("\t")) for line in lines.splitlines()]

    def rows(self, topic):
        return [text for _, _, text in self.messages(topic)]
