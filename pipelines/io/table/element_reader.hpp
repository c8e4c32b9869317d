// Puts the values of an array's elements into a row, one element after another.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/cell_converter.hpp"

namespace weir::detail {

class ElementReader {
 public:
  /// The bindings are those of the columns that are parts of `name`. As with the keys of a record, one that
  /// has not been seen may come in any letter case.
  ElementReader(const std::string& name, InputConversion conversion);
  ElementReader(const ElementReader&) = delete;
  ElementReader& operator=(const ElementReader&) = delete;

  /// Starts on the array in that slot, and copies it to `backing`. A null has no elements. Nor has what is
  /// not an array, and then this says why.
  std::optional<std::string> open(const Word* row, Slot array, TextBuffer& backing);
  [[nodiscard]] bool has_next() const noexcept { return taken_ < elements_.size(); }
  std::optional<Fault> take_next(Word* row, TextBuffer& long_text);

  /// The JSON of the element that was last taken. It is in `backing`.
  [[nodiscard]] std::string_view text() const noexcept;

 private:
  struct Part {
    std::string key{};          // If empty, it is the element itself, or else
    std::int64_t position = 0;  // an element of that.
    bool may_differ_in_case = false;
    Cell cell{};
  };

  void find_parts(Cell element);

  InputConversion plan_;
  CellConverter converter_;
  std::vector<Part> parts_;  // By binding.
  bool has_keys_ = false;
  std::vector<Cell> elements_;
  std::size_t taken_ = 0;
  std::string key_;
};

}  // namespace weir::detail
