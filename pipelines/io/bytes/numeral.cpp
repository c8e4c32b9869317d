#include "io/bytes/numeral.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "weir/base/units.hpp"

namespace weir::detail {
namespace {

constexpr std::int64_t kLargestExponent = 1'000'000'000;

bool take_sign(std::string_view& text) noexcept {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string_view take_digits(std::string_view& text) noexcept {
  const std::string_view digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<std::int64_t> parse_exponent(std::string_view text) noexcept {
  const bool negative = take_sign(text);
  if (!is_digits(text)) return std::nullopt;
  std::int64_t exponent = 0;
  for (const char digit : text) exponent = std::min(exponent * 10 + (digit - '0'), kLargestExponent);
  return negative ? -exponent : exponent;
}

}  // namespace

std::optional<Numeral> Numeral::of(std::string_view text) noexcept {
  Numeral numeral{.negative = take_sign(text), .whole = take_digits(text)};
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    numeral.fraction = take_digits(text);
  }
  if (numeral.whole.empty() && numeral.fraction.empty()) return std::nullopt;
  if (text.empty()) return numeral;
  const auto exponent = lower(text.front()) == 'e' ? parse_exponent(text.substr(1)) : std::nullopt;
  if (!exponent) return std::nullopt;
  numeral.exponent = *exponent;
  return numeral;
}

std::optional<Int128> Numeral::units(int scale) const noexcept {
  const std::int64_t written = std::ssize(whole) + std::ssize(fraction);
  const std::int64_t kept = std::ssize(whole) + exponent + scale;
  const auto digit = [&](std::int64_t at) {
    if (at < 0 || at >= written) return 0;
    return (at < std::ssize(whole) ? whole[at] : fraction[at - whole.size()]) - '0';
  };
  Int128 value = 0;
  for (std::int64_t at = 0; at < kept && (at < written || value != 0); ++at) {
    if (value >= kTenToThe[kWideDigits - 1]) return std::nullopt;
    value = value * 10 + digit(at);
  }
  if (digit(kept) >= 5) ++value;
  if (!fits_digits(value)) return std::nullopt;
  return negative ? -value : value;
}

}  // namespace weir::detail
