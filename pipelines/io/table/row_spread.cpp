#include "io/table/row_spread.hpp"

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

RowSpread::RowSpread(const NamedInputs& inputs, std::size_t index, const InputLayout& layout, bool has_clock)
    : width_(layout.width) {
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

// Column by column, since those loops are long and have no branch to mispredict.
void RowSpread::spread(const Word* own_rows, std::span<const std::uint32_t> places,
                       Word* rows) const noexcept {
  const std::size_t width = width_;
  const std::size_t own_width = own_.width;
  for (const auto [word, to] : constants_) {
#pragma GCC unroll 4
    for (const std::uint32_t place : places) rows[place * width + to] = word;
  }
  for (const auto [from, to] : moves_) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < places.size(); ++i)
      rows[places[i] * width + to] = own_rows[i * own_width + from];
  }

  Word nulls = 0;
  for (std::size_t flags = 0; flags < own_width; flags += kFlagsEvery) {
    for (std::size_t i = 0; i < places.size(); ++i) nulls |= own_rows[i * own_width + flags];
  }
  if (nulls == 0) return;
  for (const auto [from, to] : moves_) {
    if ((nulls >> (from % kFlagsEvery) & 1U) == 0) continue;
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (is_null(own_rows + i * own_width, from)) set_null(rows + places[i] * width, to);
    }
  }
}

}  // namespace weir::detail
