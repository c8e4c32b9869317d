// Windows that a condition over the held events controls. A Condition is called with the window's
// aggregates, the store, the event that plain columns refer to (if any), and how many events this
// change has expired so far.
#pragma once

#include "weir/windows/batch.hpp"

namespace weir::detail {

template <class Condition, class Aggregates>
struct Expr : WindowBase {
  static constexpr Leaving kLeaving = Leaving::oldest_first;
  static constexpr bool kReadsEvents = true;
  static constexpr bool kReadsClock = true;

  void insert(State& state, auto& store) const {
    store.admit();
    after_retraction(state, store);
  }

  void after_retraction(State& /*state*/, auto& store) const {
    for (std::uint64_t expired = 0; store.size() != 0; ++expired) {
      if (condition(aggregates, store, std::optional(store.oldest()), expired)) return;
      store.expire_oldest();
    }
  }

  Condition condition;
  Aggregates aggregates;
};

template <class Condition, class Aggregates>
struct ExprBatch : BatchBase {
  static constexpr bool kReadsEvents = true;
  static constexpr bool kReadsClock = true;

  void insert(State& /*state*/, auto& store) const {
    store.hold();
    if (condition(aggregates, store, std::optional(store.newest()), 0))
      store.release(includes_trigger ? 0 : 1);
  }

  void after_retraction(State& /*state*/, auto& store) const {
    if (condition(aggregates, store, std::optional<decltype(store.newest())>(), 0)) store.release();
  }

  Condition condition;
  Aggregates aggregates;
  bool includes_trigger = true;
};

}  // namespace weir::detail
