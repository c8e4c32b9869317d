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
};

/// What the two batch windows with a timer have in common.
struct TimedBatchBase : BatchBase {
  static constexpr bool kTimers = true;

  [[nodiscard]] bool starts_early() const noexcept { return flags.start_eager; }

  WEIR_INLINE static Stamp deadline(const auto& state, const auto& /*store*/) noexcept { return state.timer; }
  static std::optional<Stamp> stop_order(const auto& state, const auto& store) {
    return pending(store, state.timer.time);
  }

  WEIR_INLINE void fire(auto& state, auto& store) const {
    if (!flags.force_update && !flags.start_eager && store.size() == 0 && !store.released_any()) {
      state.timer = {};
      return;
    }
    store.release();
    restart(state, store);
  }

  WEIR_INLINE void restart(auto& state, const auto& store) const {
    state.timer = {plus(store.now(), period), store.arrival()};
  }

  Time period;
  BatchFlags flags;
};

struct TimeBatch : TimedBatchBase {
  struct State {
    Stamp timer;
    Time origin = 0;
  };

  WEIR_INLINE static bool just_holds(const State& state, const auto& /*store*/) {
    return state.timer.time != kNever;
  }

  WEIR_INLINE void start(State& state, auto& store) const {
    state.origin = flags.start_eager ? store.now() : reference.value_or(store.now());
    if (flags.start_eager) restart(state, store);
  }

  WEIR_INLINE void insert(State& state, auto& store) const {
    if (state.timer.time == kNever) {
      state.timer = {next_boundary(store.now(), period, state.origin), store.arrival()};
    }
    store.hold();
  }

  // With no reference point the first event anchors the grid, for good.
  [[nodiscard]] WEIR_INLINE bool is_fresh(const State& state, const auto& /*store*/) const noexcept {
    return reference && state.timer.time == kNever;
  }

  std::optional<Time> reference;
};

struct TimeLengthBatch : TimedBatchBase {
  struct State {
    Stamp timer;
  };

  WEIR_INLINE bool just_holds(const State& state, const auto& store) const {
    return state.timer.time != kNever && store.size() + 1 < length;
  }

  WEIR_INLINE void start(State& state, auto& store) const {
    if (flags.start_eager) restart(state, store);
  }

  WEIR_INLINE void insert(State& state, auto& store) const {
    if (state.timer.time == kNever) restart(state, store);
    store.hold();
    if (store.size() == length) fire(state, store);
  }

  WEIR_INLINE static bool is_fresh(const State& state, const auto& /*store*/) noexcept {
    return state.timer.time == kNever;
  }

  std::uint64_t length;
};

/// An event's mark is its own timestamp.
template <class TimeOf>
struct ExtTimedBatch : BatchBase {
  struct State {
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
