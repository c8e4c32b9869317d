// The aggregates of the typed API. Each takes a member pointer, or a callable on the event.
#pragma once

#include <stdexcept>
#include <string>

#include "weir/aggregates/approx_percentile.hpp"
#include "weir/aggregates/arg_extreme.hpp"
#include "weir/aggregates/correlation.hpp"
#include "weir/aggregates/distinct.hpp"
#include "weir/aggregates/percentile.hpp"
#include "weir/aggregates/picks.hpp"
#include "weir/aggregates/sorted_distinct.hpp"
#include "weir/aggregates/statistics.hpp"
#include "weir/aggregates/sums.hpp"
#include "weir/aggregates/timeline.hpp"
#include "weir/symbol.hpp"
#include "weir/typed/typed_aggregates.hpp"
#include "weir/typed/typed_sums.hpp"

namespace weir {
namespace detail {

template <class T>
concept Pickable = Plain<T> && std::default_initializable<T> && alignof(T) <= 8;

template <class T>
concept Ordered = Pickable<T> && std::totally_ordered<T>;

template <class Get>
struct AsDouble {
  template <class Event>
    requires Number<ValueOf<Get, Event>> || ExactAmount<ValueOf<Get, Event>>
  double operator()(const Event& event) const {
    return static_cast<double>(detail::value_of(get, event));
  }
  /// Only where equal getters are sure to give equal values.
  friend bool operator==(const AsDouble& a, const AsDouble& b) noexcept
    requires std::is_scalar_v<Get> || std::is_empty_v<Get>
  {
    if constexpr (std::is_scalar_v<Get>) return a.get == b.get;
    return true;
  }
  void each_getter(auto use) const { use(get); }

  Get get;
};

template <class Pair, class First, class Second>
struct AsDoubles {
  template <class Event>
    requires std::invocable<const AsDouble<First>&, const Event&> &&
             std::invocable<const AsDouble<Second>&, const Event&>
  Pair operator()(const Event& event) const {
    return {first(event), second(event)};
  }
  void each_getter(auto use) const { use(first, second); }

  AsDouble<First> first;
  AsDouble<Second> second;
};

template <class Get, class GetBy>
struct AsRanked {
  template <class Event>
    requires Pickable<ValueOf<Get, Event>> && Ordered<ValueOf<GetBy, Event>>
  Ranked<ValueOf<Get, Event>, ValueOf<GetBy, Event>> operator()(const Event& event) const {
    return {detail::value_of(get, event), detail::value_of(by, event)};
  }
  void each_getter(auto use) const { use(get, by); }

  Get get;
  GetBy by;
};

template <class T>
inline constexpr bool kIsSymbol = false;
template <std::size_t kCapacity>
inline constexpr bool kIsSymbol<BasicSymbol<kCapacity>> = true;

/// The order of a host's own type may take values with different bytes as equal.
template <class T>
using CountDistinct = std::conditional_t<Number<T> || kIsDecimal<T> || kIsSymbol<T>,
                                         Distinct<BytewiseValues<T>>, SortedDistinct<T, Count>>;

template <class Get>
auto spread(const char* name, Get get, Spread kernel) {
  return BuiltIn{name, AsDouble<Get>{get}, [kernel](auto /*value*/) { return kernel; }};
}

template <bool kHighest, class Get, class GetBy>
auto arg_extreme(Get get, GetBy by) {
  return BuiltIn{kHighest ? "arg_max" : "arg_min", AsRanked<Get, GetBy>{get, by},
                 []<class T, class By>(Tag<Ranked<T, By>>) { return ArgExtreme<T, By, Beats<kHighest>>{}; }};
}

template <class Y, class X>
auto correlation(const char* name, Y y, X x, Correlation::Measure measure) {
  return BuiltIn{name, AsDoubles<Observation, Y, X>{{y}, {x}},
                 [measure](auto /*value*/) { return Correlation{measure}; }};
}

template <class Kernel, class Get>
auto percentile_by(Get get, double fraction, const char* name) {
  return BuiltIn{name, AsDouble<Get>{get},
                 [fraction, name](auto /*value*/) {
                   if (!(fraction >= 0 && fraction <= 1))
                     throw std::invalid_argument(std::string(name) + ": the fraction must be from 0 to 1");
                   return Kernel{fraction};
                 },
                 fraction};
}

}  // namespace detail

/// An int64.
inline auto count() {
  return detail::BuiltIn{"count", detail::NoKey{}, [](auto /*value*/) { return detail::Count{}; }};
}

/// A double for floating-point values. For integers it is 64 bits wide, or 128 for __int128 and
/// Decimal, and overflowing that is an error. A class that has + or += gives itself.
auto sum(auto get) { return detail::BuiltIn{"sum", get, detail::TotalFor<false>{}}; }
auto avg(auto get) { return detail::BuiltIn{"avg", get, detail::TotalFor<true>{}}; }

/// NaN is above every number.
auto min(auto get) {
  return detail::BuiltIn{"min", get, []<detail::Ordered T>(detail::Tag<T>) { return detail::Min<T>{}; }};
}
auto max(auto get) {
  return detail::BuiltIn{"max", get, []<detail::Ordered T>(detail::Tag<T>) { return detail::Max<T>{}; }};
}

/// In tumble, hop, cumulate and session these go by event time, ties by arrival; elsewhere by arrival.
auto first(auto get) {
  return detail::BuiltIn{"first", get, []<detail::Pickable T>(detail::Tag<T>) { return detail::First<T>{}; }};
}
auto last(auto get) {
  return detail::BuiltIn{"last", get, []<detail::Pickable T>(detail::Tag<T>) { return detail::Last<T>{}; }};
}

/// The value of the event whose `by` is highest or lowest, as `max` and `min` have it. Ties go as for
/// `first`.
auto arg_max(auto get, auto by) { return detail::arg_extreme<true>(get, by); }
auto arg_min(auto get, auto by) { return detail::arg_extreme<false>(get, by); }
auto max_by(auto get, auto by) { return weir::arg_max(get, by); }
auto min_by(auto get, auto by) { return weir::arg_min(get, by); }

/// These take a bool. The count is an int64.
auto count_if(auto test) {
  return detail::BuiltIn{"count_if", test,
                         [](detail::Tag<bool>) { return detail::IntegerSum<std::int64_t>{}; }};
}
auto bool_and(auto test) {
  return detail::BuiltIn{"bool_and", test, [](detail::Tag<bool>) { return detail::Min<bool>{}; }};
}
auto bool_or(auto test) {
  return detail::BuiltIn{"bool_or", test, [](detail::Tag<bool>) { return detail::Max<bool>{}; }};
}

/// NaN when the volumes sum to zero.
template <class Price, class Volume>
auto vwap(Price price, Volume volume) {
  return detail::BuiltIn{"vwap", detail::AsDoubles<detail::PriceAndVolume, Price, Volume>{{price}, {volume}},
                         [](auto /*value*/) { return detail::Vwap{}; }};
}

/// Of a sample, so NaN for one value.
auto stddev(auto get) { return detail::spread("stddev", get, {.of_sample = true, .as_deviation = true}); }
auto var_samp(auto get) {
  return detail::spread("var_samp", get, {.of_sample = true, .as_deviation = false});
}
auto stddev_pop(auto get) {
  return detail::spread("stddev_pop", get, {.of_sample = false, .as_deviation = true});
}
auto var_pop(auto get) { return detail::spread("var_pop", get, {.of_sample = false, .as_deviation = false}); }

/// NaN where they would divide by a variance of zero, and for the sample of one pair.
auto corr(auto y, auto x) { return detail::correlation("corr", y, x, detail::Correlation::Measure::corr); }
auto covar_samp(auto y, auto x) {
  return detail::correlation("covar_samp", y, x, detail::Correlation::Measure::covar_samp);
}
auto covar_pop(auto y, auto x) {
  return detail::correlation("covar_pop", y, x, detail::Correlation::Measure::covar_pop);
}
auto regr_slope(auto y, auto x) {
  return detail::correlation("regr_slope", y, x, detail::Correlation::Measure::regr_slope);
}
auto regr_intercept(auto y, auto x) {
  return detail::correlation("regr_intercept", y, x, detail::Correlation::Measure::regr_intercept);
}

/// Seeded with the window's first value. `alpha`, the weight of the newest, is above 0 and at most 1.
template <class Get>
auto ema(Get get, double alpha) {
  return detail::BuiltIn{"ema", detail::AsDouble<Get>{get},
                         [alpha](auto /*value*/) {
                           if (!(alpha > 0 && alpha <= 1))
                             throw std::invalid_argument("ema: alpha must be above 0 and at most 1");
                           return detail::Ema{alpha};
                         },
                         alpha};
}

/// The mean with weights that halve with each `half_life` of age. In a data window or none, this and `twap`
/// need `time_by`, which is then also called on the workers.
template <class Get, class Rep, class Period>
auto ema(Get get, std::chrono::duration<Rep, Period> half_life) {
  return detail::BuiltIn{"ema", detail::AsDouble<Get>{get},
                         [span = detail::to_time(half_life)](auto /*value*/) {
                           if (span < 1 || span == detail::kNever)
                             throw std::invalid_argument("ema: a half-life must be from 1 ns to 292 years");
                           return detail::HalfLifeEma{static_cast<double>(span)};
                         },
                         static_cast<double>(detail::to_time(half_life))};
}

/// Each value weighs as long as it stood, from the first event's time to the last's. If those are equal, it
/// is the last value.
template <class Get>
auto twap(Get get) {
  return detail::BuiltIn{"twap", detail::AsDouble<Get>{get},
                         [](auto /*value*/) { return detail::TwapInAnyOrder{}; }};
}

/// Exact, with linear interpolation. `fraction` is from 0 to 1.
auto percentile(auto get, double fraction) {
  return detail::percentile_by<detail::Percentile>(get, fraction, "percentile");
}
auto quantile_cont(auto get, double fraction) {
  return detail::percentile_by<detail::Percentile>(get, fraction, "quantile_cont");
}
auto median(auto get) { return percentile(get, 0.5); }

/// Within 1% of the value at rank floor(fraction * (n - 1)), in bounded memory.
auto approx_percentile(auto get, double fraction) {
  return detail::percentile_by<detail::ApproxPercentile>(get, fraction, "approx_percentile");
}

auto count_distinct(auto get) {
  return detail::BuiltIn{"count_distinct", get,
                         []<detail::Ordered T>(detail::Tag<T>) { return detail::CountDistinct<T>{}; }};
}

}  // namespace weir
