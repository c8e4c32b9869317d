#include "host/host_inputs.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/source/named_inputs.hpp"
#include "query/parse/diagnostics.hpp"
#include "stream/binding.hpp"
#include "weir/query/inputs.hpp"

namespace weir::detail {
namespace {

std::string called(const HostInput& input) {
  return input.name.empty() ? "the input with no name" : in_quotes(input.name);
}

const HostInput* find_input(const std::vector<HostInput>& inputs, std::string_view name) {
  const auto found = std::ranges::find_if(
      inputs, [name](const HostInput& input) { return same_but_for_case(input.name, name); });
  return found == inputs.end() ? nullptr : &*found;
}

void require_all_read(const std::vector<HostInput>& inputs, const std::vector<std::string>& streams) {
  std::vector<std::string> names(inputs.size());
  std::ranges::transform(inputs, names.begin(), &HostInput::name);
  std::vector<const HostInput*> read;
  for (const std::string& stream : streams) {
    const HostInput* input = find_input(inputs, stream);
    if (read.emplace_back(input != nullptr ? input : find_input(inputs, "")) != nullptr) continue;
    throw std::invalid_argument("query: it reads " + in_quotes(stream) + ", and no input has that name" +
                                suggest(stream, names, "inputs"));
  }
  for (const HostInput& input : inputs) {
    if (std::ranges::count(read, &input) == 0)
      throw std::invalid_argument("query: it does not read " + called(input));
  }
}

std::vector<OutputColumn> shown_fields(const EventFields& fields, const InputLayout& layout,
                                       std::size_t first) {
  std::vector<OutputColumn> columns;
  columns.reserve(fields.all.size());
  for (const HostField& field : fields.all)
    columns.push_back({field.column.name, field.column.type, layout.columns[first + columns.size()]});
  return columns;
}

}  // namespace

HostFields fields_of_inputs(std::vector<HostInput> inputs) {
  std::ranges::stable_partition(inputs, std::logical_not{}, &HostInput::is_lookup);
  HostFields fields{{sizeof(TaggedEvent)}};
  fields.time = inputs.front().fields.time;
  for (HostInput& input : inputs) {
    if (find_input(inputs, input.name) != &input)
      throw std::invalid_argument("query: " + called(input) + " comes twice");
    if (input.is_lookup) {
      if (input.name.empty()) throw std::invalid_argument("lookup: it needs a name");
      input.fields.time.reset();  // That is then a column like any other.
    } else if (input.fields.time.has_value() != fields.time.has_value()) {
      throw std::invalid_argument("query: the streams share one clock, so give " +
                                  called(fields.time ? input : inputs.front()) + " a time(name, get) too");
    }
    fields.all.insert(fields.all.end(), input.fields.all.begin(), input.fields.all.end());
  }
  fields.inputs = std::move(inputs);
  return fields;
}

NamedInputs named_inputs_of(const HostFields& fields) {
  NamedInputs named;
  for (const HostInput& input : fields.inputs) {
    const std::size_t first = std::exchange(named.which_column, named.which_column + input.fields.all.size());
    const auto time = input.fields.time ? std::optional(first + *input.fields.time) : std::nullopt;
    named.all.push_back({input.name, first, input.fields.all.size(), time, 1, input.is_lookup});
  }
  return named;
}

SourceInfo source_info_of(const HostQuery& query) {
  const HostFields& fields = query.fields;
  SourceInfo info;
  info.columns = fields.columns();
  info.inputs = named_inputs_of(fields);
  info.time_unit = 1;
  const QueryOutline outline = outline_query(query.text, choice_among(info.inputs.all));
  check_lateness(outline, query.lateness);
  // A field that the query uses as time must be the time, or its values would be ignored in silence.
  const std::optional<std::string>& clock = clock_of(outline);
  const EventFields& first_stream = fields.inputs.empty() ? fields : fields.inputs.front().fields;
  const bool names_a_field = clock && find_column(first_stream.columns(), *clock);
  info.has_clock = fields.time || (outline.needs_clock && !names_a_field);
  if (fields.inputs.empty()) {
    info.time_column = fields.time;
  } else {
    require_all_read(fields.inputs, outline.streams);
    info.columns.push_back(which_column());
  }
  return info;
}

std::function<void(const Word*, Time)> late_sink_of(const HostQuery& query, const InputLayout& layout) {
  const NamedInputs named = named_inputs_of(query.fields);
  if (named.all.empty())
    return [show = query.on_late(shown_fields(query.fields, layout, 0), kNeverMuted)](const Word* row,
                                                                                      Time clock) {
      show({row, clock});
    };

  const Slot which = layout.columns[named.which_column];
  std::vector<std::vector<OutputColumn>> columns;
  for (const NamedInput& input : named.all) {
    columns.push_back(shown_fields(query.fields.inputs[columns.size()].fields, layout, input.first_column));
    columns.back().push_back({"_input", Type::integer, which});
  }
  std::vector<HostQuery::Callback> shows(columns.size());
  std::ranges::transform(columns, shows.begin(),
                         [&](const auto& shown) { return query.on_late(shown, kNeverMuted); });
  return [shows = std::move(shows), which](const Word* row, Time clock) { shows[row[which]]({row, clock}); };
}

std::unique_ptr<ByteFeed> with_lookups(std::unique_ptr<ByteFeed> feed, const HostFields& fields) {
  for (std::size_t index = 0; index < fields.inputs.size(); ++index) {
    const HostInput& input = fields.inputs[index];
    for (std::size_t row = 0; row < input.row_count; ++row) {
      const TaggedEvent one{static_cast<const Byte*>(input.rows.get()) + row * input.fields.event_bytes,
                            index};
      if (feed->push(reinterpret_cast<const Byte&>(one)) == Push::closed) feed->stop(Incomplete::discard);
    }
    if (input.row_count > 0) feed->drain();  // So that the first event does not wait for the table.
  }
  return feed;
}

}  // namespace weir::detail
