// Looks into the JSON that a value holds as text.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/bytes/limits.hpp"
#include "io/table/json_walker.hpp"

namespace weir::detail {

/// `text` in `room`, where it has the padding that a walker needs.
inline std::string_view padded_copy(std::string_view text, std::string& room) {
  return {room.assign(text).append(kPadding, '\0').data(), text.size()};
}

inline bool is_json_null(Cell value) noexcept { return value.size == 0 && value.quoting == Quoting::none; }

/// Counting from 1. Null if there is none.
inline Cell element_at(std::string_view padded_array, std::int64_t position) {
  JsonWalker walker;
  if (position < 1 || !walker.enter(padded_array, '[')) return {};
  for (JsonMember element; walker.next(element);) {
    if (--position == 0) return element.value;
  }
  return {};
}

/// Of "[12]". Anything else gives 0.
inline std::int64_t position_in(std::string_view index) noexcept {
  std::int64_t position = 0;
  if (index.starts_with('[')) std::from_chars(index.data() + 1, index.data() + index.size(), position);
  return position;
}

/// If `value` is an object, calls `visit(member)` for each member at any depth, with its dotted key added to
/// `name`.
template <class Visit>
void for_each_member(Cell value, std::string& name, const Visit& visit) {
  JsonWalker walker;
  if (value.is_json_string() || !walker.enter(value.raw(), '{')) return;
  const std::size_t size = name.size();
  std::string decoded;
  for (JsonMember member; walker.next(member); name.resize(size)) {
    name += decode_cell(member.key, decoded);
    visit(member);
    if (member.is_object) for_each_member(member.value, name += '.', visit);
  }
}

}  // namespace weir::detail
