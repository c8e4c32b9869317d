#pragma once

#include <cstddef>
#include <cstdint>

namespace weir::detail {

/// Consecutive records of delimited text with no quotes and `width` cells each. The scanner's offsets
/// are then already a table of cells, so a column that is not wanted costs next to nothing.
struct PlainRecords {
  const char* text = nullptr;
  /// Of the delimiter or line feed after each cell. `ends[-1]` is one less than where the first starts.
  const std::uint32_t* ends = nullptr;
  std::size_t width = 0;
  std::size_t count = 0;
};

}  // namespace weir::detail
