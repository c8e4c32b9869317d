// Windows that choose what leaves by key or by order.
#pragma once

#include <compare>

#include "weir/windows/window.hpp"

namespace weir::detail {

template <class Keys>
struct Unique : WindowBase {
  static void insert(State& /*state*/, auto& store) {
    if (const auto held = store.same_key()) store.expire(*held);
    store.admit();
  }

  Keys keys;
};

/// `Order` compares two events three ways.
template <class Order>
struct Sort : WindowBase {
  // Of those that tie, the oldest sorts last, and so is the one to go.
  bool before(const auto& a, const auto& b) const {
    const std::weak_ordering relation = order(a.event(), b.event());
    return std::is_eq(relation) ? a.arrival() > b.arrival() : std::is_lt(relation);
  }

  void insert(State& /*state*/, auto& store) const {
    store.admit();
    if (store.size() > length) store.expire(store.last_in_order());
  }

  Order order;
  std::uint64_t length;
};

template <class Keys, class Order>
struct Rank : Sort<Order> {
  void insert(WindowBase::State& state, auto& store) const {
    if (const auto held = store.same_key()) store.expire(*held);
    Sort<Order>::insert(state, store);
  }

  Keys keys;
};

/// Both time_order and timetolive. An event's mark is when it leaves.
template <class TimeOf>
struct TimeOrder : WindowBase {
  static constexpr bool kMarks = true;
  static constexpr bool kTimers = true;

  [[nodiscard]] bool releases_on_leaving() const noexcept { return reorders; }

  static bool before(const auto& a, const auto& b) {
    return Stamp{a.mark(), a.arrival()} < Stamp{b.mark(), b.arrival()};
  }

  void insert(State& /*state*/, auto& store) const {
    const Time due = plus(time_of(store.event()), delay);
    store.admit(due);
    if (due <= store.now()) store.expire(store.newest());
  }

  static Stamp deadline(const State& /*state*/, const auto& store) {
    if (store.size() == 0) return {};
    const auto first = store.first_in_order();
    return {first.mark(), first.arrival()};
  }

  static void fire(State& /*state*/, auto& store) {
    const Time due = store.first_in_order().mark();
    while (store.size() != 0 && store.first_in_order().mark() == due) store.expire(store.first_in_order());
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
