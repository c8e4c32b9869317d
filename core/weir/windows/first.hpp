// Windows that refuse events, and never let go of one by themselves.
#pragma once

#include "weir/windows/window.hpp"

namespace weir::detail {

struct FirstLength : WindowBase {
  static constexpr Leaving kLeaving = Leaving::all_at_once;
  static constexpr Role kRole = Role::first;

  WEIR_INLINE void insert(State& /*state*/, auto& store) const {
    if (store.size() < length) store.admit();
  }

  std::uint64_t length;
};

struct FirstTime : WindowBase {
  struct State {
    Time closes = 0;
  };
  static constexpr Leaving kLeaving = Leaving::all_at_once;
  static constexpr Role kRole = Role::first_time;
  static constexpr bool kReadsClock = true;

  static bool starts_early() noexcept { return true; }
  WEIR_INLINE void start(State& state, auto& store) const { state.closes = plus(store.now(), span); }

  WEIR_INLINE static void insert(State& state, auto& store) {
    if (store.now() < state.closes) store.admit();
  }

  WEIR_INLINE static bool is_fresh(const State& /*state*/, const auto& /*store*/) noexcept { return false; }

  Time span;
};

template <class Keys>
struct FirstUnique : WindowBase {
  static constexpr Leaving kLeaving = Leaving::all_at_once;
  static constexpr Role kRole = Role::first;

  WEIR_INLINE static void insert(State& /*state*/, auto& store) {
    if (!store.same_key()) store.admit();
  }

  Keys keys;
};

}  // namespace weir::detail
