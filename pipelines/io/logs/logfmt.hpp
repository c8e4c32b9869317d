// Lines of key=value pairs.
#pragma once

#include <memory>
#include <string_view>

#include "io/infer/keyed_syntax.hpp"

namespace weir::detail {

std::unique_ptr<KeyedSyntax> make_logfmt_syntax();

/// Stricter than the syntax, which would take most prose. `line` is followed by kPadding bytes.
bool looks_like_logfmt(std::string_view line);

}  // namespace weir::detail
