// The rows of a capture whose types are fixed: one of a host's events, or any of version 1.
#pragma once

#include <memory>

#include "io/capture/capture_reader.hpp"

namespace weir::detail {

/// Throws InputError and OptionError.
std::unique_ptr<Source> open_typed(CaptureReader reader, bool live, const SourceOptions& options);

}  // namespace weir::detail
