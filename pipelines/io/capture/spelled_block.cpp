#include "io/capture/spelled_block.hpp"

#include <utility>

#include "io/capture/header.hpp"
#include "io/output/numbers.hpp"

namespace weir::detail {

std::string_view SpelledValues::text_of(StoredValue value, std::string& scratch) const {
  if (value.form.is_in_dictionary()) return dictionary.at(value.word);
  if (value.form.shape() == Form::kNull) return "";
  if (value.form.shape() == Form::kTime) return scratch = time_text(integer_of(value.word), {});
  spell_number(value, scratch);
  return scratch;
}

SpelledBlock::SpelledBlock(const Spelling& spelling) {
  for (const SpelledColumn& column : spelling.columns) announce(columns_.size(), column);
}

void SpelledBlock::add_columns(ByteCursor& cursor) {
  while (!cursor.at_end()) {
    const std::size_t index = cursor.take<std::uint16_t>();
    announce(index, take_spelled_column(cursor));
  }
}

void SpelledBlock::announce(std::size_t index, SpelledColumn column) {
  if (index == columns_.size() && by_name_.emplace(column.name, index).second) {
    columns_.push_back(std::move(column));
    places_.push_back(kNone);
  } else if (index < columns_.size() && columns_[index].is_object && !column.is_object) {
    columns_[index].is_object = false;
  } else {
    throw Damage("a column is misplaced");
  }
  announced_.push_back(index);
}

std::size_t SpelledBlock::find_column(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? kNone : found->second;
}

void SpelledBlock::open(ByteCursor& cursor, std::size_t events, const Packed& times) {
  for (const SpelledValues& values : values_) places_[values.column] = kNone;
  values_.clear();
  for (auto left = cursor.take<std::uint16_t>(); left > 0; --left) {
    const std::size_t column = cursor.take<std::uint16_t>();
    if (column >= columns_.size() || places_[column] != kNone) throw Damage("a column is misplaced");
    const auto flags = cursor.take<std::uint8_t>();
    if ((flags & ~kSameAsTimes) != 0) throw Damage("a column's flags do not suit it");
    const Packed forms(cursor, events);
    bool are_known = true;
    forms.for_each(0, forms.is_constant() ? 1 : events,
                   [&](std::size_t /*event*/, Word form) { are_known &= Form(form).is_known(); });
    if (!are_known) throw Damage("a value's form is unknown");
    values_.push_back({column, forms, DictionaryView(cursor), flags != 0 ? times : Packed(cursor, events)});
    places_[column] = values_.size() - 1;
  }
}

}  // namespace weir::detail
