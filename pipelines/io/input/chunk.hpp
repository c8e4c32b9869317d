// A run of whole records, and the rows made from it: the unit of work of the text readers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/input/source.hpp"

namespace weir::detail {

/// Where a record lies in its chunk, without its line feed.
struct Extent {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct RejectedRecord {
  std::size_t rows_before = 0;
  Extent extent;
  Fault fault;
};

/// Reused, so its vectors only grow, and hold more than the counts say.
struct Chunk {
  std::vector<char> bytes;  ///< The text, then kPadding bytes or more.
  std::size_t size = 0;
  Progress progress;

  std::vector<Word> rows;
  std::vector<Extent> extents;  ///< By row.
  std::size_t count = 0;
  TextBuffer long_text;
  std::vector<RejectedRecord> rejected;
  Omissions omissions;
  std::uint64_t line_feeds = 0;
  bool row_on_each_line = false;

  [[nodiscard]] std::string_view text() const noexcept { return {bytes.data(), size}; }
};

}  // namespace weir::detail
