"""Puts stages together, choosing each among those that the contract allows after the one before."""
from . import groups, joins
from .events import input_stage
from .over import with_over
from .selects import filtered, filtered_by_alias, of_one_kind, select, union_all

MOST_STAGES = 4
MOST_JOINS = 3  # Each can multiply the rows.


def weighted_choice(rng, weights):
    return rng.choices(list(weights), list(weights.values()))[0]


class Composer:
    def __init__(self, query):
        self.query = query
        self.stages_left = query.rng.choice([1, 1, 2, 2, 3, 3, MOST_STAGES, MOST_STAGES])
        self.joins_left = MOST_JOINS
        self.earlier = []

    def last_stage(self):
        stage = self.events("trade")
        while self.stages_left:
            self.earlier.append(stage)
            stage = self.after(stage)
        return stage

    def events(self, kind):
        query = self.query
        stage = input_stage(query)
        return of_one_kind(query, stage, kind) if query.has_one_input and query.chance(0.25) else stage

    def after(self, stage, is_branch=False):
        self.stages_left -= 1
        query, rows = self.query, stage.rows
        has_time, is_last = bool(rows.time), not is_branch and not self.stages_left
        can_join = not is_branch and self.joins_left > 0
        is_the_input = query.has_one_input and not stage.text
        return weighted_choice(query.rng, {
            self.projection: 1,
            self.one_source: 11 * (has_time or bool(rows.arrival)),
            self.window_function: 2.5 * has_time,
            self.session: 0.4 * bool(has_time and rows.inputs),
            self.join: 7 * (can_join and has_time),
            self.lookup: 4 * bool(can_join and not query.has_one_input and joins.lookup_keys(rows)),
            self.union: 2 * (not is_branch),
            self.after_each_event: 0.7 * bool(rows.arrival and not is_branch),
            self.unidirectional: 0.4 * (is_the_input and not is_branch),
            self.final_totals: 1.5 * is_last,
        })(stage)

    def partner(self, stage):
        """A second source for the reader of `stage`."""
        query = self.query
        if self.stages_left and stage.rows.grid and query.chance(0.6):
            self.stages_left -= 1
            rows = filtered(query, query.read(self.events("quotation")))
            return select(query, groups.by_bucket(query, rows, allows_all=True, grid=stage.rows.grid))
        if query.chance(0.4):
            query.features.add("a source read twice")
            source = query.rng.choice([stage, *self.earlier])
        else:
            source = self.events("quotation")
        return self.after(source, is_branch=True) if self.stages_left and query.chance(0.3) else source

    def finished(self, rows, may_be_plain):
        """Adds WHERE, and GROUP BY, OVER or both."""
        query = self.query
        rows = filtered(query, rows)
        if may_be_plain and query.chance(0.7) or not (rows.time or rows.arrival):
            return select(query, rows)
        if not rows.time or query.chance(0.55):
            return select(query, with_over(query, rows))
        has_over = query.chance(0.2)
        group = groups.by_earlier_bound if rows.is_bound and query.chance(0.4) else groups.by_bucket
        return self.after_groups(group(query, rows, allows_all=not has_over), has_over)

    def after_groups(self, rows, has_over):
        if has_over:
            self.query.features.add("OVER on a GROUP BY")
        return select(self.query, with_over(self.query, rows) if has_over else rows)

    def projection(self, stage):
        query = self.query
        return select(query, query.rng.choice([filtered, filtered_by_alias])(query, query.read(stage)))

    def one_source(self, stage):
        alias = self.query.fresh("a") if self.query.chance(0.15) else ""
        return self.finished(self.query.read(stage, alias), may_be_plain=False)

    def window_function(self, stage):
        return self.after_groups(groups.by_window_function(self.query, stage), self.query.chance(0.15))

    def session(self, stage):
        return select(self.query, groups.by_session(self.query, stage))

    def join(self, stage):
        query = self.query
        count = min(self.joins_left, query.rng.choice([1, 1, 1, 1, 2]))
        self.joins_left -= count
        rows = query.read(stage, query.fresh("a"))
        for _ in range(count):
            partner = self.partner(stage)
            if not partner.rows.time:
                return union_all(query, select(query, rows), partner)
            rows = joins.with_stream(query, rows, partner, allows_using=count == 1)
        return self.finished(rows, may_be_plain=True)

    def lookup(self, stage):
        self.joins_left -= 1
        rows = joins.with_lookup(self.query, self.query.read(stage, self.query.fresh("a")))
        return self.finished(rows, may_be_plain=True)

    def union(self, stage):
        return union_all(self.query, stage, self.partner(stage))

    def after_each_event(self, stage):
        return select(self.query, groups.after_each_event(self.query, stage))

    def unidirectional(self, stage):
        return select(self.query, joins.unidirectional(self.query, stage))

    def final_totals(self, stage):
        return select(self.query, groups.final_totals(self.query, filtered(self.query, self.query.read(stage))))
