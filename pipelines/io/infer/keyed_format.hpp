// Text whose records name their values: JSON, FIX, logfmt, and the lines that a pattern takes apart.
#pragma once

#include <functional>
#include <memory>

#include "io/infer/keyed_syntax.hpp"
#include "io/infer/text_format.hpp"

namespace weir::detail {

/// Each thread that parses has a syntax of its own.
using MakeSyntax = std::function<std::unique_ptr<KeyedSyntax>()>;

std::unique_ptr<TextFormat> make_keyed_format(MakeSyntax make_syntax);

}  // namespace weir::detail
