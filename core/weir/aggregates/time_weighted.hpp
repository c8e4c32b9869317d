// Means that weigh by time. Their values bring their own times, since most stores keep none.
#pragma once

#include <algorithm>

#include "weir/aggregates/kernel.hpp"

namespace weir::detail {

struct Timed {
  double value;
  Time time;  // Neither kDawn nor kNever.
};

/// It may not fit a Time.
inline double elapsed(Time from, Time to) noexcept {
  WEIR_ASSERT(from <= to);
  return static_cast<double>(static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from));
}

/// Each value weighs as long as it stood. Parts must be merged in order of time, except that a single value
/// may be added late, and then stands from the latest time so far. TwapInAnyOrder has no such limit.
struct Twap {
  struct State {
    Time first;  // kNever if there is no value.
    Time last;
    double standing;
    double area;
  };

  static State identity() noexcept { return {kNever, kNever, 0, 0}; }
  static State lift(Timed timed, Time /*time*/) noexcept { return {timed.time, timed.time, timed.value, 0}; }
  WEIR_INLINE static State merge(const State& a, const State& b) noexcept {
    if (a.first == kNever || b.first == kNever) return a.first == kNever ? b : a;
    // An infinity that stood for no time must not make a NaN.
    const double between = a.last < b.first ? rounded(a.standing * share(a.last, b.first)) : 0;
    return {a.first, std::max(a.last, b.last), b.standing, a.area + between + b.area};
  }
  static std::optional<double> result(const State& state, std::uint64_t /*count*/) noexcept {
    if (state.first == kNever) return std::nullopt;
    return state.first == state.last ? state.standing : state.area / share(state.first, state.last);
  }

 private:
  /// Of all time, so that no area overflows.
  static double share(Time from, Time to) noexcept { return elapsed(from, to) * 0x1p-64; }
};

/// Weights halve with each half-life of age. A state counts age from its own newest value, which weighs 1,
/// so no gap can make them all vanish.
struct HalfLifeEma {
  static constexpr bool kCommutes = true;
  static constexpr bool kTakesTimes = true;
  struct State {
    Time newest;
    double weight;
    double mean;
  };

  static State identity() noexcept { return {kDawn, 0, 0}; }
  static State lift(Timed timed, Time /*time*/) noexcept { return {timed.time, 1, rounded(timed.value)}; }
  [[nodiscard]] State merge(const State& a, const State& b) const noexcept {
    if (a.weight == 0 || b.weight == 0) return a.weight == 0 ? b : a;
    const State& newer = a.newest <= b.newest ? b : a;
    const State& older = a.newest <= b.newest ? a : b;
    const double aged = rounded(older.weight * std::exp2(-elapsed(older.newest, newer.newest) / half_life));
    const double weight = aged + newer.weight;
    return {newer.newest, weight,
            aged < newer.weight ? blend(newer.mean, older.mean, aged / weight)
                                : blend(older.mean, newer.mean, newer.weight / weight)};
  }
  static std::optional<double> result(const State& state, std::uint64_t /*count*/) noexcept {
    return value_if(state.weight != 0, state.mean);
  }

  double half_life = 1;  ///< In nanoseconds.

 private:
  /// Equal means stay exactly as they are, and an infinity counts even if its share has rounded to 0.
  static double blend(double heavy, double light, double share) noexcept {
    if (const double gap = light - heavy; std::isfinite(gap)) [[likely]] {
      return heavy + rounded(gap * share);
    }
    if (!std::isfinite(heavy) || !std::isfinite(light)) return heavy + light;
    return rounded(heavy * (1 - share)) + rounded(light * share);
  }
};

}  // namespace weir::detail
