// Kernels on numbers. Integers fail rather than wrap, and doubles follow IEEE 754.
#pragma once

#include <algorithm>
#include <cmath>

#include "query/expression/kernel.hpp"
#include "weir/base/hash.hpp"

namespace weir::detail::expr::kernels {

inline void check_overflow(Call call, bool overflowed) {
  if (overflowed) fail_at(call.site(), " overflows a 64-bit integer");
}

inline std::int64_t add_integers(Call call, std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  check_overflow(call, __builtin_add_overflow(a, b, &sum));
  return sum;
}

inline std::int64_t subtract_integers(Call call, std::int64_t a, std::int64_t b) {
  std::int64_t difference = 0;
  check_overflow(call, __builtin_sub_overflow(a, b, &difference));
  return difference;
}

inline std::int64_t multiply_integers(Call call, std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  check_overflow(call, __builtin_mul_overflow(a, b, &product));
  return product;
}

inline std::int64_t negate_integer(Call call, std::int64_t a) { return subtract_integers(call, 0, a); }
inline std::int64_t abs_integer(Call call, std::int64_t a) { return std::max(a, negate_integer(call, a)); }

inline std::optional<std::int64_t> remainder_of_integers(std::int64_t a, std::int64_t b) {
  if (b == 0) return std::nullopt;
  return b == -1 ? 0 : a % b;
}

inline std::uint64_t magnitude(std::int64_t a) { return a < 0 ? 0 - word_of(a) : word_of(a); }

/// Trades a division for two multiplications.
struct Divisor {
  using Source = std::int64_t;

  static std::optional<Divisor> from(std::int64_t constant) {
    if (constant == 0) return std::nullopt;
    return Divisor{magnitude(constant), ~std::uint64_t{0} / magnitude(constant)};
  }

  std::uint64_t size;
  std::uint64_t reciprocal;  ///< In units of 2^-64, and short by at most one.
};

inline std::int64_t remainder_by_constant(std::int64_t a, const Divisor& divisor) {
  __extension__ using Wide = unsigned __int128;
  // The dividend is at most 2^63, so the product is short by at most a half, and the quotient by one.
  const auto quotient = static_cast<std::uint64_t>((Wide{magnitude(a)} * divisor.reciprocal) >> 64U);
  const std::uint64_t over = magnitude(a) - quotient * divisor.size;
  const auto rest = static_cast<std::int64_t>(std::min(over, over - divisor.size));
  return a < 0 ? -rest : rest;
}

// Halves go away from zero.
inline std::int64_t round_integer_to(Call call, std::int64_t value, std::int64_t digits) {
  if (digits >= 0) return value;
  Int128 unit = 1;
  for (std::int64_t place = std::max<std::int64_t>(digits, -20); place < 0; ++place) unit *= 10;
  const Int128 rounded = (value + (value < 0 ? -unit : unit) / 2) / unit * unit;
  check_overflow(call, rounded != static_cast<std::int64_t>(rounded));
  return static_cast<std::int64_t>(rounded);
}

inline std::int64_t round_integer(std::int64_t a) { return a; }

template <class T>
inline std::int64_t sign_of(T a) {
  return a < 0 ? -1 : a > 0 ? 1 : 0;
}

inline std::int64_t bit_and(std::int64_t a, std::int64_t b) { return a & b; }
inline std::int64_t bit_or(std::int64_t a, std::int64_t b) { return a | b; }
inline std::int64_t shift_right(std::int64_t a, std::int64_t bits) {
  return word_of(bits) < 64 ? a >> bits : 0;
}

inline std::int64_t shift_left(Call call, std::int64_t a, std::int64_t bits) {
  if (bits < 0) fail_at(call.site(), " shifts by a negative number");
  const Int128 shifted = Int128{a} << std::min<std::int64_t>(bits, 64);
  check_overflow(call, shifted != static_cast<std::int64_t>(shifted));
  return static_cast<std::int64_t>(shifted);
}

// A decimal such as 2.675 is stored a little below itself, and should still round up.
inline double round_real_to(double value, std::int64_t digits) {
  if (!std::isfinite(value) || digits > 300) return value;
  if (digits < -308) return 0;
  const double scale = std::pow(10.0, std::abs(static_cast<double>(digits)));
  const auto unscale = [&](double scaled) { return digits < 0 ? scaled * scale : scaled / scale; };
  const double scaled = std::abs(digits < 0 ? value / scale : value * scale);
  if (scaled >= 0x1p52) return value;
  const double below = std::floor(scaled);
  return std::copysign(unscale(std::abs(value) >= unscale(below + 0.5) ? below + 1 : below), value) + 0.0;
}

inline double round_real(double a) { return round_real_to(a, 0); }
inline double floor_real(double a) { return std::floor(a); }
inline double ceil_real(double a) { return std::ceil(a); }
inline double trunc_real(double a) { return std::trunc(a); }

inline bool is_nan(double a) { return std::isnan(a); }
inline bool is_finite(double a) { return std::isfinite(a); }

inline double add_reals(double a, double b) { return a + b; }
inline double subtract_reals(double a, double b) { return a - b; }
inline double multiply_reals(double a, double b) { return a * b; }
inline double divide_reals(double a, double b) { return a / b; }
inline double remainder_of_reals(double a, double b) { return std::fmod(a, b); }
inline double negate_real(double a) { return -a; }
inline double abs_real(double a) { return std::abs(a); }
inline double canonical_real(double a) { return canonical(a); }

inline double square_root(double a) { return std::sqrt(a); }
inline double natural_log(double a) { return std::log(a); }
inline double common_log(double a) { return std::log10(a); }
inline double binary_log(double a) { return std::log2(a); }
inline double log_to_base(double base, double a) { return std::log10(a) / std::log10(base); }
inline double exponential(double a) { return std::exp(a); }
inline double power(double a, double b) { return std::pow(a, b); }

}  // namespace weir::detail::expr::kernels
