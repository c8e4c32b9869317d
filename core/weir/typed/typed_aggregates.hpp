// A pipeline's aggregates, with their layout worked out at compile time.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <tuple>

#include "weir/aggregates/aggregate_set.hpp"
#include "weir/aggregates/sums.hpp"
#include "weir/aggregates/time_weighted.hpp"
#include "weir/typed/host_aggregate.hpp"
#include "weir/typed/keys.hpp"
#include "weir/typed/shared_percentiles.hpp"

namespace weir::detail {

template <class T>
struct Tag {
  using type = T;
};

/// One of weir's aggregates before it knows the event. `kernel_for` is given a Tag of the value's type.
template <class Get, class KernelFor>
struct BuiltIn {
  const char* name;
  Get get;
  KernelFor kernel_for;
  double parameter = 0;
};
template <class Get, class KernelFor, class... Parameter>
BuiltIn(const char*, Get, KernelFor, Parameter...) -> BuiltIn<Get, KernelFor>;

template <class Get>
struct GetInput {
  WEIR_INLINE decltype(auto) operator()(const auto& event, Arena& /*arena*/) const {
    return detail::value_of(get, event);
  }

  Get get;
};

/// Where the aggregates that weigh by time find it. A window function is told each event's time,
struct GivenTime {
  WEIR_INLINE static Timed stamp(double value, const auto& /*event*/, Time time) noexcept {
    return {value, time};
  }
};

/// but a data window may add an event long after it came, so it has only what the event says.
template <class GetTime, bool kNoWindow>
struct OwnTime {
  static constexpr bool kEndless = kNoWindow;

  WEIR_INLINE Timed stamp(double value, const auto& event, Arena& /*arena*/) const {
    return {value, within_time(to_time(detail::value_of(get, event)))};
  }

  GetTime get;
};

/// The pipeline has no `time_by`, or one that cannot be copied.
struct NoTime {};

template <class Get, class Times>
struct TimedInput {
  WEIR_INLINE auto operator()(const auto& event, auto&& given) const
      -> decltype(std::declval<const Times&>().stamp(0, event, given)) {
    return times.stamp(get(event), event, given);
  }

  Get get;
  Times times;
};

template <class A, class Event>
concept BuiltInFor = requires(const A spec) { spec.kernel_for(Tag<ValueOf<decltype(spec.get), Event>>{}); };

template <class A, class Event>
concept AggregateFor = BuiltInFor<A, Event> || weir::Aggregate<A, Event>;

template <class Kernel, class Get, class Times>
auto bind_kernel(const Kernel& kernel, const Get& get, [[maybe_unused]] const Times& times) {
  if constexpr (!requires { requires Kernel::kTakesTimes; }) {
    return Aggregate<Kernel, GetInput<Get>>{kernel, {get}};
  } else if constexpr (std::is_same_v<Times, NoTime>) {
    static_assert(!std::is_same_v<Times, NoTime>,
                  "twap, and ema with a half-life, need a copyable time_by(), except in tumble, hop, "
                  "cumulate and session");
    return Aggregate<RealSum, GetInput<Get>>{{}, {get}};  // So that there is no second error.
  } else if constexpr (requires {
                         requires Times::kEndless;
                         typename Kernel::Endless;
                       }) {
    return Aggregate<typename Kernel::Endless, TimedInput<Get, Times>>{{}, {get, times}};
  } else {
    return Aggregate<Kernel, TimedInput<Get, Times>>{kernel, {get, times}};
  }
}

template <class Event, AggregateFor<Event> Spec>
auto bind_aggregate(const Spec& spec, [[maybe_unused]] const auto& times) {
  if constexpr (BuiltInFor<Spec, Event>) {
    return bind_kernel(spec.kernel_for(Tag<ValueOf<decltype(spec.get), Event>>{}), spec.get, times);
  } else {
    auto kernel = host_kernel<Event>(spec);
    return Aggregate<decltype(kernel), GetInput<std::identity>>{kernel, {}};
  }
}

/// What stands for "no value" in a typed row.
template <class Kernel, class T>
WEIR_INLINE T value_or_blank(const std::optional<T>& value) {
  if constexpr (std::is_floating_point_v<T> && !requires { requires Kernel::kZeroWhenEmpty; }) {
    return value ? *value : std::numeric_limits<T>::quiet_NaN();
  } else {
    return value ? *value : T{};
  }
}

template <class... Aggregates>
struct TypedMembers {
  static constexpr StateBytes bytes() noexcept { return (StateBytes{} + ... + Aggregates::bytes()); }
  static constexpr bool commutes() noexcept { return (Aggregates::kCommutes && ...); }

  WEIR_INLINE void each(const auto& use) const {
    [&]<std::size_t... kAt>(std::index_sequence<kAt...>) WEIR_INLINE_LAMBDA {
      (use(std::get<kAt>(all), kOffsets[kAt]), ...);
    }(std::index_sequence_for<Aggregates...>{});
  }

  [[nodiscard]] WEIR_INLINE auto values([[maybe_unused]] const Summary& summary) const {
    return [&]<std::size_t... kAt>(std::index_sequence<kAt...>) WEIR_INLINE_LAMBDA {
      return std::make_tuple(value<kAt>(summary)...);
    }(std::index_sequence_for<Aggregates...>{});
  }
  template <std::size_t kAt>
  [[nodiscard]] WEIR_INLINE auto value(const Summary& summary) const {
    const auto& one = std::get<kAt>(all);
    return value_or_blank<decltype(one.kernel)>(one.result(summary, kOffsets[kAt]));
  }

  static constexpr auto kOffsets = [] {
    std::array<StateBytes, sizeof...(Aggregates) + 1> offsets{StateBytes{}, Aggregates::bytes()...};
    for (std::size_t i = 1; i < offsets.size(); ++i) offsets[i] = offsets[i] + offsets[i - 1];
    return offsets;
  }();

  std::tuple<Aggregates...> all;
};

template <class... Aggregates>
auto set_of(const Aggregates&... aggregates) {
  using Apart = TypedMembers<Aggregates...>;
  if constexpr ((MayShareBag<Aggregates, Aggregates...> || ...)) {
    return AggregateSet<SharedPercentiles<Apart, Aggregates...>>{Apart{{aggregates...}}};
  } else {
    return AggregateSet<Apart>{{{aggregates...}}};
  }
}

template <class Event, class Times = NoTime, class... Specs>
auto bind_aggregates(const std::tuple<Specs...>& specs, const Times& times = {}) {
  return std::apply([&](const Specs&... spec) { return set_of(bind_aggregate<Event>(spec, times)...); },
                    specs);
}

}  // namespace weir::detail
