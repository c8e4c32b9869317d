// From a stage's steps to its Job.
#pragma once

#include "weir/runtime/mute.hpp"
#include "weir/typed/description.hpp"
#include "weir/typed/steps.hpp"
#include "weir/typed/typed_job.hpp"
#include "weir/windows/sliding.hpp"

namespace weir::detail {

struct NoWindowSpec {
  template <class Event>
  static NoWindow bind(const auto& /*times*/) noexcept {
    return {};
  }

  const char* name = "(none)";
};

template <class Given>
using WindowSpecOf = decltype(std::declval<Given>().template get<StepKind::window>(NoWindowSpec{}));

/// Whether the window suits the other steps. If not, it says why.
template <class Given>
constexpr bool check_window_steps() noexcept {
  constexpr bool kSessionsFit =
      !std::is_same_v<WindowSpecOf<Given>, SessionSpec> || Given::template has<StepKind::aggregates>();
  static_assert(kSessionsFit, "start: a session window needs aggregate()");
  constexpr bool kSnapshotFits =
      !WindowFunction<WindowSpecOf<Given>> || !Given::template has<StepKind::snapshot>();
  static_assert(kSnapshotFits, "on_snapshot: tumble, hop, cumulate and session hold aggregates, not events");
  return kSessionsFit && kSnapshotFits;
}

Time lateness_in(const auto& steps) {
  return Span(steps.template get<StepKind::lateness>(std::chrono::seconds(0))).nanoseconds;
}

template <class Given>
auto times_for(const Given& steps) {
  using GetTime = decltype(steps.template get<StepKind::time>());
  if constexpr (WindowFunction<WindowSpecOf<Given>>) {
    return GivenTime{};
  } else if constexpr (Given::template has<StepKind::time>() && std::is_copy_constructible_v<GetTime>) {
    return OwnTime<GetTime, !Given::template has<StepKind::window>()>{steps.template get<StepKind::time>()};
  } else {
    return NoTime{};
  }
}

template <class Given, class Shape, class Window>
auto job_of(const Given& steps, const Shape& shape, const Window& window, const char* name) {
  using Job =
      TypedJob<Shape, Window, decltype(steps.template get<StepKind::time>()),
               decltype(steps.template get<StepKind::filter>()), Given::template has<StepKind::snapshot>()>;
  return Job{{},
             shape,
             window,
             steps.template get<StepKind::time>(),
             steps.template get<StepKind::filter>(),
             name,
             describe_stage(steps, shape, window, name)};
}

template <class Given>
auto shape_for(const Given& steps) {
  using Event = typename Given::Event;
  auto key = steps.template get<StepKind::key>(NoKey{});
  auto aggregates =
      bind_aggregates<Event>(steps.template get<StepKind::aggregates>(std::tuple<>{}), times_for(steps));
  using Shape = TypedShape<Event, decltype(key), decltype(aggregates), WindowFunction<WindowSpecOf<Given>>>;
  const typename Shape::Keys keys{key};
  return Shape{keys, keys, aggregates};
}

template <class Given>
auto make_job(const Given& steps, Time lateness) {
  const auto spec = steps.template get<StepKind::window>(NoWindowSpec{});
  const auto window = check_window<typename Given::Event>(spec, lateness, times_for(steps));
  return job_of(steps, shape_for(steps), window, spec.name);
}

template <class Given>
auto sink_in(const Given& steps) {
  return steps.template get<StepKind::sink>(
      steps.template get<StepKind::on_workers>([](const auto& /*row*/) {}));
}

template <class Given, class MutePointer = std::nullptr_t>
auto make_sinks(const Given& steps, MutePointer mute = nullptr) {
  auto sink = detail::behind(mute, sink_in(steps));
  return TypedSinks<typename Given::Event, decltype(sink), decltype(steps.template get<StepKind::late>()),
                    decltype(steps.template get<StepKind::snapshot>())>{
      std::move(sink), steps.template get<StepKind::late>(), steps.template get<StepKind::snapshot>()};
}

}  // namespace weir::detail
