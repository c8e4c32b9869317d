// Which kernel sums or averages each of the host's types.
#pragma once

#include "weir/aggregates/wide_sum.hpp"
#include "weir/decimal.hpp"
#include "weir/typed/typed_aggregates.hpp"

namespace weir::detail {

template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <class T>
concept ExactAmount = kIsDecimal<T> || Integer128<T>;

/// A class of the host's, such as a price, that can be added.
template <class T>
concept HostAmount = std::is_class_v<T> && !kIsDecimal<T> && Plain<T> && std::default_initializable<T> &&
                     (
                         requires(T a, const T b) { a = a + b; } || requires(T a, const T b) { a += b; });

template <HostAmount T>
struct Adding {
  static T lift(const T& value) { return value; }
  static T merge(T older, const T& newer) {
    constexpr bool kHasPlus = requires { older = older + newer; };
    if constexpr (kHasPlus) {
      return older + newer;
    } else {
      older += newer;
      return older;
    }
  }
  static T result(const T& total) { return total; }
};

template <class T>
using SumOfUnits = std::conditional_t<sizeof(T) == 8, WidenedSum, WideSum>;

template <ExactAmount T, bool kAverages>
struct ExactTotal : SumOfUnits<T> {
  using Sum = SumOfUnits<T>;
  static constexpr bool kZeroWhenEmpty = !kAverages;

  static typename Sum::Item lift(const T& value) noexcept {
    if constexpr (kIsDecimal<T>) {
      return typename Sum::Item(value.units);
    } else {
      return WideUnits(value);
    }
  }

  static auto result(const typename Sum::State& state, std::uint64_t count) {
    if constexpr (!kIsDecimal<T>) {
      return units_or_mean<0>(state, count);
    } else if constexpr (kAverages) {
      return units_or_mean<T::scale>(state, count);
    } else {
      return value_if(count != 0, Decimal<T::scale, Int128>{Sum::result(state, count).value_or(0)});
    }
  }

 private:
  template <int kScale>
  static auto units_or_mean(const typename Sum::State& state, std::uint64_t count) {
    if constexpr (kAverages) {
      return mean_of<Sum>(state, count, kScale);
    } else {
      return Sum::result(state, count);
    }
  }
};

template <bool kAverages>
struct TotalFor {
  template <Number T>
  auto operator()(Tag<T> /*value*/) const {
    using Integer = std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, std::uint64_t, std::int64_t>;
    if constexpr (std::is_floating_point_v<T>) {
      return std::conditional_t<kAverages, RealAvg, RealSum>{};
    } else {
      return std::conditional_t<kAverages, IntegerAvg<Integer>, IntegerSum<Integer>>{};
    }
  }

  template <ExactAmount T>
  ExactTotal<T, kAverages> operator()(Tag<T> /*value*/) const {
    return {};
  }

  template <HostAmount T>
    requires(!kAverages)
  HostMerging<Adding<T>, T> operator()(Tag<T> /*value*/) const {
    return {};
  }
};

}  // namespace weir::detail
