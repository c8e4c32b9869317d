#include "weir/base/units.hpp"

#include <cmath>

#include "weir/base/assert.hpp"

namespace weir::detail {

Int128 drop_digits(Int128 units, std::int64_t digits, Rounding rounding) noexcept {
  WEIR_ASSERT(digits >= 0);
  const bool drops_all = digits > kWideDigits;
  const Int128 divisor = drops_all ? 0 : kTenToThe[digits];
  const Int128 kept = drops_all ? 0 : units / divisor;
  const Int128 rest = units - kept * divisor;
  switch (rounding) {
    case Rounding::down: return rest < 0 ? kept - 1 : kept;
    case Rounding::up: return rest > 0 ? kept + 1 : kept;
    case Rounding::toward_zero: return kept;
    case Rounding::half_away: break;
  }
  if (drops_all || 2 * magnitude_of(rest) < magnitude_of(divisor)) return kept;
  return rest < 0 ? kept - 1 : kept + 1;
}

std::optional<Int128> rescaled(Int128 units, int from, int to) noexcept {
  if (to < from) return drop_digits(units, from - to, Rounding::half_away);
  return product_of(units, kTenToThe[to - from]);
}

// 10^scale is 5^scale, which is below 2^89, and a power of two, which costs no precision. Long division by
// the first goes on until the quotient has more bits than a double, and a rest shows in its last bit, so
// the one rounding is right.
double nearest_double_of_any(Int128 units, int scale) noexcept {
  WEIR_ASSERT(scale >= 0 && scale <= kWideDigits);
  if (units == 0) return 0;
  constexpr unsigned kStep = 32;
  const auto fives = static_cast<Uint128>(kTenToThe[scale] >> scale);
  Uint128 quotient = magnitude_of(units) / fives;
  Uint128 rest = magnitude_of(units) - quotient * fives;
  int exponent = -scale;
  for (; quotient >> 55U == 0; exponent -= kStep) {
    const Uint128 next = (rest << kStep) / fives;
    rest = (rest << kStep) - next * fives;
    quotient = quotient << kStep | next;
  }
  const double magnitude = std::ldexp(static_cast<double>(quotient | (rest != 0 ? 1U : 0U)), exponent);
  return units < 0 ? -magnitude : magnitude;
}

}  // namespace weir::detail
