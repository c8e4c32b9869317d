// The rows of a TypedReader, with the clock and the types that the options ask for.
#pragma once

#include <memory>
#include <vector>

#include "io/typed/typed_reader.hpp"

namespace weir::detail {

/// Throws InputError and OptionError, as the next does.
std::unique_ptr<Source> open_typed(std::unique_ptr<TypedReader> reader, const SourceOptions& options);

/// A source for each. All have the columns that any has, in types that hold the values of all.
std::vector<std::unique_ptr<Source>> open_typed(std::vector<std::unique_ptr<TypedReader>> readers,
                                                const SourceOptions& options);

}  // namespace weir::detail
