#include "query/identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/bytes/ascii.hpp"
#include "query/parse/tokens.hpp"

namespace weir::detail {
namespace {

/// Letter case counts only where it tells two columns apart.
std::string tokens_of(std::string_view query, const std::vector<Column>& columns) {
  std::string all;
  for (Tokens tokens(query); tokens.peek().kind != Token::Kind::end;) {
    const Token& token = tokens.next();
    const auto is_named = [&](const Column& column) { return same_but_for_case(column.name, token.key); };
    const bool is_exact = token.key.empty() || std::ranges::count_if(columns, is_named) > 1;
    if (token.key != ";")
      all.append(all.empty() ? "" : " ").append(is_exact ? token.place.text() : token.key);
  }
  return all;
}

/// In the order of their slots, which a file's order of columns does not change.
std::string columns_read(const QueryInput& input, const InputLayout& layout) {
  std::map<Slot, const Column*> read;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    if (layout.columns[i] != kNoSlot) read[layout.columns[i]] = &input.columns[i];
  }
  std::vector<std::string> all;
  all.reserve(read.size());
  for (const auto& [slot, column] : read)
    all.push_back(column->name + " " + name_of(column->type) + (column->nullable ? "" : " not null"));
  return fmt::to_string(fmt::join(all, ", "));
}

std::string clocks_of(const QueryInput& input) {
  std::vector<std::string> all;
  const auto add = [&](std::optional<std::size_t> column, std::optional<Time> unit) {
    if (!column) return;
    all.push_back(input.columns[*column].name);
    if (unit && input.columns[*column].type != Type::timestamp)
      all.back() += " in units of " + std::to_string(*unit) + " ns";
  };
  add(input.time_column, input.time_unit);
  for (const NamedInput& named : input.inputs.all) add(named.time_column, named.time_unit);
  return all.empty() && input.has_clock ? "the system's" : fmt::to_string(fmt::join(all, ", "));
}

/// Checkpoints have this text, in which a first input with no name leaves no comma.
std::string inputs_of(const QueryInput& input) {
  std::string all;
  for (const NamedInput& named : input.inputs.all)
    all += (all.empty() ? "" : ", ") + named.name + (named.is_lookup ? " (a lookup)" : "");
  return all;
}

}  // namespace

std::vector<Trait> identity_of(std::string_view query, const QueryInput& input, const InputLayout& layout) {
  return {{"query", tokens_of(query, input.columns)},
          {"list of inputs", inputs_of(input)},
          {"schema", columns_read(input, layout)},
          {"clock", clocks_of(input)},
          {"lateness", std::to_string(input.lateness) + " ns"},
          {"id column", input.id_column ? input.columns[*input.id_column].name : ""}};
}

}  // namespace weir::detail
