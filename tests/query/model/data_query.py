"""Runs a query over data windows: the clock, the keys, retraction and the stop."""
import math

from .composition import compose
from .expressions import evaluate, key_of
from .outcome import Outcome, Unspecified
from .selection import Selection


class Run:
    def __init__(self, query, outcome):
        self.query, self.outcome = query, outcome
        self.selection = Selection(query)
        self.copies = {}
        self.now = -math.inf
        self.required = [member.timestamp for member in compose(query, 0).members if member.timestamp]

    def post(self, deltas, partial=False):
        """`deltas` holds (copy, delta). Those of different copies may come in any order."""
        deltas = [(copy, delta) for copy, delta in deltas if delta]
        several = len({id(copy) for copy, _ in deltas}) > 1
        if several and self.selection.aggregates and not set(self.query.partition) <= set(self.query.group):
            raise Unspecified
        labels = ("insert", "insert" if self.query.streams == "rstream" else "remove")
        blocks = [([], []) for _ in ([None] if several else deltas)]
        for place, (_, delta) in enumerate(deltas):
            for block, rows in zip(blocks[0 if several else place], self.selection.rows(*delta)):
                block += rows
        for block in blocks:
            for label, rows, ordered in zip(labels, block, (True, deltas[0][0].keeps_order)):
                self.outcome.add(label, [dict(row, _time=self.now, _op=label, _partial=partial) for row in rows],
                                 ordered and not several and not self.selection.per_group)

    def advance(self, time):
        while (due := min((member.due() for copy in self.copies.values() for member in copy.members),
                          default=math.inf)) <= max(time, self.now):
            self.now = max(self.now, due)
            deltas = []
            for copy in self.copies.values():
                while member := next((member for member in copy.members if member.due() <= self.now), None):
                    deltas.append((copy, copy.fire(member, self.now)))
            self.post(deltas)
        self.now = max(self.now, time)

    def passes(self, event):
        return (evaluate(self.query.filter, event) and None not in key_of(self.required, event)
                and (self.query.windows or self.selection.passing([event])))

    def copy_for(self, event):
        key = key_of(self.query.partition, event)
        if key not in self.copies:
            self.copies[key] = compose(self.query, self.now)
        return self.copies[key]

    def push(self, event):
        self.advance(event["ts"])
        event["_clock"] = self.now
        if not self.query.partition:
            self.copy_for(event)
        if event.get("_op") == "remove":
            self.retract(event["id"])
        elif self.passes(event):
            copy = self.copy_for(event)
            self.post([(copy, copy.arrive(event, self.now))])
        else:
            self.outcome.stats["filtered"] += 1
        self.advance(self.now)

    def retract(self, identity):
        found = [(event["_arrival"], event, copy)
                 for copy in self.copies.values() for event in copy.held() if event["id"] == identity]
        if found:
            _, event, copy = min(found)
            self.post([(copy, copy.retract(event, self.now))])

    def stop(self, emit):
        held = self.selection.passing([event for copy in self.copies.values() for event in copy.held()])
        if not self.selection.aggregates and not self.selection.per_group:
            held = [event for event in held if evaluate(self.query.having, event)]
        self.outcome.held = held
        deltas = []
        for copy in self.copies.values():
            while emit and copy.unfinished():
                deltas.append((copy, copy.flush()))
            self.outcome.stats["discarded"] += len(copy.unfinished())
        self.post(deltas, partial=True)


def run(query, events, options):
    state = Run(query, Outcome(len(events)))
    for event in events:
        state.push(event)
    if "until" in options:
        state.advance(int(options["until"]))
    state.stop(options.get("on-stop") != "discard")
    return state.outcome
