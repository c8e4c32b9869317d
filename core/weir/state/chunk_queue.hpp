// First-in, first-out queues of equal cells. They grow a chunk at a time, so no push ever copies
// a queue, and a queue's memory follows its length.
#pragma once

#include "weir/state/arena.hpp"

namespace weir::detail {

/// A place in a queue. `end` is the end of its chunk's cells, where the chunk's links are.
struct ChunkCursor {
  Byte* cell = nullptr;
  Byte* end = nullptr;
};

struct ChunkQueue {
  ChunkCursor head;
  ChunkCursor tail;  // One past the newest cell.

  [[nodiscard]] bool empty() const noexcept { return head.cell == tail.cell; }
  [[nodiscard]] bool has_room() const noexcept { return tail.cell != tail.end; }
  /// The end of the cells that follow the oldest without a gap.
  [[nodiscard]] Byte* end_of_first_run() const noexcept {
    return head.end == tail.end ? tail.cell : head.end;
  }
};

/// The operations on all the queues that have one cell size.
class Chunks {
 public:
  Chunks(Arena& arena, std::size_t cell_bytes, std::size_t cells_per_chunk) noexcept
      : cell_(cell_bytes), span_(cell_bytes * cells_per_chunk), arena_(arena) {}

  /// Each queue may have a partly used chunk at both ends.
  void reserve(std::size_t cells, std::size_t queues) const {
    arena_.reserve(cells / (span_ / cell_) + 2 * queues, chunk_bytes());
  }

  [[nodiscard]] std::size_t cell_bytes() const noexcept { return cell_; }
  [[nodiscard]] Byte* newest(const ChunkQueue& queue) const noexcept { return queue.tail.cell - cell_; }

  WEIR_INLINE Byte* push(ChunkQueue& queue) const {
    make_room(queue);
    return push_into_room(queue);
  }

  /// `push` in two steps. No other operation may come between them.
  WEIR_INLINE void make_room(ChunkQueue& queue) const {
    if (!queue.has_room()) [[unlikely]] {
      add_chunk(queue);
    }
  }
  WEIR_INLINE Byte* push_into_room(ChunkQueue& queue) const noexcept {
    Byte* cell = queue.tail.cell;
    queue.tail.cell = cell + cell_;
    prefetch_past(cell, cell_ + kCacheLine);  // Other keys' events will pass before this one's next.
    return cell;
  }

  WEIR_INLINE void pop(ChunkQueue& queue) const noexcept {
    queue.head.cell += cell_;
    if (queue.head.cell == queue.head.end) [[unlikely]] {
      drop_chunk(queue);
    }
    prefetch_past(queue.head.cell, kCacheLine);
  }

  /// Pops cells for as long as `take` returns true for them.
  WEIR_INLINE void pop_while(ChunkQueue& queue, const auto& take) const {
    const std::size_t stride = cell_;
    while (!queue.empty()) {
      Byte* cell = queue.head.cell;
      for (Byte* const end = queue.end_of_first_run(); cell != end && take(cell); cell += stride) {
        prefetch_past(cell, 16 * kCacheLine);
      }
      queue.head.cell = cell;
      if (cell != queue.head.end) return;
      drop_chunk(queue);
    }
  }

  /// Moves to the cell before, which must exist.
  WEIR_INLINE void step_back(ChunkCursor& cursor) const noexcept {
    if (cursor.cell == cursor.end - span_) {
      Byte* end = as<Links>(cursor.end).previous;
      cursor = {end, end};
    }
    cursor.cell -= cell_;
  }

  /// How many cells come before the cursor in its chunk.
  [[nodiscard]] std::size_t cells_before(const ChunkCursor& cursor) const noexcept {
    return static_cast<std::uint32_t>(cursor.cell - (cursor.end - span_)) / static_cast<std::uint32_t>(cell_);
  }

  /// Oldest first.
  void for_each(const ChunkQueue& queue, const auto& visit) const {
    for (ChunkCursor at = queue.head; at.cell != queue.tail.cell;) {
      visit(at.cell);
      at.cell += cell_;
      if (at.cell == at.end && at.end != queue.tail.end) at = start_of(as<Links>(at.end).next);
    }
  }

  void clear(ChunkQueue& queue) const noexcept {
    while (queue.head.end != nullptr) drop_chunk(queue);
  }

 private:
  struct Links {  // Each is the `end` of a chunk.
    Byte* previous;
    Byte* next;
  };

  [[nodiscard]] std::size_t chunk_bytes() const noexcept { return span_ + sizeof(Links); }

  [[nodiscard]] ChunkCursor start_of(Byte* end) const noexcept { return {end - span_, end}; }

  [[gnu::noinline]] void add_chunk(ChunkQueue& queue) const {
    Byte* first = arena_.take(chunk_bytes());
    const ChunkCursor chunk{first, first + span_};
    new (chunk.end) Links{queue.tail.end, nullptr};
    if (queue.tail.end == nullptr) {
      queue.head = chunk;
    } else {
      as<Links>(queue.tail.end).next = chunk.end;
    }
    queue.tail = chunk;
  }

  void drop_chunk(ChunkQueue& queue) const noexcept {
    Byte* next = as<Links>(queue.head.end).next;
    arena_.give(queue.head.end - span_, chunk_bytes());
    if (next == nullptr) {
      queue = {};
    } else {
      queue.head = start_of(next);
      __builtin_prefetch(queue.head.cell);
    }
  }

  std::size_t cell_;
  std::size_t span_;
  Arena& arena_;
};

}  // namespace weir::detail
