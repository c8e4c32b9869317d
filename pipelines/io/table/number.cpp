#include "io/table/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "io/bytes/ascii.hpp"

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

constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// `digits` without the spaces or apostrophes that part its thousands; empty if it has none such.
std::string without_spacing(std::string_view digits) {
  constexpr std::array<std::string_view, 4> kSpacings{" ", "'", "\xC2\xA0", "\xE2\x80\xAF"};
  const std::size_t first = std::ranges::find_if_not(digits, is_digit) - digits.begin();
  std::string_view rest = digits.substr(first);
  const auto* spacing =
      std::ranges::find_if(kSpacings, [&](std::string_view mark) { return rest.starts_with(mark); });
  if (spacing == kSpacings.end() || first == 0 || first > 3 || digits.front() == '0') return {};

  std::string result(digits.substr(0, first));
  for (; rest.starts_with(*spacing); rest.remove_prefix(3)) {
    rest.remove_prefix(spacing->size());
    if (rest.size() < 3 || !is_digits(rest.substr(0, 3))) return {};
    result += rest.substr(0, 3);
  }
  // With plain spaces and no decimals, it may as well be a telephone number.
  if (rest.empty()) return *spacing == " " ? "" : result;
  return (rest.front() == '.' || rest.front() == ',') && is_digits(rest.substr(1)) ? result.append(rest) : "";
}

/// The decimal mark by which to read `digits`, or 0 if it is ambiguous.
char decimal_mark_of(std::string_view digits, Decimals decimals) {
  if (decimals == Decimals::point) return '.';
  const std::size_t last = digits.find_last_of(".,");
  if (last == std::string_view::npos) return '.';
  const char mark = digits[last];
  if (!is_grouped(digits, mark)) return mark;
  if (digits.find(mark) != last) {
    // Several groups: thousands, unless it is more likely an address such as 192.168.100.200.
    return mark == ',' || decimals == Decimals::comma ? other_mark(mark) : mark;
  }
  if (decimals == Decimals::comma) return ',';
  return decimals == Decimals::unsure && mark == ',' ? '\0' : mark;
}

ParsedNumber parse_plain(std::string_view text) {
  const char* end = text.data() + text.size();
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  ParsedNumber number{.plain = text};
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

ParsedNumber parse_number(std::string_view text, Decimals decimals, std::string& scratch) {
  const std::string_view digits = unsigned_part(text);
  if (digits.empty() || digits.front() == '-') return {};
  const bool is_negative = digits.size() < text.size() && text.front() != '+';
  if (decimals != Decimals::comma) {
    if (const ParsedNumber number = parse_plain(text); number.kind != NumberKind::none) return number;
  }
  if (const std::string unspaced = without_spacing(digits); !unspaced.empty()) {
    scratch = (is_negative ? "-" : "") + unspaced;
    std::ranges::replace(scratch, ',', '.');
    return parse_plain(scratch);
  }
  const char mark = decimal_mark_of(digits, decimals);
  if (mark == '\0') return {.kind = NumberKind::ambiguous, .plain = text};

  const char grouping = other_mark(mark);
  if (digits.find(grouping) != std::string_view::npos) {
    const std::string_view whole = digits.substr(0, digits.find(mark));
    if (!is_grouped(whole, grouping) || digits.rfind(grouping) > whole.size()) return {};
  }
  scratch = is_negative ? "-" : "";
  for (const char c : digits) {
    if (c != grouping) scratch += c == mark ? '.' : c;
  }
  return parse_plain(scratch);
}

bool is_padded_decimal(const ParsedNumber& number) noexcept {
  const std::string_view digits = unsigned_part(number.plain);
  return number.kind == NumberKind::real && digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
}

bool is_beyond_double(const ParsedNumber& number) noexcept {
  constexpr std::int64_t kMostExact = std::int64_t{1} << 53U;
  if (number.kind == NumberKind::integer) return number.integer > kMostExact || number.integer < -kMostExact;
  if (number.kind != NumberKind::real) return number.kind == NumberKind::oversized;
  // No program writes a number as 92343E102, with several digits and neither a point nor a sign.
  const std::size_t mark = number.plain.find_first_not_of("0123456789");
  const bool is_code = mark > 2 && mark < number.plain.size() && number.plain[mark] != '.' &&
                       is_digits(number.plain.substr(mark + 1));
  return is_code || std::isinf(number.real) ||
         (number.real == 0 && number.plain.find_first_of("123456789") < number.plain.find_first_of("eE"));
}

char decimal_mark_in(std::string_view text, Decimals decimals) {
  if (decimals == Decimals::point || text.find_first_of(".,") == std::string_view::npos) return '\0';
  return decimal_mark_of(unsigned_part(text), decimals);
}

char evident_decimal_mark(std::string_view text) {
  const std::string_view digits = unsigned_part(text);
  const std::size_t last = digits.find_last_of(".,");
  if (last == std::string_view::npos) return '\0';
  // One group may be a fraction, and several with points may be an address.
  if (is_grouped(digits, '.') || (is_grouped(digits, ',') && digits.find(',') == last)) return '\0';
  std::string scratch;
  if (parse_number(text, Decimals::either, scratch).kind == NumberKind::none) return '\0';
  return decimal_mark_of(digits, Decimals::either);
}

}  // namespace weir::detail
