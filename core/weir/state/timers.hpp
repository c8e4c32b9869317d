// Timers that belong to the entries of a key table.
#pragma once

#include "weir/state/chunk_queue.hpp"
#include "weir/state/key_table.hpp"
#include "weir/time.hpp"

namespace weir::detail {

struct Timer {
  Stamp due;
  Index owner = kNoIndex;
};

/// At most one timer for each owner, in a binary heap.
class TimerHeap {
 public:
  TimerHeap(Arena& arena, std::size_t owners) : heap_(arena, owners), places_(arena, owners) {}

  [[nodiscard]] bool empty() const noexcept { return heap_.empty(); }
  [[nodiscard]] const Timer& first() const noexcept { return heap_[0]; }

  /// Makes the owner's timer fire at `due` or sooner. Putting a deadline off so costs nothing: the
  /// owner looks again when the early timer fires.
  WEIR_INLINE void fire_by(Index owner, Stamp due) {
    if (!is_armed(owner) || due < heap_[places_[owner]].due) set(owner, due);
  }

  void set(Index owner, Stamp due);
  void cancel(Index owner) noexcept;
  void clear() noexcept {
    heap_.clear();
    places_.clear();
  }

 private:
  [[nodiscard]] bool is_armed(Index owner) const noexcept {
    return owner < places_.size() && places_[owner] != kNoIndex;
  }
  void sift(std::size_t place, Timer timer) noexcept;

  Array<Timer> heap_;
  Array<Index> places_;  // By owner.
};

/// Timers that fall due in the order in which they were armed, and are never cancelled.
class TimerQueue {
 public:
  TimerQueue(Arena& arena, std::size_t timers) : chunks_(arena, sizeof(Timer), kPerChunk) {
    if (timers != 0) chunks_.reserve(timers, 1);
  }

  [[nodiscard]] bool empty() const noexcept { return queue_.empty(); }
  [[nodiscard]] const Timer& first() const noexcept { return as<Timer>(queue_.head.cell); }
  /// The timer that many places after the first, or null if there is none within easy reach.
  [[nodiscard]] WEIR_INLINE const Timer* peek(std::ptrdiff_t places) const noexcept {
    const Byte* end = queue_.head.end == queue_.tail.end ? queue_.tail.cell : queue_.head.end;
    return end - queue_.head.cell > places * std::ptrdiff_t{sizeof(Timer)} ? &first() + places : nullptr;
  }
  WEIR_INLINE void push(Index owner, Stamp due) { new (chunks_.push(queue_)) Timer{due, owner}; }
  WEIR_INLINE void pop() noexcept { chunks_.pop(queue_); }

 private:
  static constexpr std::size_t kPerChunk = 680;  // Just under 16 KiB.

  Chunks chunks_;
  ChunkQueue queue_;
};

}  // namespace weir::detail
