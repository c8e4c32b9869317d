// Timers that belong to the entries of a key table.
#pragma once

#include <functional>
#include <span>

#include "weir/state/chunk_queue.hpp"
#include "weir/state/earliest.hpp"
#include "weir/state/key_table.hpp"
#include "weir/time.hpp"

namespace weir::detail {

struct Timer {
  Stamp due;
  Index owner = kNoIndex;
};

/// At most one timer for each owner, in a heap of fan-out 4.
class TimerHeap {
 public:
  TimerHeap(Arena& arena, std::size_t owners) : heap_(arena, owners), places_(arena, owners) {}

  [[nodiscard]] bool empty() const noexcept { return heap_.empty(); }
  [[nodiscard]] const Timer& first() const noexcept { return heap_[0]; }
  /// Null if there are few timers.
  [[nodiscard]] const Timer* second() const noexcept {
    return heap_.size() > kChildren ? earliest_child(&heap_[1]) : nullptr;
  }

  /// Makes the owner's timer fire at `due` or sooner. Putting a deadline off so costs nothing: the
  /// owner looks again when the early timer fires.
  WEIR_INLINE void fire_by(Index owner, Stamp due) {
    if (!is_armed(owner) || as_number(due) < as_number(heap_[places_[owner]].due)) set(owner, due);
  }

  void set(Index owner, Stamp due);
  void cancel(Index owner) noexcept;
  void clear() noexcept {
    heap_.clear();
    places_.clear();
  }

 private:
  static constexpr std::size_t kChildren = 4;

  WEIR_INLINE static const Timer* earliest_child(const Timer* first) noexcept {
    return &as<Timer>(earliest_of<kChildren>(reinterpret_cast<const Byte*>(first), sizeof(Timer)));
  }
  [[nodiscard]] bool is_armed(Index owner) const noexcept {
    return owner < places_.size() && places_[owner] != kNoIndex;
  }
  void sift(std::size_t place, Timer timer) noexcept;

  Array<Timer> heap_;
  Array<Index> places_;  // By owner.
};

/// Timers that fall due in the order in which they were armed, and are never cancelled. Each carries
/// `cargo_bytes` of its owner's.
class TimerQueue {
 public:
  TimerQueue(Arena& arena, std::size_t timers, std::size_t cargo_bytes = 0)
      : chunks_(arena, sizeof(Timer) + cargo_bytes, kPerChunk) {
    if (timers != 0) chunks_.reserve(timers, 1);
  }

  [[nodiscard]] bool empty() const noexcept { return queue_.empty(); }
  [[nodiscard]] const Timer& first() const noexcept { return as<Timer>(queue_.head.cell); }
  /// The timer that many places after the first, or null if there is none within easy reach.
  [[nodiscard]] WEIR_INLINE const Timer* peek(std::size_t places) const noexcept {
    const auto bytes = static_cast<std::ptrdiff_t>(places * chunks_.cell_bytes());
    return queue_.end_of_first_run() - queue_.head.cell > bytes ? &as<Timer>(queue_.head.cell + bytes)
                                                                : nullptr;
  }

  [[nodiscard]] bool has_room() const noexcept { return queue_.has_room(); }
  WEIR_INLINE void make_room() { chunks_.make_room(queue_); }
  /// Returns the place for the cargo.
  WEIR_INLINE Byte* push_into_room(Index owner, Stamp due) noexcept {
    return cargo_of(*new (chunks_.push_into_room(queue_)) Timer{due, owner});
  }

  WEIR_INLINE void pop() noexcept { chunks_.pop(queue_); }
  /// Calls `take(timer, cargo)` for each.
  WEIR_INLINE void pop_all_due_at(Time time, const auto& take) {
    chunks_.pop_while(queue_, [&](Byte* cell) {
      auto& timer = as<Timer>(cell);
      if (timer.due.time != time) return false;
      take(timer, cargo_of(timer));
      return true;
    });
  }

  /// A record of each timer's owner, its due, and a record of what `save_cargo(cargo)` puts.
  void save(Saver& saver, const Ordinals& owners, const auto& save_cargo) const {
    saver.put_record([&] {
      chunks_.for_each(queue_, [&](Byte* cell) {
        auto& timer = as<Timer>(cell);
        saver.put(owners[timer.owner], timer.due);
        saver.put_record([&] { save_cargo(cargo_of(timer)); });
      });
    });
  }
  /// Merges the queues that several workers saved, and keeps the timers whose owners are placed here.
  void load(std::span<Loader> parts, std::span<const Placements> owners,
            const std::function<void(Loader&, Index owner, Byte* cargo)>& load_cargo);

 private:
  static constexpr std::size_t kPerChunk = 511;  // One short, to leave the links room in the size class.

  static Byte* cargo_of(Timer& timer) noexcept { return reinterpret_cast<Byte*>(&timer + 1); }

  Chunks chunks_;
  ChunkQueue queue_;
};

}  // namespace weir::detail
