// Kernels on strings.
#pragma once

#include "query/expression/kernel.hpp"

namespace weir::detail::expr::kernels {

String join(Call call, String left, String right);

bool like_with_escape(String text, String pattern, String escape);
inline bool like(String text, String pattern) { return like_with_escape(text, pattern, {short_text("")}); }

}  // namespace weir::detail::expr::kernels
