// The aggregates of a group whose events leave oldest first, at a constant cost in the worst case.
//
// Merging aggregates use two stacks laid over one queue. Each cell of the *front* covers itself and
// the rest of the front; each later cell covers itself alone, and `rest` covers them all. So the
// result is merge(oldest cell, rest).
//
// When the front runs out, a pass from the newest cell back makes the whole queue the front. For a
// long queue that pass would be a latency spike, so it starts early and goes a few cells at a time.
#pragma once

#include <algorithm>

#include "weir/aggregates/aggregate.hpp"
#include "weir/state/chunk_queue.hpp"

namespace weir::detail {

/// State: a Header, then `rest`, then `running`. Cell: the owner's `extra` bytes, `lifted`, `item`.
template <class Aggregates, std::size_t kExtra = 0>
class FifoTotals {
 public:
  FifoTotals(Arena& arena, const Aggregates& aggregates, std::size_t cells_per_chunk)
      : aggregates_(aggregates),
        chunks_(arena, std::max<std::size_t>(item_at() + aggregates_.bytes().item, 8), cells_per_chunk),
        arena_(arena) {}

  [[nodiscard]] std::size_t bytes() const noexcept { return running_at() + aggregates_.bytes().running; }

  void reserve(const Capacity& capacity) const {
    chunks_.reserve(capacity.events, std::min(capacity.keys, capacity.events));
    arena_.reserve(capacity.events / kShortPass + 1, pass_bytes());
    arena_.reserve(capacity.events, aggregates_.bytes().per_value);
  }

  static std::uint64_t size(const Byte* state) noexcept { return as<Header>(state).size(); }
  static Byte* oldest(Byte* state) noexcept { return as<Header>(state).cells.head.cell; }
  Byte* newest(Byte* state) const noexcept { return chunks_.newest(as<Header>(state).cells); }

  WEIR_INLINE Summary summary(Byte* state) const noexcept {
    if (size(state) == 0) [[unlikely]] {
      return {rest(state), rest(state), running(state), 0};
    }
    return {oldest(state) + kExtra, rest(state), running(state), size(state)};
  }

  void init(Byte* state) const {
    new (state) Header();
    aggregates_.init_merged(rest(state));
    aggregates_.init_running(running(state));
  }

  void destroy(Byte* state) const noexcept {
    WEIR_ASSERT(size(state) == 0);
    chunks_.clear(as<Header>(state).cells);
    aggregates_.destroy_merged(rest(state));
    aggregates_.destroy_running(running(state), arena_);
  }

  /// Returns the new cell's extra bytes.
  template <class Event>
  WEIR_INLINE Byte* push(Byte* state, const Event& event) const {
    auto& header = as<Header>(state);
    Byte* cell = chunks_.push(header.cells);
    aggregates_.push(rest(state), running(state), cell + kExtra, event, arena_);
    ++header.behind;
    if (merges() && needs_upkeep(header)) [[unlikely]] {
      if (header.pass != nullptr) aggregates_.merge(after(*header.pass), after(*header.pass), cell + kExtra);
      upkeep(state);
    }
    return cell;
  }

  WEIR_INLINE void pop(Byte* state) const {
    auto& header = as<Header>(state);
    WEIR_ASSERT(header.size() != 0 && (header.front != 0 || !merges()));
    Byte* cell = oldest(state);
    aggregates_.pop(running(state), cell + kExtra, arena_);
    chunks_.pop(header.cells);
    if (!merges()) {
      --header.behind;
      return;
    }
    --header.front;
    if (needs_upkeep(header)) [[unlikely]] {
      upkeep(state);
    }
  }

  void save(Saver& saver, Byte* state) const {
    const auto& header = as<Header>(state);
    saver.put(header.front, header.behind, header.pass != nullptr);
    if (header.pass != nullptr) {
      saver.put(header.pass->middle, header.pass->done);
      aggregates_.save_merged(saver, after(*header.pass));
    }
    aggregates_.save_merged(saver, rest(state));
    aggregates_.save_running(saver, running(state));
    chunks_.for_each(header.cells, [&](const Byte* cell) {
      saver.put_bytes(cell, kExtra);
      save_cell(saver, aggregates_, cell + kExtra);
    });
  }

  void load(Loader& loader, Byte* state) const {
    auto& header = as<Header>(state);
    header.front = loader.count();
    header.behind = loader.count();
    Loader::require(merges() ? header.front != 0 || header.behind == 0 : header.front == 0);
    if (loader.get<bool>()) {
      Pass& pass = *(header.pass = new (arena_.take(pass_bytes())) Pass());
      loader.read(pass.middle, pass.done);
      Loader::require(pass.middle != 0 && pass.middle <= header.behind && pass.done != 0 &&
                      pass.done < header.front + pass.middle);
      aggregates_.load_merged(loader, after(pass), arena_);
    }
    aggregates_.load_merged(loader, rest(state), arena_);
    aggregates_.load_running(loader, running(state), arena_);
    for (std::uint64_t place = 0; place < header.size(); ++place) {
      Byte* cell = chunks_.push(header.cells);
      loader.read_bytes(cell, kExtra);
      load_cell(loader, aggregates_, cell + kExtra, arena_);
      if (header.pass == nullptr) continue;
      if (place == header.front) header.pass->whole_middle = cell + kExtra;
      if (place + header.pass->done == header.front + header.pass->middle)
        header.pass->cursor = last_cell(header);
    }
  }

 private:
  static constexpr std::uint64_t kShortPass = 128;  // Cells that one event may pay for.
  static constexpr std::uint64_t kCellsPerStep = 16;

  /// A pass under way. It joins the `middle` cells to the front: first each of them comes to cover
  /// the later ones, then each cell of the front takes in the first of them. Meanwhile `rest` goes on
  /// covering the middle too, and a merged state after this header covers just what came since.
  struct Pass {
    ChunkCursor cursor;  // The oldest cell that is done.
    std::uint64_t middle;
    std::uint64_t done;
    const Byte* whole_middle;
  };

  struct Header {
    [[nodiscard]] std::uint64_t size() const noexcept { return front + behind; }

    ChunkQueue cells;
    std::uint64_t front = 0;  // Not 0 between operations, unless the group is empty or nothing merges.
    std::uint64_t behind = 0;
    Pass* pass = nullptr;
  };

  [[nodiscard]] bool merges() const noexcept { return aggregates_.bytes().merged != 0; }
  [[nodiscard]] std::size_t item_at() const noexcept { return kExtra + aggregates_.bytes().merged; }
  [[nodiscard]] std::size_t running_at() const noexcept {
    return sizeof(Header) + aggregates_.bytes().merged;
  }
  [[nodiscard]] std::size_t pass_bytes() const noexcept { return sizeof(Pass) + aggregates_.bytes().merged; }
  static Byte* rest(Byte* state) noexcept { return state + sizeof(Header); }
  Byte* running(Byte* state) const noexcept { return state + running_at(); }
  static Byte* after(Pass& pass) noexcept { return reinterpret_cast<Byte*>(&pass + 1); }

  static bool needs_upkeep(const Header& header) noexcept {
    if (header.front == 0) return true;
    if (header.behind < kShortPass) [[likely]] {
      return false;
    }
    return header.pass != nullptr || header.behind >= header.front;
  }

  [[gnu::noinline]] void upkeep(Byte* state) const {
    auto& header = as<Header>(state);
    if (header.pass == nullptr) {
      if (header.front == 0) return flip(state);
      header.pass = new (arena_.take(pass_bytes())) Pass{last_cell(header), header.behind, 1, nullptr};
      aggregates_.init_merged(after(*header.pass));
    }
    continue_pass(state, header.front == 0 ? header.behind : kCellsPerStep);
  }

  void flip(Byte* state) const {
    auto& header = as<Header>(state);
    if (header.behind > 1) {
      ChunkCursor cursor = last_cell(header);
      merge_back(cursor, header.behind - 1);
    }
    header.front = std::exchange(header.behind, 0);
    aggregates_.destroy_merged(rest(state));
    aggregates_.init_merged(rest(state));
  }

  void continue_pass(Byte* state, std::uint64_t budget) const {
    auto& header = as<Header>(state);
    Pass& pass = *header.pass;
    if (pass.done < pass.middle) {
      const std::uint64_t count = std::min(budget, pass.middle - pass.done);
      merge_back(pass.cursor, count);
      pass.done += count;
      budget -= count;
      pass.whole_middle = pass.cursor.cell + kExtra;
    }
    const std::uint64_t all = header.front + pass.middle;
    for (; budget > 0 && pass.done < all; --budget, ++pass.done) {
      chunks_.step_back(pass.cursor);
      aggregates_.merge(pass.cursor.cell + kExtra, pass.cursor.cell + kExtra, pass.whole_middle);
    }
    if (pass.done < all) return;
    WEIR_ASSERT(pass.middle <= header.behind);
    header.front = all;
    header.behind -= pass.middle;
    aggregates_.copy(rest(state), after(pass));
    aggregates_.destroy_merged(after(pass));
    arena_.give(std::exchange(header.pass, nullptr), pass_bytes());
  }

  [[nodiscard]] ChunkCursor last_cell(const Header& header) const noexcept {
    return {chunks_.newest(header.cells), header.cells.tail.end};
  }

  /// Makes the `count` cells before the cursor cover it and each other, and moves it to the oldest.
  void merge_back(ChunkCursor& cursor, std::uint64_t count) const {
    while (count > 0) {
      const Byte* done = cursor.cell + kExtra;
      chunks_.step_back(cursor);
      const std::uint64_t run = std::min<std::uint64_t>(count, chunks_.cells_before(cursor) + 1);
      aggregates_.merge_suffixes(cursor.cell + kExtra, run, chunks_.cell_bytes(), done);
      cursor.cell -= (run - 1) * chunks_.cell_bytes();
      count -= run;
    }
  }

  Aggregates aggregates_;
  Chunks chunks_;
  Arena& arena_;
};

}  // namespace weir::detail
