// The files that a command line names for writing.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "arguments.hpp"
#include "io/output/output_file.hpp"

namespace weir::cli {

inline constexpr std::string_view kStandardOutput = "standard output";

/// "-" is standard output. Throws WriteError.
std::unique_ptr<OutputFile> open_output(const std::string& path);

/// Null if the option was not given.
std::unique_ptr<OutputFile> open_output(const Arguments& arguments, std::string_view option);

/// As `open_output`, but refuses a terminal.
std::unique_ptr<OutputFile> open_capture_output(const std::string& path);

/// Throws OptionError if an output is also an input or another output, under whatever name.
void refuse_overwrites(const Arguments& arguments);

}  // namespace weir::cli
