// Kernels on exact decimals. One of up to 18 digits is a plain std::int64_t, and shares the kernels of longs
// where its result cannot be larger. Operands come at one scale, but for those of a product.
#pragma once

#include "query/expression/kernels/adapter.hpp"
#include "query/expression/kernels/comparison.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail::expr {

/// A wide decimal.
struct Exact {
  [[nodiscard]] Int128 units() const noexcept { return wide_units_of(word); }

  Word word;
};

template <>
struct Codec<Exact> {
  static constexpr auto kStorage = std::optional{Storage::wide};
  static Exact decode(Word word) noexcept { return {word}; }
};

namespace kernels {

template <>
inline bool equal(Exact a, Exact b) {
  return a.units() == b.units();
}

template <>
inline bool less(Exact a, Exact b) {
  return a.units() < b.units();
}

/// Fails past 38 digits.
Exact long_exact(Call call, Int128 units);

inline Exact exact(Call call, Int128 units) {
  return fits_in_word(units) ? Exact{static_cast<Word>(units) << 1U | 1U} : long_exact(call, units);
}

inline Exact add_narrow(Call call, std::int64_t a, std::int64_t b) { return exact(call, Int128{a} + b); }
inline Exact subtract_narrow(Call call, std::int64_t a, std::int64_t b) { return exact(call, Int128{a} - b); }
inline Exact multiply_narrow(Call call, std::int64_t a, std::int64_t b) { return exact(call, Int128{a} * b); }

Exact add_wide(Call call, Exact a, Exact b);
Exact subtract_wide(Call call, Exact a, Exact b);
Exact multiply_wide(Call call, Exact a, Exact b);
std::optional<Exact> remainder_of_wide(Call call, Exact a, Exact b);
Exact negate_wide(Call call, Exact a);
Exact abs_wide(Call call, Exact a);
inline std::int64_t sign_of_wide(Exact a) { return a.units() < 0 ? -1 : a.units() > 0 ? 1 : 0; }

// These take either width, and read the scales from their call.
Exact round_decimal_to(Call call, Word value, std::int64_t digits);
Exact round_decimal(Call call, Word value);
Exact floor_decimal(Call call, Word value);
Exact ceil_decimal(Call call, Word value);
Exact trunc_decimal(Call call, Word value);

/// To a scale that is no lower. It cannot fail: a value that would pass 38 digits becomes one that is beyond
/// every other, and so is only fit to be compared.
Exact widen_to_compare(Call call, Word value);

/// To a scale that is higher by at most 18.
inline Exact widen(Call call, std::int64_t units) {
  const CallSite& site = call.site();
  return exact(call, Int128{units} * static_cast<std::int64_t>(kTenToThe[site.to.scale - site.from.scale]));
}

inline double decimal_to_real(Call call, Word value) {
  const Type from = call.site().from;
  return nearest_double(units_of(from, value), from.scale);
}

}  // namespace kernels
}  // namespace weir::detail::expr
