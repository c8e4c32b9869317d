// Keeps a command line from writing over what it also reads or writes.
#pragma once

#include <string>
#include <string_view>

#include "arguments.hpp"

namespace weir::cli {

inline constexpr std::string_view kStandardOutput = "standard output";

inline constexpr std::string_view kOptionsThatWrite[] = {"output", "record", "rejects", "held",
                                                         "stats",  "hgrm",   "plot"};

/// Whether it is a regular file, or will be once it is created.
[[nodiscard]] bool names_file(const std::string& name);

/// Whether the command's main result goes to standard output.
[[nodiscard]] bool prints_result(const Arguments& arguments);

/// Throws OptionError if an output is also an input or another output, under whatever name.
/// `capture` is the option, if any, whose file is a capture.
void refuse_overwrites(const Arguments& arguments, std::string_view capture = {});

}  // namespace weir::cli
