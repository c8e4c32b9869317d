#include "io/table/row_spread.hpp"

#include <algorithm>
#include <array>

#include "weir/base/assert.hpp"

namespace weir::detail {

std::vector<Word> blank_row(const NamedInputs& inputs, std::size_t index, const InputLayout& layout) {
  WEIR_ASSERT(inputs.which_column < layout.columns.size());
  const NamedInput& input = inputs.all[index];
  std::vector<Word> row(layout.width);
  for (std::size_t column = 0; column < inputs.which_column; ++column) {
    const bool is_own = column >= input.first_column && column < input.first_column + input.columns;
    if (!is_own && layout.columns[column] != kNoSlot) set_null(row.data(), layout.columns[column]);
  }
  if (const Slot which = layout.columns[inputs.which_column]; which != kNoSlot) row[which] = index;
  if (input.is_lookup && layout.time != kNoSlot) row[layout.time] = word_of(kDawn);
  return row;
}

RowSpread::RowSpread(const NamedInputs& inputs, std::size_t index, const InputLayout& layout,
                     bool has_clock) {
  const auto own_slot = [this](Slot to) {
    return to == kNoSlot ? kNoSlot : moves_.emplace_back(Move{add_slot(own_.width), to}).from;
  };
  const NamedInput& input = inputs.all[index];
  for (std::size_t i = 0; i < input.columns; ++i)
    own_.columns.push_back(own_slot(layout.columns[input.first_column + i]));
  // The merge needs the time even if the query does not.
  if (has_clock) own_.time = layout.time == kNoSlot ? add_slot(own_.width) : own_slot(layout.time);

  const std::vector<Word> blank = blank_row(inputs, index, layout);
  for (std::size_t i = 0; i < blank.size(); ++i) {
    if (blank[i] != 0) constants_.push_back({blank[i], i});
  }
}

template <std::size_t kMoves>
Word RowSpread::move(const Move* moves, const Word* own_rows, std::span<const std::uint32_t> offsets,
                     Word* rows) const noexcept {
  std::array<Move, kMoves> local{};  // In registers.
  std::copy_n(moves, kMoves, local.begin());
  const std::size_t own_width = own_.width;
  Word nulls = 0;
  for (const std::uint32_t offset : offsets) {
    Word* const row = rows + offset;
    nulls |= own_rows[0];
#pragma GCC unroll 5
    for (const auto [from, to] : local) row[to] = own_rows[from];
    own_rows += own_width;
  }
  return nulls;
}

// A few columns at a time, since those loops are long and have no branch to mispredict.
void RowSpread::spread(const Word* own_rows, std::span<const std::uint32_t> offsets,
                       Word* rows) const noexcept {
  for (const auto [word, to] : constants_) {
    Word* const column = rows + to;
#pragma GCC unroll 4
    for (const std::uint32_t offset : offsets) column[offset] = word;
  }
  constexpr std::array kMovers{&RowSpread::move<1>, &RowSpread::move<2>, &RowSpread::move<3>,
                               &RowSpread::move<4>, &RowSpread::move<5>};
  Word nulls = 0;
  for (std::size_t done = 0; done < moves_.size(); done += kMovers.size()) {
    const std::size_t count = std::min(moves_.size() - done, kMovers.size());
    nulls = (this->*kMovers[count - 1])(&moves_[done], own_rows, offsets, rows);
  }
  for (const auto [from, to] : moves_) {
    if (from < kFlagsEvery && (nulls >> from & 1U) == 0) continue;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (is_null(own_rows + i * own_.width, from)) set_null(rows + offsets[i], to);
    }
  }
}

}  // namespace weir::detail
