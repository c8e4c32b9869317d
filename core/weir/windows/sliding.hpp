// Windows from which events leave oldest first, or never.
#pragma once

#include "weir/windows/window.hpp"

namespace weir::detail {

struct NoWindow : WindowBase {
  static constexpr Leaving kLeaving = Leaving::all_at_once;

  WEIR_INLINE static void insert(State& /*state*/, auto& store) { store.pass(); }
};

struct KeepAll : WindowBase {
  static constexpr Leaving kLeaving = Leaving::all_at_once;

  WEIR_INLINE static void insert(State& /*state*/, auto& store) { store.admit(); }
};

struct Length : WindowBase {
  static constexpr Leaving kLeaving = Leaving::oldest_first;

  [[nodiscard]] std::uint64_t most_held() const noexcept { return length; }

  WEIR_INLINE void insert(State& /*state*/, auto& store) const {
    if (store.size() < length) [[unlikely]] {
      return store.admit();
    }
    store.replace_oldest();
  }

  std::uint64_t length;
};

/// An event's mark is when it leaves.
struct TimeWindow : WindowBase {
  static constexpr Leaving kLeaving = Leaving::oldest_first;
  static constexpr bool kMarks = true;
  static constexpr bool kTimers = true;
  static constexpr bool kFixedDelay = true;

  [[nodiscard]] Time leaves_at(Time now) const noexcept { return plus(now, span); }

  WEIR_INLINE void insert(State& /*state*/, auto& store) const { store.admit(leaves_at(store.now())); }

  WEIR_INLINE static Stamp deadline(const State& /*state*/, const auto& store) {
    return store.size() == 0 ? Stamp{} : Stamp{store.oldest().mark(), store.oldest().arrival()};
  }

  WEIR_INLINE static void fire(State& /*state*/, auto& store) {
    while (store.size() != 0 && store.oldest().mark() <= store.now()) store.expire_oldest();
  }

  Time span;
};

/// An event's mark is when all leave, if it is still the newest by then.
struct TimeAccum : WindowBase {
  struct State {
    std::uint64_t armed_by = 0;
  };
  static constexpr Leaving kLeaving = Leaving::oldest_first;
  static constexpr bool kMarks = true;
  static constexpr bool kTimers = true;

  WEIR_INLINE void insert(State& state, auto& store) const {
    store.admit(plus(store.now(), quiet));
    state.armed_by = store.arrival();
  }

  WEIR_INLINE static Stamp deadline(const State& state, const auto& store) {
    return store.size() == 0 ? Stamp{} : Stamp{store.newest().mark(), state.armed_by};
  }

  WEIR_INLINE static void fire(State& /*state*/, auto& store) {
    while (store.size() != 0) store.expire_oldest();
  }

  Time quiet;
};

/// An event's mark is its own timestamp.
template <class TimeOf>
struct ExtTimed : WindowBase {
  static constexpr Leaving kLeaving = Leaving::oldest_first;
  static constexpr bool kMarks = true;

  WEIR_INLINE void insert(State& /*state*/, auto& store) const {
    const Time time = time_of(store.event());
    store.admit(time);
    while (Int128{store.oldest().mark()} + span <= time) store.expire_oldest();
  }

  TimeOf time_of;
  Time span;
};

}  // namespace weir::detail
