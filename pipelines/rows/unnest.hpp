// UNNEST, as the readers and the planner agree on it.
//
// The values of an element are columns of the input with names such as `data[]`, `data[].price` and
// `data[][1]`. So they get their types, and can be the clock, as any other column.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir::detail {

struct Unnest {
  std::string array;  ///< The column that holds it, which may be part of an earlier one's element.
  std::string name;   ///< The column that is the whole element.
  std::string alias;  ///< What the query calls that.
};

/// Those of one FROM, in order. With none, it reads the records themselves.
using Unnesting = std::vector<Unnest>;

inline constexpr std::string_view kElementMark = "[]";
inline constexpr std::string_view kGatePrefix{"\0unnest", 7};

/// Whether `column` is `whole`, or that with a `.key` or an `[index]`.
inline bool is_part_of(std::string_view column, std::string_view whole) noexcept {
  return column.starts_with(whole) &&
         (column.size() == whole.size() || column[whole.size()] == '.' || column[whole.size()] == '[');
}

/// The one whose element `column` is a value of. Null if it is the record's.
inline const Unnest* owner_of(std::string_view column, std::span<const Unnesting> unnestings) noexcept {
  const Unnest* owner = nullptr;
  for (const Unnesting& unnesting : unnestings) {
    for (const Unnest& unnest : unnesting) {
      if (is_part_of(column, unnest.name) && (owner == nullptr || unnest.name.size() > owner->name.size()))
        owner = &unnest;
    }
  }
  return owner;
}

/// An input gives the rows of all its unnestings. This column is true in those of one, and false in the rest.
inline std::string gate_of(const Unnesting& unnesting) {
  std::string gate(kGatePrefix);
  for (const Unnest& unnest : unnesting) (gate += '\0') += unnest.name;
  return gate;
}

/// The other way round, as far as the names go.
inline Unnesting unnesting_behind(std::string_view gate) {
  Unnesting unnesting;
  for (gate.remove_prefix(kGatePrefix.size()); !gate.empty();
       gate.remove_prefix(1 + unnesting.back().name.size()))
    unnesting.push_back({"", std::string(gate.substr(1, gate.find('\0', 1) - 1)), ""});
  return unnesting;
}

/// The columns that a user means by `name`, such as `data[].price` for `d.price`, or else just `name`.
inline std::vector<std::string> columns_meant_by(const std::string& name,
                                                 std::span<const Unnesting> unnestings) {
  std::vector<std::string> columns;
  for (const Unnesting& unnesting : unnestings) {
    for (const Unnest& unnest : unnesting) {
      if (is_part_of(name, unnest.alias) && name != unnest.array && owner_of(name, unnestings) == nullptr)
        columns.push_back(unnest.name + name.substr(unnest.alias.size()));
    }
  }
  return columns.empty() ? std::vector{name} : columns;
}

}  // namespace weir::detail
