// Lines of any text, whose columns are the named groups of a regular expression.
#pragma once

#include <string>

#include "io/infer/keyed_format.hpp"

namespace weir::detail {

/// Throws OptionError.
MakeSyntax pattern_syntax(const std::string& pattern);

}  // namespace weir::detail
