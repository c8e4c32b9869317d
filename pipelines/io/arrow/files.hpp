// Reads Parquet, and Arrow's IPC files and streams.
#pragma once

#include <memory>

#include "io/source/stored_input.hpp"
#include "io/typed/typed_reader.hpp"

namespace weir::detail {

/// The input is one of `count` that may all be read at once. Throws InputError and OptionError.
std::unique_ptr<TypedReader> read_arrow_file(OpenedBinary input, std::size_t count,
                                             const SourceOptions& options);

}  // namespace weir::detail
