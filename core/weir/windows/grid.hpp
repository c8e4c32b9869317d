// Where the windows of TUMBLE, HOP and CUMULATE lie. Bounds are wide, so that the windows at either
// end of time need no special case.
#pragma once

#include <memory>

#include "weir/time.hpp"
#include "weir/windows/calendar.hpp"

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
  bool fills_months = false;  ///< `fill_for` counts months, which needs a calendar.
  /// If there is one, the bounds are its own, each later by `offset`, and `step` and `size` are the most that
  /// a slice and a window can last.
  std::shared_ptr<const Calendar> calendar{};

  /// Why these lengths make no grid, or null if they do.
  [[nodiscard]] const char* fault() const noexcept {
    if (step <= 0 || size <= 0) return "a window's size, slide and step must be more than zero";
    if (size % step == 0) return nullptr;
    return hops ? "the size of a hopping window must be a multiple of its slide"
                : "the size of a cumulating window must be a multiple of its step";
  }

  /// Of the slice that holds `time`.
  [[nodiscard]] Int128 slice_end(Int128 time) const noexcept {
    if (calendar) return calendar_slice_end(time);
    const auto narrow = static_cast<std::uint64_t>(time - offset);  // Wide division is a call.
    if (narrow != time - offset) return align_down(time, step, offset) + step;
    return time + (step - static_cast<Time>(narrow % static_cast<std::uint64_t>(step)));
  }

  // These three take the end of a slice.

  [[nodiscard]] Int128 next_end(Int128 end) const noexcept {
    return calendar ? calendar_slice_end(end) : end + step;
  }
  [[nodiscard]] Int128 slice_start(Int128 end) const noexcept {
    return calendar ? calendar_slice_start(end) : end - step;
  }
  [[nodiscard]] Int128 window_start(Int128 end) const noexcept {
    if (calendar) return calendar_window_start(end);
    return hops || step == size ? end - size : align_down(end - 1, size, offset);
  }

  /// An empty window with this start gives a row for a key whose last window with an event ended after that.
  [[nodiscard]] Time fills_after(Int128 start) const noexcept {
    return fill_for == 0 ? kNever : fill_reach(start);
  }

  /// Calls `visit(start, end, is_last)` for each window that holds `time`, earliest end first.
  template <class Visit>
  void for_each_window(Time time, Visit visit) const {
    Int128 end = slice_end(time);
    for (Int128 start = window_start(end); start <= time;) {
      const Time from = saturate(start);
      const Time until = saturate(end);
      end = next_end(end);
      start = window_start(end);
      visit(from, until, start > time);
    }
  }

 private:
  // Out of line, so that other grids pay only for the test.
  [[nodiscard, gnu::cold, gnu::pure]] Int128 calendar_slice_end(Int128 time) const noexcept;
  [[nodiscard, gnu::cold, gnu::pure]] Int128 calendar_slice_start(Int128 end) const noexcept;
  [[nodiscard, gnu::cold, gnu::pure]] Int128 calendar_window_start(Int128 end) const noexcept;
  [[nodiscard, gnu::pure]] Time fill_reach(Int128 start) const noexcept;
};

}  // namespace weir::detail
