// The columns that UNNEST adds to a table.
#include <algorithm>

#include "io/bytes/encoding.hpp"
#include "io/infer/input_table.hpp"

namespace weir::detail {

void InputTable::add_element_columns(std::span<const SurveyedInput> inputs, const SourceOptions& options) {
  const bool may_show_more =
      std::ranges::any_of(inputs, [](const SurveyedInput& input) { return !input.survey.is_complete(); });
  const auto exactly = [this](std::string_view name) {
    const auto found = std::ranges::find(info_.columns, name, &Column::name);
    return found != info_.columns.end() ? static_cast<std::size_t>(found - info_.columns.begin())
                                        : add_column(name);
  };
  for (const std::string_view name : wanted_names(options)) {
    const Unnest* owner = owner_of(name, unnestings_);
    if (owner == nullptr) continue;
    const bool has_elements = columns_[exactly(owner->name)].evidence.values > 0;
    if (find_column(info_.columns, name)) continue;
    // A key that none of the elements of a whole file has is misspelt.
    const bool is_sure = name[owner->name.size()] != '.' || find_column(options.schema, name);
    if (!is_sure && has_elements && !may_show_more) continue;
    add_column(name);
    if (!is_sure && may_show_more)
      info_.notes.push_back("no element so far has " + cite(name) + "; it is null until one does");
  }
  for (const Unnesting& unnesting : unnestings_) {
    for (const Unnest& unnest : unnesting) exactly(unnest.name);
    columns_[exactly(gate_of(unnesting))].filler = Filler::gate;
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (owner_of(info_.columns[i].name, unnestings_) != nullptr) columns_[i].filler = Filler::element;
  }
}

void InputTable::choose_element_types() {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::string& name = info_.columns[i].name;
    if (columns_[i].filler == Filler::gate) columns_[i].types = {Type::boolean};
    if (columns_[i].filler != Filler::element) continue;
    // `d[1]` is text, as `bids[1][1]` is, unless the query needs something else.
    if (name.substr(owner_of(name, unnestings_)->name.size()).starts_with('['))
      columns_[i].prefer(Type::text);
  }
  for (const Unnesting& unnesting : unnestings_) {
    for (const Unnest& unnest : unnesting) {
      if (const auto array = find_column(info_.columns, unnest.array)) columns_[*array].types = {Type::text};
    }
  }
}

void InputTable::check_element_clock() const {
  if (!info_.time_column) return;
  const std::string& clock = info_.columns[*info_.time_column].name;
  const Unnest* owner = owner_of(clock, unnestings_);
  const auto lacks_it = [owner](const Unnesting& unnesting) {
    return std::ranges::count(unnesting, owner->name, &Unnest::name) == 0;
  };
  if (owner == nullptr || std::ranges::none_of(unnestings_, lacks_it)) return;
  throw OptionError("the time is " + cite(clock) + ", but the query also reads this input without UNNEST(" +
                    escaped(owner->array) + "), and those rows have no time; give each use a name of its " +
                    "own, with --input NAME=FILE");
}

}  // namespace weir::detail
