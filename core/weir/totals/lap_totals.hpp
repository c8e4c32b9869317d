// The aggregates of a window that fills to a fixed length. Its cells are a ring, in which an event
// overwrites the cell that it expires.
//
// The ring is cut into chunks, and a *lap* is one run through a chunk. As a lap begins, a pass makes
// each of its cells cover itself and all that is newer, and `rest` then covers what the lap brings.
// So the result is merge(oldest cell, rest), and the work for an event does not depend on the length.
// What is newer than a chunk comes from a queue that has one total for each of the other chunks.
#pragma once

#include <algorithm>
#include <cstring>

#include "weir/totals/fifo_totals.hpp"

namespace weir::detail {

/// State: a Header, then `rest`, then `running`. Cell: `lifted`, `item`. Chunk: cells, then a Link.
template <class Aggregates>
class LapTotals {
 public:
  LapTotals(Arena& arena, const Aggregates& aggregates, std::uint64_t length)
      : aggregates_(aggregates),
        length_(length),
        chunks_((length - 1) / kLongestLap + 1),
        lap_((length - 1) / chunks_ + 1),
        others_(arena, {aggregates}, std::min<std::size_t>(chunks_, 32)),
        arena_(arena) {}

  [[nodiscard]] std::size_t bytes() const noexcept { return running_at() + aggregates_.bytes().running; }

  void reserve(const Capacity& capacity) const {
    const bool all_fill = capacity.keys <= capacity.events / length_;
    const std::size_t events = all_fill ? capacity.keys * length_ : capacity.events;
    const auto keys_with = [&](std::size_t held) { return std::min(capacity.keys, events / held); };
    arena_.reserve(events, aggregates_.bytes().per_value);
    arena_.reserve(keys_with(1), chunk_bytes(std::min(lap_, kFirstCells)));
    if (lap_ <= kFirstCells) return;
    const std::size_t chunks = all_fill      ? capacity.keys * chunks_
                               : chunks_ > 1 ? keys_with(kFirstCells) + events / lap_
                                             : keys_with(kFirstCells);
    arena_.reserve(chunks, chunk_bytes(lap_));
    if (chunks_ == 1 || !merges()) return;
    arena_.reserve(keys_with(lap_), others_.bytes());
    others_.reserve({keys_with(lap_), chunks});
  }

  static std::uint64_t size(const Byte* state) noexcept { return as<Header>(state).size; }
  /// If so, the window is full and the next event does not end a lap.
  static bool is_mid_lap(const Byte* state) noexcept {
    return as<Header>(state).oldest != as<Header>(state).last;
  }

  WEIR_INLINE static void prefetch_slide(const Byte* state) noexcept {
    prefetch_past(state, kCacheLine - 1);
    prefetch_past(as<Header>(state).oldest, 0);
  }

  WEIR_INLINE Summary summary(Byte* state) const noexcept {
    WEIR_ASSUME(size(state) != 0);
    return {as<Header>(state).oldest, rest(state), running(state), size(state)};
  }

  void init(Byte* state) const {
    const std::uint64_t cells = std::min(lap_, kFirstCells);
    Byte* last = make_chunk(cells, cells);
    aggregates_.init_merged(last);
    new (state) Header{last, last, 0};
    aggregates_.init_merged(rest(state));
    aggregates_.init_running(running(state));
  }
  /// Such a window never empties, so its key is never freed.
  static void destroy(Byte* /*state*/) noexcept {}

  /// Once the window is full, the event takes the place of the oldest.
  template <class Event>
  WEIR_INLINE void slide(Byte* state, const Event& event) const {
    if (is_mid_lap(state)) [[likely]] {
      return slide_mid_lap(state, event);
    }
    size(state) == length_ ? end_lap(state, event) : fill(state, event);
  }

  template <class Event>
  WEIR_INLINE void slide_mid_lap(Byte* state, const Event& event) const {
    Byte* cell = as<Header>(state).oldest;
    WEIR_ASSERT(size(state) == length_ && cell >= first_cell(as<Header>(state).last) &&
                cell < as<Header>(state).last);
    as<Header>(state).oldest = cell + cell_bytes();
    prefetch_past(cell, cell_bytes() + kCacheLine);  // Other keys' events will pass before this one's next.
    aggregates_.replace(rest(state), running(state), cell, event, arena_);
  }

  /// The cells go in the order in which they were first filled. Then comes the oldest one's place among them,
  /// or, until the window is full, the total of its full chunks.
  void save(Saver& saver, Byte* state) const {
    const auto& header = as<Header>(state);
    saver.put(header.size);
    aggregates_.save_merged(saver, rest(state));
    aggregates_.save_running(saver, running(state));
    if (Byte* others = link_of(header.last).others) others_.save(saver, others);
    std::uint64_t oldest = 0;
    Byte* last = first_chunk(header);
    for (std::uint64_t place = 0; place < header.size; last = link_of(last).next) {
      for (Byte* cell = first_cell(last); cell <= last && place < header.size;
           cell += cell_bytes(), ++place) {
        save_cell(saver, aggregates_, cell);
        if (cell == header.oldest) oldest = place;
      }
    }
    header.size == length_ ? saver.put(oldest) : aggregates_.save_merged(saver, header.last);
  }

  void load(Loader& loader, Byte* state) const {
    auto& header = as<Header>(state);
    const std::uint64_t size = loader.count();
    Loader::require(size <= length_);
    aggregates_.load_merged(loader, rest(state), arena_);
    aggregates_.load_running(loader, running(state), arena_);
    if (size >= kFirstCells && lap_ > kFirstCells) widen(header);
    if (size >= lap_ && chunks_ > 1 && merges()) {
      others_.init(link_of(header.last).others = arena_.take(others_.bytes()));
      others_.load(loader, link_of(header.last).others);
    }
    while (header.size < size) {
      Byte* cell = first_cell(header.last) + header.size % lap_ * cell_bytes();
      load_cell(loader, aggregates_, cell, arena_);
      if (++header.size < length_ && cell == header.last) link_chunk(header);
    }
    if (size < length_) return aggregates_.load_merged(loader, header.last, arena_);
    const auto oldest = loader.get<std::uint64_t>();
    Loader::require(oldest < length_);
    for (std::uint64_t chunk = 0; chunk <= oldest / lap_; ++chunk) header.last = link_of(header.last).next;
    header.oldest = first_cell(header.last) + oldest % lap_ * cell_bytes();
  }

 private:
  static constexpr std::uint64_t kLongestLap = 128;  // Cells that one event may pay for.
  static constexpr std::uint64_t kFirstCells = 8;    // So that a key that is seldom seen stays small.

  /// Until the window is full, `oldest` is `last`, and that cell covers the chunks that are.
  struct Header {
    Byte* oldest;
    Byte* last;  // Of this lap's chunk.
    std::uint64_t size;
  };

  struct Link {
    Byte* next;    // The last cell of the next chunk.
    Byte* others;  // The state of the key's queue, if it needs one.
    std::uint64_t cells;
  };

  /// The aggregates, with a chunk's total for an event.
  struct OfChunks : Aggregates {
    [[nodiscard]] StateBytes bytes() const noexcept { return {.merged = Aggregates::bytes().merged}; }
    static void init_running(Byte* /*running*/) noexcept {}
    static void save_running(Saver& /*saver*/, const Byte* /*running*/) noexcept {}
    static void load_running(Loader& /*loader*/, Byte* /*running*/, Arena& /*arena*/) noexcept {}
    static void save_items(Saver& /*saver*/, const Byte* /*items*/) noexcept {}
    static void load_items(Loader& /*loader*/, Byte* /*items*/, Arena& /*arena*/) noexcept {}

    void push(Byte* merged, Byte* /*running*/, Byte* lifted, const Byte* total, Arena& /*arena*/) const {
      this->init_merged(lifted);
      this->copy(lifted, total);
      this->merge(merged, merged, total);
    }
    void pop(Byte* /*running*/, Byte* lifted, Arena& /*arena*/) const { this->destroy_merged(lifted); }
  };

  [[nodiscard]] bool merges() const noexcept { return aggregates_.bytes().merged != 0; }
  [[nodiscard]] std::size_t cell_bytes() const noexcept {
    return std::max<std::size_t>(aggregates_.bytes().merged + aggregates_.bytes().item, 8);
  }
  [[nodiscard]] std::size_t chunk_bytes(std::size_t cells) const noexcept {
    return cells * cell_bytes() + sizeof(Link);
  }
  [[nodiscard]] std::size_t running_at() const noexcept {
    return sizeof(Header) + aggregates_.bytes().merged;
  }
  static Byte* rest(Byte* state) noexcept { return state + sizeof(Header); }
  Byte* running(Byte* state) const noexcept { return state + running_at(); }
  Link& link_of(Byte* last) const noexcept { return as<Link>(last + cell_bytes()); }
  Byte* first_cell(Byte* last) const noexcept { return last - (link_of(last).cells - 1) * cell_bytes(); }

  /// A ring of one chunk, which uses `cells` of its `room`. Returns its last cell.
  [[nodiscard]] Byte* make_chunk(std::uint64_t cells, std::uint64_t room) const {
    WEIR_ASSERT(cells >= 1 && cells <= room);
    Byte* last = arena_.take(chunk_bytes(room)) + (cells - 1) * cell_bytes();
    new (last + cell_bytes()) Link{last, nullptr, cells};
    return last;
  }

  template <class Event>
  [[gnu::noinline]] void fill(Byte* state, const Event& event) const {
    auto& header = as<Header>(state);
    if (header.size == kFirstCells - 1 && lap_ > kFirstCells) widen(header);
    Byte* cell = first_cell(header.last) + header.size % lap_ * cell_bytes();
    WEIR_ASSERT(header.size < length_ && cell <= header.last);
    if (cell == header.last) aggregates_.destroy_merged(cell);
    aggregates_.push(rest(state), running(state), cell, event, arena_);
    ++header.size;
    if (cell == header.last) header.size == length_ ? begin_lap(state) : add_chunk(state);
  }

  void widen(Header& header) const {
    Byte* narrow = first_cell(header.last);
    Byte* last = make_chunk(lap_, lap_);
    std::memcpy(first_cell(last), narrow, header.size * cell_bytes());  // Moves the states.
    std::memcpy(last, header.last, aggregates_.bytes().merged);
    arena_.give(narrow, chunk_bytes(kFirstCells));
    header.oldest = header.last = last;
  }

  void add_chunk(Byte* state) const {
    auto& header = as<Header>(state);
    Byte*& others = link_of(header.last).others;
    if (merges() && others == nullptr) others_.init(others = arena_.take(others_.bytes()));
    link_chunk(header);
    if (!merges()) return;
    others_.push(others, rest(state));
    aggregates_.init_merged(header.last);
    total_of(others, header.last);
    clear_rest(state);
  }

  void link_chunk(Header& header) const {
    Link& link = link_of(header.last);
    Byte* last = make_chunk(std::min(lap_, length_ - header.size), lap_);
    link_of(last).others = link.others;
    link_of(last).next = std::exchange(link.next, last);
    header.oldest = header.last = last;
  }

  /// It follows the one that is filling, or else the short one. If all are alike, any will do.
  [[nodiscard]] Byte* first_chunk(const Header& header) const noexcept {
    Byte* last = header.last;
    if (header.size == length_ && length_ % lap_ != 0) {
      while (link_of(last).cells == lap_) last = link_of(last).next;
    }
    return link_of(last).next;
  }

  template <class Event>
  [[gnu::noinline]] void end_lap(Byte* state, const Event& event) const {
    Byte* cell = as<Header>(state).last;
    aggregates_.replace(rest(state), running(state), cell, event, arena_);
    begin_lap(state);
  }

  void begin_lap(Byte* state) const {
    auto& header = as<Header>(state);
    WEIR_ASSERT(header.size == length_);
    Byte* last = header.last = link_of(header.last).next;
    header.oldest = first_cell(last);
    const Link& link = link_of(last);
    if (link.others != nullptr) {
      others_.push(link.others, rest(state));
      others_.pop(link.others);
      total_of(link.others, rest(state));
      aggregates_.merge(last, last, rest(state));
    }
    if (link.cells > 1) aggregates_.merge_suffixes(last - cell_bytes(), link.cells - 1, cell_bytes(), last);
    clear_rest(state);
  }

  void total_of(Byte* others, Byte* into) const {
    const Summary summary = others_.summary(others);
    aggregates_.merge(into, summary.merged, summary.newer);
  }

  void clear_rest(Byte* state) const {
    aggregates_.destroy_merged(rest(state));
    aggregates_.init_merged(rest(state));
  }

  Aggregates aggregates_;
  std::uint64_t length_;
  std::uint64_t chunks_;
  std::uint64_t lap_;  // The cells in each chunk but the last.
  FifoTotals<OfChunks> others_;
  Arena& arena_;
};

}  // namespace weir::detail
