// Moves the rows of one named input into rows that have the columns of all.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "rows/layout.hpp"

namespace weir::detail {

/// What a row of input `index` has in `layout` besides its own values: the null flags of the other inputs,
/// its number, and for a lookup the time kDawn. Every other word is 0.
std::vector<Word> blank_row(const NamedInputs& inputs, std::size_t index, const InputLayout& layout);

/// An input is read into narrow rows, so that the threads that parse it write no more than they must.
class RowSpread {
 public:
  RowSpread(const NamedInputs& inputs, std::size_t index, const InputLayout& layout, bool has_clock);

  [[nodiscard]] const InputLayout& own_layout() const noexcept { return own_; }

  /// Takes one of `own_rows` for each of `offsets`, and makes it the row at that word of `rows`, which is all
  /// zeros.
  void spread(const Word* own_rows, std::span<const std::uint32_t> offsets, Word* rows) const noexcept;

 private:
  struct Move {
    Slot from;
    Slot to;
  };
  struct Constant {
    Word word;
    std::size_t to;
  };

  /// Returns the first word of each row, or-ed together.
  template <std::size_t kMoves>
  Word move(const Move* moves, const Word* own_rows, std::span<const std::uint32_t> offsets,
            Word* rows) const noexcept;

  InputLayout own_{1, {}};
  std::vector<Move> moves_;
  std::vector<Constant> constants_;
};

}  // namespace weir::detail
