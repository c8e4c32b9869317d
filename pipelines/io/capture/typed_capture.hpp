// The rows of a capture whose types are fixed: one of a host's events, or any of version 1.
#pragma once

#include <memory>

#include "io/capture/capture_reader.hpp"
#include "io/typed/typed_reader.hpp"

namespace weir::detail {

std::unique_ptr<TypedReader> typed_rows_of(CaptureReader reader, bool live);

}  // namespace weir::detail
