"""The windows of one key, acting as one."""
from .data_windows import WINDOWS, NoWindow, without


class Single:
    keeps_order = True  # Whether the order of an old list is settled.

    def __init__(self, members):
        self.members, self.leader = members, members[0]

    def held(self):
        return self.leader.held

    def arrive(self, event, now):
        return self.leader.arrive(event, now)

    def fire(self, member, now):
        return member.fire(now)

    def retract(self, event, now):
        return self.leader.retract(event, now)

    def unfinished(self):
        return self.leader.unfinished()

    def flush(self):
        return self.leader.flush()

    def take_out(self, events):
        for member in self.members:
            member.take_out(events)
        return events


def old_of(deltas):
    return list({event["_arrival"]: event for delta in deltas if delta for event in delta[1]}.values())


class Intersection(Single):
    keeps_order = False

    def arrive(self, event, now):
        deltas = [member.arrive(event, now) for member in self.members]
        old = self.take_out(old_of(deltas))
        if any(member.role == "first" for member in self.members) and (None in deltas or event in old):
            old = without(old, self.take_out([event]))
            return ([], old) if old else None
        return [event], old

    def fire(self, member, now):
        return [], self.take_out(member.fire(now)[1])

    def retract(self, event, now):
        return [], self.take_out([event])

    def unfinished(self):
        return next((member.held for member in self.members if member.unfinished()), [])

    def flush(self):
        member = next(member for member in self.members if member.unfinished())
        return [], self.take_out(member.flush()[1])


class BatchIntersection(Single):
    def __init__(self, members):
        self.members = members
        self.leader, = (member for member in members if member.role == "batch")
        self.others = [member for member in members if member is not self.leader]

    def released(self, delta):
        for member in self.others if delta else ():
            member.take_out(delta[0])
        return delta

    def arrive(self, event, now):
        deltas = [member.arrive(event, now) for member in self.others]
        if event in self.take_out(old_of(deltas)) or not any(deltas):
            return None
        return self.released(self.leader.arrive(event, now))

    def fire(self, member, now):
        if member is self.leader:
            return self.released(member.fire(now))
        self.take_out(member.fire(now)[1])
        return None

    def retract(self, event, now):
        delta = self.leader.retract(event, now)
        self.take_out([event])
        return self.released(delta)


class Union(Single):
    def __init__(self, members):
        self.members = members
        self.events, self.holders = {}, {}

    def held(self):
        return list(self.events.values())

    def freed(self, deltas):
        old = []
        for arrival in (event["_arrival"] for delta in deltas if delta for event in delta[1]):
            self.holders[arrival] -= 1
            if self.holders[arrival] == 0 and arrival in self.events:
                old.append(self.events.pop(arrival))
        return old

    def arrive(self, event, now):
        deltas = [member.arrive(event, now) for member in self.members]
        holders = sum(bool(delta) or not hasattr(member, "accepts") for member, delta in zip(self.members, deltas))
        if not holders:
            return None
        self.events[event["_arrival"]], self.holders[event["_arrival"]] = event, holders
        return [event], self.freed(deltas)

    def fire(self, member, now):
        old = self.freed([member.fire(now)])
        return ([], old) if old else None

    def retract(self, event, now):
        return [], self.take_out([self.events.pop(event["_arrival"])])

    def unfinished(self):
        return []


def compose(query, start):
    members = [WINDOWS[name](start, *arguments) for name, arguments in query.windows] or [NoWindow(start)]
    if len(members) == 1:
        return Single(members)
    if query.union:
        return Union(members)
    return (BatchIntersection if any(member.role == "batch" for member in members) else Intersection)(members)
