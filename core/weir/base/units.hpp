// The arithmetic of exact decimals. A decimal is a whole number of *units*, each 10^-scale.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "weir/time.hpp"

namespace weir::detail {

__extension__ using Uint128 = unsigned __int128;

inline constexpr int kNarrowDigits = 18;  ///< As many as 64 bits always hold.
inline constexpr int kWideDigits = 38;

inline constexpr auto kTenToThe = [] {
  std::array<Int128, kWideDigits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr bool fits_digits(Int128 units) noexcept {
  return units < kTenToThe.back() && units > -kTenToThe.back();
}
constexpr bool fits_64_bits(Int128 units) noexcept { return units == static_cast<std::int64_t>(units); }

constexpr Uint128 magnitude_of(Int128 units) noexcept {
  return units < 0 ? 0 - static_cast<Uint128>(units) : static_cast<Uint128>(units);
}

/// An Int128 that needs only a word's alignment, which is all that window state has.
struct WideUnits {
  WideUnits() = default;
  constexpr explicit WideUnits(Int128 units) noexcept
      : low(static_cast<std::uint64_t>(units)), high(static_cast<std::int64_t>(units >> 64U)) {}

  [[nodiscard]] constexpr Int128 value() const noexcept { return Int128{high} << 64U | low; }
  friend constexpr bool operator<(WideUnits a, WideUnits b) noexcept { return a.value() < b.value(); }

  std::uint64_t low = 0;
  std::int64_t high = 0;
};

/// Absent if the product has more than 38 digits.
constexpr std::optional<Int128> product_of(Int128 a, Int128 b) noexcept {
  Int128 product = 0;
  if (__builtin_mul_overflow(a, b, &product) || !fits_digits(product)) return std::nullopt;
  return product;
}

enum class Rounding : std::uint8_t { half_away, toward_zero, down, up };

/// The units at a scale that is lower by `digits`, which may be any number that is not negative.
Int128 drop_digits(Int128 units, std::int64_t digits, Rounding rounding) noexcept;

/// The units at another scale, with halves rounded away from zero. Absent past 38 digits.
std::optional<Int128> rescaled(Int128 units, int from, int to) noexcept;

double nearest_double_of_any(Int128 units, int scale) noexcept;

inline double nearest_double(Int128 units, int scale) noexcept {
  if (scale > kNarrowDigits || magnitude_of(units) >> 53U != 0) return nearest_double_of_any(units, scale);
  // Both are exact as doubles, so only the division rounds.
  return static_cast<double>(static_cast<std::int64_t>(units)) /
         static_cast<double>(static_cast<std::int64_t>(kTenToThe[static_cast<std::size_t>(scale)]));
}

}  // namespace weir::detail
