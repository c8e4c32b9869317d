#include "io/input/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

#include "io/input/ascii.hpp"

namespace weir::detail {
namespace {

constexpr std::string_view kMinusSign = "\xE2\x88\x92";

std::string_view unsigned_part(std::string_view text) {
  if (text.starts_with(kMinusSign)) return text.substr(kMinusSign.size());
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

/// Whether `text` is like 1,234,567 with `mark` for the commas.
bool is_grouped(std::string_view text, char mark) {
  const std::size_t first = text.find(mark);
  if (first > 3 || !is_digits(text.substr(0, first)) || text.front() == '0') return false;
  for (text.remove_prefix(first); !text.empty(); text.remove_prefix(4)) {
    if (text.size() < 4 || text.front() != mark || !is_digits(text.substr(1, 3))) return false;
  }
  return true;
}

/// The decimal mark by which to read `digits`, or 0 if it is ambiguous.
char decimal_mark_of(std::string_view digits, Decimals decimals) {
  if (decimals == Decimals::point) return '.';
  const std::size_t last = digits.find_last_of(".,");
  if (last == std::string_view::npos) return '.';
  const char mark = digits[last];
  const char other = mark == '.' ? ',' : '.';
  if (!is_grouped(digits, mark)) return mark;
  if (digits.find(mark) != last) return other;
  if (decimals == Decimals::comma) return ',';
  return decimals == Decimals::unsure && mark == ',' ? '\0' : mark;
}

Number parse_plain(std::string_view text) {
  const char* end = text.data() + text.size();
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  Number number{.plain = text};
  const auto [stop, error] = fast_float::from_chars(text.data(), end, number.real);
  if (stop != end || error == std::errc::invalid_argument || text.ends_with(')')) return {};
  if (!is_digits(digits)) {
    number.kind = is_letter(digits.front()) ? NumberKind::non_finite : NumberKind::real;
  } else if (std::from_chars(text.data(), end, number.integer).ec != std::errc{}) {
    number.kind = NumberKind::oversized;
  } else {
    number.kind = digits.size() > 1 && digits.front() == '0' ? NumberKind::padded : NumberKind::integer;
  }
  return number;
}

}  // namespace

Number parse_number(std::string_view text, Decimals decimals, std::string& scratch) {
  const std::string_view digits = unsigned_part(text);
  if (digits.empty() || digits.front() == '-') return {};
  if (decimals != Decimals::comma) {
    if (const Number number = parse_plain(text); number.kind != NumberKind::none) return number;
  }
  const char mark = decimal_mark_of(digits, decimals);
  if (mark == '\0') return {.kind = NumberKind::ambiguous, .plain = text};

  const char grouping = mark == '.' ? ',' : '.';
  if (digits.find(grouping) != std::string_view::npos) {
    const std::string_view whole = digits.substr(0, digits.find(mark));
    if (!is_grouped(whole, grouping) || digits.rfind(grouping) > whole.size()) return {};
  }
  scratch = digits.size() < text.size() && text.front() != '+' ? "-" : "";
  for (const char c : digits) {
    if (c != grouping) scratch += c == mark ? '.' : c;
  }
  return parse_plain(scratch);
}

char evident_decimal_mark(std::string_view text) {
  const std::string_view digits = unsigned_part(text);
  const std::size_t last = digits.find_last_of(".,");
  if (last == std::string_view::npos) return '\0';
  // One group may be a fraction, and several may be an address such as 192.168.100.200.
  if (is_grouped(digits, '.') || (is_grouped(digits, ',') && digits.find(',') == last)) return '\0';
  std::string scratch;
  if (parse_number(text, Decimals::either, scratch).kind == NumberKind::none) return '\0';
  return decimal_mark_of(digits, Decimals::either);
}

}  // namespace weir::detail
