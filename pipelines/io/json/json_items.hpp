// Looks into the JSON that a value holds as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/bytes/limits.hpp"
#include "io/json/json_walker.hpp"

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

}  // namespace weir::detail
