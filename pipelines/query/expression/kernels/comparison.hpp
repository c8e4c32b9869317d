// Kernels that compare. NaN equals itself and is above every number, and the two zeros are equal.
#pragma once

#include <cmath>

#include "query/expression/kernel.hpp"

namespace weir::detail::expr::kernels {

template <class T>
inline bool equal(T a, T b) {
  if constexpr (std::is_same_v<T, String>) {
    // Each text has one form, so only long ones can be equal in different words.
    return is_long_text(a.word) && is_long_text(b.word) ? a.view() == b.view() : a.word == b.word;
  } else if constexpr (std::is_same_v<T, double>) {
    return std::isnan(b) ? std::isnan(a) : a == b;
  } else {
    return a == b;
  }
}

template <class T>
inline bool unequal(T a, T b) {
  return !equal(a, b);
}

template <class T>
inline bool less(T a, T b) {
  if constexpr (std::is_same_v<T, String>) {
    return a.view() < b.view();
  } else if constexpr (std::is_same_v<T, double>) {
    if (std::isnan(b)) [[unlikely]] {
      return !std::isnan(a);
    }
    return a < b;
  } else {
    return a < b;
  }
}

template <class T>
inline bool at_most(T a, T b) {
  return !less(b, a);
}

// Of two that are equal, these keep the first.
template <class T>
inline T least(T a, T b) {
  return less(b, a) ? b : a;
}

template <class T>
inline T greatest(T a, T b) {
  return less(a, b) ? b : a;
}

}  // namespace weir::detail::expr::kernels
