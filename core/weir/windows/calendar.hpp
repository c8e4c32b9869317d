// Where windows lie when their lengths vary: in months, or by the clocks of a time zone.
#pragma once

#include <memory>

#include "weir/windows/zone.hpp"

namespace weir::detail {

struct Interval {
  Time months = 0;
  Time span = 0;

  friend bool operator==(const Interval&, const Interval&) = default;
};

/// As in a Grid, time is cut into slices, and one window ends at the end of each. Months, and spans of a day
/// or more, go by the zone's clocks. A shorter span is elapsed time, and starts afresh with each local day.
/// Immutable, so threads may share one.
class Calendar {
 public:
  struct Slice {
    Int128 start;
    Int128 end;
  };

  /// `step` and `size` each have months or a span. They count from `origin`, a reading of the zone's clocks.
  Calendar(std::shared_ptr<const Zone> zone, Interval step, Interval size, Interval origin, bool hops);

  /// Why these lengths, which are more than zero, make no calendar, or null if they do.
  [[nodiscard]] static const char* fault(Interval step, Interval size, bool hops) noexcept;

  /// The one that holds `time`.
  [[nodiscard]] Slice slice_at(Int128 time) const noexcept { return slice_at(time, step_); }
  /// `end` is that of a slice.
  [[nodiscard]] Int128 window_start(Int128 end) const noexcept;
  /// Of the last window that holds `time`.
  [[nodiscard]] Int128 last_end(Int128 time) const noexcept;
  /// The time that is `length` earlier: by the clocks, unless that is under a day.
  [[nodiscard]] Int128 before(Int128 time, Interval length) const noexcept;

  // Upper bounds, which need not be reached.
  [[nodiscard]] Time longest_slice() const noexcept { return longest(step_); }
  [[nodiscard]] Time longest_window() const noexcept;

  /// Whether windows that hop may start together, as around a day of 25 hours.
  [[nodiscard]] bool may_repeat_starts() const noexcept {
    return hops_ && is_elapsed(step_) && !is_elapsed(size_);
  }

  // Calendars whose tumbling windows are cut wherever one of these starts, or ends.
  [[nodiscard]] Calendar starts() const { return tumbling(hops_ ? step_ : size_); }
  [[nodiscard]] Calendar ends() const { return tumbling(step_); }

  friend bool operator==(const Calendar&, const Calendar&) = default;

 private:
  /// A slice that goes by the clocks, and how many such lie between the origin and it.
  struct Period : Slice {
    Int128 number;
  };

  static bool is_elapsed(Interval length) noexcept { return length.months == 0 && length.span < kDay; }

  [[nodiscard]] Calendar tumbling(Interval width) const { return {zone_, width, width, origin_, false}; }
  [[nodiscard]] Time longest(Interval length) const noexcept;
  [[nodiscard]] Int128 period_start(Int128 number, Interval width) const noexcept;
  [[nodiscard]] Period period_at(Int128 time, Interval width) const noexcept;
  [[nodiscard]] Slice slice_at(Int128 time, Interval width) const noexcept;
  [[nodiscard]] Int128 slices_before(Int128 end, Int128 count) const noexcept;

  std::shared_ptr<const Zone> zone_;
  Interval step_;
  Interval size_;
  Interval origin_;
  bool hops_;
};

/// Null stands for none.
inline bool same_calendar(const std::shared_ptr<const Calendar>& a,
                          const std::shared_ptr<const Calendar>& b) noexcept {
  return a == b || (a && b && *a == *b);
}

}  // namespace weir::detail
