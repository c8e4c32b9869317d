#include "query/plan/planning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "query/expression/scalars.hpp"

namespace weir::detail {
namespace {

Dialect with_sql(Dialect dialect, bool sql) {
  dialect.sql = sql;
  return dialect;
}

class EventNames final : public Names {
 public:
  EventNames(Planning& planning, std::string_view clause) : planning_(planning), clause_(clause) {}

  Expression column(const Syntax& name) override {
    return planning_.read_column(planning_.column_named(name), name.place);
  }
  Expression aggregate(const Syntax& call) override {
    call.place.fail("an aggregate cannot be used in " + std::string(clause_) +
                    (clause_ == "where" || clause_ == "a filter" ? "; test it in having" : ""));
  }

 private:
  Planning& planning_;
  std::string_view clause_;
};

class NoNames final : public Names {
 public:
  explicit NoNames(std::string_view what) : what_(what) {}

  Expression column(const Syntax& name) override {
    name.place.fail(std::string(what_) + " must be a constant");
  }
  Expression aggregate(const Syntax& call) override { return column(call); }

 private:
  std::string_view what_;
};

}  // namespace

Planning::Planning(Draft& given_draft, const Statement& given_statement, Relation given_from, bool sql,
                   const std::string& name)
    : draft(given_draft),
      statement(given_statement),
      input(draft.input),
      from(std::move(given_from)),
      stage_number(draft.add_stage(name, from, statement.stream_place)),
      stage(draft.program.stages.back()),
      checker(with_sql(draft.dialect, sql), draft.program.constants) {}

Planning::Planning(Draft& given_draft, const Statement& given_statement, Relation given_from, bool sql)
    : draft(given_draft),
      statement(given_statement),
      input(draft.input),
      from(std::move(given_from)),
      stage(step_),
      checker(with_sql(draft.dialect, sql), draft.program.constants) {}

std::size_t Planning::column_named(const Syntax& name, const std::vector<std::string>& also) const {
  if (const auto column = from.find(name)) return *column;
  for (const SelectItem& item : statement.items) {
    if (item.alias == name.text && item.value.place.begin != name.place.begin &&
        item.value.kind != Syntax::Kind::name) {
      name.place.fail(in_quotes(name.text) +
                      " names an item of the select list, which cannot be used here; write " +
                      item.value.place.brief() + " again");
    }
  }
  return from.require(name, also);
}

Expression Planning::read_column(std::size_t column, const Excerpt& place) {
  const Field& field = from.fields[column];
  const Slot slot = field.slot();
  note_use(stage.events, slot, field.column.type);
  return {Code::read, field.column.type, field.column.nullable, RowOf::event, slot, {}, place};
}

Expression Planning::over_event(const Syntax& syntax, std::string_view clause) {
  EventNames names(*this, clause);
  return checker.check(syntax, names);
}

Expression Planning::condition_over_event(const Syntax& syntax, std::string_view clause) {
  EventNames names(*this, clause);
  return checker.condition(syntax, names);
}

Expression Planning::constant(const Syntax& syntax, std::string_view what) {
  NoNames names(what);
  Expression value = checker.check(syntax, names);
  const Value result = evaluate(value, {{}, draft.program.constants});
  if (result.null) syntax.place.fail(std::string(what) + " cannot be null");
  return {.type = value.type, .detail = result.word, .place = syntax.place};
}

Expression Planning::timestamp_over_event(const Syntax& syntax) {
  return checker.as_timestamp(as_time_if_clock(over_event(syntax, "a timestamp")));
}

std::int64_t Planning::count(const Syntax& syntax, const std::string& what) {
  const Expression value = constant(syntax, what);
  if (value.type != Type::integer || integer_of(value.detail) < 0 || syntax.kind == Syntax::Kind::duration)
    syntax.place.fail(what + " must be a whole number, and not negative");
  return integer_of(value.detail);
}

Expression Planning::as_time_if_clock(Expression value) const {
  const bool is_clock = from.numeric_clock && value.code == Code::read && value.row == RowOf::event &&
                        value.slot() == from.fields[*from.numeric_clock].slot.so_far();
  if (!is_clock) return value;
  return {
      .code = Code::read, .type = Type::timestamp, .detail = draft.compiled.input.time, .place = value.place};
}

TimeFacts Planning::require_time(const Syntax& syntax, const std::string& user) {
  if (const auto facts = from.time_of(syntax)) return *facts;
  syntax.walk([&](const Syntax& part) {
    if (part.kind != Syntax::Kind::name || part.text.find(kElementMark) == std::string::npos) return;
    part.place.fail(
        user + " needs a time, and " + part.place.brief() +
        " is not the input's. It can be only with UNNEST in the select that reads the input, before "
        "any join, and if no other column is given as the time");
  });
  over_event(syntax, user);  // It may be wrong in a simpler way.
  not_a_time(syntax, user);
}

std::optional<Guard> Planning::guard_for(const Syntax& time) {
  const Syntax* column = &time;
  while (const Syntax* inner = time_within(*column)) column = inner;
  const TimeFacts facts = require_time(*column, "this");
  if (!facts.may_be_late) return std::nullopt;
  return Guard{slot_for(timestamp_over_event(*column)), facts.trail};
}

Slot Planning::add_event_slot(Type type) {
  const Slot slot = draft.add_bus_slot(from.bus);
  if (type.may_point()) stage.events.text.push_back(slot);
  return slot;
}

void Planning::filter_by(const std::vector<const Syntax*>& conditions) {
  std::vector<Expression> tests;
  tests.reserve(statement.filters.size() + conditions.size());
  for (const Syntax& filter : statement.filters) tests.push_back(condition_over_event(filter, "a filter"));
  for (const Syntax* condition : conditions) tests.push_back(condition_over_event(*condition, "where"));
  if (tests.empty()) return;
  explain("filter", listed(tests));
  stage.preparation.filter = tests.size() == 1
                                 ? std::move(tests[0])
                                 : checker.make(Code::logical_and, Type::boolean, std::move(tests), {});
}

void Planning::filter_by_where() { statement.where ? filter_by({&*statement.where}) : filter_by({}); }

Slot Planning::slot_for(Expression value) {
  if (value.code == Code::read) return value.slot();
  // The lists are planned in the order in which they run, so whatever is found here is ready in time.
  for (const auto* earlier :
       {&stage.preparation.identity, &stage.preparation.for_windows, &stage.preparation.for_select}) {
    const auto found = std::ranges::find(*earlier, value, &Assignment::value);
    if (found != earlier->end()) return found->slot;
  }
  const Slot slot = add_event_slot(value.type);
  computing->push_back({std::move(value), slot});
  return slot;
}

std::vector<Expression> Planning::keys_from(const std::vector<Syntax>& keys) {
  std::vector<Expression> checked;
  for (const Syntax& key : keys) {
    Expression value = over_event(key, "a key");
    if (!value.reads(RowOf::event)) {
      key.place.fail(key.kind == Syntax::Kind::text
                         ? "a key cannot be a constant; a column's name goes in backticks, not quotes"
                         : "a key cannot be a constant");
    }
    if (checked.size() == RowKeys::kMostParts) key.place.fail("a key may have at most 63 parts");
    if (!contains(checked, value)) checked.push_back(std::move(value));
  }
  return checked;
}

Slot Planning::key_slot(const Expression& key) {
  return slot_for(key.type == Type::real
                      ? checker.make(*expr::find_operator("canonical"), Type::real, {key}, key.place)
                      : key);
}

RowKeys Planning::row_keys(const std::vector<Expression>& keys) {
  RowKeys row;
  for (const Expression& key : keys) row.add(key_slot(key), key.type);
  return row;
}

std::vector<SortTerm> Planning::sort_terms(std::span<const Syntax> terms) {
  std::vector<SortTerm> planned;
  for (const Syntax& term : terms) {
    const Expression value = over_event(term, "an order");
    planned.push_back({slot_for(value), value.type, term.descending, term.nulls_first});
  }
  return planned;
}

void Planning::require_clock(const Excerpt& place) const {
  if (!input.has_clock)
    place.fail(place.brief() + " needs a clock; name its column with --time, or give --time system");
}

void Planning::explain_split(const std::vector<Expression>& keys) {
  explain("workers", keys.empty() ? "one, because there is no key to split by" : "split by " + listed(keys));
}

Slot Planning::close(std::optional<Guard> guard) {
  Preparation& steps = stage.preparation;
  if (steps.filter || !steps.required.empty()) steps.passes = add_event_slot(Type::boolean);
  if (from.gate != kNoSlot) {
    Expression gate{.code = Code::read, .type = Type::boolean, .detail = from.gate};
    steps.filter = steps.filter
                       ? checker.make(Code::logical_and, Type::boolean, {gate, std::move(*steps.filter)}, {})
                       : gate;
  }
  if (stage_number) {
    if (guard || stage.time != kNoSlot) {
      for (const Carried& one : from.carried) note_use(stage.events, one.field.slot(), one.field.column.type);
      stage.late_row = Draft::late_row(from);
    }
    draft.program.buses[from.bus].readers.push_back(
        {Reader::Kind::stage, *stage_number, from.gate, std::move(guard), {}, stage.late_row});
  }
  draft.program.buses[from.bus].steps.push_back(steps);
  return steps.passes != kNoSlot ? steps.passes : from.gate;
}

void add_item(std::vector<Selected>& items, Selected item) {
  if (std::ranges::count(items, item.name, &Selected::name) != 0)
    item.value.place.fail("two columns are named " + in_quotes(item.name) + "; rename one with AS");
  items.push_back(std::move(item));
}

std::string listed(const std::vector<Expression>& expressions, std::string_view none) {
  if (expressions.empty()) return std::string(none);
  const auto brief = [](const Expression& expression) { return expression.place.brief(); };
  return fmt::to_string(fmt::join(expressions | std::views::transform(brief), ", "));
}

bool contains(const std::vector<Expression>& expressions, const Expression& wanted) {
  return std::ranges::find(expressions, wanted) != expressions.end();
}

}  // namespace weir::detail
