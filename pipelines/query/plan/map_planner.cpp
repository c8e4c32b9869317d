// Plans the steps that keep no state: a select that only filters and computes, UNION ALL and LIMIT.
#include <algorithm>
#include <deque>

#include "query/plan/planners.hpp"
#include "query/plan/select_planner.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kMostPaths = 256;

/// Where a branch's rows are read for the bus that several join.
struct Feeder {
  std::size_t bus;
  std::size_t reader;
};

Feeder add_feeder(Draft& draft, const Relation& from, std::size_t to) {
  std::vector<Reader>& readers = draft.program.buses[from.bus].readers;
  readers.push_back({Reader::Kind::bus, to, from.gate});
  return {from.bus, readers.size() - 1};
}

LazySlot gathered(Draft& draft, std::size_t bus, std::vector<std::pair<Feeder, LazySlot>> sources) {
  return LazySlot([&draft, bus, all = std::move(sources)] {
    const Slot to = draft.add_bus_slot(bus);
    for (const auto& [feeder, slot] : all) {
      const SlotCopy copy{slot(), to};
      draft.program.buses[feeder.bus].readers[feeder.reader].copies.push_back(copy);
    }
    return to;
  });
}

/// Converts the branches' columns at one place to one type.
void unify_column(std::deque<Planning>& steps, std::vector<Relation>& branches, std::size_t column) {
  const auto type_in = [&](const Relation& branch) { return branch.fields[column].column.type; };
  if (std::ranges::count(branches, type_in(branches.front()), type_in) == std::ssize(branches)) return;
  std::vector<Expression> values;
  for (Planning& step : steps) {
    const std::vector<SelectItem>& items = step.statement.items;
    const bool is_spelled = items.size() == step.from.fields.size();
    const Excerpt& place = is_spelled ? items[column].value.place : step.statement.streams_place;
    const bool is_null = is_spelled && items[column].value.kind == Syntax::Kind::null;
    values.push_back(is_null ? Expression{.nullable = true, .place = place}
                             : step.read_column(column, place));
  }
  ExpressionChecker::Operands operands;
  for (Expression& value : values) operands.push_back(&value);
  const Type type = steps.front().checker.unify(operands);
  for (std::size_t i = 0; i < branches.size(); ++i) {
    Field& field = branches[i].fields[column];
    field = {{field.column.name, type, values[i].nullable}, LazySlot(steps[i].slot_for(values[i]))};
  }
}

std::optional<TimeFacts> time_in_all(Draft& draft, const std::vector<Relation>& branches,
                                     std::size_t column) {
  std::optional<TimeFacts> all = branches.front().fields[column].time;
  for (const Relation& branch : branches) {
    const std::optional<TimeFacts>& one = branch.fields[column].time;
    if (!all || !one) return std::nullopt;
    all->trail = all->trail.and_also(one->trail);
    all->may_be_late |= one->may_be_late;
    all->is_bound &= one->is_bound && one->lines_up_with(*all);
  }
  if (!all || all->trail.paths() > kMostPaths) return std::nullopt;
  return TimeFacts{all->trail,
                   all->may_be_late,
                   draft.add_family(),
                   0,
                   0,
                   all->is_bound,
                   all->is_bound ? all->step : 1,
                   all->is_bound ? all->phase : 0,
                   all->is_bound ? all->calendar : nullptr};
}

/// Puts the rows of all the branches on a new bus.
Relation merged(Draft& draft, const std::vector<Relation>& branches) {
  Relation rows{.bus = draft.add_bus(), .is_sparse = std::ranges::all_of(branches, &Relation::is_sparse)};
  std::vector<Feeder> feeders;
  feeders.reserve(branches.size());
  for (const Relation& branch : branches) feeders.push_back(add_feeder(draft, branch, rows.bus));

  for (std::size_t column = 0; column < branches.front().fields.size(); ++column) {
    Column described = branches.front().fields[column].column;
    std::vector<std::pair<Feeder, LazySlot>> sources;
    for (std::size_t i = 0; i < branches.size(); ++i) {
      described.nullable |= branches[i].fields[column].column.nullable;
      sources.emplace_back(feeders[i], branches[i].fields[column].slot);
    }
    rows.fields.push_back(
        {described, gathered(draft, rows.bus, std::move(sources)), time_in_all(draft, branches, column)});
  }
  // A branch carries all of these or, if none of its rows can be late, none.
  rows.carried =
      std::ranges::max(branches, {}, [](const Relation& branch) { return branch.carried.size(); }).carried;
  for (std::size_t place = 0; place < rows.carried.size(); ++place) {
    std::vector<std::pair<Feeder, LazySlot>> sources;
    for (std::size_t i = 0; i < branches.size(); ++i) {
      if (!branches[i].carried.empty())
        sources.emplace_back(feeders[i], branches[i].carried[place].field.slot);
      rows.carried[place].field.column.nullable |=
          branches[i].carried.empty() || branches[i].carried[place].field.column.nullable;
    }
    rows.carried[place].field.slot = gathered(draft, rows.bus, std::move(sources));
  }
  return rows;
}

}  // namespace

Relation plan_map(Draft& draft, const Statement& statement, const Relation& from, bool sql,
                  const std::string& name) {
  const std::size_t account = draft.program.accounts.size();
  draft.add_account({name, std::nullopt, from.bus, from.gate});
  Planning planning(draft, statement, from, sql);
  planning.filter_by_where();
  planning.explain("rows", "one for each row that passes, at once");

  Relation rows{
      .bus = from.bus, .carried = from.carried, .is_lookup = from.is_lookup, .is_sparse = from.is_sparse};
  std::vector<Selected> named;
  for (const auto& [value, alias] : statement.items) {
    const std::string item_name = alias.value_or(own_name(value));
    add_item(named, {item_name, {.place = value.place}});
    if (value.kind == Syntax::Kind::name) {
      const Field& copied = from.fields[planning.column_named(value)];
      rows.fields.push_back(
          {{item_name, copied.column.type, copied.column.nullable}, copied.slot, copied.time});
      continue;
    }
    const Expression computed = planning.over_event(value, "this select");
    rows.fields.push_back({{item_name, computed.type, computed.nullable},
                           LazySlot(planning.slot_for(computed)),
                           from.time_of(value)});
  }
  rows.gate = draft.program.accounts[account].passed = planning.close();
  return rows;
}

Relation plan_union(Draft& draft, const std::vector<Statement>& selects, std::vector<Relation> branches,
                    const std::string& name) {
  const std::size_t columns = branches.front().fields.size();
  std::deque<Planning> steps;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    const Excerpt& place = selects[i].streams_place;
    if (branches[i].fields.size() != columns) {
      place.fail("each side of UNION ALL needs as many columns as the first, " + std::to_string(columns) +
                 ", and this has " + std::to_string(branches[i].fields.size()));
    }
    if (branches[i].is_lookup != branches.front().is_lookup)
      place.fail("UNION ALL cannot merge a lookup with a stream");
    steps.emplace_back(draft, selects[i], branches[i], true);
  }
  for (std::size_t column = 0; column < columns; ++column) unify_column(steps, branches, column);
  for (Planning& step : steps) step.close();

  Relation rows = merged(draft, branches);
  rows.is_lookup = branches.front().is_lookup;
  draft.add_account({name, std::nullopt, rows.bus});
  draft.explain("rows", "those of " + std::to_string(branches.size()) + " selects, as they come");
  return rows;
}

Relation plan_limit(Draft& draft, std::uint64_t limit, const Relation& from, bool ends_input,
                    const std::string& name) {
  Relation rows = merged(draft, {from});
  rows.is_lookup = from.is_lookup;
  rows.revises = from.revises;
  draft.program.buses[rows.bus].limit = limit;
  draft.program.buses[rows.bus].limit_ends_input = ends_input;
  draft.compiled.may_end_input |= ends_input;
  draft.add_account({.name = name, .bus = rows.bus, .is_limit = true});
  draft.explain("rows",
                "the first " + std::to_string(limit) + (ends_input ? ", and then the input ends" : ""));
  return rows;
}

}  // namespace weir::detail
