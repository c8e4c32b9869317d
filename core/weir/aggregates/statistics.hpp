// Variance, standard deviation and the exponential moving average.
#pragma once

#include <cmath>

#include "weir/aggregates/kernel.hpp"

namespace weir::detail {

/// Merges squared distances from the mean (Chan, Golub and LeVeque), which cannot cancel as sums
/// of squares do.
struct Spread {
  static constexpr bool kCommutes = true;
  struct State {
    double count;
    double mean;
    double squares;
  };

  static State identity() noexcept { return {0, 0, 0}; }
  static State lift(double value, Time /*time*/) noexcept {
    return {1, rounded(value), std::isfinite(value) ? 0 : std::nan("")};
  }
  static State merge(const State& a, const State& b) noexcept {
    if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
    const double count = a.count + b.count;
    const double gap = b.mean - a.mean;
    const double shift = rounded(gap * (b.count / count));
    return {count, a.mean + shift, a.squares + b.squares + rounded(gap * shift * a.count)};
  }
  [[nodiscard]] std::optional<double> result(const State& state, std::uint64_t /*count*/) const noexcept {
    const double divisor = of_sample ? state.count - 1 : state.count;
    if (divisor <= 0) return std::nullopt;
    const double variance = state.squares / divisor;
    return as_deviation ? std::sqrt(variance) : variance;
  }

  bool of_sample = true;
  bool as_deviation = true;
};

/// A run of values acts on the average before it as `average * decay + gain`. Such maps compose,
/// which lets a window slide without going over its values again.
struct Ema {
  struct State {
    double seeded;  // The average if the run is the first.
    double gain;
    double decay;  // Negative when there is no value.
  };

  static State identity() noexcept { return {0, 0, -1}; }
  [[nodiscard]] State lift(double value, Time /*time*/) const noexcept {
    return {value, rounded(alpha * value), 1 - alpha};
  }
  static State merge(const State& a, const State& b) noexcept {
    if (a.decay < 0 || b.decay < 0) return a.decay < 0 ? b : a;
    if (b.decay == 0) return {b.gain, b.gain, 0};
    // Subnormal numbers are slow to multiply, and zero would forget an infinity.
    constexpr double kLeastDecay = 1e-150;
    const double decay = a.decay == 0 ? 0 : std::fmax(a.decay * b.decay, kLeastDecay);
    return {rounded(a.seeded * b.decay) + b.gain, rounded(a.gain * b.decay) + b.gain, decay};
  }
  static std::optional<double> result(const State& state, std::uint64_t count) noexcept {
    return value_if(count != 0, state.seeded);
  }

  double alpha = 1;
};

}  // namespace weir::detail
