"""Runs the weir command that $WEIR names, in a folder of its own, as a user would."""
import json
import os
import pathlib
import pty
import select
import signal
import subprocess
import tempfile
import time
import tty
import unittest

WEIR = os.path.abspath(os.environ["WEIR"])
PATIENCE = 120  # Seconds. It only turns a hang into a failure; no test measures time.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

CALLS = "customer,minutes\n" + "".join(f"C1,{n}\n" for n in range(1, 9))
BATCHES = "select customer, count(*) as calls from Calls#groupwin(customer)#length_batch(3) group by customer"
SECONDS = ("--time-unit", "s")


def tumble(seconds, clock="ts"):
    return (f"SELECT window_start, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE T, DESCRIPTOR({clock}), "
            f"INTERVAL '{seconds}' SECOND)) GROUP BY window_start, window_end")


def column(name, values):
    return name + "\n" + "".join(f"{value}\n" for value in values)


class Stream:
    """The reading end of a pipe or a terminal, and all that has come from it."""

    def __init__(self, descriptor):
        self.descriptor = descriptor
        self.received = b""

    def read_more(self):
        if not select.select([self.descriptor], [], [], PATIENCE)[0]:
            raise AssertionError(f"nothing came after {self.received[-500:]!r}")
        try:
            more = os.read(self.descriptor, 1 << 16)
        except OSError:  # How a terminal ends.
            more = b""
        self.received += more
        return bool(more)

    def expect(self, text):
        while text.encode() not in self.received:
            if not self.read_more():
                raise AssertionError(f"{text!r} never came: {self.received[-500:]!r}")

    def rest(self):
        while self.read_more():
            pass
        return self.received.decode()


class Live(subprocess.Popen):
    """A weir whose standard input stays open."""

    def __init__(self, folder, args, ignoring=()):
        def set_signals():  # A test that runs in the background, or under nohup, inherits some as ignored.
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN if number in ignoring else signal.SIG_DFL)

        super().__init__([WEIR, *args], cwd=folder, bufsize=0, preexec_fn=set_signals,
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.out = Stream(self.stdout.fileno())
        self.err = Stream(self.stderr.fileno())

    def send(self, text):
        self.stdin.write(text.encode())

    def end(self):
        """Returns the status and all of the output, leaving the input as it is."""
        output = self.out.rest()
        return self.wait(PATIENCE), output


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def records(self, name):
        return [json.loads(line) for line in self.read(name).splitlines()]

    def weir(self, *args, stdin="", status=0, **options):
        options = {"stdout": subprocess.PIPE, **options}
        options.update({"input": stdin.encode()} if isinstance(stdin, str) else {"stdin": stdin})
        done = subprocess.run([WEIR, *args], cwd=self.folder, stderr=subprocess.PIPE, timeout=PATIENCE, **options)
        done.out, done.err = (done.stdout or b"").decode(errors="replace"), done.stderr.decode()
        self.assertEqual(done.returncode, status, done.err)
        return done

    def refused(self, *args, saying, status=2, **options):
        done = self.weir(*args, status=status, **options)
        self.assert_has(done.err, *saying)
        return done

    def live(self, *args, **options):
        process = self.enterContext(Live(self.folder, args, **options))
        self.addCleanup(process.kill)
        return process

    def on_terminal(self, *args):
        """Returns the process, and the stream of what it shows."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        tty.setraw(terminal)
        process = self.enterContext(
            subprocess.Popen([WEIR, *args], cwd=self.folder, stdin=terminal, stdout=terminal, stderr=terminal))
        self.addCleanup(process.kill)
        os.close(terminal)
        return process, Stream(screen)

    def assert_has(self, text, *parts):
        for part in parts:
            self.assertIn(part, text)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
