#include "stream/binding.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace weir::detail {
namespace {

using namespace std::string_literals;

std::optional<Time> time_unit_of(const SourceInfo& info, const QueryOutline& outline) {
  const auto is_number = [&](std::optional<std::size_t> column) {
    return column && info.columns[*column].type != Type::timestamp;
  };
  const auto hint =
      outline.timestamp_hint ? find_column(info.columns, *outline.timestamp_hint) : std::nullopt;
  // Times that are not numbers count in nanoseconds, but that is no reason to think the same of a number.
  return info.time_unit || is_number(info.time_column) || is_number(hint) ? info.time_unit : 1;
}

}  // namespace

void ask_for_columns(const QueryOutline& query, SourceOptions& options) {
  options.named = query.columns;
  options.texts = query.texts;
  options.column_uses = query.uses;
  options.unnestings = query.unnestings;
  if (options.time_column)
    options.time_column = columns_meant_by(*options.time_column, query.unnestings).front();
  for (const Column& column : std::exchange(options.schema, {})) {
    for (std::string& name : columns_meant_by(column.name, query.unnestings))
      options.schema.push_back({std::move(name), column.type});
  }
}

InputChoice choice_among(const std::vector<NamedInput>& inputs) {
  InputChoice choice;
  for (const NamedInput& input : inputs) {
    if (!input.name.empty()) (input.is_lookup ? choice.lookups : choice.streams).push_back(input.name);
  }
  const auto first = std::ranges::find(inputs, false, &NamedInput::is_lookup);
  if (first != inputs.end()) choice.name = first->name;
  return choice;
}

Binding compile_for(const SourceInfo& info, std::string_view text, const StreamRules& rules) {
  const QueryOutline outline = outline_query(text, choice_among(info.inputs.all));
  Binding binding{.rules = rules, .can_be_late = outline.can_be_late};
  QueryInput input{.columns = info.columns,
                   .inputs = info.inputs,
                   .has_clock = info.has_clock,
                   .time_column = info.time_column,
                   .time_unit = time_unit_of(info, outline),
                   .lateness = rules.lateness,
                   .id_column = rules.id_column,
                   .op_column = rules.op_column,
                   .carried = std::vector<std::size_t>(rules.carries_all ? info.columns.size() : 0),
                   .snapshots = rules.snapshots,
                   .sink_on_workers = rules.sink_on_workers,
                   .time_zone = rules.time_zone,
                   .joins_dates_and_times = rules.joins_dates_and_times};
  std::iota(input.carried.begin(), input.carried.end(), std::size_t{0});
  if (!rules.carries_all) input.carried = rules.carried;
  const bool has_ticket = binding.can_be_late && rules.lists_late_rows;
  if (has_ticket) {
    input.carried.push_back(input.columns.size());
    input.columns.push_back({"\0ticket"s, Type::integer, false});
  }

  binding.query = compile_query(text, input);
  binding.layout = binding.query.input;
  if (has_ticket) {
    binding.ticket = binding.layout.columns.back();
    binding.layout.columns.pop_back();
  }
  return binding;
}

Binding bind_source(Source& source, std::string_view text, const StreamRules& rules) {
  source.settle([&](const std::vector<Column>& columns) {
    SourceInfo reading = source.info();
    reading.columns = columns;
    try {
      compile_for(reading, text, rules);
      return true;
    } catch (const QueryError&) {
      return false;
    }
  });
  Binding binding = compile_for(source.info(), text, rules);
  source.bind(binding.layout);
  return binding;
}

void check_lateness(const QueryOutline& outline, Time lateness) {
  if (lateness < 0) throw std::invalid_argument("lateness: it may not be negative");
  if (lateness != 0 && !outline.can_be_late)
    throw std::invalid_argument("lateness: only TUMBLE, HOP, CUMULATE and SESSION wait for stragglers");
}

}  // namespace weir::detail
