// Copies some slots of one row, with their null flags, to other slots of another.
#pragma once

#include <algorithm>
#include <vector>

#include "query/program/bus.hpp"

namespace weir::detail {

class RowCopy {
 public:
  /// Slots of `blanks` that get no copy are set to 0, so that they hold no text of an earlier row.
  RowCopy(std::vector<SlotCopy> copies, std::size_t target_width, std::vector<Slot> blanks = {})
      : copies_(std::move(copies)),
        blanks_(std::move(blanks)),
        width_(target_width),
        is_wide_(width_ > kFlagsEvery) {
    for (const SlotCopy& copy : copies_) {
      is_wide_ |= copy.from >= kFlagsEvery;
      flags_ |= Word{1} << (copy.from % kFlagsEvery);
      std::erase(blanks_, copy.to);
    }
  }

  /// No other slot of `to` is null afterwards.
  WEIR_INLINE void operator()(const Word* from, Word* to) const noexcept {
    to[0] = 0;
    for (const SlotCopy& copy : copies_) to[copy.to] = from[copy.from];
    for (const Slot slot : blanks_) to[slot] = 0;
    if (is_wide_ || (from[0] & flags_) != 0) [[unlikely]] {
      copy_flags(from, to);
    }
  }

 private:
  void copy_flags(const Word* from, Word* to) const noexcept {
    clear_nulls(to, width_);
    for (const SlotCopy& copy : copies_) {
      if (is_null(from, copy.from)) set_null(to, copy.to);
    }
  }

  std::vector<SlotCopy> copies_;
  std::vector<Slot> blanks_;
  std::size_t width_;
  Word flags_ = 0;
  bool is_wide_;
};

}  // namespace weir::detail
