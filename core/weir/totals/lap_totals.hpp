// The aggregates of a short window of fixed length, which is one ring of cells.
//
// These are FifoTotals' two stacks, flipped at the same events, so floats round alike in both. The
// front is what is left of the last lap, and `rest` covers this one. Knowing that saves most of the
// bookkeeping, and an event overwrites the cell that it expires.
#pragma once

#include <algorithm>
#include <cstring>

#include "weir/aggregates/aggregate.hpp"

namespace weir::detail {

/// The event that ends a lap pays for a pass over the ring, so longer windows use FifoTotals.
inline constexpr std::uint64_t kLongestLap = 127;

/// State: a Header, then `rest`, then `running`. Cell: `lifted`, `item`.
template <class Aggregates>
class LapTotals {
 public:
  LapTotals(Arena& arena, const Aggregates& aggregates, std::uint64_t length)
      : aggregates_(aggregates), length_(length), arena_(arena) {}

  [[nodiscard]] std::size_t bytes() const noexcept { return running_at() + aggregates_.bytes().running; }

  void reserve(const Capacity& capacity) const {
    arena_.reserve(std::min(capacity.keys, capacity.events), first_cells() * cell_bytes());
    if (length_ > kFirstCells) {
      arena_.reserve(std::min(capacity.keys, capacity.events / (kFirstCells + 1)), length_ * cell_bytes());
    }
    const bool all_full = capacity.keys <= capacity.events / length_;
    arena_.reserve(all_full ? capacity.keys * length_ : capacity.events, aggregates_.bytes().per_value);
  }

  static std::uint64_t size(const Byte* state) noexcept { return as<Header>(state).size; }
  /// If so, the window is full and the next event does not end a lap.
  static bool is_mid_lap(const Byte* state) noexcept {
    return as<Header>(state).oldest != as<Header>(state).last;
  }

  /// The group must not be empty.
  WEIR_INLINE Summary summary(Byte* state) const noexcept {
    if (size(state) == 0) __builtin_unreachable();
    return {as<Header>(state).oldest, rest(state), running(state), size(state)};
  }

  void init(Byte* state) const {
    Byte* only = arena_.take(first_cells() * cell_bytes()) + (first_cells() - 1) * cell_bytes();
    new (state) Header{only, only, 0};
    aggregates_.init_merged(rest(state));
    aggregates_.init_running(running(state));
  }

  /// For a window that is not full. The first event is a lap by itself, in the last cell.
  template <class Event>
  [[gnu::noinline]] void push(Byte* state, const Event& event) const {
    auto& header = as<Header>(state);
    if (header.size == kFirstCells) widen(header);
    const std::uint64_t cells = header.size < kFirstCells ? first_cells() : length_;
    Byte* cell = header.last - (header.size == 0 ? 0 : cells - header.size) * cell_bytes();
    aggregates_.push(rest(state), running(state), cell, item_of(cell), event, arena_);
    if (header.size++ == 0) clear_rest(state);
  }

  /// For a full window: the event takes the place of the oldest.
  template <class Event>
  WEIR_INLINE void replace(Byte* state, const Event& event) const {
    if (is_mid_lap(state)) [[likely]] {
      return replace_mid_lap(state, event);
    }
    end_lap(state, event);
  }

  template <class Event>
  WEIR_INLINE void replace_mid_lap(Byte* state, const Event& event) const {
    Byte* cell = as<Header>(state).oldest;
    as<Header>(state).oldest = cell + cell_bytes();
    prefetch_past(cell, cell_bytes() + kCacheLine);  // Other keys' events will pass before this one's next.
    aggregates_.replace(rest(state), running(state), cell, item_of(cell), event, arena_);
  }

 private:
  static constexpr std::uint64_t kFirstCells = 8;  // So that a key that is seldom seen stays small.

  struct Header {
    Byte* oldest;
    Byte* last;  // The ring's last cell.
    std::uint64_t size;
  };

  [[nodiscard]] std::size_t cell_bytes() const noexcept {
    return std::max<std::size_t>(aggregates_.bytes().merged + aggregates_.bytes().item, 8);
  }
  [[nodiscard]] std::size_t running_at() const noexcept {
    return sizeof(Header) + aggregates_.bytes().merged;
  }
  [[nodiscard]] std::uint64_t first_cells() const noexcept { return std::min(length_, kFirstCells); }
  static Byte* rest(Byte* state) noexcept { return state + sizeof(Header); }
  Byte* running(Byte* state) const noexcept { return state + running_at(); }
  Byte* item_of(Byte* cell) const noexcept { return cell + aggregates_.bytes().merged; }

  void clear_rest(Byte* state) const {
    aggregates_.destroy_merged(rest(state));
    aggregates_.init_merged(rest(state));
  }

  void widen(Header& header) const {
    const std::size_t before_last = (kFirstCells - 1) * cell_bytes();
    Byte* ring = arena_.take(length_ * cell_bytes());
    Byte* last = ring + (length_ - 1) * cell_bytes();
    std::memcpy(ring, header.last - before_last, before_last);  // Moves the states.
    std::memcpy(last, header.last, cell_bytes());
    arena_.give(header.last - before_last, before_last + cell_bytes());
    header.oldest = header.last = last;
  }

  template <class Event>
  [[gnu::noinline]] void end_lap(Byte* state, const Event& event) const {
    auto& header = as<Header>(state);
    aggregates_.replace(rest(state), running(state), header.last, item_of(header.last), event, arena_);
    header.oldest = header.last - (length_ - 1) * cell_bytes();
    if (length_ > 1) {
      aggregates_.merge_suffixes(header.last - cell_bytes(), length_ - 1, cell_bytes(), header.last);
    }
    clear_rest(state);
  }

  Aggregates aggregates_;
  std::uint64_t length_;
  Arena& arena_;
};

}  // namespace weir::detail
