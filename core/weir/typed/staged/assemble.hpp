// From the steps of one or more pipelines to the one Job, and the Sinks, that run them all.
#pragma once

#include "weir/engine.hpp"
#include "weir/stages/staged_job.hpp"
#include "weir/typed/staged/checks.hpp"

namespace weir::detail {

/// The type that `push` takes.
template <class Given>
constexpr auto input_of() noexcept {
  if constexpr (!Given::template has<StepKind::source>() || FanOut<Given>) {
    return Tag<typename Given::Event>{};
  } else if constexpr (AfterLatest<Given>) {
    using Source = SourceOf<Given>;
    return Tag<
        std::variant<typename decltype(Source::left)::Event, typename decltype(Source::right)::Event>>{};
  } else {
    return input_of<decltype(SourceOf<Given>::before)>();
  }
}
template <class Given>
using InputOf = typename decltype(input_of<Given>())::type;

template <class Plan>
inline constexpr unsigned kLaterTimings = 0;
template <class Link, class Stage, class OnLate, class Next>
inline constexpr unsigned kLaterTimings<ToStage<Link, Stage, OnLate, Next>> =
    1U << static_cast<unsigned>(Stage::timing()) | kLaterTimings<Next>;

template <class Kind, class... Firsts>
inline constexpr bool kIsTimed =
    ((Firsts::timing() == Timing::field && kIsKindOf<Kind, typename KindsOf<typename Firsts::Input>::type>) ||
     ...);

/// All stages share the clock, which is the events' if any first stage has a `time_by`.
template <class... Firsts, class... Rests>
constexpr Timing shared_timing(Tag<PlannedBranch<Firsts, Rests>>... /*branches*/) noexcept {
  constexpr auto kLater = [](Timing timing) {
    return ((kLaterTimings<decltype(Rests::plan)> | ...) >> static_cast<unsigned>(timing) & 1U) != 0;
  };
  if constexpr (((Firsts::timing() == Timing::field) || ...)) {
    constexpr bool kAllTimed = []<class... Kinds>(Tag<std::variant<Kinds...>>) {
      return (kIsTimed<Kinds, Firsts...> && ...);
    }(Tag<typename KindsOf<CommonEvent<typename Firsts::Input...>>::type>{});
    static_assert(kAllTimed, "fan_out: either every type of event has a time_by(), or none has");
    return Timing::field;
  } else {
    static_assert(!kLater(Timing::field), "time_by: a later stage may have one only if the first has");
    return ((Firsts::timing() == Timing::system) || ...) || kLater(Timing::system) ? Timing::system
                                                                                   : Timing::none;
  }
}

template <class... Planned>
auto assemble_branches(const auto& make, Planned... branches) {
  StagedOutline outline;
  const auto note = [&](const auto& stage) {
    outline.description
        .append(outline.names.empty()                                 ? ""
                : outline.names.size() == outline.first_places.back() ? "; and beside that "
                                                                      : "; then ")
        .append(stage.description());
    outline.names.push_back(stage.name());
    outline.starts_early |= stage.starts_early();
  };
  ((outline.first_places.push_back(outline.names.size()), note(branches.first),
    branches.rest.plan.for_each_stage(note)),
   ...);
  using Job = StagedJob<shared_timing(Tag<Planned>{}...), decltype(Planned::first)...>;
  return make(Job(std::make_tuple(std::move(branches.first)...), std::move(outline)),
              LaterStages<decltype(Planned::rest)...>(std::make_tuple(std::move(branches.rest)...)));
}

/// For a recorder to note.
template <class Given>
Time first_lateness(const Given& steps) {
  if constexpr (FanOut<Given>) {
    return std::apply([](const auto&... each) { return std::max({first_lateness(each)...}); },
                      steps.template peek<StepKind::source>().pipelines);
  } else if constexpr (FirstStage<Given> || AfterLatest<Given>) {
    return lateness_for(steps);
  } else {
    return first_lateness(steps.template peek<StepKind::source>().before);
  }
}

/// Calls `make(job, sinks)` if the steps fit together.
template <class Given>
auto assemble_stages(const Given& steps, auto mute, const auto& make) {
  const auto assemble = [&]<class... Pipelines>(const Pipelines&... pipelines) {
    if constexpr ((check_last_stage<Pipelines>() && ...)) {
      return assemble_branches(make,
                               plan_branch<Pipelines::template has<StepKind::on_workers>()>(
                                   pipelines, ToSink<decltype(detail::behind(mute, sink_in(pipelines)))>{
                                                  detail::behind(mute, sink_in(pipelines))})...);
    } else {
      return Engine<InputOf<Given>>();
    }
  };
  if constexpr (FanOut<Given>) {
    return std::apply(assemble, steps.template peek<StepKind::source>().pipelines);
  } else {
    return assemble(steps);
  }
}

}  // namespace weir::detail
