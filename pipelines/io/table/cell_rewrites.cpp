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

/// Programs with one type for times write a date with its midnight, and a time of day with the day 0.
void drop_idle_halves(std::string& date, std::string_view& time) {
  constexpr std::size_t kDate = 10;
  if (date.size() > kDate && date.compare(kDate + 1, 5, "00:00") == 0 &&
      date.find_first_not_of("0:.Z", kDate + 1) == std::string::npos)
    date.resize(kDate);
  if (time.starts_with("1970-01-01T") && time.ends_with('Z'))
    time = time.substr(kDate + 1, time.size() - kDate - 2);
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
  std::string_view time = trimmed(decode_cell(time_of_day, decoded));
  if (spells_null(scratch) || spells_null(time)) return {};
  if (!has_time_format) drop_idle_halves(scratch, time);
  // Only after its date and a T may ISO 8601 lack colons. As a number, 09:30:00 has lost its first zero, and
  // 930 may be that or 00:09:30.
  const std::size_t digits = time.substr(0, time.find('.')).size();
  const bool is_compact = !has_time_format && time.find(':') == std::string_view::npos && digits != 3 &&
                          is_digits(std::string_view(scratch).substr(0, 4));
  scratch += !is_compact ? " " : digits == 5 ? "T0" : "T";
  scratch += time;
  return padded_cell(scratch, Quoting::none);
}

}  // namespace weir::detail
