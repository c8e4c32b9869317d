// Windows that choose what leaves by key or by order.
#pragma once

#include <bit>
#include <compare>
#include <concepts>
#include <limits>

#include "weir/base/hash.hpp"
#include "weir/windows/window.hpp"

namespace weir::detail {

template <class T>
concept Markable = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(Time);

/// Marks are in the order of their numbers, and are equal only if those are. NaN is above the rest.
template <Markable T>
WEIR_INLINE Time mark_of(T number) noexcept {
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<Time>(canonical<double>(number));
    return bits ^ ((bits >> 63) & std::numeric_limits<Time>::max());
  } else if constexpr (std::is_signed_v<T>) {
    return number;
  } else {
    return static_cast<Time>(number) ^ std::numeric_limits<Time>::min();
  }
}

template <class Keys>
struct Unique : WindowBase {
  WEIR_INLINE static void insert(State& /*state*/, auto& store) {
    if (auto held = store.same_key()) return store.supersede(*held);
    store.admit();
  }

  Keys keys;
};

/// `Order` compares two events three ways. Its `mark(event)` is lower for one that comes first, or else
/// equal; and if `mark_tells_all()`, equal only for events that tie. The last in the order is the one to
/// leave, and of those that tie the oldest.
template <class Order>
struct Sort : WindowBase {
  static constexpr bool kOrdered = true;

  [[nodiscard]] bool breaks_ties() const noexcept { return !order.mark_tells_all(); }
  std::weak_ordering break_tie(const auto& a, const auto& b) const { return order(b, a); }
  WEIR_INLINE Time mark_for(const auto& event) const { return ~order.mark(event); }

  WEIR_INLINE void insert(State& /*state*/, auto& store) const {
    const Time mark = mark_for(store.event());
    if (store.size() == length) {
      auto last = store.next_to_leave();
      const bool is_last = mark == last.mark() && breaks_ties()
                               ? std::is_lt(break_tie(store.event(), last.event()))
                               : mark < last.mark();
      if (is_last) return store.admit_and_expire();
      store.expire(last);
    }
    store.admit(mark);
  }

  Order order;
  std::uint64_t length;
};

template <class Keys, class Order>
struct Rank : Sort<Order> {
  WEIR_INLINE void insert(WindowBase::State& state, auto& store) const {
    if (auto held = store.same_key()) return store.supersede(*held, this->mark_for(store.event()));
    Sort<Order>::insert(state, store);
  }

  Keys keys;
};

/// Both time_order and timetolive. An event's mark is when it leaves.
template <class TimeOf>
struct TimeOrder : WindowBase {
  static constexpr bool kOrdered = true;
  static constexpr bool kTimers = true;

  [[nodiscard]] bool releases_on_leaving() const noexcept { return reorders; }

  WEIR_INLINE Time own_due(const auto& event) const { return plus(time_of(event), delay); }

  WEIR_INLINE void insert(State& /*state*/, auto& store) const {
    const Time due = own_due(store.event());
    due <= store.now() ? store.admit_and_expire() : store.admit(due);
  }

  WEIR_INLINE static Stamp deadline(const State& /*state*/, const auto& store) {
    if (store.size() == 0) return {};
    auto first = store.next_to_leave();
    return {first.mark(), first.arrival()};
  }

  WEIR_INLINE static void fire(State& /*state*/, auto& store) {
    const Time due = store.next_to_leave().mark();
    while (store.size() != 0) {
      auto first = store.next_to_leave();
      if (first.mark() != due) return;
      store.expire(first);
    }
  }

  std::optional<Stamp> stop_order(const State& state, const auto& store) const {
    if (!reorders || store.size() == 0) return std::nullopt;
    return deadline(state, store);
  }
  static void flush(State& state, auto& store) { fire(state, store); }

  TimeOf time_of;
  Time delay;
  bool reorders;  ///< The old stream is what matters, so the stop must flush it.
};

}  // namespace weir::detail
