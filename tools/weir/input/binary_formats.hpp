// Which reader each format with types of its own has.
#pragma once

#include <memory>
#include <vector>

#include "arguments.hpp"
#include "io/source/stored_input.hpp"

namespace weir::cli {

/// For `SourceOptions::open_binary`.
std::vector<std::unique_ptr<Source>> open_binary(std::vector<OpenedBinary> inputs,
                                                 const SourceOptions& options);

}  // namespace weir::cli
