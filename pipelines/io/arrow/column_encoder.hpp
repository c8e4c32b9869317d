// Makes an Arrow array of one column of the results.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/arrow/array_data.hpp"

namespace weir::detail {

class ColumnEncoder {
 public:
  /// The field's format is one for `type`. A dictionary is of text, and has 32-bit indices.
  ColumnEncoder(ArrowField field, Type type);

  /// `nulls` has a bit for each word, and a null's word is 0. Only an array's last words may number other
  /// than a multiple of 64. Throws std::runtime_error if the format cannot hold one.
  void add(std::span<const Word> words, std::span<const Word> nulls);
  [[nodiscard]] std::size_t text_bytes() const noexcept { return text_.size(); }

  /// Ends the array. If `has_sequel`, the next is given as much room at once.
  std::shared_ptr<const ArrayData> take(bool has_sequel);

 private:
  template <class T>
  void add_as(std::span<const Word> words, auto convert);
  void add_valid(std::span<const Word> nulls);
  void add_integers(std::span<const Word> words);
  void add_decimals(std::span<const Word> words);
  void add_bits(std::span<const Word> words);
  template <class Offset>
  void add_offsets(std::span<const Word> words);
  void add_views(std::span<const Word> words);
  void add_indices(std::span<const Word> words);
  [[noreturn]] void refuse_value() const;

  void reset_dictionary();
  std::int32_t entry_for(std::string_view text);
  std::shared_ptr<const ArrayData> dictionary();

  ArrowField field_;
  Type type_;
  ArrowLayout layout_;
  std::size_t length_ = 0;
  std::size_t null_count_ = 0;
  ArrowBuffer valid_;
  ArrowBuffer values_;
  ArrowBuffer text_;

  std::unordered_map<Word, std::int32_t> short_entries_;
  std::unordered_map<std::string, std::int32_t> entry_of_;
  std::vector<std::string_view> entries_;        // Into the keys of `entry_of_`.
  std::shared_ptr<const ArrayData> dictionary_;  // Of the first so many of them.
};

}  // namespace weir::detail
