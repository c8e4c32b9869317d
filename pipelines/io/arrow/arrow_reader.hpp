// Rows from Arrow's batches.
#pragma once

#include <memory>
#include <string>

#include "io/arrow/batches.hpp"
#include "io/typed/typed_reader.hpp"

namespace weir::detail {

/// `info` has all but the columns. Throws OptionError for a column that is used and has no type in weir.
std::unique_ptr<TypedReader> read_arrow(std::unique_ptr<ArrowBatches> batches, std::string name,
                                        SourceInfo info, const SourceOptions& options);

}  // namespace weir::detail
