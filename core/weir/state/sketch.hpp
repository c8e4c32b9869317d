// Counts of numbered bins, read by rank. It has two forms:
//   few    the bins are in the sketch itself, in order;
//   paged  each run of 64 bins that is in use has a page of counts. A hash table finds the pages, and a ring
//          has them in order.
// A cursor stays where a read ended, so reading a nearby rank again costs little.
// A sketch may be moved by copying its bytes.
#pragma once

#include <array>
#include <limits>

#include "weir/base/codec.hpp"
#include "weir/state/arena.hpp"

namespace weir::detail {

class Sketch {
 public:
  /// Less than 2^20 from zero.
  using Bin = std::int32_t;

 private:
  static constexpr std::size_t kFew = 16;
  static constexpr unsigned kPageBits = 6;
  static constexpr std::size_t kPageBins = std::size_t{1} << kPageBits;

  /// Counts are narrow, so that more stay in the cache. One that outgrows its place keeps some there, and the
  /// rest in `excess`.
  struct Page {
    using Excess = std::array<std::uint64_t, kPageBins>;
    static constexpr std::uint16_t kFull = std::numeric_limits<std::uint16_t>::max();

    [[nodiscard]] WEIR_INLINE std::uint64_t count(std::size_t place) const noexcept {
      if (excess == nullptr) [[likely]] {
        return counts[place];
      }
      return counts[place] + (*excess)[place];
    }
    void set_count(std::size_t place, std::uint64_t count) noexcept;

    Page* previous = nullptr;
    Page* next = nullptr;
    Excess* excess = nullptr;
    std::uint64_t used = 0;  // A bit for each count that is not 0.
    Bin number = 0;
    std::array<std::uint16_t, kPageBins> counts{};
  };

 public:
  /// A page, and its share of a table that is a quarter full and of the smaller ones before it.
  static constexpr std::size_t kBytesPerValue = sizeof(Page) + 8 * sizeof(void*);
  static constexpr std::size_t kCursors = 4;

  Sketch() noexcept : few_() { few_.fill(kVacant); }

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  WEIR_INLINE void add(Bin bin, Arena& arena) {
    if (is_few()) [[unlikely]] {
      return add_to_few(bin, arena);
    }
    Page* page = find(bin);
    if (page == nullptr || page->counts[place_of(bin)] == Page::kFull) [[unlikely]] {
      return add_to_pages(bin, 1, arena);
    }
    ++page->counts[place_of(bin)];
    page->used |= std::uint64_t{1} << place_of(bin);
    count_in(bin, 1);
  }

  WEIR_INLINE void remove(Bin bin, Arena& arena) {
    if (is_few()) [[unlikely]] {
      return remove_from_few(bin);
    }
    Page* page = find(bin);
    WEIR_ASSUME(page != nullptr && page->counts[place_of(bin)] != 0);
    if (page->excess != nullptr && page->counts[place_of(bin)] == 1) [[unlikely]] {
      return remove_from_pages(bin, 1, arena);
    }
    page->used ^= std::uint64_t{--page->counts[place_of(bin)] == 0} << place_of(bin);
    count_in(bin, -std::uint64_t{1});
    if (page->used == 0) [[unlikely]] {
      drop(page, arena);
    }
  }

  void add_all(const Sketch& other, Arena& arena);
  void remove_all(const Sketch& other, Arena& arena);
  void clear(Arena& arena) noexcept;

  /// A record of bins, each with its count.
  void save_to(Saver& saver) const;
  void load_from(Loader& loader, Arena& arena);

  /// The bin of the value that has `rank` values before it. `reader` counts from 0, and the first `kCursors`
  /// readers have a cursor each.
  [[nodiscard]] WEIR_INLINE Bin at(std::uint64_t rank, std::size_t reader) const noexcept {
    WEIR_ASSERT(rank < size_);
    if (reader < placed_) [[likely]] {
      const Cursor& cursor = cursors_[reader];
      if (rank - cursor.below < cursor.page->count(place_of(cursor.bin))) return cursor.bin;
    }
    return is_few() ? static_cast<Bin>(few_[rank]) : seek(rank, reader);
  }

 private:
  static constexpr float kVacant = std::numeric_limits<float>::infinity();

  struct Cursor {
    const Page* page;
    std::uint64_t below;  // The values in lower bins.
    Bin bin;
  };

  static constexpr std::size_t place_of(Bin bin) noexcept {
    return static_cast<std::size_t>(bin) % kPageBins;
  }
  [[nodiscard]] bool is_few() const noexcept { return table_ == nullptr; }

  [[nodiscard]] WEIR_INLINE Page* find(Bin bin) const noexcept {
    const Bin number = bin >> kPageBits;
    for (auto slot = static_cast<std::uint32_t>(number);; ++slot) {
      Page* page = table_[slot & mask_];
      if (page == nullptr || page->number == number) [[likely]] {
        return page;
      }
    }
  }

  /// `copies` wraps round for those that go.
  WEIR_INLINE void count_in(Bin bin, std::uint64_t copies) noexcept {
    size_ += copies;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCursors; ++i) {
      if (i == placed_) break;
      cursors_[i].below += copies & -std::uint64_t{bin < cursors_[i].bin};  // Too erratic for a branch.
    }
  }

  void add_copies(Bin bin, std::uint64_t copies, Arena& arena);
  void add_to_few(Bin bin, Arena& arena);
  void add_to_pages(Bin bin, std::uint64_t copies, Arena& arena);
  void remove_from_few(Bin bin) noexcept;
  void remove_from_pages(Bin bin, std::uint64_t copies, Arena& arena) noexcept;
  void outgrow(Arena& arena);
  Page* open(Bin bin, Arena& arena);
  void drop(Page* page, Arena& arena) noexcept;
  static void free(Page* page, Arena& arena) noexcept;
  void enter(Page* page) noexcept;
  void enter_all() noexcept;
  [[nodiscard]] Cursor at_end(bool highest) const noexcept;
  Bin seek(std::uint64_t rank, std::size_t reader) const noexcept;
  void for_each(const auto& visit) const;

  std::uint64_t size_ = 0;
  Page* lowest_ = nullptr;
  Page** table_ = nullptr;
  std::uint32_t mask_ = 0;
  std::uint16_t pages_ = 0;
  mutable std::uint16_t placed_ = 0;  // How many of the cursors.
  union {
    std::array<float, kFew> few_;  // Floats, for which every CPU has a vector minimum and maximum.
    mutable std::array<Cursor, kCursors> cursors_;
  };
};

}  // namespace weir::detail
