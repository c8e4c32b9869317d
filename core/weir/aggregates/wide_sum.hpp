// Sums that have 128 bits.
#pragma once

#include "weir/aggregates/sums.hpp"
#include "weir/base/units.hpp"

namespace weir::detail {

/// Of 64-bit values, too few of which can ever come for it to overflow.
struct WidenedSum : IntegerSum<std::int64_t> {
  static Int128 total(const State& state) noexcept { return (Int128{state.wraps} << 64U) + state.low; }
  static double real_total(const State& state, int scale) noexcept {
    return nearest_double(total(state), scale);
  }
  static std::optional<Int128> result(const State& state, std::uint64_t count) noexcept {
    return value_if(count != 0, total(state));
  }
};

/// Of 128-bit values. As in IntegerSum, only a result that is itself too large is an error.
struct WideSum {
  static constexpr bool kZeroWhenEmpty = true;
  using Item = WideUnits;
  /// Stands for `low + wraps * 2^128`.
  struct State {
    WideUnits low;
    std::int64_t wraps = 0;
  };

  static Item lift(WideUnits value) noexcept { return value; }
  WEIR_INLINE static void add(State& state, Item item, Arena& /*arena*/) noexcept {
    Int128 low = 0;
    if (__builtin_add_overflow(state.low.value(), item.value(), &low)) [[unlikely]] {
      state.wraps += item.high < 0 ? -1 : 1;
    }
    state.low = WideUnits(low);
  }
  WEIR_INLINE static void remove(State& state, Item item, Arena& /*arena*/) noexcept {
    Int128 low = 0;
    if (__builtin_sub_overflow(state.low.value(), item.value(), &low)) [[unlikely]] {
      state.wraps -= item.high < 0 ? -1 : 1;
    }
    state.low = WideUnits(low);
  }
  static void merge_in(State& state, const State& other, Arena& arena) noexcept {
    state.wraps += other.wraps;
    add(state, other.low, arena);
  }
  static void unmerge(State& state, const State& other, Arena& arena) noexcept {
    state.wraps -= other.wraps;
    remove(state, other.low, arena);
  }
  static void clear(State& /*state*/, Arena& /*arena*/) noexcept {}

  static double real_total(const State& state, int scale) noexcept {
    return nearest_double(state.low.value(), scale) +
           static_cast<double>(state.wraps) * 0x1p128 * nearest_double(1, scale);
  }
  static std::optional<Int128> result(const State& state, std::uint64_t count) {
    if (state.wraps != 0) throw std::overflow_error("sum overflows a 128-bit integer");
    return value_if(count != 0, state.low.value());
  }
};

/// Divides an exact sum, so its error does not grow with the count.
template <class Sum>
std::optional<double> mean_of(const typename Sum::State& state, std::uint64_t count, int scale) noexcept {
  if (count == 0) return std::nullopt;
  return Sum::real_total(state, scale) / static_cast<double>(count);
}

}  // namespace weir::detail
