// The decimal mark of one column, where that of its file leaves a choice.
#pragma once

#include <array>
#include <cstddef>

#include "io/table/number.hpp"

namespace weir::detail {

/// Files of each kind of `Decimals` have a mark of their own. It is 0 until a value has shown one.
class ColumnMarks {
 public:
  /// `mark` is as `decimal_mark_in` gives it. The first counts, unless it is a point among decimal commas.
  void add(Decimals decimals, char mark) noexcept {
    char& known = marks_[static_cast<std::size_t>(decimals)];
    if (known == '\0' || (decimals == Decimals::comma && mark == ',')) known = mark;
  }

  void add(const ColumnMarks& later) noexcept {
    for (std::size_t i = 0; i < marks_.size(); ++i) add(static_cast<Decimals>(i), later.marks_[i]);
  }

  [[nodiscard]] char in(Decimals decimals) const noexcept {
    return marks_[static_cast<std::size_t>(decimals)];
  }

  /// Whether a number with the usual mark of its file may still have the wrong one.
  [[nodiscard]] bool are_unusual() const noexcept {
    return in(Decimals::comma) == '.' || in(Decimals::either) == ',' || in(Decimals::unsure) == ',';
  }

 private:
  std::array<char, 4> marks_{};
};

}  // namespace weir::detail
