// The typed builder. Each step checks its own argument, so that a mistake gives one short error at
// the step that made it, and the rest of the chain compiles to nothing.
#pragma once

#include <tuple>
#include <utility>

#include "weir/engine.hpp"
#include "weir/runtime/make_feed.hpp"
#include "weir/typed/aggregate_arguments.hpp"
#include "weir/typed/guard_steps.hpp"
#include "weir/typed/local_engine.hpp"
#include "weir/typed/staged/assemble.hpp"

namespace weir::detail {

/// What a step returns after its static_assert has failed.
template <class Event>
struct Mistaken {
  Mistaken key_by(auto&&...) const;
  Mistaken time_by(auto&&...) const;
  Mistaken filter(auto&&...) const;
  Mistaken lateness(auto&&...) const;
  Mistaken window(auto&&...) const;
  Mistaken aggregate(auto&&...) const;
  Mistaken then(auto&&...) const;
  template <class State, class Out>
  Mistaken process(auto&&...) const;
  Mistaken on_timer(auto&&...) const;
  template <class Right>
  Mistaken with_latest(auto&&...) const;
  Mistaken on_late(auto&&...) const;
  Mistaken on_snapshot(auto&&...) const;
  Mistaken max_jump(auto&&...) const;
  Mistaken on_error(auto&&...) const;
  Mistaken sink(auto&&...) const;
  Mistaken sink_on_workers(auto&&...) const;
  Engine<Event> start(const Options& = {}) const;
  Engine<Event> local(const Options& = {}) const;
  Engine<Event> resume(const std::string&, const Options& = {}) const;
  Engine<Event> resume_local(const std::string&, const Options& = {}) const;
};

template <class Given>
class Builder {
  using Event = typename Given::Event;
  using Input = InputOf<Given>;

 public:
  explicit Builder(Given steps) : steps_(std::move(steps)) {}

  /// Several getters make a composite key, which rows show as a tuple.
  template <class First, class... More>
  [[nodiscard]] auto key_by(First first, More... more) const {
    constexpr bool kFits = KeyGetter<decltype(join_keys(first, more...)), Event>;
    static_assert(kFits,
                  "key_by: the key must come from the event, and be a number, an enum, a weir::Symbol, a "
                  "char array, or a "
                  "tuple or struct of those");
    return with<kFits, StepKind::key>(join_keys(std::move(first), std::move(more)...));
  }

  template <class Get>
  [[nodiscard]] auto time_by(Get get) const {
    constexpr bool kFits = TimeGetter<Get, Event>;
    static_assert(
        kFits,
        "time_by: the time must come from the event, as integer nanoseconds or a std::chrono time point");
    return with<kFits, StepKind::time>(std::move(get));
  }

  /// Runs on the feeding thread. An event that it refuses still moves the clock.
  template <class Predicate>
  [[nodiscard]] auto filter(Predicate keep) const {
    constexpr bool kFits = std::predicate<const Predicate&, const Event&>;
    static_assert(kFits, "filter: needs a const callable that takes the event and returns bool");
    return with<kFits, StepKind::filter>(std::move(keep));
  }

  template <class Duration>
  [[nodiscard]] auto lateness(Duration wait) const {
    constexpr bool kFits = std::convertible_to<Duration, Span> && !std::is_arithmetic_v<Duration>;
    static_assert(kFits, "lateness: needs a std::chrono duration, such as 5ms");
    return with<kFits, StepKind::lateness>(wait);
  }

  template <class Spec>
  [[nodiscard]] auto window(Spec spec) const {
    constexpr bool kFits = WindowFor<Spec, Event>;
    static_assert(
        kFits,
        "window: needs one of weir's windows, such as weir::tumble(1s), whose arguments fit the event");
    return with<kFits, StepKind::window>(std::move(spec));
  }

  template <class... Specs>
  [[nodiscard]] auto aggregate(Specs... specs) const {
    static_assert(sizeof...(Specs) > 0, "aggregate: needs at least one, such as weir::count()");
    constexpr std::size_t kWrong = first_wrong_aggregate<Event, Specs...>();
    constexpr bool kFits = sizeof...(Specs) > 0 && kWrong == 0;
    refuse_aggregate<kWrong>();
    return with<kFits, StepKind::aggregates>(std::make_tuple(std::move(specs)...));
  }

  /// Ends the stage. `link` makes an event of each of its rows, or an optional one, for the steps that
  /// follow.
  template <class Link>
  [[nodiscard]] auto then(Link link) const {
    if constexpr (check_then<Given, Link>()) {
      return after<LinkedEvent<Given, Link>>(FromRows<Given, Link>{steps_.take(), std::move(link)});
    } else {
      return Mistaken<Input>{};
    }
  }

  /// Calls `on_event(state, event, context)` with the key's own State. What it pushes are the events of the
  /// steps that follow.
  template <class State, class Out, class OnEvent>
  [[nodiscard]] auto process(OnEvent on_event) const {
    if constexpr (check_process<Given, State, Out, OnEvent>()) {
      auto ended = steps_.template plus<StepKind::process>(ProcessRule<State, Out, OnEvent>{{}, on_event});
      return after<Out>(FromRows<decltype(ended), EventInRow>{std::move(ended), {}});
    } else {
      return Mistaken<Input>{};
    }
  }

  /// After `process`: calls `on_timer(state, context)` when the clock reaches a key's `wake_at`.
  template <class OnTimer>
  [[nodiscard]] auto on_timer(OnTimer on_timer) const {
    return with<check_on_timer<Given, OnTimer>(), StepKind::timer>(std::move(on_timer));
  }

  /// Pairs each event with the Right that arrived last for its key. The getters are the Right's for what
  /// `key_by` and `time_by` were given, in that order.
  template <class Right, class... Getters>
  [[nodiscard]] auto with_latest(Getters... getters) const {
    if constexpr (check_with_latest<Given, Right, Getters...>()) {
      auto right = right_steps<Given, Right>(getters...);
      return after<Joined<Event, Right>>(FromLatest<Given, decltype(right)>{steps_.take(), std::move(right)});
    } else {
      return Mistaken<Input>{};
    }
  }

  /// Gets each event whose windows had all closed, wherever and in the order that the sink gets rows.
  template <class Callback>
  [[nodiscard]] auto on_late(Callback callback) const {
    constexpr bool kFits = std::invocable<Callback&, const Event&>;
    static_assert(kFits, "on_late: needs a callable that takes the event");
    return with<kFits, StepKind::late>(std::move(callback));
  }

  /// Gets the held events during `Engine::snapshot`. The window then keeps whole events, which is slower.
  template <class Callback>
  [[nodiscard]] auto on_snapshot(Callback callback) const {
    constexpr bool kFits = std::invocable<Callback&, const Event&>;
    static_assert(kFits, "on_snapshot: needs a callable that takes the event");
    return with<kFits, StepKind::snapshot>(std::move(callback));
  }

  /// Keeps out each event that would move the clock further than `most`, and gives it to `callback`. That
  /// may return true to let it in after all.
  template <class Duration, class Callback = Ignore>
  [[nodiscard]] auto max_jump(Duration most, Callback callback = {}) const {
    constexpr bool kFits = std::convertible_to<Duration, Span> && !std::is_arithmetic_v<Duration>;
    static_assert(kFits, "max_jump: needs a std::chrono duration, such as 5s");
    if constexpr (kFits) {
      return with<true, StepKind::jump>(JumpStep<Callback>{Span(most).nanoseconds, std::move(callback)});
    } else {
      return Mistaken<Input>{};
    }
  }

  /// Gets the failure that closes the engine, once, on the feeding thread.
  template <class Callback>
  [[nodiscard]] auto on_error(Callback callback) const {
    constexpr bool kFits = ErrorCallback<Callback>;
    static_assert(kFits, "on_error: needs a copyable callable that takes a std::exception_ptr");
    return with<kFits, StepKind::error>(std::move(callback));
  }

  /// Gets the rows in order, on the feeding thread.
  template <class Sink>
  [[nodiscard]] auto sink(Sink sink) const {
    return with<true, StepKind::sink>(std::move(sink));
  }

  /// Each worker calls its own copy, in order for each key.
  template <class Sink>
  [[nodiscard]] auto sink_on_workers(Sink sink) const {
    constexpr bool kFits = std::is_copy_constructible_v<Sink>;
    static_assert(kFits, "sink_on_workers: each worker needs its own copy of the sink");
    return with<kFits, StepKind::on_workers>(std::move(sink));
  }

  /// Throws std::invalid_argument for a bad window or option, with no thread left running.
  [[nodiscard]] Engine<Input> start(const Options& options = {}) const {
    return start_from(nullptr, {}, options);
  }

  /// As `start` with no workers, but nothing is type-erased, so `push` inlines. The sink is optional.
  [[nodiscard]] auto local(const Options& options = {}) const { return local_from(nullptr, {}, options); }

  /// In place of `start`: goes on from what `save` wrote, on any number of workers. Throws CheckpointError if
  /// the file cannot be read, is damaged, or is of another pipeline.
  [[nodiscard]] Engine<Input> resume(const std::string& path, const Options& options = {}) const {
    return EngineAccess::as_resumed(resume_engine(
        path, [&](SavedEngine& saved) { return start_from(&saved.feed, saved.guards, options); }));
  }

  /// Likewise, in place of `local`.
  [[nodiscard]] auto resume_local(const std::string& path, const Options& options = {}) const {
    return resume_engine(path,
                         [&](SavedEngine& saved) { return local_from(&saved.feed, saved.guards, options); });
  }

 private:
  friend struct BuilderAccess;

  template <StepKind... kKinds>
  static constexpr bool kHas = Given::template has<kKinds...>();

  template <bool kFits, StepKind kKind, class T>
  [[nodiscard]] auto with(T value) const {
    static_assert(!kHas<kKind>, "each step of a pipeline may be given only once");
    constexpr bool kInPlace = !FanOut<Given> || kKind == StepKind::jump || kKind == StepKind::error;
    static_assert(kInPlace, "fan_out: give each step to the pipelines in it");
    if constexpr (kFits && !kHas<kKind> && kInPlace) {
      return detail::Builder(steps_.template plus<kKind>(std::move(value)));
    } else {
      return Mistaken<Input>{};
    }
  }

  template <class Next>
  [[nodiscard]] auto after(auto source) const {
    return detail::Builder(
        with_guard_steps_of(steps_, Steps<Next>().template plus<StepKind::source>(std::move(source))));
  }

  [[nodiscard]] Engine<Input> start_from(auto saved, [[maybe_unused]] GuardCounts so_far,
                                         const Options& options) const {
    if constexpr (check_sinks<Given>()) {
      auto mute = std::make_unique<Mute>();
      return assemble(mute.get(), [&](auto job, auto sinks) {
        auto feed = make_feed<sinks_on_feeder<Given>()>(std::move(job), std::move(sinks), options, saved);
        if constexpr (kIsGuarded<Given>)
          feed = with_guards(std::move(feed), guards_in<Input>(steps_, so_far));
        return EngineAccess::make(std::move(feed), options, first_lateness(steps_), std::move(mute));
      });
    } else {
      return {};
    }
  }

  [[nodiscard]] auto local_from(auto saved, [[maybe_unused]] GuardCounts so_far,
                                const Options& options) const {
    return assemble(nullptr, [&]<class Job, class Sinks>(Job job, Sinks sinks) {
      if constexpr (kIsGuarded<Given>) {
        return LocalEngine<Job, Sinks, true>(std::move(job), std::move(sinks), options, saved,
                                             guards_in<Input>(steps_, so_far));
      } else {
        return LocalEngine<Job, Sinks>(std::move(job), std::move(sinks), options, saved);
      }
    });
  }

  /// Calls `make(job, sinks)` if the steps fit together.
  [[nodiscard]] auto assemble(auto mute, const auto& make) const {
    if constexpr (kHas<StepKind::source>) {
      return assemble_stages(steps_, mute, make);
    } else if constexpr (check_window_steps<Given>()) {
      auto job = make_job(steps_, lateness_in(steps_));
      auto sinks = make_sinks(steps_, mute);
      constexpr bool kSinkFits = std::invocable<decltype(sinks.sink)&, const typename decltype(job)::Row&>;
      static_assert(kSinkFits, "sink: needs a callable that takes a row, such as [](const auto& row) {}");
      if constexpr (kSinkFits) {
        return make(std::move(job), std::move(sinks));
      } else {
        return Engine<Event>();
      }
    } else {
      return Engine<Event>();
    }
  }

  Given steps_;
};

struct BuilderAccess {
  static const auto& steps(const auto& builder) noexcept { return builder.steps_; }

  /// For running a pipeline under another Sync policy.
  static auto job(const auto& builder) { return make_job(builder.steps_, lateness_in(builder.steps_)); }
  static auto sinks(const auto& builder) { return make_sinks(builder.steps_); }
};

}  // namespace weir::detail
