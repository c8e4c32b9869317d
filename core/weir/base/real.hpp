// These headers are compiled with the host's flags, and the bytes of a result must not depend on them.
#pragma once

#include "weir/base/bytes.hpp"

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__) || __FLT_EVAL_METHOD__ != 0
#error \
    "weir needs IEEE 754 arithmetic to order NaN and to give the same bytes every time: compile the files that include it without -ffast-math, -Ofast or their parts, or add -fno-fast-math"
#endif

namespace weir::detail {

/// The same value, at no cost. A product that passes through here is not fused into a later sum.
WEIR_INLINE double rounded(double value) noexcept {
#if defined(__x86_64__)
  asm("" : "+x"(value));
#elif defined(__aarch64__)
  asm("" : "+w"(value));
#else
  asm("" : "+m"(value));
#endif
  return value;
}

}  // namespace weir::detail
