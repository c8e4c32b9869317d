// Reads a capture of named inputs as one ordinary capture for each, and one for the order of their events.
#pragma once

#include <optional>
#include <vector>

#include "io/capture/header.hpp"
#include "io/source/stored_input.hpp"

namespace weir::detail {

struct SplitCapture {
  CaptureHeader header;
  StoredInput order;                ///< See `RecordedOrder`.
  std::vector<StoredInput> inputs;  ///< As in the header.
};

/// Absent if `stored` is anything else or cannot be read, and it is then as good as unopened. The parts of a
/// pipe hold their blocks until they are read, so drop those that will not be.
std::optional<SplitCapture> split_capture(StoredInput& stored, std::optional<InputFormat> format);

}  // namespace weir::detail
