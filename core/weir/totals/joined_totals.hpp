// The aggregates of several parts of one window, for a look that leaves the parts as they are.
#pragma once

#include <array>

#include "weir/aggregates/aggregate.hpp"

namespace weir::detail {

/// For aggregates whose layout is known at compile time. Only a second part makes it copy anything.
template <class Aggregates>
class JoinedTotals {
 public:
  JoinedTotals(Arena& arena, const Aggregates& aggregates) : aggregates_(aggregates), arena_(arena) {}
  JoinedTotals(const JoinedTotals&) = delete;
  JoinedTotals& operator=(const JoinedTotals&) = delete;
  ~JoinedTotals() {
    if (!copied_) return;
    aggregates_.destroy_merged(merged());
    aggregates_.destroy_running(running(), arena_);
  }

  /// Oldest first. The part must outlast this.
  void append(const Summary& part) {
    WEIR_ASSERT(part.newer == nullptr);
    if (part.size == 0) return;
    if (all_.size == 0) return void(all_ = part);
    if (!std::exchange(copied_, true)) {
      aggregates_.init_merged(merged());
      aggregates_.init_running(running());
      aggregates_.merge_in(running(), all_.running, arena_);
    }
    aggregates_.merge(merged(), all_.merged, part.merged);
    aggregates_.merge_in(running(), part.running, arena_);
    all_ = {merged(), nullptr, running(), all_.size + part.size};
  }

  [[nodiscard]] const Summary& summary() const noexcept { return all_; }

 private:
  static constexpr StateBytes kBytes = Aggregates::bytes();

  Byte* merged() noexcept { return state_.data(); }
  Byte* running() noexcept { return state_.data() + kBytes.merged; }

  const Aggregates& aggregates_;
  Arena& arena_;
  Summary all_;
  bool copied_ = false;
  alignas(8) std::array<Byte, kBytes.merged + kBytes.running + 1> state_;
};

}  // namespace weir::detail
