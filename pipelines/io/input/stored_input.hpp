// `open_source` for bytes from anywhere.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "io/input/source.hpp"

namespace weir::detail {

struct StoredInput {
  std::string name;  ///< For messages.
  std::function<std::unique_ptr<ByteStream>()> open;
  /// Live input may wait, and is opened once. Other input never waits, and gives the same bytes again.
  bool live = false;
};

std::unique_ptr<Source> open_stored(std::span<const StoredInput> inputs, const SourceOptions& options);

}  // namespace weir::detail
