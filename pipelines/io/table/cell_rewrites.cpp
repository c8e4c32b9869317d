#include "io/table/cell_rewrites.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "io/bytes/limits.hpp"

namespace weir::detail {
namespace {

Cell padded_cell(std::string& text, Quoting quoting) {
  const auto size = static_cast<std::uint32_t>(text.size());
  text.append(kPadding, ' ');
  return {text.data(), size, quoting};
}

}  // namespace

Cell CellRewrites::apply(Cell cell, bool is_coarse_time, std::string& scratch) const {
  if (nulls.empty() && !is_coarse_time) return cell;
  std::string decoded;
  const std::string_view text = trimmed(decode_cell(cell, decoded));
  if (std::ranges::count(nulls, text) > 0) return {};
  if (!is_coarse_time || text.empty() || !is_digit(text.back()) || cell.is_escaped()) return cell;
  scratch = text;
  is_digits(text) ? scratch.append(coarser_by, '0') : scratch.append("e" + std::to_string(coarser_by));
  return padded_cell(scratch, cell.quoting);
}

Cell CellRewrites::join(Cell date, Cell time_of_day, std::string& scratch) const {
  std::string decoded;
  scratch = trimmed(decode_cell(date, decoded));
  const std::string_view time = trimmed(decode_cell(time_of_day, decoded));
  if (spells_null(scratch) || spells_null(time)) return {};
  // Only after a T may ISO 8601 lack colons. Written as a number, 09:30:00 has lost its first zero.
  const bool is_compact = !has_time_format && time.find(':') == std::string_view::npos;
  constexpr std::size_t kShortOfOneDigit = 5;
  scratch += !is_compact ? " " : time.substr(0, time.find('.')).size() == kShortOfOneDigit ? "T0" : "T";
  scratch += time;
  return padded_cell(scratch, Quoting::none);
}

}  // namespace weir::detail
