#pragma once

#include "weir/queue/sync.hpp"

namespace weir::detail {

/// Lets one producer push until the owner closes it. Each push is wholly before the close, or refused.
template <class Sync = RealSync>
class Gate {
 public:
  Gate() noexcept { state_.store(0, std::memory_order::relaxed); }

  /// If true, `leave` must follow.
  [[nodiscard]] bool enter() noexcept {
    for (std::uint32_t state = state_.load(std::memory_order::relaxed); (state & kClosed) == 0;) {
      if (state_.compare_exchange_strong(state, state | kInside, std::memory_order::relaxed,
                                         std::memory_order::relaxed))
        return true;
    }
    return false;
  }

  /// True if the owner watches, and so has to be woken.
  bool leave() noexcept {
    // Publishes the push to close(), and to the fence that follows watch().
    return (state_.fetch_sub(kInside, std::memory_order::release) & kWatched) != 0;
  }

  /// Before the owner first sleeps. A push either learns of this, or is seen after the sleeper's fence.
  void watch() noexcept { state_.fetch_or(kWatched, std::memory_order::relaxed); }

  /// Returns once every push that got in is complete, and visible.
  void close() noexcept {
    state_.fetch_or(kClosed, std::memory_order::relaxed);
    // Pairs with the release in leave().
    while ((state_.load(std::memory_order::acquire) & kInside) != 0) Sync::yield();
  }

 private:
  static constexpr std::uint32_t kInside = 1;
  static constexpr std::uint32_t kClosed = 2;
  static constexpr std::uint32_t kWatched = 4;

  typename Sync::template Atomic<std::uint32_t> state_;
};

}  // namespace weir::detail
