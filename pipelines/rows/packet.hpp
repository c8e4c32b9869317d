// A row on its way through a ring, with its own copy of its long text.
#pragma once

#include <array>

#include "rows/row_keys.hpp"

namespace weir::detail {

/// Most rows fit in the slot itself, and only the cache lines that they use are touched. A wider row, and
/// all long text, is the ring's cargo.
class Packet {
 public:
  WEIR_INLINE static std::size_t cargo_of(const Word* row, const RowEvents& layout) noexcept {
    std::size_t words = layout.width <= kRoom ? 0 : layout.width;
    for (const Slot slot : layout.text) {
      if (is_long_text(row[slot])) words += words_of_long_text(row[slot]).size();
    }
    return words * sizeof(Word);
  }
  static bool may_have_cargo(const RowEvents& layout) noexcept {
    return layout.width > kRoom || !layout.text.empty();
  }

  /// `cargo` has the room that `cargo_of` asked for, and is null if that was none. Returns the copy.
  WEIR_INLINE Word* pack(const Word* row, const RowEvents& layout, Byte* cargo) noexcept {
    if (cargo != nullptr) return pack_with_cargo(row, layout, reinterpret_cast<Word*>(cargo));
    WEIR_ASSERT(cargo_of(row, layout) == 0);
    RowEvents::copy_words(room_.data(), row, layout.width);
    return room_.data();
  }

  [[nodiscard]] const Word* row(const RowEvents& layout) const noexcept {
    return layout.width <= kRoom ? room_.data() : reinterpret_cast<const Word*>(room_[0]);
  }

 private:
  static constexpr std::size_t kRoom = 13;  // An event's slot is then two cache lines.

  [[gnu::noinline]] Word* pack_with_cargo(const Word* row, const RowEvents& layout, Word* cargo) noexcept {
    Word* copy = room_.data();
    if (layout.width > kRoom) {
      copy = std::exchange(cargo, cargo + layout.width);
      room_[0] = reinterpret_cast<Word>(copy);
    }
    RowEvents::copy_words(copy, row, layout.width);
    for (const Slot slot : layout.text) {
      if (!is_long_text(row[slot])) continue;
      const std::span<const Word> words = words_of_long_text(row[slot]);
      RowEvents::copy_words(cargo, words.data(), words.size());
      cargo[0] = long_text_header(text_of(row[slot]).size());
      copy[slot] = reinterpret_cast<Word>(std::exchange(cargo, cargo + words.size()));
    }
    return copy;
  }

  std::array<Word, kRoom> room_{};
};

}  // namespace weir::detail
