// Covariance, correlation and the line of least squares.
#pragma once

#include <algorithm>

#include "weir/aggregates/statistics.hpp"

namespace weir::detail {

struct Observation {
  double y;
  double x;
};

/// The spread of each variable, and the products of their distances from the means, merged in the same way.
struct Correlation {
  enum class Measure : std::uint8_t { corr, covar_samp, covar_pop, regr_slope, regr_intercept };

  static constexpr bool kCommutes = true;
  struct State {
    Spread::State y;
    Spread::State x;
    double products;
  };

  static State identity() noexcept { return {Spread::identity(), Spread::identity(), 0}; }
  static State lift(Observation pair, Time time) noexcept {
    State state{Spread::lift(pair.y, time), Spread::lift(pair.x, time), 0};
    state.products = state.y.squares + state.x.squares;  // NaN unless both are finite.
    return state;
  }
  static State merge(const State& a, const State& b) noexcept {
    if (a.x.count == 0 || b.x.count == 0) return a.x.count == 0 ? b : a;
    const double shift = rounded((b.x.mean - a.x.mean) * (b.x.count / (a.x.count + b.x.count)));
    return {Spread::merge(a.y, b.y), Spread::merge(a.x, b.x),
            a.products + b.products + rounded((b.y.mean - a.y.mean) * shift * a.x.count)};
  }

  [[nodiscard]] std::optional<double> result(const State& state, std::uint64_t /*count*/) const noexcept {
    const auto& [y, x, products] = state;
    if (measure == Measure::covar_samp || measure == Measure::covar_pop) {
      const double divisor = measure == Measure::covar_samp ? x.count - 1 : x.count;
      return divisor > 0 ? std::optional(products / divisor) : std::nullopt;
    }
    if (x.squares == 0 || (measure == Measure::corr && y.squares == 0)) return std::nullopt;
    if (std::isinf(x.squares) || (measure == Measure::corr && std::isinf(y.squares))) return std::nan("");
    if (measure == Measure::corr) {
      // One root makes a perfect fit exactly 1, but the product may not fit a double.
      const double both = x.squares * y.squares;
      const double scale =
          std::isnormal(both) ? std::sqrt(both) : std::sqrt(x.squares) * std::sqrt(y.squares);
      return std::clamp(products / scale, -1.0, 1.0);
    }
    const double slope = products / x.squares;
    return measure == Measure::regr_slope ? slope : y.mean - rounded(slope * x.mean);
  }

  Measure measure = Measure::corr;
};

}  // namespace weir::detail
