// count, sum, avg and vwap.
#pragma once

#include <limits>
#include <stdexcept>

#include "weir/aggregates/kernel.hpp"

namespace weir::detail {

/// Needs no state: every kernel is told how many values it has.
struct Count {
  static constexpr bool kCommutes = true;
  using State = Nothing;
  static State identity() noexcept { return {}; }
  template <class Value>
  static State lift(const Value& /*value*/, Time /*time*/) noexcept {
    return {};
  }
  static State merge(State /*a*/, State /*b*/) noexcept { return {}; }
  static std::optional<std::int64_t> result(State /*state*/, std::uint64_t count) noexcept {
    return static_cast<std::int64_t>(count);
  }
};

/// Counts how often the sum has wrapped, so that only a result that is itself too large is an error.
template <std::integral Integer>
struct IntegerSum {
  static_assert(sizeof(Integer) == 8);
  static constexpr bool kZeroWhenEmpty = true;
  using Item = Integer;
  /// Stands for `low + wraps * 2^64`.
  struct State {
    Integer low = 0;
    std::int64_t wraps = 0;
  };

  static Item lift(Integer value) noexcept { return value; }
  WEIR_INLINE static void add(State& state, Item item, Arena& /*arena*/) noexcept {
    Integer low = 0;
    if (__builtin_add_overflow(state.low, item, &low)) [[unlikely]] {
      state.wraps += sign_of(item);
    }
    state.low = low;
  }
  WEIR_INLINE static void remove(State& state, Item item, Arena& /*arena*/) noexcept {
    Integer low = 0;
    if (__builtin_sub_overflow(state.low, item, &low)) [[unlikely]] {
      state.wraps -= sign_of(item);
    }
    state.low = low;
  }
  static State merged(const State& a, const State& b) noexcept {
    State sum{0, a.wraps + b.wraps};
    if (__builtin_add_overflow(a.low, b.low, &sum.low)) sum.wraps += sign_of(b.low);
    return sum;
  }
  static void merge_in(State& state, const State& other, Arena& /*arena*/) noexcept {
    state = merged(state, other);
  }
  static void unmerge(State& state, const State& other, Arena& arena) noexcept {
    state.wraps -= other.wraps;
    remove(state, other.low, arena);
  }
  static void clear(State& /*state*/, Arena& /*arena*/) noexcept {}

  WEIR_INLINE static std::optional<Integer> result(const State& state, std::uint64_t count) {
    if (state.wraps != 0) [[unlikely]] {
      overflow();
    }
    return value_if(count != 0, state.low);
  }

 private:
  // Given a literal 1 to choose, g++ takes it from the overflow flag, which it then saves on every add.
  static std::int64_t sign_of(Integer nonzero) noexcept {
    return std::is_signed_v<Integer> ? (static_cast<std::int64_t>(nonzero) >> 63) | 1 : 1;
  }

  [[noreturn]] WEIR_COLD static void overflow() {
    throw std::overflow_error("sum overflows a 64-bit integer");
  }
};

template <std::integral Integer>
struct IntegerAvg : IntegerSum<Integer> {
  static constexpr bool kZeroWhenEmpty = false;

  static std::optional<double> result(const typename IntegerSum<Integer>::State& state, std::uint64_t count) {
    if (count == 0) return std::nullopt;
    if (state.wraps == 0) [[likely]] {
      return static_cast<double>(state.low) / static_cast<double>(count);
    }
    return static_cast<double>(state.low + state.wraps * (Int128{1} << 64U)) / static_cast<double>(count);
  }
};

struct RealSum {
  static constexpr bool kCommutes = true;
  static constexpr bool kZeroWhenEmpty = true;
  using State = double;

  static State identity() noexcept { return 0; }
  static State lift(double value, Time /*time*/) noexcept { return rounded(value); }
  static State merge(State a, State b) noexcept { return a + b; }
  static std::optional<double> result(State sum, std::uint64_t count) noexcept {
    return value_if(count != 0, sum);
  }
};

struct RealAvg : RealSum {
  static constexpr bool kZeroWhenEmpty = false;

  static std::optional<double> result(State sum, std::uint64_t count) noexcept {
    if (count == 0) return std::nullopt;
    return sum / static_cast<double>(static_cast<std::int64_t>(count));
  }
};

struct PriceAndVolume {
  double price;
  double volume;
};

struct Vwap {
  static constexpr bool kCommutes = true;
  struct State {
    double turnover;
    double volume;
  };

  static State identity() noexcept { return {0, 0}; }
  static State lift(PriceAndVolume trade, Time /*time*/) noexcept {
    return {rounded(trade.price * trade.volume), rounded(trade.volume)};
  }
  static State merge(State a, State b) noexcept { return {a.turnover + b.turnover, a.volume + b.volume}; }
  static std::optional<double> result(State state, std::uint64_t /*count*/) noexcept {
    if (state.volume == 0) return std::nullopt;
    return state.turnover / state.volume;
  }
};

}  // namespace weir::detail
