#include "io/table/cell.hpp"

#include <algorithm>
#include <array>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/json_escapes.hpp"

namespace weir::detail {
namespace {

void undouble_quotes(std::string& text) {
  std::size_t size = 0;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) text[size++] = text[i];
  text.resize(size);
}

}  // namespace

std::string_view decode_cell(Cell cell, std::string& scratch) {
  const std::string_view text = cell.quoting == Quoting::none ? trimmed(cell.raw()) : cell.raw();
  if (!cell.is_escaped() && is_utf8(text)) return text;
  scratch = to_utf8(text);
  if (cell.quoting == Quoting::csv_escaped) undouble_quotes(scratch);
  if (cell.quoting == Quoting::json_escaped) scratch = unescape_json(scratch);
  return scratch;
}

bool spells_null(std::string_view text) noexcept {
  constexpr std::array<std::string_view, 8> kNulls{"", "na", "n/a", "#n/a", "<na>", "null", "none", "\\N"};
  return std::ranges::any_of(kNulls, [&](std::string_view null) { return same_but_for_case(text, null); });
}

std::optional<bool> parse_boolean(std::string_view text) noexcept {
  if (same_but_for_case(text, "true")) return true;
  if (same_but_for_case(text, "false")) return false;
  return std::nullopt;
}

}  // namespace weir::detail
