"""Random streaming SQL, written both for weir and for DuckDB, with events to run it on.

A query is made only if its rows do not depend on anything that is left open: the order in which a stage gives rows
of equal time, the last digit of a double, or which of two rules finds an event late.
"""
import dataclasses
import random

from .dialects import clause, for_duckdb, for_weir
from .events import random_tables
from .expressions import COMPARABLE, of_kind
from .rows import Query
from .stages import Composer
from .translation import NEVER_LATE, UNKNOWN_TIME


@dataclasses.dataclass
class Case:
    weir_text: str
    duckdb_text: str  # It ignores `limit`, and ends each row with whether it was final before the stop.
    kinds: dict  # Of the columns, by name.
    ordered_by: list  # The columns whose sequence is fixed.
    limit: int | None
    tables: dict
    options: list
    lateness: int
    late_rule: str
    counts_all_late: bool
    features: set


def has_one_input(seed):
    return seed % 4 != 3


def random_order(query, rows):
    rng, sortable = query.rng, of_kind(rows.columns, *COMPARABLE, "time")
    columns = rng.sample(sortable, min(len(sortable), rng.randint(1, 3))) if query.chance(0.12) else []
    return columns, [column.name + rng.choice(["", " DESC", " DESC NULLS FIRST"]) for column in columns]


def random_case(seed):
    query = Query(random.Random(seed), has_one_input(seed))
    stage = Composer(query).last_stage()
    rows = query.judge(stage.rows, NEVER_LATE)
    ordered_by, order = random_order(query, rows)
    limit = query.rng.choice([1, 5, 20]) if query.chance(0.5 if order else 0.05) else None
    query.features.update(["ORDER BY"] * bool(order) + ["LIMIT"] * bool(limit))

    stages = clause("WITH", [f"{named.name} AS ({named.text})" for named in query.named_stages])
    weir_text = f"{stages} {stage.text}{clause('ORDER BY', order)}" + (f" LIMIT {limit}" if limit else "")
    items = [f"epoch_ns({column.name})" if column.kind == "time" else column.name for column in rows.columns]
    due = UNKNOWN_TIME if order or limit else "_due"
    if rows.arrival and not order:
        ordered_by, order = rows.columns, ["_arrival"]
    duckdb_text = f"{stages} SELECT {', '.join(items)}, {due} < (SELECT _watermark FROM _clock)" \
                  f" FROM ({stage.text}){clause('ORDER BY', order)}"

    options = [f"--lateness={query.lateness}ms"] * bool(query.lateness and query.uses_time)
    hides_its_time = NEVER_LATE in query.late_rules or "JOIN at equal times" in query.features  # It looks like a key.
    options += ["--time=ts"] * (hides_its_time or query.chance(0.5))
    return Case(for_weir(weir_text).strip(), for_duckdb(duckdb_text).strip(),
                {for_weir(column.name): column.kind for column in rows.columns},
                [for_weir(column.name) for column in ordered_by], limit, random_tables(query), options, query.lateness,
                query.late_rule() or NEVER_LATE, query.counts_each_late_event_once() and not limit, query.features)
