// How far a series of times is from being in order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "io/time/time_options.hpp"

namespace weir::detail {

struct Disorder {
  /// True if `time` is more than `allowed` behind the latest so far.
  bool add(Time time, Time allowed = 0) noexcept {
    if (time >= latest) [[likely]] {
      latest = time;
      return false;
    }
    const Time delay = saturate(Int128{latest} - time);
    worst_delay = std::max(worst_delay, delay);
    if (delay > allowed) ++stragglers;
    return delay > allowed;
  }

  Time latest = kDawn;
  Time worst_delay = 0;
  std::uint64_t stragglers = 0;
};

/// The option that sorts rows which are up to `delay` behind. Past an hour, the file is likely in another
/// order.
inline std::string reorder_option(Time delay) {
  constexpr Time kHour = 3'600'000'000'000;
  return "--reorder " + (delay > kHour ? "all" : duration_text(delay));
}

}  // namespace weir::detail
