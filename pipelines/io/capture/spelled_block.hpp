// The columns of a capture of text, and their values in the block that is being read.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/capture/dictionary.hpp"
#include "io/capture/form.hpp"

namespace weir::detail {

/// One column of one block.
struct SpelledValues {
  std::size_t column = 0;
  Packed forms;
  DictionaryView dictionary;
  Packed words;

  [[nodiscard]] StoredValue at(std::size_t event) const { return {Form(forms.at(event)), words.at(event)}; }
  /// As the input had it, but for a time, which is in ISO 8601. The result may point into `scratch`.
  std::string_view text_of(StoredValue value, std::string& scratch) const;
};

class SpelledBlock {
 public:
  static constexpr std::size_t kNone = ~std::size_t{0};

  explicit SpelledBlock(const Spelling& spelling);

  // These take the rest of a block of columns, and of one of events. They throw Damage.
  void add_columns(ByteCursor& cursor);
  void open(ByteCursor& cursor, std::size_t events, const Packed& times);

  /// All that have come so far.
  [[nodiscard]] const std::vector<SpelledColumn>& columns() const noexcept { return columns_; }
  /// A column's index for each time that it was announced: when it came, and when it ceased to be an object.
  [[nodiscard]] const std::vector<std::size_t>& announced() const noexcept { return announced_; }
  [[nodiscard]] std::size_t find_column(const std::string& name) const;

  /// The columns that this block has. The others are null throughout.
  [[nodiscard]] const std::vector<SpelledValues>& values() const noexcept { return values_; }
  [[nodiscard]] const SpelledValues* values_of(std::size_t column) const noexcept {
    return column < places_.size() && places_[column] != kNone ? &values_[places_[column]] : nullptr;
  }

 private:
  void announce(std::size_t index, SpelledColumn column);

  std::vector<SpelledColumn> columns_;
  std::vector<std::size_t> announced_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::vector<SpelledValues> values_;
  std::vector<std::size_t> places_;  // In `values_`, by column.
};

}  // namespace weir::detail
