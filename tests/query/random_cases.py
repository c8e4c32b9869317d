"""Seeded queries and streams, in the form of conformance cases."""
import random

SCHEMA = "ts long, id long, sym string, px double, qty long, x long, note string, buy bool"
# Long strings are stored apart from short ones, and these differ only at the end or only in length.
WORDS = ["A", "B", "", "é", "AB", "1234567", "12345678", "a long name " * 3 + "1", "a long name " * 3 + "2", "z" * 300]
KEYS = ["sym", "sym", "sym", "sym, buy", "note", "sym, note", "qty", "qty % 3", "id % 30", "px", "buy", "sym || note"]
CONDITIONS = ["qty > 2", "px < 12", "buy", "not buy or qty < 5", "sym <> 'A'", "note is not null", "id % 4 <> 0",
              "qty in (1, 2, 3, 5, 8)", "px between 8 and 14", "note >= 'B'"]
NUMBERS = ["px", "px", "qty", "qty", "id", "px * qty", "qty - 4", "coalesce(qty, 0)", "case when buy then px end"]
STRINGS = ["note", "sym", "note || sym"]
ORDERS = ["px", "px desc", "qty desc, px", "note", "note desc, qty", "buy, sym desc", "id desc", "qty % 2"]
AGGREGATES = ("count count sum sum avg min max first last first_value last_value stddev stddev_pop var_samp var_pop "
              "median percentile vwap ema").split()
OF_ANY_TYPE = "count min max first last first_value last_value".split()
SLIDING = "length lastevent keepall unique time time_accum ext_timed time_order timetolive sort rank expr".split()
FIRST = "firstevent firstlength firstunique".split()
BATCH = "length_batch time_batch time_length_batch ext_timed_batch expr_batch firsttime".split()
# Those that need no whole events, given the right select list.
CHEAP = ("length length lastevent keepall time time time_accum ext_timed firstlength firstevent firsttime "
         "length_batch time_batch time_length_batch ext_timed_batch").split()
CHOOSING = "unique sort sort rank rank time_order timetolive firstunique".split()


class Maker(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.long = self.chance(1 / 12)
        self.scale = self.choice([40, 120]) if self.long else self.choice([1, 1, 3])
        self.origin = self.choice([0, 0, -3000, -10**9, 1_700_000_000_000])
        self.grain = self.choice([1, 50, 100, 100])  # A coarse one makes timers and events fall together.

    def chance(self, probability):
        return self.random() < probability

    def maybe(self, probability, text):
        return text if self.chance(probability) else ""

    def size(self):
        return self.randint(1, 5 * self.scale)

    def milliseconds(self):
        return 100 * self.randint(1, 8 * self.scale)

    def events(self, disorder, retracts=False):
        count = self.randint(600, 1200) if self.long else self.randint(0, 50 * self.scale)
        nulls = self.choice([0, 0, 0.1, 0.4])
        symbols = self.sample(WORDS, self.randint(1, 2 if self.long else 7))
        notes = WORDS + [f"note number {n}" for n in range(self.choice([0, 200]))]
        repeats_ids = retracts and self.chance(0.3)
        now, events = self.origin, []
        for number in range(count):
            pause = 2500 * self.scale if self.chance(0.003 if self.long else 0.04) else 250
            now += self.randint(0, pause) // self.grain * self.grain
            time = now - (self.randint(0, 15 * self.scale) * 100 if self.chance(disorder) else 0)
            values = [self.choice(symbols), self.randint(24, 64) / 4, self.randint(0, 9),
                      time + 100 * self.randint(-8 * self.scale, 8 * self.scale), self.choice(notes), self.chance(0.5)]
            event = [time, number // 3 if repeats_ids else number]
            event += [None if self.chance(nulls) else value for value in values]
            if retracts and events and self.chance(0.25):
                event[1] = self.choice(events[-self.size():])[1]
                event.append("remove")
            events.append(event)
        return events

    def aggregate(self):
        name = self.choice(AGGREGATES)
        value = self.choice(NUMBERS + (STRINGS if name in OF_ANY_TYPE else []))
        if name not in ("vwap", "ema") and not name.startswith(("first", "last")):
            value = self.maybe(0.25, "distinct ") + value
        value = {"percentile": f"{value}, {self.choice([0, 0.1, 0.5, 0.99, 1])}", "vwap": "px, qty",
                 "ema": f"{value}, {self.choice([0.05, 0.5, 1])}", "count": self.choice(["*", value])}.get(name, value)
        return f"{name}({value})" + self.maybe(0.2, f" filter (where {self.choice(CONDITIONS)})")

    def aggregates(self):
        return [self.aggregate() for _ in range(self.randint(1, 2 if self.long else 6))]

    def having_totals(self):
        return self.choice(["count(*) > 1", "sum(qty) % 2 = 0", "max(px) > 12", "min(note) < 'a'"])

    def flags(self):
        return self.choice(["", "", "", ", 'FORCE_UPDATE'", ", 'START_EAGER'", ", 'force_update, start_eager'"])

    def reference(self):
        return self.choice(["", "", ", 0L", f", {self.origin + self.randint(-5000, 5000)}"])

    def window(self, name):
        size, span, key = self.size(), f"{self.milliseconds()} msec", self.choice(KEYS)
        timestamp = self.choice(["x", "x", "ts"])
        keeps = [f"current_count <= {size}", f"sum(qty) < {4 * size}", f"count(distinct note) <= {size}",
                 f"newest_timestamp - oldest_timestamp < {self.milliseconds()}", "max(px) - min(px) < 8",
                 "oldest_event.sym is newest_event.sym", f"current_count < {size} or expired_count > 1",
                 f"qty > 2 and current_count <= {size}"]
        fills = [f"current_count >= {size}", f"sum(qty) >= {4 * size}", f"count(distinct note) > {size}",
                 f"newest_timestamp - oldest_timestamp >= {self.milliseconds()}", "qty > 7", "qty is null",
                 "oldest_event.note <> newest_event.note", "median(px) > 12"]
        arguments = dict(
            length=size, firstlength=size, length_batch=size, unique=key, firstunique=key, time=span, time_accum=span,
            firsttime=span, ext_timed=f"{timestamp}, {span}", time_order=f"{timestamp}, {span}", timetolive="x",
            sort=f"{size}, {self.choice(ORDERS)}", rank=f"{key}, {size}, {self.choice(ORDERS)}",
            expr=self.choice(keeps), expr_batch=self.choice(fills) + self.choice(["", ", true", ", false"]),
            time_batch=span + self.reference() + self.flags(), time_length_batch=f"{span}, {size}{self.flags()}",
            ext_timed_batch=f"{timestamp}, {span}{self.reference()}")
        return f"#{name}({arguments.get(name, '')})"

    def composition(self):
        count, union = self.randint(2, 6), self.chance(0.4)
        names = self.choices(SLIDING * 2 + FIRST + BATCH * union, k=count)
        if not union and self.chance(0.4):
            names[self.randrange(count)] = self.choice(BATCH)
        return "".join(map(self.window, names)) + " retain-union" * union

    def case(self, query, options, events):
        options = {"time-unit": "ms", "on-stop": self.choice(["emit", "discard"]), **options}
        if events and self.chance(0.3):
            options["until"] = str(max(event[0] for event in events) + self.milliseconds())
        return dict(query=query, schema=SCHEMA, options=options, events=events)

    def source(self, key, windows):
        return "T" + self.maybe(0.25, f"({self.choice(CONDITIONS)})") + (f"#groupwin({key})" if key else "") + windows

    def totals_only(self):
        """A query that the fold and ring stores can run."""
        key = self.maybe(0.75, self.choice(KEYS))
        windows = self.maybe(0.95, self.window(self.choice(CHEAP)))
        shares_window = not windows or (windows.startswith(("#time(", "#keepall")) and self.chance(0.5))
        query = (f"select {named(parts(key) + self.aggregates())} "
                 f"from {self.source('' if shares_window else key, windows)}" + (f" group by {key}" if key else "")
                 + self.maybe(0.2, f" having {self.having_totals()}"))
        return self.case(query, {"time": "ts"}, self.events(self.choice([0, 0.1])))

    def chosen_events(self):
        """A query that the slot store can run. A third does not sum exactly, so the order of the additions shows."""
        key = self.maybe(0.75, self.choice(KEYS))
        shown = ["id", "note"] if self.chance(0.25) else parts(key)
        totals = ["sum(px / 3)"] + self.aggregates()[:self.choice([0, 1, 6])]
        query = (f"select {named(shown + totals)} from {self.source(key, self.window(self.choice(CHOOSING)))}"
                 + (f" group by {key}" if key else ""))
        return self.case(query, {"time": "ts"}, self.events(self.choice([0, 0.1])))

    def data_query(self, windows):
        key = self.maybe(0.5 if windows else 0, self.choice(KEYS))
        shape = self.choice(["events", "events", "totals", "events and totals", "groups", "events and groups"])
        group = ""
        if "groups" in shape:
            group = self.choice([key, key, key + ", id % 2", self.choice(KEYS)] if key else KEYS)
        items = parts(group) if shape == "groups" else [] if shape == "totals" else ["id", "note", "px"]
        having = self.choice(CONDITIONS)
        if shape != "events":
            items, having = items + self.aggregates(), self.having_totals()
        query = (f"select {self.choice(['', 'istream', 'irstream', 'irstream', 'irstream', 'rstream'])} "
                 f"{named(items)} from {self.source(key, windows)}"
                 + self.maybe(0.25, f" where {self.choice(CONDITIONS)}") + (f" group by {group}" if group else "")
                 + self.maybe(0.2, f" having {having}"))
        retracts = self.chance(0.35)
        case = self.case(query, {"time": "ts"}, self.events(self.choice([0, 0.1]), retracts))
        case["options"].update({"id": "id"} if retracts else {})
        return dict(case, snapshot=self.chance(0.5))

    def single(self):
        return self.data_query(self.maybe(0.97, self.window(self.choice(SLIDING + FIRST + BATCH))))

    def composed(self):
        return self.data_query(self.composition())

    def window_function(self):
        name = self.choice(["TUMBLE", "HOP", "CUMULATE", "SESSION"])
        grouped, disorder = name == "SESSION" or self.chance(0.85), self.choice([0, 0.1, 0.5])
        key, step = self.choice(["", "sym", "sym", "note", "sym, buy", "px"]), self.milliseconds()
        spans = [step] if name in ("TUMBLE", "SESSION") else [step, step * self.randint(1, 12 if grouped else 3)]
        if name != "SESSION" and self.chance(0.6):
            limit = step - 1 if name == "TUMBLE" else 3 * spans[-1]
            spans.append(self.choice([0, self.randint(-limit, limit)]))
        arguments = [f"INTERVAL '{span / 1000}' SECOND" for span in spans]
        arguments += ["true"] * (name == "CUMULATE" and len(spans) == 3 and grouped and self.chance(0.7))
        table = f"TABLE T PARTITION BY ({key})" if name == "SESSION" and key else "TABLE T"
        items = ["window_start", "window_end"]
        items += parts(key) + self.aggregates() if grouped else ["window_time", "id", "note"]
        query = (f"SELECT {named(items)} FROM TABLE({name}({table}, DESCRIPTOR(ts), {', '.join(arguments)}))"
                 + self.maybe(0.3, f" WHERE {self.choice(CONDITIONS)}"))
        if grouped:
            query += f" GROUP BY {', '.join(['window_start', 'window_end'] + parts(key))}"
            query += self.maybe(0.2, f" HAVING {self.having_totals()}")
        lateness = self.choice([0, 0, self.milliseconds(), 4 * self.milliseconds()])
        return self.case(query, {"lateness": f"{lateness}ms"}, self.events(disorder))


def parts(key):
    return key.split(", ") if key else []


def named(items):
    return ", ".join(item if item.isidentifier() else f"{item} as c{place}" for place, item in enumerate(items))


FAMILIES = [Maker.totals_only, Maker.totals_only, Maker.single, Maker.composed, Maker.window_function]


def random_case(seed):
    family = Maker.chosen_events if seed % 10 == 1 else FAMILIES[seed % len(FAMILIES)]
    return family(Maker(seed))
