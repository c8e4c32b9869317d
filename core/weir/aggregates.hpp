// The aggregates of the typed API. Each takes a member pointer, or a callable on the event.
#pragma once

#include <stdexcept>

#include "weir/aggregates/distinct.hpp"
#include "weir/aggregates/percentile.hpp"
#include "weir/aggregates/picks.hpp"
#include "weir/aggregates/sorted_distinct.hpp"
#include "weir/aggregates/statistics.hpp"
#include "weir/aggregates/sums.hpp"
#include "weir/symbol.hpp"
#include "weir/typed/typed_aggregates.hpp"

namespace weir {
namespace detail {

template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <class T>
concept Pickable = Plain<T> && std::default_initializable<T> && alignof(T) <= 8;

template <class T>
concept Ordered = Pickable<T> && std::totally_ordered<T>;

template <template <class> class OfIntegers, class OfReals>
struct ByKindOfNumber {
  template <Number T>
  auto operator()(Tag<T> /*value*/) const {
    if constexpr (std::is_floating_point_v<T>) {
      return OfReals{};
    } else {
      return OfIntegers<
          std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, std::uint64_t, std::int64_t>>{};
    }
  }
};

template <class Get>
struct AsDouble {
  template <class Event>
    requires Number<ValueOf<Get, Event>>
  double operator()(const Event& event) const {
    return static_cast<double>(std::invoke(get, event));
  }
  /// Only where equal getters are sure to give equal values.
  friend bool operator==(const AsDouble& a, const AsDouble& b) noexcept
    requires std::is_scalar_v<Get> || std::is_empty_v<Get>
  {
    if constexpr (std::is_scalar_v<Get>) return a.get == b.get;
    return true;
  }

  Get get;
};

template <class Price, class Volume>
struct AsTrade {
  template <class Event>
    requires Number<ValueOf<Price, Event>> && Number<ValueOf<Volume, Event>>
  PriceAndVolume operator()(const Event& event) const {
    return {price(event), volume(event)};
  }

  AsDouble<Price> price;
  AsDouble<Volume> volume;
};

template <class T>
inline constexpr bool kIsSymbol = false;
template <std::size_t kCapacity>
inline constexpr bool kIsSymbol<BasicSymbol<kCapacity>> = true;

/// The order of a host's own type may take values with different bytes as equal.
template <class T>
using CountDistinct =
    std::conditional_t<Number<T> || kIsSymbol<T>, Distinct<BytewiseValues<T>>, SortedDistinct<T, Count>>;

template <class Get>
auto spread(Get get, Spread kernel) {
  return BuiltIn{AsDouble<Get>{get}, [kernel](auto /*value*/) { return kernel; }};
}

}  // namespace detail

/// An int64.
inline auto count() {
  return detail::BuiltIn{detail::NoKey{}, [](auto /*value*/) { return detail::Count{}; }};
}

/// A double for floating-point values. For integers it is 64 bits wide, and overflowing that is an error.
auto sum(auto get) {
  return detail::BuiltIn{get, detail::ByKindOfNumber<detail::IntegerSum, detail::RealSum>{}};
}
auto avg(auto get) {
  return detail::BuiltIn{get, detail::ByKindOfNumber<detail::IntegerAvg, detail::RealAvg>{}};
}

/// NaN is above every number.
auto min(auto get) {
  return detail::BuiltIn{get, []<detail::Ordered T>(detail::Tag<T>) { return detail::Min<T>{}; }};
}
auto max(auto get) {
  return detail::BuiltIn{get, []<detail::Ordered T>(detail::Tag<T>) { return detail::Max<T>{}; }};
}

/// In tumble, hop, cumulate and session these go by event time, ties by arrival; elsewhere by arrival.
auto first(auto get) {
  return detail::BuiltIn{get, []<detail::Pickable T>(detail::Tag<T>) { return detail::First<T>{}; }};
}
auto last(auto get) {
  return detail::BuiltIn{get, []<detail::Pickable T>(detail::Tag<T>) { return detail::Last<T>{}; }};
}

/// NaN when the volumes sum to zero.
template <class Price, class Volume>
auto vwap(Price price, Volume volume) {
  return detail::BuiltIn{detail::AsTrade<Price, Volume>{{price}, {volume}},
                         [](auto /*value*/) { return detail::Vwap{}; }};
}

/// Of a sample, so NaN for one value.
auto stddev(auto get) { return detail::spread(get, {.of_sample = true, .as_deviation = true}); }
auto var_samp(auto get) { return detail::spread(get, {.of_sample = true, .as_deviation = false}); }
auto stddev_pop(auto get) { return detail::spread(get, {.of_sample = false, .as_deviation = true}); }
auto var_pop(auto get) { return detail::spread(get, {.of_sample = false, .as_deviation = false}); }

/// Seeded with the window's first value. `alpha`, the weight of the newest, is above 0 and at most 1.
template <class Get>
auto ema(Get get, double alpha) {
  return detail::BuiltIn{detail::AsDouble<Get>{get}, [alpha](auto /*value*/) {
                           if (!(alpha > 0 && alpha <= 1))
                             throw std::invalid_argument("ema: alpha must be above 0 and at most 1");
                           return detail::Ema{alpha};
                         }};
}

/// Exact, with linear interpolation. `fraction` is from 0 to 1.
template <class Get>
auto percentile(Get get, double fraction) {
  return detail::BuiltIn{detail::AsDouble<Get>{get}, [fraction](auto /*value*/) {
                           if (!(fraction >= 0 && fraction <= 1))
                             throw std::invalid_argument("percentile: the fraction must be from 0 to 1");
                           return detail::Percentile{fraction};
                         }};
}
auto median(auto get) { return percentile(get, 0.5); }

auto count_distinct(auto get) {
  return detail::BuiltIn{get, []<detail::Ordered T>(detail::Tag<T>) { return detail::CountDistinct<T>{}; }};
}

}  // namespace weir
