// Where one JSON record ends and the next begins.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "io/infer/text_format.hpp"

namespace weir::detail {

enum class JsonFraming : std::uint8_t {
  lines,        ///< One object on each line, so a bad one spoils no other.
  objects,      ///< Objects laid out in any way: in an array, or indented one after another.
  messages,     ///< As `lines`, but none is a comment.
  prefixed,     ///< As `lines`, but other text may come before the object, or a time before an array.
  array_lines,  ///< One array on each line.
  arrays,       ///< Arrays laid out in any way, in an array.
};

constexpr bool has_array_rows(JsonFraming framing) noexcept {
  return framing == JsonFraming::array_lines || framing == JsonFraming::arrays;
}

constexpr bool is_bound_to_lines(JsonFraming framing) noexcept {
  return framing != JsonFraming::objects && framing != JsonFraming::arrays;
}

/// Where records are not bound to lines, only these lines may be comments.
std::size_t size_of_top_comments(std::string_view opening);

/// `opening` is the start of the input. Never `messages` or `prefixed`.
JsonFraming detect_json_framing(std::string_view opening);

/// Where the array begins in a line that is a time and an array, or else npos. Any text may end in brackets,
/// so no other prefix will do.
std::size_t start_of_array_row(std::string_view line);

/// Such as "one object a line".
std::string_view name_of(JsonFraming framing);

std::unique_ptr<RecordCutter> make_json_cutter(JsonFraming framing);

/// Adds the chunk's records to `records`, and returns the number of line feeds.
std::uint64_t split_json(const Chunk& chunk, JsonFraming framing, std::vector<Extent>& records);

}  // namespace weir::detail
