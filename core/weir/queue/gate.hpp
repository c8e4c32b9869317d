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
    std::uint32_t open = 0;
    return state_.compare_exchange_strong(open, kInside, std::memory_order::relaxed,
                                          std::memory_order::relaxed);
  }

  void leave() noexcept {
    state_.fetch_sub(kInside, std::memory_order::release);  // Publishes the push to close().
  }

  /// Returns once every push that got in is complete, and visible.
  void close() noexcept {
    state_.fetch_or(kClosed, std::memory_order::relaxed);
    // Pairs with the release in leave().
    while ((state_.load(std::memory_order::acquire) & kInside) != 0) Sync::yield();
  }

 private:
  static constexpr std::uint32_t kInside = 1;
  static constexpr std::uint32_t kClosed = 2;

  typename Sync::template Atomic<std::uint32_t> state_;
};

}  // namespace weir::detail
