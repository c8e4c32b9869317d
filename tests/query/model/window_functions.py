"""Runs TUMBLE, HOP, CUMULATE and SESSION, with a list of events for every key and window."""
import collections
import math

from .expressions import aggregate, evaluate, key_of
from .outcome import Outcome
from .selection import project


def windows_of(function, time):
    size = function["size"]

    def align(period):
        return time - (time - function.get("offset", 0)) % period

    if function["name"] == "hop":
        return [(start, start + size) for start in range(align(function["slide"]), time - size, -function["slide"])]
    start, step = align(size), function.get("step", size)
    return [(start, end) for end in range(start + step, start + size + 1, step) if end > time]


def with_bounds(event, start, end):
    return dict(event, window_start=start, window_end=end, window_time=end - 1)


class Run:
    def __init__(self, query, outcome, lateness):
        self.query, self.function, self.outcome, self.lateness = query, query.function, outcome, lateness
        self.now = -math.inf
        self.open = {}  # (key, start, end): events
        self.counts = collections.Counter()  # (key, start): the events in its latest closed step
        self.reported = set()

    def is_open(self, end):
        return end > self.now - self.lateness

    def join_session(self, key, event):
        start, end = event["ts"], event["ts"] + self.function["gap"]
        met = sorted(group for group in self.open if group[0] == key and group[1] <= end and start <= group[2])
        start, end = min([start] + [group[1] for group in met]), max([end] + [group[2] for group in met])
        if self.is_open(end):
            self.open[key, start, end] = [other for group in met for other in self.open.pop(group)] + [event]
        return self.is_open(end)

    def join_grid(self, key, event):
        windows = [(start, end) for start, end in windows_of(self.function, event["ts"]) if self.is_open(end)]
        # A straggler keeps its own slice in HOP, and takes the first open step in CUMULATE.
        event["_slice"] = windows and (max(windows) if "slide" in self.function else min(windows))
        for start, end in windows:
            self.open.setdefault((key, start, end), []).append(event)
        return bool(windows)

    def total(self, call, events):
        if call[1].startswith(("first", "last")):
            events = sorted(events, key=lambda event: event["ts"])
        elif call[1] == "ema" and "size" in self.function:
            events = sorted(events, key=lambda event: event["_slice"])
        return aggregate(call, events, False)

    def close(self, limit, partial):
        for end in sorted({group[2] for group in self.open if group[2] <= limit}):
            rows = []
            for key, start, _ in [group for group in self.open if group[2] == end]:
                events = self.open.pop((key, start, end))
                self.reported.update(event["_arrival"] for event in events)
                if self.function.get("emit_on_update_only") and self.counts[key, start] == len(events):
                    continue
                self.counts[key, start] = len(events)
                rows += project(self.query, with_bounds(events[0], start, end), lambda call: self.total(call, events))
            self.post(rows, self.now if partial else end + self.lateness, partial)

    def post(self, rows, time, partial):
        self.outcome.add("insert", [dict(row, _time=time, _op="insert", _partial=partial) for row in rows], False)

    def advance(self, time):
        self.now = max(self.now, time)
        self.close(self.now - self.lateness, partial=False)

    def push(self, event):
        if self.query.where and not evaluate(self.query.where, event):
            self.outcome.stats["filtered"] += 1
        elif not self.query.group:
            self.post([row for window in windows_of(self.function, event["ts"])
                       for row in project(self.query, with_bounds(event, *window), None)],
                      max(self.now, event["ts"]), False)
        elif not (self.join_session if "gap" in self.function else self.join_grid)(
                key_of(self.query.group, event), event):
            self.outcome.stats["late"] += 1
        self.advance(event["ts"])

    def stop(self, emit):
        if emit:
            self.close(math.inf, partial=True)
        waiting = {event["_arrival"] for events in self.open.values() for event in events}
        self.outcome.stats["discarded"] = len(waiting - self.reported)


def run(query, events, options):
    state = Run(query, Outcome(len(events)), int(options.get("lateness", "0ms").removesuffix("ms")))
    for event in events:
        state.push(event)
    if "until" in options:
        state.advance(int(options["until"]))
    state.stop(options.get("on-stop") != "discard")
    return state.outcome
