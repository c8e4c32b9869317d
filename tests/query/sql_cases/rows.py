"""A query while it is being built, and what the contract lets one know about the rows at each point of it."""
import dataclasses
import itertools

from .dialects import clause, either
from .translation import AT_ONCE, NEVER_LATE, UNKNOWN_TIME, Grid

EVENT_KINDS = ("trade", "quotation")
IN_DOUBT = "the contract does not say which events are late"


@dataclasses.dataclass(frozen=True)
class Column:
    name: str
    kind: str  # long, text, time, exact (a double that no order of adding can round) or rough (any other double)
    sql: str  # How an expression refers to it.
    is_key: bool = False  # It has few values.
    definition: str = ""  # Set if `sql` may be its alias, so that it must be selected.


@dataclasses.dataclass(frozen=True)
class Rows:
    """A select that still lacks its items."""
    source: str
    columns: tuple
    conditions: tuple = ()
    condition_keyword: str = "WHERE"
    last_clauses: str = ""
    is_join: bool = False
    reads_events: bool = False  # A side of the join is an input, to which WHERE may be applied first.
    takes_more_items: bool = True
    time: Column | None = None
    delay: int = 0  # All rows up to a time are out once the watermark is more than this past it.
    is_bound: bool = False  # The time is a bound of an earlier window.
    grid: Grid | None = None  # Set if the time is the start of these buckets.
    unique: tuple = ()  # Sets of names in which no two rows agree.
    arrival: str | None = None  # Set if the contract fixes the order of the rows.
    inputs: tuple = ()  # Set while the rows are the events of these inputs or kinds, with none yet found late.
    watermark: str = UNKNOWN_TIME
    due: str = AT_ONCE  # A row is final, at the latest, when the watermark passes this.

    def but(self, **changes):
        return dataclasses.replace(self, **changes)

    def clauses(self):
        return f"FROM {self.source}{clause(self.condition_keyword, self.conditions, ' AND ')}{self.last_clauses}"

    def tie_break(self, keys):
        """What orders rows with equal keys and times, or None if nothing is promised."""
        names = {column.name for column in (*keys, self.time)}
        return self.arrival or ("0::BIGINT" if any(unique <= names for unique in self.unique) else None)


@dataclasses.dataclass
class Stage:
    rows: Rows
    text: str = ""
    name: str = ""
    is_written: bool = False  # As a subquery, so that another reader gets a copy of it.


class Query:
    def __init__(self, rng, has_one_input):
        self.rng = rng
        self.has_one_input = has_one_input
        self.lateness = rng.choice([0, 0, 500, 1000, 2750])
        self.has_ties = rng.random() < 0.75
        self.has_even_times = False
        self.uses_time = False
        self.filters_events = False
        self.repeats_a_stage = False
        self.tables = set()
        self.named_stages = []
        self.late_rules = set()
        self.readings = []
        self.features = set()
        self.numbers = itertools.count(1)
        self.unreserved_words = ["fill", "over", "final"]

    def chance(self, probability):
        return self.rng.random() < probability

    def fresh(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def value_name(self):
        if self.unreserved_words and self.chance(0.02):
            word = self.unreserved_words.pop(self.rng.randrange(len(self.unreserved_words)))
            return either(word, f'"{word}"')
        return self.fresh("v")

    def name_of(self, stage):
        if not stage.name:
            stage.name = self.fresh("s")
            self.named_stages.append(stage)
        return stage.name

    def judge(self, rows, late_rule):
        """Notes the rule by which the reader of `rows` finds events late, and returns what is left of them."""
        self.uses_time |= late_rule != NEVER_LATE
        if rows.inputs:
            self.late_rules.add(late_rule)
            self.readings += rows.inputs
        return rows.but(inputs=(), watermark=UNKNOWN_TIME)

    def counts_each_late_event_once(self):
        """Not if a filter can take it first, or if two stages can find it late."""
        kinds = set(self.readings) & set(EVENT_KINDS)
        covers_the_input = not kinds or set(self.readings) == set(EVENT_KINDS)
        is_read_once = len(set(self.readings)) == len(self.readings) and not self.repeats_a_stage
        return covers_the_input and is_read_once and not self.filters_events

    def late_rule(self):
        """The one rule that all readers of the inputs follow, or None if no event may be late."""
        if len(self.late_rules) > 1 or IN_DOUBT in self.late_rules or self.uses_time and NEVER_LATE in self.late_rules:
            return None
        return next(iter(self.late_rules))

    def read(self, stage, alias="", by_name=False):
        source = self.name_of(stage) if stage.name or by_name or self.chance(0.6) else f"({stage.text})"
        self.repeats_a_stage |= stage.is_written
        stage.is_written |= not stage.name
        prefix = f"{alias}." if alias else ""
        rows = stage.rows
        columns = {old.name: Column(old.name, old.kind, prefix + old.name, old.is_key) for old in rows.columns}
        return Rows(source + (self.rng.choice([" ", " AS "]) + alias if alias else ""), tuple(columns.values()),
                    time=rows.time and columns[rows.time.name], delay=rows.delay, is_bound=rows.is_bound,
                    grid=rows.grid, unique=rows.unique, arrival=rows.arrival and f"{prefix}_arrival",
                    inputs=rows.inputs, watermark=f"{prefix}_watermark", due=f"{prefix}_due")
