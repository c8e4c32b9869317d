// What the arrays of a sample show about the columns of their elements.
#include "io/bytes/ascii.hpp"
#include "io/infer/survey.hpp"
#include "io/table/json_items.hpp"

namespace weir::detail {

void Survey::add_elements(std::size_t field, Cell cell, std::uint64_t count) {
  std::vector<std::string_view> done;
  for (const Unnesting& unnesting : options_->unnestings) {
    for (const Unnest& unnest : unnesting) {
      const std::string& name = fields_[field].name;
      const bool is_its_array =
          name == unnest.array || (same_but_for_case(name, unnest.array) && !find_field(unnest.array));
      if (!is_its_array || std::ranges::count(done, unnest.name) > 0) continue;
      done.emplace_back(unnest.name);
      add_elements_of(unnest, cell, count);
    }
  }
}

void Survey::add_elements_of(const Unnest& unnest, Cell cell, std::uint64_t count) {
  std::string padded;
  JsonWalker walker;
  if (!walker.enter(padded_copy(decode_cell(cell, decoded_), padded), '[')) return;

  std::vector<std::string> indexed;
  for (const std::string_view name : wanted_names(*options_)) {
    const bool is_indexed =
        owner_of(name, options_->unnestings) == owner_of(unnest.name, options_->unnestings) &&
        name.substr(unnest.name.size()).starts_with('[');
    if (is_indexed && std::ranges::count(indexed, name) == 0) indexed.emplace_back(name);
  }
  std::string name = unnest.name + ".";
  for (JsonMember element; walker.next(element);) {
    add_part(unnest.name, element.value, false, count);
    for_each_member(element.value, name,
                    [&](const JsonMember& member) { add_part(name, member.value, member.is_object, count); });
    if (element.value.is_json_string()) continue;
    for (const std::string& part : indexed) {
      const std::int64_t position = position_in(std::string_view(part).substr(unnest.name.size()));
      add_part(part, element_at(element.value.raw(), position), false, count);
    }
  }
}

void Survey::add_part(const std::string& name, Cell cell, bool is_object, std::uint64_t count) {
  std::optional<std::size_t> field = find_field(name);
  // Keys that are really data must leave room for those of the records.
  if (!field && ((fields_.size() < kMaxColumns / 2 && !is_object) || is_wanted(name)))
    field = add_field(name);
  if (!field) return;
  add_values(*field, cell, Decimals::point, count);
  if (cell.raw().starts_with('[')) add_elements(*field, cell, count);
}

}  // namespace weir::detail
