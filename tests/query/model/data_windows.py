"""Each data window over a plain list. A delta is (new, old), and None is no delta."""
import math

from .expressions import aggregate, evaluate, key_of, leaves


def without(events, gone):
    arrivals = {event["_arrival"] for event in gone}
    return [event for event in events if event["_arrival"] not in arrivals]


def constant(expression):
    return evaluate(expression, {})


def span_of(expression):
    return expression[1] if expression[0] == "duration" else round(constant(expression) * 1000)


def boundary_after(time, reference, period):
    return time + period - (time - reference) % period


class Window:
    role = "sliding"
    timestamp = None  # The expression that must not be null.

    def __init__(self, start, *arguments):
        self.start, self.held = start, []
        self.configure(*arguments)

    def configure(self):
        pass

    def arrive(self, event, now):
        self.held.append(event)
        return [event], self.take_out(self.pushed_out(event, now))

    def pushed_out(self, event, now):
        return []

    def due(self):
        return math.inf

    def take_out(self, events):
        if events:
            self.held = without(self.held, events)
        return events

    def retract(self, event, now):
        return [], self.take_out([event])

    def unfinished(self):
        """The events that the stop must release or discard."""
        return []

    def time_of(self, event):
        return evaluate(self.timestamp, event)


class Length(Window):
    def configure(self, size=("constant", 1)):
        self.size = constant(size)

    def pushed_out(self, event, now):
        return self.held[:-self.size]


class Unique(Window):
    def configure(self, *keys):
        self.keys = keys

    def pushed_out(self, event, now):
        key = key_of(self.keys, event)
        return [other for other in self.held[:-1] if key_of(self.keys, other) == key]


class Rank(Unique):
    def configure(self, *arguments):
        place = next(place for place, argument in enumerate(arguments) if not leaves([argument], "column"))
        self.keys, self.size, self.order = arguments[:place], constant(arguments[place]), arguments[place + 1:]

    def pushed_out(self, event, now):
        replaced = super().pushed_out(event, now) if self.keys else []
        worst = without(self.held, replaced)
        if len(worst) <= self.size:
            return replaced
        for term in self.order:
            pick, term = (min, term[1]) if term[0] == "desc" else (max, term)
            places = [() if (value := evaluate(term, other)) is None else (value,) for other in worst]
            last = pick(places)
            worst = [other for other, place in zip(worst, places) if place == last]
        return replaced + worst[:1]


class Time(Window):
    def configure(self, span):
        self.span = span_of(span)

    def expiry(self, event):
        return event["_clock"] + self.span

    def due(self):
        return min(map(self.expiry, self.held), default=math.inf)

    def fire(self, now):
        return [], self.take_out([event for event in self.held if self.expiry(event) <= now])


class TimeAccum(Time):
    def expiry(self, event):
        return self.held[-1]["_clock"] + self.span


class TimeToLive(Time):
    def configure(self, timestamp, span=("duration", 0)):
        self.timestamp, self.span = timestamp, span_of(span)

    def expiry(self, event):
        return self.time_of(event) + self.span

    def pushed_out(self, event, now):
        return [event] if self.expiry(event) <= now else []


class TimeOrder(TimeToLive):
    def unfinished(self):
        return self.held

    def flush(self):
        return self.fire(self.due())


class ExtTimed(Window):
    configure = TimeToLive.configure

    def pushed_out(self, event, now):
        limit = self.time_of(event) - self.span
        return self.held[:next(place for place, other in enumerate(self.held) if self.time_of(other) > limit)]


def holds(condition, held, plain, expired):
    names = dict(plain, current_count=len(held), expired_count=expired)
    for end, event in (("oldest", held[0]), ("newest", held[-1])) if held else ():
        names.update({f"{end}_event.{name}": value for name, value in event.items()})
        names[f"{end}_timestamp"] = event["_clock"]
    return evaluate(condition, names, lambda call: aggregate(call, held, True))


class Expr(Window):
    def configure(self, condition):
        self.condition = condition

    def pushed_out(self, event, now):
        gone = 0
        while gone < len(self.held) and not holds(self.condition, self.held[gone:], self.held[gone], gone):
            gone += 1
        return self.held[:gone]

    def retract(self, event, now):
        return [], self.take_out([event]) + self.take_out(self.pushed_out(None, now))


class First(Window):
    role = "first"

    def arrive(self, event, now):
        return super().arrive(event, now) if self.accepts(event, now) else None


class FirstLength(First):
    configure = Length.configure

    def accepts(self, event, now):
        return len(self.held) < self.size


class FirstUnique(First):
    configure = Unique.configure

    def accepts(self, event, now):
        return key_of(self.keys, event) not in [key_of(self.keys, other) for other in self.held]


class FirstTime(First):
    role = "batch"
    configure = Time.configure

    def accepts(self, event, now):
        return now < self.start + self.span


class Batch(Window):
    role = "batch"
    released = ()

    def release(self, kept=()):
        delta = without(self.held, kept), list(self.released)
        self.held, self.released = list(kept), delta[0]
        return delta

    def retract(self, event, now):
        self.take_out([event])

    def unfinished(self):
        return self.held

    def flush(self):
        return self.release()


class LengthBatch(Batch):
    configure = Length.configure

    def arrive(self, event, now):
        self.held.append(event)
        return self.release() if len(self.held) == self.size else None


class TimedBatch(Batch):
    def configure(self, period, *rest):
        values = [constant(argument) for argument in rest]
        flags = values.pop().lower() if values and isinstance(values[-1], str) else ""
        self.period, self.number = span_of(period), values[0] if values else None
        self.forced = "force_update" in flags or "start_eager" in flags
        self.timer = self.start + self.period if "start_eager" in flags else math.inf

    def due(self):
        return self.timer

    def fire(self, now):
        self.timer = now + self.period
        return self.release() if self.held or self.released or self.forced else None


class TimeBatch(TimedBatch):
    def arrive(self, event, now):
        self.held.append(event)
        if self.timer == math.inf:
            self.timer = boundary_after(now, now if self.number is None else self.number, self.period)


class TimeLengthBatch(TimedBatch):
    def arrive(self, event, now):
        self.held.append(event)
        self.timer = min(self.timer, now + self.period)
        return self.fire(now) if len(self.held) == self.number else None

    def fire(self, now):
        delta = super().fire(now)
        if not delta:
            self.timer = math.inf
        return delta


class ExtTimedBatch(Batch):
    def configure(self, timestamp, period, reference=("constant", None)):
        self.timestamp, self.period, self.reference = timestamp, span_of(period), constant(reference)

    def arrive(self, event, now):
        if self.reference is None:
            self.reference = self.time_of(event)
        self.held.append(event)
        boundary = boundary_after(self.time_of(self.held[0]), self.reference, self.period)
        return self.release(kept=[event]) if self.time_of(event) >= boundary else None


class ExprBatch(Batch):
    def configure(self, condition, includes=("constant", True)):
        self.condition, self.includes = condition, constant(includes)

    def arrive(self, event, now):
        self.held.append(event)
        return self.release([] if self.includes else [event]) if holds(self.condition, self.held, event, 0) else None

    def retract(self, event, now):
        self.take_out([event])
        return self.release() if holds(self.condition, self.held, {}, 0) else None


class NoWindow(Window):
    def arrive(self, event, now):
        return [event], []


WINDOWS = dict(
    keepall=Window, length=Length, lastevent=Length, unique=Unique, sort=Rank, rank=Rank, time=Time,
    time_accum=TimeAccum, time_order=TimeOrder, timetolive=TimeToLive, ext_timed=ExtTimed, expr=Expr,
    firstlength=FirstLength, firstevent=FirstLength, firstunique=FirstUnique, firsttime=FirstTime,
    length_batch=LengthBatch, time_batch=TimeBatch, time_length_batch=TimeLengthBatch,
    ext_timed_batch=ExtTimedBatch, expr_batch=ExprBatch)
