#include "query/plan/relation.hpp"

#include "io/bytes/ascii.hpp"

namespace weir::detail {
namespace {

/// The fields of exactly that name, or else those that differ just in letter case.
std::vector<std::size_t> fields_named(const std::vector<Field>& fields, const auto& spelling_for) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::optional<std::string_view> name = spelling_for(fields[i]);
    if (fields[i].is_hidden() || !name || !same_but_for_case(fields[i].column.name, *name)) continue;
    (fields[i].column.name == *name ? exact : alike).push_back(i);
  }
  return exact.empty() ? alike : exact;
}

}  // namespace

std::optional<std::size_t> Relation::find(const Syntax& name) const {
  if (name.column) return name.column;
  const std::string_view text = name.text;
  const auto bare = [&](const Field& field) {
    return field.needs_table ? std::nullopt : std::optional(text);
  };
  const auto qualified = [&](const Field& field) {
    const std::size_t dot = field.table.size();
    const bool fits =
        dot < text.size() && text[dot] == '.' && same_but_for_case(text.substr(0, dot), field.table);
    return fits ? std::optional(text.substr(dot + 1)) : std::nullopt;
  };
  for (const std::vector<std::size_t>& found :
       {fields_named(fields, bare), fields_named(fields, qualified)}) {
    if (found.size() == 1) return found.front();
    if (found.empty() || fields[found.front()].table == fields[found.back()].table) continue;
    const auto spelled = [&](const Field& field) { return in_quotes(field.table + "." + field.column.name); };
    name.place.fail(
        "both sides of the join have " + in_quotes(text) +
        (fields[found.front()].table.empty() || fields[found.back()].table.empty()
             ? "; give each a name with AS, and write that before it"
             : "; write " + spelled(fields[found.front()]) + " or " + spelled(fields[found.back()])));
  }
  return std::nullopt;
}

std::size_t Relation::require(const Syntax& name, const std::vector<std::string>& also) const {
  if (const auto column = find(name)) return *column;
  std::vector<std::string> names;
  for (const std::size_t column : starred()) {
    const Field& field = fields[column];
    const bool qualify =
        name.text.find('.') != std::string::npos && fields.front().table != fields.back().table;
    names.push_back(qualify ? field.table + "." + field.column.name : field.column.name);
  }
  names.insert(names.end(), also.begin(), also.end());
  name.place.fail("unknown column " + in_quotes(name.text) + suggest(name.text, names, "columns"));
}

std::vector<std::size_t> Relation::starred() const {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].in_star && !fields[i].needs_table && !fields[i].is_hidden()) columns.push_back(i);
  }
  return columns;
}

std::optional<TimeFacts> Relation::time_of(const Syntax& syntax) const {
  return time_facts(syntax, [&](const Syntax& name) {
    const auto column = find(name);
    return column ? fields[*column].time : std::nullopt;
  });
}

}  // namespace weir::detail
