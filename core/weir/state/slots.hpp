// The open-addressed part of a key table: from the top of a key's hash to the index of its entry.
#pragma once

#include <bit>
#include <cstdint>

#include "weir/state/array.hpp"

namespace weir::detail {

using Index = std::uint32_t;
inline constexpr Index kNoIndex = ~Index{0};

/// Linear probing, with no tombstones.
class Slots {
 public:
  struct Slot {
    [[nodiscard]] bool is_free() const noexcept { return tag == 0; }

    std::uint32_t tag = 0;  ///< It also gives the slot's home.
    Index index = 0;
  };

  static std::uint32_t tag_of(std::uint64_t hash) noexcept {
    return static_cast<std::uint32_t>(hash >> 32U) | 1U;
  }

  /// With a count of 0, only `count` and `swap` may be called.
  Slots(Arena& arena, std::size_t count);

  [[nodiscard]] std::size_t count() const noexcept { return block_.capacity(); }
  WEIR_INLINE Slot& operator[](std::size_t place) const noexcept {
    WEIR_ASSERT(place < count());
    return reinterpret_cast<Slot*>(block_.data())[place];
  }
  [[nodiscard]] std::size_t home(std::uint32_t tag) const noexcept { return tag >> shift_; }
  [[nodiscard]] std::size_t next(std::size_t place) const noexcept { return (place + 1) & mask_; }

  [[nodiscard]] std::size_t free_from(std::size_t place) const noexcept {
    while (!(*this)[place].is_free()) place = next(place);
    return place;
  }
  void add(Slot slot) const noexcept { (*this)[free_from(home(slot.tag))] = slot; }

  /// False if it is not here.
  [[nodiscard]] bool erase(Slot slot) const noexcept {
    const Slots& slots = *this;
    std::size_t hole = home(slot.tag);
    for (; slots[hole].tag != slot.tag || slots[hole].index != slot.index; hole = next(hole)) {
      if (slots[hole].is_free()) return false;
    }
    for (std::size_t at = next(hole); !slots[at].is_free(); at = next(at)) {
      if (((at - home(slots[at].tag)) & mask_) < ((at - hole) & mask_)) continue;
      slots[hole] = slots[at];
      hole = at;
    }
    slots[hole] = Slot{};
    return true;
  }

  void clear() const noexcept { std::memset(block_.data(), 0, count() * sizeof(Slot)); }

  void swap(Slots& other) noexcept {
    block_.swap(other.block_);
    std::swap(mask_, other.mask_);
    std::swap(shift_, other.shift_);
  }

 private:
  Block block_;
  std::size_t mask_;
  unsigned shift_;
};

}  // namespace weir::detail
