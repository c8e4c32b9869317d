#include "io/time/epoch.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"

namespace weir::detail {
namespace {

// Digits past these cannot change a rounded 64-bit result, and these times a day still fit 128 bits.
constexpr Int128 kMostDigits = Int128{100'000'000'000} * 1'000'000'000'000;
constexpr std::int64_t kLargestExponent = 1'000'000'000;

struct Decimal {
  bool negative = false;
  Int128 digits = 0;
  std::int64_t exponent = 0;
};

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

/// Returns how many there was no room for.
std::int64_t append_digits(Int128& number, std::string_view digits) noexcept {
  Int128 value = number;
  for (; !digits.empty() && value < kMostDigits; digits.remove_prefix(1))
    value = value * 10 + (digits.front() - '0');
  number = value;
  return std::ssize(digits);
}

std::optional<std::int64_t> parse_exponent(std::string_view text) noexcept {
  const bool negative = take_sign(text);
  if (!is_digits(text)) return std::nullopt;
  std::int64_t exponent = 0;
  for (const char digit : text) exponent = std::min(exponent * 10 + (digit - '0'), kLargestExponent);
  return negative ? -exponent : exponent;
}

std::optional<Decimal> parse_decimal(std::string_view text) noexcept {
  Decimal decimal{.negative = take_sign(text)};
  const std::string_view whole = take_digits(text);
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits(text);
  }
  if (whole.empty() && fraction.empty()) return std::nullopt;
  decimal.exponent = append_digits(decimal.digits, whole);
  decimal.exponent += append_digits(decimal.digits, fraction) - std::ssize(fraction);
  if (text.empty()) return decimal;
  const auto exponent = lower(text.front()) == 'e' ? parse_exponent(text.substr(1)) : std::nullopt;
  if (!exponent) return std::nullopt;
  decimal.exponent += *exponent;
  return decimal;
}

}  // namespace

std::optional<Time> scale_decimal(std::string_view text, Time unit) noexcept {
  const auto decimal = parse_decimal(text);
  if (!decimal) return std::nullopt;
  std::int64_t exponent = decimal->exponent;
  for (; exponent < 0 && unit % 10 == 0; ++exponent) unit /= 10;  // Spares most times a wide division.
  Int128 value = decimal->digits * unit;
  for (; exponent > 0 && value != 0 && value <= kNever; --exponent) value *= 10;
  for (; exponent < 0 && value != 0; ++exponent) value = (value + (exponent == -1 ? 5 : 0)) / 10;
  return saturate(decimal->negative ? -value : value);
}

std::optional<Time> evident_unit(std::string_view text) noexcept {
  constexpr Int128 kEarliest = Int128{473'385'600} * kSecond;
  constexpr Int128 kLatest = Int128{4'197'052'799} * kSecond;
  const Int128 count = scale_decimal(text, 1).value_or(0);
  for (const TimeUnit& unit : kTimeUnits) {
    const Int128 time = count * unit.nanoseconds;
    if (time >= kEarliest && time <= kLatest) return unit.nanoseconds;
  }
  return std::nullopt;
}

}  // namespace weir::detail
