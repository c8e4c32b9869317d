// From the steps of a pipeline's last stage, back through their sources, to a Branch.
#pragma once

#include "weir/stages/later_stages.hpp"
#include "weir/typed/staged/latest_stage.hpp"

namespace weir::detail {

template <class Before, class Link>
struct FromRows {
  Before before;
  Link link;
};

template <class LeftSteps, class RightSteps>
struct FromLatest {
  LeftSteps left;
  RightSteps right;
};

template <class... Pipelines>
struct FromFan {
  std::tuple<Pipelines...> pipelines;
};

/// The link after `process` or `with_latest`, whose rows wrap the next stage's events.
struct EventInRow {
  WEIR_INLINE const auto& operator()(const auto& row) const noexcept { return row.event; }
};

template <class Given>
using SourceOf = decltype(std::declval<Given>().template get<StepKind::source>());
template <class Given>
concept FanOut = requires(SourceOf<Given> source) { source.pipelines; };
template <class Given>
concept AfterLatest = requires(SourceOf<Given> source) { source.right; };
template <class Given>
concept AfterProcess = requires(SourceOf<Given> source) {
  { source.link } -> std::same_as<EventInRow&>;
};

/// It runs on the workers. A key of its own parts a stage from the join before it.
template <class Given>
concept FirstStage =
    !Given::template has<StepKind::source>() || (AfterLatest<Given> && !Given::template has<StepKind::key>());

/// It only says where the rows of `process` go, and so needs no stage of its own.
template <class Given>
concept OnlyEndsProcess =
    AfterProcess<Given> && !Given::template has<StepKind::key, StepKind::time, StepKind::filter,
                                                StepKind::window, StepKind::aggregates, StepKind::process>();

/// How far a stage's events may trail the clock. What one stage waits, all after it must wait too.
template <class Given>
Time lateness_for(const Given& steps) {
  Time inherited = 0;
  if constexpr (AfterLatest<Given>) {
    inherited = lateness_in(steps.template peek<StepKind::source>().left);
  } else if constexpr (!FirstStage<Given>) {
    const auto& before = steps.template peek<StepKind::source>().before;
    using Before = std::remove_cvref_t<decltype(before)>;
    constexpr bool kGoesByClock = FirstStage<Before> && !WindowFunction<WindowSpecOf<Before>> &&
                                  Before::template has<StepKind::window, StepKind::aggregates>();
    if constexpr (!kGoesByClock) inherited = lateness_for(before);
  }
  // Only a first stage can take an event before the clock moves, as a session that ends at its time needs.
  constexpr bool kLaterSession = !FirstStage<Given> && std::is_same_v<WindowSpecOf<Given>, SessionSpec>;
  return plus(plus(inherited, lateness_in(steps)), kLaterSession ? 1 : 0);
}

/// The steps that `with_latest` gives the right side: a getter for each part of the key, then one for the
/// time.
template <class Left, class Right, class... Getters>
auto right_steps(const Getters&... given) {
  constexpr std::size_t kKeys = sizeof...(Getters) - (Left::template has<StepKind::time>() ? 1 : 0);
  [[maybe_unused]] const std::tuple<Getters...> getters(given...);
  const auto keyed = [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
    if constexpr (kKeys == 0) {
      return Steps<Right>();
    } else {
      return Steps<Right>().template plus<StepKind::key>(join_keys(std::get<kAt>(getters)...));
    }
  }(std::make_index_sequence<kKeys>{});
  if constexpr (kKeys == sizeof...(Getters)) {
    return keyed.take();
  } else {
    return keyed.template plus<StepKind::time>(std::get<kKeys>(getters));
  }
}

/// `on_timer` follows `process`, and so is among the next stage's steps.
template <class Given>
auto steps_before(const Given& steps) {
  if constexpr (AfterLatest<Given>) {
    return Steps<typename Given::Event>().template plus<StepKind::source>(
        steps.template get<StepKind::source>());
  } else if constexpr (AfterProcess<Given>) {
    return steps.template peek<StepKind::source>().before.template plus<StepKind::own_timer>(
        steps.template get<StepKind::timer>());
  } else {
    return steps.template peek<StepKind::source>().before.take();
  }
}

template <StepKind kKind, class Given, class Left>
auto inherit_from_left(const Given& steps, [[maybe_unused]] const Left& left) {
  if constexpr (Left::template has<kKind>() && !Given::template has<kKind>()) {
    using Get = decltype(left.template get<kKind>());
    return steps.template plus<kKind>(OfLeft<Get>{left.template get<kKind>()});
  } else {
    return steps.take();
  }
}

/// The stage whose rows the sink, or `then`, is given.
template <class Given>
auto last_stage(const Given& steps) {
  if constexpr (OnlyEndsProcess<Given>) {
    return last_stage(steps_before(steps));
  } else if constexpr (FirstStage<Given> && AfterLatest<Given>) {
    const auto& [left, right] = steps.template peek<StepKind::source>();
    const Time lateness = lateness_for(steps);
    auto lefts = make_stage<true>(left, 0);
    auto rights = make_stage<true>(right, 0);
    auto inner = make_stage<true>(
        inherit_from_left<StepKind::time>(inherit_from_left<StepKind::key>(steps, left), left), lateness);
    return LatestStage<decltype(lefts), decltype(rights), decltype(inner)>{
        std::move(lefts), std::move(rights), std::move(inner)};
  } else {
    return make_stage<FirstStage<Given>>(steps, lateness_for(steps));
  }
}

template <class Given>
using LastRow = typename decltype(last_stage(std::declval<Given>()))::Row;

template <class Stage, class Rest>
struct PlannedBranch {
  Stage first;
  Rest rest;
};

/// With the sinks on the workers, each stage that has state must have the key of the first.
template <class Key, class Plan>
inline constexpr bool kKeepsKey = true;
template <class Key, class Link, class Stage, class OnLate, class Next>
inline constexpr bool kKeepsKey<Key, ToStage<Link, Stage, OnLate, Next>> =
    (Stage::kFacts.stateless || std::is_same_v<typename Stage::Keys::Probe, Key>)&&kKeepsKey<Key, Next>;

/// `next` is the plan for the rows of the last stage in `steps`.
template <bool kOnWorkers, class Given, class Next>
auto plan_branch(const Given& steps, Next next) {
  static_assert(!Given::template has<StepKind::snapshot>(), "on_snapshot: the pipeline must have one stage");
  if constexpr (OnlyEndsProcess<Given>) {
    return plan_branch<kOnWorkers>(steps_before(steps), std::move(next));
  } else {
    auto on_late = steps.template get<StepKind::late>([](const typename Given::Event& /*event*/) {});
    auto stage = last_stage(steps);
    using Stage = decltype(stage);
    if constexpr (FirstStage<Given>) {
      constexpr bool kChecksKey = kOnWorkers && !Stage::kFacts.keyless && Next::kStages != 0;
      static_assert(!kChecksKey || kKeepsKey<typename Stage::Keys::Probe, Next>,
                    "sink_on_workers: every stage must have the same key; use sink()");
      using Rest = BranchPlan<Stage, decltype(on_late), Next, kChecksKey>;
      return PlannedBranch<Stage, Rest>{std::move(stage), {std::move(on_late), std::move(next)}};
    } else {
      const auto onward = [&](auto link) {
        return plan_branch<kOnWorkers>(
            steps_before(steps), ToStage<decltype(link), Stage, decltype(on_late), Next>{
                                     std::move(link), std::move(stage), std::move(on_late), std::move(next)});
      };
      if constexpr (AfterLatest<Given>) {
        return onward(EventInRow{});
      } else {
        return onward(copy_or_move(steps.template peek<StepKind::source>().link));
      }
    }
  }
}

}  // namespace weir::detail
