// A row on its way through a ring, with its own copy of its long text.
#pragma once

#include <array>
#include <memory>

#include "rows/row_keys.hpp"

namespace weir::detail {

/// Most rows fit in the slot itself, and only the cache lines that they use are touched. What does
/// not fit goes into memory that stays with the slot for the next lap.
class Packet {
 public:
  WEIR_INLINE void pack(const Word* row, std::size_t width, const std::vector<Slot>& text) {
    Word* copy = width <= kRoom ? room_.data() : wide_room(width);
    RowEvents::copy_words(copy, row, width);
    for (const Slot slot : text) {
      if (is_long_text(row[slot])) [[unlikely]] {
        return pack_text(row, copy, width, text);
      }
    }
  }

  [[nodiscard]] const Word* row(std::size_t width) const noexcept {
    return width <= kRoom ? room_.data() : spill_->words.data();
  }

 private:
  static constexpr std::size_t kRoom = 24;

  struct Spill {
    std::vector<Word> words;
    TextBuffer text;
  };

  Spill& spill();
  Word* wide_room(std::size_t width);
  void pack_text(const Word* row, Word* copy, std::size_t width, const std::vector<Slot>& text);

  std::array<Word, kRoom> room_{};
  std::unique_ptr<Spill> spill_;
};

}  // namespace weir::detail
