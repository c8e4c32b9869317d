// When the next checkpoint is due.
#pragma once

#include <algorithm>
#include <chrono>

#include "arguments.hpp"
#include "io/bytes/byte_stream.hpp"
#include "weir/time.hpp"

namespace weir::cli {

/// Rows that an Outbox holds wait for a checkpoint, so they bring it forward, the more so the smaller it is.
class CheckpointSchedule {
 public:
  /// With more than this held, the input is to wait for a checkpoint.
  static constexpr std::size_t kMostHeldBytes = std::size_t{32} << 20U;

  explicit CheckpointSchedule(Time period) noexcept : period_(period) { restart(0); }

  /// As one is made. `state_bytes` is its size, but for rows.
  void restart(std::size_t state_bytes) noexcept {
    constexpr std::chrono::milliseconds kLeastWait{100};
    constexpr std::chrono::nanoseconds kWaitForByte{100};
    const Deadline now = std::chrono::steady_clock::now();
    due_at_ = now + std::min<Deadline::duration>(period_, kForever - now);
    early_at_ = std::min<Deadline>(due_at_, now + kLeastWait + kWaitForByte * static_cast<Time>(state_bytes));
  }

  void hasten() noexcept { due_at_ = early_at_ = kNoWait; }

  [[nodiscard]] bool is_due(std::size_t held_bytes) const noexcept {
    return held_bytes > kMostHeldBytes ||
           std::chrono::steady_clock::now() >= (held_bytes > 0 ? early_at_ : due_at_);
  }

 private:
  std::chrono::nanoseconds period_;
  Deadline due_at_;
  Deadline early_at_;
};

}  // namespace weir::cli
