// Tells from its first bytes how an input is stored and what it holds.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/bytes/lookahead.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

struct Content {
  /// Decompressed, and if it is text, with no byte-order mark and not in UTF-16.
  std::unique_ptr<Lookahead> bytes;
  InputFormat format = InputFormat::csv;
  std::vector<std::string> traits;  ///< Such as "gzip", for `SourceInfo::dialect`.
};

/// The bytes of text lack the `skipped` lines.
/// Waits for no more than the first line that is not blank or a comment. Throws InputError.
Content open_content(std::unique_ptr<ByteStream> stored, const std::string& name,
                     std::optional<InputFormat> format, SkippedLines skipped = {});

}  // namespace weir::detail
