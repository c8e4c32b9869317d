// Picks the query, the files and the options' values out of a command line.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "command.hpp"

namespace weir::cli {

/// `words` follow the command's name. Returns those that are left: --help, and options that it lacks.
/// Throws OptionError for a value that is empty or missing.
std::vector<std::string> take_values(const Command& command, std::span<const std::string> words,
                                     Arguments& arguments);

}  // namespace weir::cli
