// Where one JSON record ends and the next begins.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>

#include "io/bytes/ascii.hpp"
#include "io/infer/text_format.hpp"

namespace weir::detail {

enum class JsonFraming : std::uint8_t {
  lines,     ///< One object on each line, so a bad one spoils no other.
  objects,   ///< Objects laid out in any way: in an array, or indented one after another.
  messages,  ///< As `lines`, but none is a comment.
};

/// `opening` is the start of the input.
JsonFraming detect_json_framing(std::string_view opening);

std::unique_ptr<RecordCutter> make_json_cutter(JsonFraming framing);

/// Follows brackets and strings through objects that are not bound to lines.
class JsonNesting {
 public:
  /// Takes one byte, and says whether it belongs to a record rather than to the array around them.
  bool take(char c) noexcept;

  [[nodiscard]] bool in_record() const noexcept { return depth_ > 0 || in_string_ || in_word_; }
  [[nodiscard]] bool in_array() const noexcept { return in_array_; }

 private:
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool after_backslash_ = false;
  bool in_word_ = false;  // Something other than an object, which will be a bad row.
  bool in_array_ = false;
};

/// Calls `visit(Extent)` for each record of a chunk's text, and returns the number of line feeds.
template <class Visit>
std::uint64_t split_json(std::string_view text, JsonFraming framing, Visit&& visit) {
  const auto emit = [&](std::size_t begin, std::size_t end) {
    visit(Extent{static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
  };
  if (framing != JsonFraming::objects) {
    std::uint64_t lines = 0;
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1, ++lines) {
      end = text.find('\n', begin);
      const std::string_view line = trimmed(text.substr(begin, end - begin));
      if (line.empty()) continue;
      if ((line.front() != '#' && !line.starts_with("//")) || framing == JsonFraming::messages)
        emit(begin, end);
    }
    return lines;
  }
  JsonNesting nesting;
  std::size_t begin = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool was_inside = nesting.in_record();
    const bool belongs = nesting.take(text[i]);
    if (!was_inside) begin = i;
    if (was_inside && !nesting.in_record()) emit(begin, belongs ? i + 1 : i);
  }
  if (nesting.in_record()) emit(begin, text.size() - 1);
  return std::ranges::count(text, '\n');
}

}  // namespace weir::detail
