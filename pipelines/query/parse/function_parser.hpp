#pragma once

#include "query/parse/expression_parser.hpp"

namespace weir::detail {

/// Reads `TUMBLE(TABLE T, ...)` or one of its kin into `stream`.
void parse_window_function(Tokens& tokens, ExpressionParser& expressions, StreamSyntax& stream);

}  // namespace weir::detail
