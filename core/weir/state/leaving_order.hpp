// Finds which of a window's events is the next to leave: the one with the lowest mark, and of those the
// oldest. It is a tournament, as nobody asks for the order of the rest.
#pragma once

#include <compare>
#include <limits>

#include "weir/state/chunk_queue.hpp"
#include "weir/state/earliest.hpp"
#include "weir/state/slot_tree.hpp"

namespace weir::detail {

/// Each event has a record, whose bytes are the owner's. If `Ties::matter()`, equal marks are decided by
/// calling it with two records, before age is. With `kQueues`, only the next to leave may be removed,
/// and events that come in the order of their marks go into a queue instead.
template <class Ties, bool kQueues = false>
class LeavingOrder {
 public:
  struct Entrant {
    Stamp stamp{kNever, std::numeric_limits<std::uint64_t>::max()};  ///< Its mark and its arrival.
    Ticket ticket = nullptr;                                         ///< Null in the queue.
  };

  LeavingOrder(Arena& arena, Ties ties, std::size_t record_bytes)
      : tree_(arena, {std::move(ties), record_bytes}), chunks_(arena, sizeof(Stamp) + record_bytes, 16) {}

  static constexpr std::size_t bytes() noexcept { return kQueueAt + (kQueues ? sizeof(Queue) : 0); }
  void reserve(const Capacity& capacity) const {
    tree_.reserve(capacity.keys, capacity.events);
    if constexpr (kQueues) chunks_.reserve(capacity.events, std::min(capacity.keys, capacity.events));
  }

  void init(Byte* state) const {
    WEIR_ASSERT(!kQueues || !tree_.rules.ties.matter());
    tree_.init(state);
    if constexpr (kQueues) new (state + kQueueAt) Queue();
  }
  void destroy(Byte* state) const noexcept {
    tree_.destroy(state);
    if constexpr (kQueues) chunks_.clear(queue(state).cells);
  }

  /// There must be an event.
  WEIR_INLINE Entrant next(Byte* state) const {
    const auto& winner = as<Entrant>(tree_.summary(state));
    if constexpr (kQueues) {
      const ChunkQueue& cells = queue(state).cells;
      if (!cells.empty() && as_number(as<Stamp>(cells.head.cell)) < as_number(winner.stamp))
        return {as<Stamp>(cells.head.cell), nullptr};
    }
    WEIR_ASSUME(winner.ticket != nullptr);
    return winner;
  }

  WEIR_INLINE Byte* record([[maybe_unused]] Byte* state, Ticket ticket) const noexcept {
    if constexpr (kQueues) {
      if (ticket == nullptr) return queue(state).cells.head.cell + sizeof(Stamp);
    }
    return tree_.rules.record(ticket);
  }

  /// Arrivals must not go back. `fill(record)` makes the record.
  WEIR_INLINE Ticket add(Byte* state, Stamp stamp, const auto& fill) const {
    if constexpr (kQueues) {
      if (Queue& line = queue(state); stamp.time >= line.last_mark || line.cells.empty())
        return add_to_queue(line, stamp, fill);
    }
    return add_to_tree(state, stamp, fill);
  }

  WEIR_INLINE void remove(Byte* state, Ticket ticket) const {
    if constexpr (kQueues) {
      if (ticket == nullptr) return chunks_.pop(queue(state).cells);
    }
    tree_.remove(state, ticket);
  }

  WEIR_INLINE static void prefetch_queue(Byte* state) noexcept {
    prefetch_past(queue(state).cells.head.cell, 0);
  }
  WEIR_INLINE void prefetch(Ticket ticket) const noexcept {
    if (!kQueues || ticket != nullptr) tree_.prefetch(ticket);
  }

  /// A record of the events. Each is whether it is queued, its stamp, and what `save_record(record)` puts.
  void save(Saver& saver, Byte* state, const auto& save_record) const {
    const auto save_one = [&](bool is_queued, const Byte* cell, std::size_t record_at) {
      saver.put(is_queued, as<Stamp>(cell));
      save_record(cell + record_at);
    };
    saver.put_record([&] {
      if constexpr (kQueues)
        chunks_.for_each(queue(state).cells, [&](const Byte* cell) { save_one(true, cell, sizeof(Stamp)); });
      tree_.for_each(state, [&](Ticket ticket) { save_one(false, tree_.cell(ticket), sizeof(Entrant)); });
    });
  }
  /// Calls `load_record(loader, record)`, then `added(ticket)`, for each.
  void load(Loader& loader, Byte* state, const auto& load_record, const auto& added) const {
    for (Loader events = loader.record(); !events.is_done();) {
      const auto is_queued = events.get<bool>();
      const Stamp stamp = events.stamp();
      const auto fill = [&](Byte* record) { load_record(events, record); };
      Loader::require(kQueues || !is_queued);
      added(is_queued ? add_to_queue(queue(state), stamp, fill) : add_to_tree(state, stamp, fill));
    }
  }

 private:
  struct Rules {
    static constexpr std::size_t summary_bytes() noexcept { return sizeof(Entrant); }
    [[nodiscard]] std::size_t cell_bytes() const noexcept { return sizeof(Entrant) + record_bytes; }
    static void init(Byte* summary) noexcept { new (summary) Entrant(); }
    static void destroy(Byte* /*summary*/) noexcept {}

    WEIR_INLINE void include(Byte* into, const Byte* one) const {
      const auto& entrant = as<Entrant>(one);
      const bool wins = ties.matter() ? beats(entrant, as<Entrant>(into))
                                      : as_number(entrant.stamp) < as_number(as<Entrant>(into).stamp);
      if (wins) as<Entrant>(into) = entrant;
    }

    WEIR_INLINE void combine(Byte* into, const Byte* first, std::size_t stride) const {
      const Byte* best = first;
      if (ties.matter()) {
        for (std::size_t i = 1; i < kFanOut; ++i) {
          if (beats(as<Entrant>(first + i * stride), as<Entrant>(best))) best = first + i * stride;
        }
      } else {
        best = earliest_of<kFanOut>(first, stride);
      }
      as<Entrant>(into) = as<Entrant>(best);
    }

    [[nodiscard]] bool beats(const Entrant& a, const Entrant& b) const {
      if (a.stamp.time == b.stamp.time && a.ticket != nullptr && b.ticket != nullptr) {
        const std::weak_ordering relation = ties(record(a.ticket), record(b.ticket));
        if (std::is_neq(relation)) return std::is_lt(relation);
      }
      return a.stamp < b.stamp;
    }

    [[nodiscard]] Byte* record(Ticket ticket) const noexcept {
      return SlotTree<Rules>::cell(ticket, cell_bytes()) + sizeof(Entrant);
    }

    Ties ties;
    std::size_t record_bytes;
  };

  struct Queue {
    ChunkQueue cells;  // Each is a Stamp and a record.
    Time last_mark = kDawn;
  };

  static constexpr std::size_t kQueueAt = kSlotTreeHeaderBytes + sizeof(Entrant);
  static Queue& queue(Byte* state) noexcept { return as<Queue>(state + kQueueAt); }

  WEIR_INLINE Ticket add_to_queue(Queue& line, Stamp stamp, const auto& fill) const {
    line.last_mark = stamp.time;
    fill(reinterpret_cast<Byte*>(new (chunks_.push(line.cells)) Stamp(stamp) + 1));
    return nullptr;
  }

  WEIR_INLINE Ticket add_to_tree(Byte* state, Stamp stamp, const auto& fill) const {
    return tree_.add(state, [&](Ticket ticket, Byte* cell, Byte* all) {
      // The old winner may be the very event whose cell this was.
      if (as<Entrant>(all).ticket == ticket) Rules::init(all);
      new (cell) Entrant{stamp, ticket};
      fill(cell + sizeof(Entrant));
      tree_.rules.include(all, cell);
    });
  }

  SlotTree<Rules> tree_;
  Chunks chunks_;
};

}  // namespace weir::detail
