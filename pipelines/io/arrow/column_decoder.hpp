// Puts the values of an Arrow array into one slot of each row.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/arrow/batches.hpp"

namespace weir::detail {

/// One slot of `count` rows, whose null flags are clear.
struct SlotOfRows {
  Word* rows;
  std::size_t width;
  Slot slot;
  std::size_t count;
};

class ColumnDecoder {
 public:
  /// The slice's format has a layout, and its array outlives this.
  explicit ColumnDecoder(const ArrowSlice& slice);

  /// From the slice's `first` value on. Returns how many it put: if that is not all, the next is one that
  /// weir's type cannot hold, and `objection` says so.
  std::size_t decode(std::size_t first, const SlotOfRows& to, TextBuffer& text);
  [[nodiscard]] std::string objection() const;

 private:
  void prefetch(std::size_t first, std::size_t count) const noexcept;
  std::size_t decode_indices(std::size_t first, const SlotOfRows& to, TextBuffer& text);

  const ArrowArray* array_;
  std::size_t start_;
  ArrowLayout layout_;
  std::optional<ArrowLayout> indices_;
  std::vector<Word> entries_;  // Those of the dictionary that have been met; 0 for the others.
  TextBuffer entry_text_;
  bool has_bad_index_ = false;
};

}  // namespace weir::detail
