#include "io/time/epoch.hpp"

#include "io/bytes/numeral.hpp"

namespace weir::detail {
namespace {

// Digits past these cannot change a rounded 64-bit result, and these times a day still fit 128 bits.
constexpr Int128 kMostDigits = Int128{100'000'000'000} * 1'000'000'000'000;

/// Returns how many there was no room for.
std::int64_t append_digits(Int128& number, std::string_view digits) noexcept {
  Int128 value = number;
  for (; !digits.empty() && value < kMostDigits; digits.remove_prefix(1))
    value = value * 10 + (digits.front() - '0');
  number = value;
  return std::ssize(digits);
}

}  // namespace

std::optional<Time> scale_decimal(std::string_view text, Time unit) noexcept {
  const auto numeral = Numeral::of(text);
  if (!numeral) return std::nullopt;
  Int128 value = 0;
  std::int64_t exponent = numeral->exponent + append_digits(value, numeral->whole);
  exponent += append_digits(value, numeral->fraction) - std::ssize(numeral->fraction);
  for (; exponent < 0 && unit % 10 == 0; ++exponent) unit /= 10;  // Spares most times a wide division.
  value *= unit;
  for (; exponent > 0 && value != 0 && value <= kNever; --exponent) value *= 10;
  for (; exponent < 0 && value != 0; ++exponent) value = (value + (exponent == -1 ? 5 : 0)) / 10;
  return saturate(numeral->negative ? -value : value);
}

std::optional<Time> evident_unit(std::string_view text) noexcept {
  const Int128 count = scale_decimal(text, 1).value_or(0);
  for (const TimeUnit& unit : kTimeUnits) {
    const Int128 time = count * unit.nanoseconds;
    if (time >= kEarliestEvident && time <= kLatestEvident) return unit.nanoseconds;
  }
  return std::nullopt;
}

}  // namespace weir::detail
