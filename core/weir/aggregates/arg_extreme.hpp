// arg_max and arg_min.
#pragma once

#include "weir/aggregates/kernel.hpp"

namespace weir::detail {

template <class T, class By>
struct Ranked {
  T value;
  By by;
};

template <bool kHighest>
struct Beats {
  template <class By>
  WEIR_INLINE bool operator()(const By& a, const By& b) const {
    return kHighest ? sorts_before(b, a) : sorts_before(a, b);
  }
};

/// Picks the value whose `by` beats the others. Ties go as they do for `first`.
template <class T, class By, class Order>
struct ArgExtreme {
  static constexpr bool kReadsTime = true;
  struct State {
    static auto saved_fields(auto& self, auto use) { return use(self.time, self.by, self.value); }

    Time time;  // kNever if there is no value.
    By by;
    T value;
  };

  static State identity() { return {kNever, By{}, T{}}; }
  static State lift(const Ranked<T, By>& ranked, Time time) { return {time, ranked.by, ranked.value}; }
  [[nodiscard]] WEIR_INLINE bool picks_newer(const State& a, const State& b) const {
    if (a.time == kNever || b.time == kNever) return a.time == kNever;
    return b.time < a.time ? !beats(a.by, b.by) : beats(b.by, a.by);
  }
  [[nodiscard]] WEIR_INLINE State merge(const State& a, const State& b) const {
    return picks_newer(a, b) ? b : a;
  }
  static std::optional<T> result(const State& state, std::uint64_t count) {
    return value_if(count != 0, state.value);
  }

  Order beats{};
};

}  // namespace weir::detail
