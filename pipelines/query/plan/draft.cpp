#include "query/plan/draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "io/bytes/ascii.hpp"
#include "query/expression/scalars.hpp"
#include "query/plan/placement.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kMostStages = 64;

std::size_t place_of_input(const std::vector<NamedInput>& inputs, const std::string& name,
                           const Excerpt& place) {
  auto found =
      std::ranges::find_if(inputs, [&](const NamedInput& one) { return same_but_for_case(one.name, name); });
  if (found == inputs.end()) found = std::ranges::find(inputs, "", &NamedInput::name);
  if (found != inputs.end()) return static_cast<std::size_t>(found - inputs.begin());
  std::vector<std::string> names(inputs.size());
  std::ranges::transform(inputs, names.begin(), &NamedInput::name);
  place.fail("no input is named " + in_quotes(name) + suggest(name, names, "inputs"));
}

}  // namespace

void note_use(RowEvents& events, Slot slot, Type type) {
  if (type.may_point() && std::ranges::count(events.text, slot) == 0) events.text.push_back(slot);
}

std::vector<OutputColumn> project(const std::vector<Selected>& items, Projection& projection) {
  std::vector<OutputColumn> columns;
  for (const auto& [name, value, time] : items) {
    const bool in_frame = value.code == Code::read && value.row == RowOf::frame;
    const Slot slot = in_frame ? value.slot() : add_slot(projection.frame.width);
    if (!in_frame) projection.items.push_back({value, slot});
    note_use(projection.frame, slot, value.type);
    columns.push_back({name, value.type, slot});
  }
  return columns;
}

Draft::Draft(const QueryInput& given_input, const Dialect& given_dialect, Program& given_program,
             CompiledQuery& given_compiled)
    : input(given_input),
      dialect(given_dialect),
      program(given_program),
      compiled(given_compiled),
      input_gates_(input.inputs.all.size(), kNoSlot) {
  add_bus();
  compiled.input.columns.assign(input.columns.size(), kNoSlot);
  if (input.has_clock) compiled.input.time = add_bus_slot(0);
  for (std::size_t column = 0; column < input.columns.size(); ++column)
    input_slots_.emplace_back([this, column] { return compiled.input.columns[column] = add_bus_slot(0); });
}

Slot Draft::gate_for(std::size_t named_input) {
  Slot& gate = input_gates_[named_input];
  if (gate != kNoSlot) return gate;
  const Expression which{.code = Code::read, .detail = input_slots_[input.inputs.which_column]()};
  Preparation& step = program.buses[0].steps.emplace_back();
  step.filter = ExpressionChecker(dialect, program.constants)
                    .make(*expr::find_operator("="), Type::boolean, {which, {.detail = named_input}}, {});
  return gate = step.passes = add_bus_slot(0);
}

Relation Draft::input_named(const std::string& name, const Excerpt& place, bool times_as_timestamps) {
  Relation rows{.is_input = input.inputs.all.empty()};
  NamedInput part{"", 0, input.columns.size(), input.time_column};
  if (!rows.is_input) {
    const std::size_t which = place_of_input(input.inputs.all, name, place);
    part = input.inputs.all[which];
    rows.is_lookup = part.is_lookup;
    if (input.inputs.all.size() > 1) rows.gate = gate_for(which);
  }
  const LazySlot time(compiled.input.time);
  for (std::size_t column = part.first_column; column < part.first_column + part.columns; ++column) {
    Field& field = rows.fields.emplace_back(Field{input.columns[column], input_slots_[column]});
    field.in_star = column != input.op_column;
    if (!input.has_clock || column != part.time_column) continue;
    field.time = {Trail(input.lateness), true};
    if (times_as_timestamps) {
      field.column = {field.column.name, Type::timestamp, false};
      field.slot = time;
    } else if (field.column.type != Type::timestamp) {
      rows.numeric_clock = rows.fields.size() - 1;
    }
  }
  if (input.has_clock) rows.carried.push_back({{{"", Type::timestamp, false}, time}, time});
  for (const std::size_t column : input.carried) {
    const Column described{"", input.columns[column].type, true};
    rows.carried.push_back({{described, input_slots_[column]}, input_slots_[column]});
  }
  return rows;
}

std::size_t Draft::add_stage(const std::string& name, const Relation& from, const Excerpt& place) {
  if (from.is_lookup)
    place.fail("a lookup has no events of its own; it can only be filtered, and follow JOIN");
  if (program.stages.size() == kMostStages)
    place.fail("a query may have at most " + std::to_string(kMostStages) + " stages");
  Stage& stage = program.stages.emplace_back();
  stage.output_bus = add_bus();
  stage.takes_workers = !from.is_sparse;
  add_account({name, program.stages.size() - 1});
  return program.stages.size() - 1;
}

std::size_t Draft::add_bus() {
  program.buses.emplace_back();
  return program.buses.size() - 1;
}

void Draft::add_account(Account account) {
  const std::string name = account.name;
  for (int count = 2; std::ranges::count(program.accounts, account.name, &Account::name) != 0; ++count)
    account.name = name + " " + std::to_string(count);
  program.accounts.push_back(std::move(account));
  explanations_.emplace_back();
}

Relation Draft::rows_of(std::size_t stage) {
  return {.bus = program.stages[stage].output_bus, .is_sparse = !program.stages[stage].takes_workers};
}

Relation Draft::rows_of(std::size_t stage, const std::vector<Selected>& items) {
  Relation rows = rows_of(stage);
  rows.stage = stage;
  rows.frame = project(items, program.stages[stage].output);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto& [name, value, time] = items[i];
    rows.fields.push_back(
        {{name, value.type, value.nullable}, on_bus(stage, LazySlot(rows.frame[i].slot)), time});
  }
  return rows;
}

LazySlot Draft::on_bus(std::size_t stage, LazySlot in_frame) {
  return LazySlot([this, bus = program.stages[stage].output_bus, from = std::move(in_frame)] {
    const SlotCopy copy{from(), add_bus_slot(bus)};
    program.buses[bus].from_frame.push_back(copy);
    return copy.to;
  });
}

Field Draft::passed_on(std::size_t stage, Field field, const LazySlot& in_event, RowOf row) {
  const auto in_frame = [&plan = program.stages[stage], column = field.column, in_event, row] {
    const Expression read{Code::read, column.type, column.nullable, row, in_event()};
    note_use(plan.events, read.slot(), column.type);
    return project({{"", read}}, plan.output).front().slot;
  };
  field.slot = on_bus(stage, LazySlot(in_frame));
  return field;
}

Field Draft::passed_on(std::size_t stage, const Field& field) { return passed_on(stage, field, field.slot); }

std::vector<Carried> Draft::passed_on(std::size_t stage, std::vector<Carried> carried) {
  for (Carried& one : carried) one.field = passed_on(stage, one.field);
  return carried;
}

std::vector<SlotCopy> Draft::late_row(const Relation& from) {
  std::vector<SlotCopy> copies;
  if (from.bus == 0) return copies;
  for (const Carried& one : from.carried) copies.push_back({one.field.slot(), one.in_input()});
  return copies;
}

void Draft::explain(std::string_view topic, const std::string& text) {
  explanations_.back().emplace_back(topic, text);
}

void Draft::finish(const Relation& result) {
  if (result.stage) {
    program.stages[*result.stage].output_bus = kNoBus;
    compiled.output = result.frame;
  } else {
    for (const Field& field : result.fields)
      compiled.output.push_back({field.column.name, field.column.type, field.slot()});
    program.buses[result.bus].readers.push_back({.kind = Reader::Kind::sink, .gate = result.gate});
  }
  for (const std::size_t column : input.carried) input_slots_[column]();
  place_stages(program, compiled.input, input.time_column.has_value() || !input.has_clock);
  compiled.input.width = program.buses[0].width;
  program.input = compiled.input;
  compiled.window_name =
      fmt::to_string(fmt::join(program.stages | std::views::transform(&Stage::window_name), ", "));
  for (const Stage& stage : program.stages)
    compiled.splits_by_key |= stage.takes_workers && !stage.route.is_global();
  write_explanation();
}

void Draft::write_explanation() {
  const auto write = [this](std::string_view topic, const std::string& text) {
    constexpr std::size_t kColumn = 10;
    compiled.explanation += std::string(topic) + std::string(kColumn - topic.size(), ' ') + text + "\n";
  };
  for (std::size_t i = 0; i < program.accounts.size(); ++i) {
    const Account& account = program.accounts[i];
    if (i > 0) compiled.explanation += "\n";
    if (program.accounts.size() > 1) write("stage", account.name);
    const Stage* stage = account.stage ? &program.stages[*account.stage] : nullptr;
    for (const auto& [topic, text] : explanations_[i]) {
      write(topic, topic != "workers" || stage == nullptr || stage->takes_workers ? text
                   : stage->is_bottleneck ? "none: it goes by the rows of a window, and runs on the feeder"
                                          : "none: its rows meet others later, so it runs on the feeder");
    }
  }
}

}  // namespace weir::detail
