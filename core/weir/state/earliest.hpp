// Compares stamps with no branch, for where the outcome is a coin toss.
#pragma once

#include "weir/base/bytes.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// In the same order as the stamps.
WEIR_INLINE Int128 as_number(const Stamp& stamp) noexcept {
  return Int128{stamp.time} << 64U | stamp.arrival;
}

/// Of `kCount` things that each start with a Stamp.
template <std::size_t kCount>
WEIR_INLINE const Byte* earliest_of(const Byte* first, std::size_t stride) noexcept {
  if constexpr (kCount == 1) {
    return first;
  } else {
    const Byte* left = earliest_of<kCount / 2>(first, stride);
    const Byte* right = earliest_of<kCount - kCount / 2>(first + kCount / 2 * stride, stride);
#if defined(__x86_64__)
    // g++ would branch.
    Time time = as<Stamp>(right).time;
    asm("cmp %[left_arrival], %[arrival]\n\tsbb %[left_time], %[time]\n\tcmovl %[right], %[left]"
        : [left] "+r"(left), [time] "+&r"(time)
        : [right] "r"(right), [arrival] "r"(as<Stamp>(right).arrival),
          [left_arrival] "m"(as<Stamp>(left).arrival), [left_time] "m"(as<Stamp>(left).time)
        : "cc");
    return left;
#else
    return as_number(as<Stamp>(right)) < as_number(as<Stamp>(left)) ? right : left;
#endif
  }
}

}  // namespace weir::detail
