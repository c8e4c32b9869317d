// A typed Job as one stage among several, and the two kinds that only such pipelines have.
#pragma once

#include "weir/operators/keyed/process_body.hpp"
#include "weir/operators/pass_operator.hpp"
#include "weir/stages/stage.hpp"
#include "weir/typed/make_job.hpp"

namespace weir::detail {

struct PassRule : WindowBase {};

template <class StateType, class OutType, class OnEvent, class OnTimer = Absent>
struct ProcessRule : WindowBase {
  using State = StateType;
  using Out = OutType;
  static constexpr bool kTimers = !std::is_same_v<OnTimer, Absent>;
  static constexpr std::int64_t kSavedBytes = HasSaveHooks<State> ? 0 : sizeof(State);

  template <class Given>
  [[nodiscard]] auto with_timer(Given given) const {
    return ProcessRule<State, Out, OnEvent, Given>{{}, on_event, std::move(given)};
  }

  OnEvent on_event;
  OnTimer on_timer{};
};

template <class EventType, class GetKey, class Out>
struct ProcessShape {
  using Event = EventType;
  using Keys = TypedKeys<Event, GetKey>;
  using Row = EventRow<typename Keys::Probe, Out, NoBounds>;

  WEIR_INLINE void emit_pushed(auto& out, const Byte* key, const Out& pushed, const RowInfo& info) const {
    out.row(Row{
        {}, keys.view(key), pushed, info.time == kDawn ? 0 : info.time, info.op, info.last, info.partial});
  }

  Keys keys;
};

template <bool kKeepsEvents, class Shape>
auto typed_operator(Arena& /*arena*/, const Capacity& /*capacity*/, const Shape& shape,
                    const PassRule& /*rule*/) {
  return PassOperator<Shape>(shape);
}

template <bool kKeepsEvents, class Shape, class... Parts>
auto typed_operator(Arena& arena, const Capacity& capacity, const Shape& shape,
                    const ProcessRule<Parts...>& rule) {
  return KeyedOperator<ProcessBody<Shape, ProcessRule<Parts...>>>(arena, capacity, shape, rule);
}

template <class Job, bool kHasWindow>
struct TypedStage : Job {
  using Input = typename Job::Event;
  using Keys = typename decltype(Job::shape)::Keys;
  using Window = decltype(Job::window);

  static constexpr StageFacts kFacts{.keyless = Keys::is_global(),
                                     .stateless = std::is_same_v<Window, PassRule>,
                                     .has_window = kHasWindow,
                                     .data_window = kHasWindow && Job::kDataWindow,
                                     .batches = BatchWindow<Window>};

  WEIR_INLINE static std::uint64_t hash_of_key(const typename Keys::Probe& key) { return Keys::hash(key); }
};

/// `lateness` is how far the stage's events may trail the clock. Only a window function waits for that.
template <bool kFirst, class Given>
auto make_stage(const Given& steps, [[maybe_unused]] Time lateness) {
  constexpr bool kHasWindow = Given::template has<StepKind::window, StepKind::aggregates>();
  if (lateness_in(steps) < 0) refuse("lateness", "it may not be negative");
  const auto make = [&] {
    if constexpr (Given::template has<StepKind::process>()) {
      const auto rule =
          steps.template get<StepKind::process>().with_timer(steps.template get<StepKind::own_timer>());
      auto key = steps.template get<StepKind::key>(NoKey{});
      using Shape = ProcessShape<typename Given::Event, decltype(key), typename decltype(rule)::Out>;
      return job_of(steps, Shape{{key}}, rule, "process");
    } else if constexpr (!kHasWindow) {
      return job_of(steps, shape_for(steps), PassRule{}, "(none)");
    } else {
      auto job = make_job(steps, WindowFunction<WindowSpecOf<Given>> ? lateness : lateness_in(steps));
      // A timer's row comes just before the clock reaches its time.
      if constexpr (GridWindow<WindowSpecOf<Given>>) job.window.events_may_lead = !kFirst;
      return job;
    }
  };
  return TypedStage<decltype(make()), kHasWindow>{make()};
}

}  // namespace weir::detail
