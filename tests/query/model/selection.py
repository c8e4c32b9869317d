"""From the deltas of data windows to rows."""
import collections

from .data_windows import without
from .expressions import aggregate, evaluate, key_of, leaves


def project(query, event, total):
    """A list of the one row, or of none if `having` rejects it."""
    if not evaluate(query.having, event, total):
        return []
    return [{name: evaluate(value, event, total) for name, value in query.items.items()}]


class Selection:
    def __init__(self, query):
        self.query = query
        shown = [*query.items.values(), query.having]
        self.aggregates = leaves(shown, "aggregate")
        self.per_group = bool(self.aggregates or query.group) and (
            leaves(shown, "column") <= leaves(query.group, "column"))
        self.groups = collections.defaultdict(list)

    def passing(self, events):
        return [event for event in events if not self.query.where or evaluate(self.query.where, event)]

    def rows_for(self, events):
        totals = {}
        rows = []
        for event in events:
            key = key_of(self.query.group, event)
            if key not in totals:
                totals[key] = {call: aggregate(call, self.groups[key], bool(self.query.windows))
                               for call in self.aggregates}
            rows += project(self.query, event, totals[key].get)
        return rows

    def rows(self, new, old):
        """Returns the insert rows and the remove rows that the query asks for."""
        query = self.query
        new, old = self.passing(new), self.passing(old)
        if query.where and not new and not old:
            return [], []
        wants_new, wants_old = query.streams != "rstream", query.streams != "istream"
        samples = {key_of(query.group, event): event for event in new + old}.values() if query.group else [{}]
        before = self.rows_for(samples) if self.per_group and wants_old else []
        for event in new:
            self.groups[key_of(query.group, event)].append(event)
        for key in {key_of(query.group, event) for event in old}:
            self.groups[key] = without(self.groups[key], old)
        if self.per_group:
            return self.rows_for(samples if wants_new else []), before
        return self.rows_for(new if wants_new else []), self.rows_for(old if wants_old else [])
