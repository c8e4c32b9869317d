// Changes that are made to cells before they are converted or recorded. Most inputs have none.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/table/cell.hpp"

namespace weir::detail {

/// A cell that these give may point into `scratch`, which is padded.
struct CellRewrites {
  std::vector<std::string> nulls{};
  /// The times of this input are in a coarser unit than those of the others, by so many digits.
  std::size_t coarser_by = 0;
  bool joins_time_of_day = false;
  bool has_time_format = false;

  [[nodiscard]] bool any() const noexcept { return !nulls.empty() || coarser_by > 0 || joins_time_of_day; }
  [[nodiscard]] Cell apply(Cell cell, bool is_coarse_time, std::string& scratch) const;
  /// A time that is spelled in one cell. It is missing if either part is.
  [[nodiscard]] Cell join(Cell date, Cell time_of_day, std::string& scratch) const;
};

}  // namespace weir::detail
