// Aggregates that pick one of their values: min, max, first and last.
#pragma once

#include <limits>

#include "weir/aggregates/kernel.hpp"

namespace weir {
template <int kScale, class Units>
struct Decimal;
}

namespace weir::detail {

/// For values with no lowest or highest, such as text.
template <class T, bool kHighest>
struct Extreme {
  static constexpr bool kCommutes = true;
  using State = std::optional<T>;

  static State identity() noexcept { return std::nullopt; }
  static State lift(const T& value, Time /*time*/) { return value; }
  static State merge(const State& a, const State& b) {
    if (!a || !b) return a ? a : b;
    return (kHighest ? sorts_before(*a, *b) : sorts_before(*b, *a)) ? b : a;
  }
  static std::optional<T> result(const State& state, std::uint64_t /*count*/) { return state; }
};

template <class T, bool kHighest>
  requires std::is_arithmetic_v<T>
struct Extreme<T, kHighest> {
  static constexpr bool kCommutes = true;
  using State = T;
  using Limits = std::numeric_limits<T>;

  static State identity() noexcept {
    if constexpr (std::is_floating_point_v<T>) {
      return kHighest ? -Limits::infinity() : Limits::quiet_NaN();
    } else {
      return kHighest ? Limits::lowest() : Limits::max();
    }
  }
  static State lift(T value, Time /*time*/) noexcept { return value; }

  // Only the test for NaN is a branch. Each comparison is false for a NaN in `a`, as it must be.
  WEIR_INLINE static State merge(T a, T b) noexcept {
    const T pick = kHighest ? (b > a ? b : a) : (a < b ? a : b);
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(b)) [[unlikely]] {
        asm("");  // Keeps it a branch, off the chain of dependent merges.
        return kHighest ? b : a;
      }
    }
    return pick;
  }
  static std::optional<T> result(T state, std::uint64_t count) noexcept {
    return value_if(count != 0, state);
  }
};

/// A decimal is as high as its units.
template <int kScale, bool kHighest>
struct Extreme<Decimal<kScale, std::int64_t>, kHighest> : Extreme<std::int64_t, kHighest> {
  using Value = Decimal<kScale, std::int64_t>;

  static std::int64_t lift(Value value, Time /*time*/) noexcept { return value.units; }
  static std::optional<Value> result(std::int64_t units, std::uint64_t count) noexcept {
    return value_if(count != 0, Value{units});
  }
};

template <class T>
using Min = Extreme<T, false>;
template <class T>
using Max = Extreme<T, true>;

/// Goes by time, then by order of arrival. Data windows give every value the same time.
template <class T, bool kLatest>
struct Endpoint {
  static constexpr bool kReadsTime = true;
  struct State {
    static auto saved_fields(auto& self, auto use) { return use(self.time, self.value); }

    Time time;
    T value;
  };

  static State identity() { return {kLatest ? kDawn : kNever, T{}}; }
  static State lift(const T& value, Time time) { return {time, value}; }
  static bool picks_newer(const State& a, const State& b) noexcept {
    return kLatest ? b.time >= a.time : b.time < a.time;
  }
  WEIR_INLINE static State merge(const State& a, const State& b) {
    const bool newer = picks_newer(a, b);
    return {newer ? b.time : a.time, newer ? b.value : a.value};
  }
  static std::optional<T> result(const State& state, std::uint64_t count) {
    return value_if(count != 0, state.value);
  }
};

/// A value, and what puts it in order.
template <class T>
struct Marked {
  T value;
  Time mark;
};

/// Goes by each value's own mark, in place of the time.
template <class T, bool kLatest>
struct EndpointByMark : Endpoint<T, kLatest> {
  static constexpr bool kReadsTime = false;

  static typename Endpoint<T, kLatest>::State lift(const Marked<T>& marked, Time /*time*/) {
    return {marked.mark, marked.value};
  }
};

template <class T>
using First = Endpoint<T, false>;
template <class T>
using Last = Endpoint<T, true>;

}  // namespace weir::detail
