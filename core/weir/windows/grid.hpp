// Where the windows of TUMBLE, HOP and CUMULATE lie. Bounds are wide, so that the windows at either
// end of time need no special case.
#pragma once

#include "weir/time.hpp"

namespace weir::detail {

/// Time is cut into slices of `step`, and one window ends at the end of each. A tumbling window is
/// a cumulating one with a single step.
struct Grid {
  Time step = 1;
  Time size = 1;
  Time offset = 0;
  bool hops = false;
  bool updates_only = false;
  /// For this long after its last window with an event, a key's empty windows give rows too.
  Time fill_for = 0;

  /// Why these lengths make no grid, or null if they do.
  [[nodiscard]] const char* fault() const noexcept {
    if (step <= 0 || size <= 0) return "a window's size, slide and step must be more than zero";
    if (size % step == 0) return nullptr;
    return hops ? "the size of a hopping window must be a multiple of its slide"
                : "the size of a cumulating window must be a multiple of its step";
  }

  [[nodiscard]] Int128 slice_end(Int128 time) const noexcept { return align_down(time, step, offset) + step; }

  [[nodiscard]] Int128 window_start(Int128 end) const noexcept {
    return hops ? end - size : align_down(end - 1, size, offset);
  }

  /// Calls `visit(start, end, is_last)` for each window that holds `time`, earliest end first.
  template <class Visit>
  void for_each_window(Time time, Visit visit) const {
    for (Int128 end = slice_end(time); window_start(end) <= time; end += step) {
      visit(saturate(window_start(end)), saturate(end), window_start(end + step) > time);
    }
  }
};

}  // namespace weir::detail
