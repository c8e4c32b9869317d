// Whether a step that makes or joins stages fits. If not, each says why, once.
#pragma once

#include "weir/typed/guard_steps.hpp"
#include "weir/typed/staged/plan.hpp"

namespace weir::detail {

template <class Given, class Link>
using LinkedEvent = typename WithoutOptional<
    std::remove_cvref_t<decltype(give_row(std::declval<Link&>(), std::declval<LastRow<Given>>()))>>::type;

template <class Given>
constexpr bool check_open_ended() noexcept {
  constexpr bool kOpen = !FanOut<Given> && !Given::template has<StepKind::sink, StepKind::on_workers>();
  static_assert(kOpen, "then, process and with_latest must come before the sink, and inside fan_out");
  return kOpen;
}

template <class Given, class Link>
constexpr bool check_then() noexcept {
  if constexpr (!check_open_ended<Given>() || !check_window_steps<Given>()) {
    return false;
  } else if constexpr (!TakesRow<Link, LastRow<Given>>) {
    static_assert(TakesRow<Link, LastRow<Given>>,
                  "then: needs a callable that takes a row, such as [](const auto& row) { return Bar{}; }");
    return false;
  } else {
    constexpr bool kFits = std::is_trivially_copyable_v<LinkedEvent<Given, Link>>;
    static_assert(kFits, "then: it must return a trivially copyable event, or a std::optional of one");
    return kFits;
  }
}

template <class Given, class State, class Out, class OnEvent>
constexpr bool check_process() noexcept {
  constexpr bool kBare = !Given::template has<StepKind::window, StepKind::aggregates>();
  static_assert(kBare, "process: it takes events; put then() between it and a window or aggregate");
  constexpr bool kTypesFit = std::is_default_constructible_v<State> && std::is_trivially_copyable_v<Out>;
  static_assert(kTypesFit,
                "process<State, Out>: State must be default-constructible, and Out trivially copyable");
  if constexpr (check_open_ended<Given>() && kBare && kTypesFit) {
    constexpr bool kFits = std::is_copy_constructible_v<OnEvent> &&
                           std::invocable<OnEvent&, State&, const typename Given::Event&, Context<Out>&>;
    static_assert(kFits,
                  "process: needs a copyable callable that takes (State&, event, weir::Context<Out>&)");
    return kFits;
  } else {
    return false;
  }
}

template <class Given, class OnTimer>
constexpr bool check_on_timer() noexcept {
  static_assert(AfterProcess<Given>, "on_timer: it must follow process()");
  if constexpr (AfterProcess<Given>) {
    using Rule = decltype(std::declval<SourceOf<Given>>().before.template get<StepKind::process>());
    constexpr bool kFits = std::is_copy_constructible_v<OnTimer> &&
                           std::invocable<OnTimer&, typename Rule::State&, Context<typename Rule::Out>&>;
    static_assert(kFits, "on_timer: needs a copyable callable that takes (State&, weir::Context<Out>&)");
    return kFits;
  } else {
    return false;
  }
}

template <class Given>
using KeyIn =
    ValueOf<decltype(std::declval<Given>().template get<StepKind::key>(NoKey{})), typename Given::Event>;

template <class Given, class Right, class... Getters>
constexpr bool right_getters_fit() noexcept {
  constexpr bool kTimed = Given::template has<StepKind::time>();
  if constexpr (sizeof...(Getters) >= (kTimed ? 1 : 0) &&
                (std::invocable<const Getters&, const Right&> && ...)) {
    using Made = decltype(right_steps<Given, Right>(std::declval<Getters>()...));
    return std::is_same_v<KeyIn<Made>, KeyIn<Given>> &&
           (!kTimed || TimeGetter<decltype(std::declval<Made>().template get<StepKind::time>()), Right>);
  } else {
    return false;
  }
}

template <class Given, class Right, class... Getters>
constexpr bool check_with_latest() noexcept {
  constexpr bool kFirst = !Given::template has<StepKind::source, StepKind::window, StepKind::aggregates,
                                               StepKind::late, StepKind::snapshot>();
  static_assert(kFirst, "with_latest: only key_by, time_by, filter and lateness may come before it");
  constexpr bool kOther =
      std::is_trivially_copyable_v<Right> && !std::is_same_v<Right, typename Given::Event>;
  static_assert(kOther, "with_latest<Right>: Right must be trivially copyable, and not the pipeline's event");
  constexpr bool kFits = right_getters_fit<Given, Right, Getters...>();
  static_assert(
      kFits,
      "with_latest: needs getters of the right event: a key of the type that key_by gives, and then "
      "a time if there is a time_by");
  return kFirst && kOther && kFits && check_open_ended<Given>();
}

template <class... Pipelines>
constexpr bool check_fan_out() noexcept {
  constexpr bool kFits =
      sizeof...(Pipelines) >= 1 && sizeof...(Pipelines) <= kMostBranches && (!FanOut<Pipelines> && ...);
  static_assert(kFits, "fan_out: it takes from 1 to 32 pipelines, none of them a fan_out");
  constexpr bool kGuarded = (kIsGuarded<Pipelines> || ...);
  static_assert(!kGuarded,
                "fan_out: its pipelines are one engine, so give max_jump() and on_error() after it");
  return kFits && !kGuarded;
}

/// Whether each pipeline ends in a step of that kind, and not in the other.
template <class Given, StepKind kKind, StepKind kOther>
constexpr bool all_end_in() noexcept {
  if constexpr (FanOut<Given>) {
    return []<class... Pipelines>(Tag<FromFan<Pipelines...>>) {
      return (all_end_in<Pipelines, kKind, kOther>() && ...);
    }(Tag<SourceOf<Given>>{});
  } else {
    return Given::template has<kKind>() && !Given::template has<kOther>();
  }
}

template <class Given>
constexpr bool sinks_on_feeder() noexcept {
  return all_end_in<Given, StepKind::sink, StepKind::on_workers>();
}

template <class Given>
constexpr bool check_sinks() noexcept {
  constexpr bool kFits =
      sinks_on_feeder<Given>() || all_end_in<Given, StepKind::on_workers, StepKind::sink>();
  static_assert(kFits || FanOut<Given>, "start: the pipeline needs either sink() or sink_on_workers()");
  static_assert(kFits || !FanOut<Given>,
                "fan_out: every pipeline needs sink(), or every one sink_on_workers()");
  return kFits;
}

template <class Given>
constexpr bool check_last_stage() noexcept {
  if constexpr (check_window_steps<Given>()) {
    constexpr bool kFits = TakesRow<decltype(sink_in(std::declval<Given>())), LastRow<Given>>;
    static_assert(kFits, "sink: needs a callable that takes a row, such as [](const auto& row) {}");
    return kFits;
  } else {
    return false;
  }
}

}  // namespace weir::detail
