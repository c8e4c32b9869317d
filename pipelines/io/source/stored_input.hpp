// `open_source` for bytes from anywhere.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "io/bytes/lookahead.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

struct StoredInput {
  std::string name;  ///< For messages.
  std::function<std::unique_ptr<ByteStream>()> open;
  /// Live input may wait, and is opened once. Other input never waits, and gives the same bytes again.
  bool live = false;
};

struct OpenedCapture {
  StoredInput stored;
  std::unique_ptr<Lookahead> bytes;  ///< Decompressed and at its start, so the magic is yet to be read.
};

std::unique_ptr<Source> open_stored(std::span<const StoredInput> inputs, const SourceOptions& options);

}  // namespace weir::detail
