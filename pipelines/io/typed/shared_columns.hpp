// The columns that several typed readers are to give between them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "io/typed/typed_reader.hpp"

namespace weir::detail {

/// Those of an earlier run first, and in its types. Otherwise a type is the declared one, or else holds what
/// every reader has. Throws InputError and OptionError.
std::vector<Column> shared_columns(std::span<const std::unique_ptr<TypedReader>> readers,
                                   const SourceOptions& options);

}  // namespace weir::detail
