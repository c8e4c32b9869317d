// Finds the bytes that give delimited text its structure, 64 at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace weir::detail {

struct CsvScanner {
  /// Writes the offset of each delimiter, quote and line feed, and returns how many there are.
  /// `text` is followed by kPadding bytes, and `offsets` has room for `text.size() + kPadding`.
  using Scan = std::size_t (*)(std::string_view text, char delimiter, std::uint32_t* offsets);

  std::string_view name;
  Scan scan = nullptr;
};

/// Those that this CPU can run, fastest first. The last is portable.
std::span<const CsvScanner> available_scanners();

}  // namespace weir::detail
