// Windows that keep events pending, and release them together.
#pragma once

#include "weir/windows/window.hpp"

namespace weir::detail {

/// One with no marks also has `just_holds`, which is true only if all that `insert` would do is `hold()`.
struct BatchBase : WindowBase {
  static constexpr Leaving kLeaving = Leaving::all_at_once;
  static constexpr Role kRole = Role::batch;

  static std::optional<Stamp> stop_order(const auto& /*state*/, const auto& store) {
    return pending(store, kNever);
  }
  static void flush(auto& /*state*/, auto& store) { store.release(); }

 protected:
  static std::optional<Stamp> pending(const auto& store, Time window_end) {
    if (store.size() == 0) return std::nullopt;
    return Stamp{window_end, store.oldest().arrival()};
  }
};

struct LengthBatch : BatchBase {
  WEIR_INLINE bool just_holds(const State& /*state*/, const auto& store) const {
    return store.size() + 1 < length;
  }

  WEIR_INLINE void insert(State& /*state*/, auto& store) const {
    store.hold();
    if (store.size() == length) [[unlikely]] {
      store.release();
    }
  }

  std::uint64_t length;
};

struct BatchFlags {
  bool force_update = false;  ///< Release even when there is nothing new and nothing old.
  bool start_eager = false;   ///< Start the timer before the first event. Implies force_update.
  /// An empty release gives no row here, so a forced timer may sleep until the next event.
  bool empty_is_unseen = false;

  [[nodiscard]] bool forced() const noexcept { return force_update || start_eager; }
};

/// What the two batch windows with a timer have in common.
struct TimedBatchBase : BatchBase {
  struct Timer {
    static auto saved_fields(auto& self, auto use) { return use(self.due, self.armed, self.asleep); }

    Stamp due;
    bool armed = false;
    bool asleep = false;  ///< It keeps its phase, and its place among the timers of one instant.
  };
  static constexpr bool kTimers = true;

  [[nodiscard]] bool starts_early() const noexcept { return flags.start_eager; }

  WEIR_INLINE static Stamp deadline(const auto& state, const auto& /*store*/) noexcept {
    return state.timer.armed ? state.timer.due : Stamp{};
  }
  static std::optional<Stamp> stop_order(const auto& state, const auto& store) {
    return pending(store, state.timer.due.time);
  }

  WEIR_INLINE void fire(auto& state, auto& store) const {
    if (store.size() == 0 && !store.released_any() && (!flags.forced() || flags.empty_is_unseen)) {
      state.timer = {state.timer.due, false, flags.forced()};
      return;
    }
    store.release();
    restart(state, store);
  }

  WEIR_INLINE void wake(Timer& timer, const auto& store) const {
    timer = {{next_boundary(store.now(), period, timer.due.time), timer.due.arrival}, true};
  }
  static bool is_off(const Timer& timer) noexcept { return !timer.armed && !timer.asleep; }

  WEIR_INLINE void restart(auto& state, const auto& store) const {
    state.timer = {{plus(store.now(), period), store.arrival()}, true};
  }

  Time period;
  BatchFlags flags;
};

struct TimeBatch : TimedBatchBase {
  struct State {
    static auto saved_fields(auto& self, auto use) { return use(self.timer, self.origin); }

    Timer timer;
    Time origin = 0;
  };

  WEIR_INLINE static bool just_holds(const State& state, const auto& /*store*/) { return state.timer.armed; }

  WEIR_INLINE void start(State& state, auto& store) const {
    state.origin = flags.start_eager ? store.now() : reference.value_or(store.now());
    if (flags.start_eager) restart(state, store);
  }

  WEIR_INLINE void insert(State& state, auto& store) const {
    if (is_off(state.timer)) state.timer.due = {state.origin, store.arrival()};
    if (!state.timer.armed) wake(state.timer, store);
    store.hold();
  }

  // With no reference point the first event anchors the grid, for good.
  [[nodiscard]] WEIR_INLINE bool is_fresh(const State& state, const auto& /*store*/) const noexcept {
    return reference && is_off(state.timer);
  }

  std::optional<Time> reference;
};

struct TimeLengthBatch : TimedBatchBase {
  struct State {
    static auto saved_fields(auto& self, auto use) { return use(self.timer); }

    Timer timer;
  };

  WEIR_INLINE bool just_holds(const State& state, const auto& store) const {
    return state.timer.armed && store.size() + 1 < length;
  }

  WEIR_INLINE void start(State& state, auto& store) const {
    if (flags.start_eager) restart(state, store);
  }

  WEIR_INLINE void insert(State& state, auto& store) const {
    if (is_off(state.timer)) restart(state, store);
    if (!state.timer.armed) wake(state.timer, store);
    store.hold();
    if (store.size() == length) fire(state, store);
  }

  WEIR_INLINE static bool is_fresh(const State& state, const auto& /*store*/) noexcept {
    return is_off(state.timer);
  }

  std::uint64_t length;
};

/// An event's mark is its own timestamp.
template <class TimeOf>
struct ExtTimedBatch : BatchBase {
  struct State {
    static auto saved_fields(auto& self, auto use) { return use(self.origin, self.first, self.end); }

    std::optional<Time> origin;
    Time first = kNever;  // `end` is cached for this mark, to spare most events a division.
    Time end = kNever;
  };
  static constexpr bool kMarks = true;

  WEIR_INLINE void insert(State& state, auto& store) const {
    const Time time = time_of(store.event());
    if (!state.origin) state.origin = reference.value_or(time);
    if (store.size() != 0) {
      if (state.first != store.oldest().mark()) {
        state.first = store.oldest().mark();
        state.end = end_of(state, store);
      }
      if (time >= state.end) store.release();
    }
    store.hold(time);
  }

  std::optional<Stamp> stop_order(const State& state, const auto& store) const {
    return store.size() == 0 ? std::nullopt : pending(store, end_of(state, store));
  }

  [[nodiscard]] WEIR_INLINE bool is_fresh(const State& state, const auto& /*store*/) const noexcept {
    return reference || !state.origin;
  }

  [[nodiscard]] Time end_of(const State& state, const auto& store) const {
    return next_boundary(store.oldest().mark(), period, *state.origin);
  }

  TimeOf time_of;
  Time period;
  std::optional<Time> reference;
};

}  // namespace weir::detail
