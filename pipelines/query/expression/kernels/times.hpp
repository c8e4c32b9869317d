// Kernels on times.
#pragma once

#include "query/expression/kernel.hpp"

namespace weir::detail::expr::kernels {

/// `origin` is from 0 to less than `width`.
inline Time bucket_start(Time time, Time width, Time origin) {
  Time past = time % width;
  past += past < 0 ? width : 0;
  past -= origin;
  return plus(time, -(past < 0 ? past + width : past));
}

}  // namespace weir::detail::expr::kernels
