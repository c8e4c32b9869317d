// How far a column of times trails the clock. All stages share one clock, and this tells each of them
// when the rows up to some time have all come, so that none waits longer than it must.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "weir/base/bytes.hpp"
#include "weir/time.hpp"
#include "weir/windows/calendar.hpp"

namespace weir::detail {

class Trail {
 public:
  /// For the events' own time.
  explicit Trail(Time lateness = 0);
  // Out of line, or each file that has a window would compile those of the vectors.
  Trail(const Trail&);
  Trail(Trail&&) noexcept;
  Trail& operator=(const Trail&);
  Trail& operator=(Trail&&) noexcept;
  ~Trail();

  /// The first clock at which no row of this time, or an earlier one, is still to come.
  [[nodiscard]] Time complete_at(Int128 time) const noexcept {
    return is_even_ ? saturate(time + most_lag_ + 1) : complete_by_paths(time);
  }
  /// Whether `complete_at(time + shift) <= clock`, for a clock that is short of the end of time.
  [[nodiscard]] WEIR_INLINE bool is_complete(Time time, Time shift, Time clock) const noexcept {
    Time last_open = 0;
    if (is_even_ && !__builtin_add_overflow(time, shift, &last_open) &&
        !__builtin_add_overflow(last_open, most_lag_, &last_open)) [[likely]] {
      return last_open < clock;
    }
    return complete_by_paths(Int128{time} + shift) <= clock;
  }
  /// The earliest time that a row may still have.
  [[nodiscard]] Int128 watermark(Time clock) const noexcept;

  /// No row's time is further behind the clock than this, which may be negative.
  [[nodiscard]] Time most_lag() const noexcept { return most_lag_; }
  /// Whether every time is complete that long after it, and so no two times at once.
  [[nodiscard]] bool is_even() const noexcept { return is_even_; }
  /// A measure of what `complete_at` costs.
  [[nodiscard]] std::size_t paths() const noexcept { return paths_.size(); }

  /// For a column in which a time is complete when `time + by` is in this one.
  [[nodiscard]] Trail shifted(Time by) const;
  /// Likewise, when the last of `origin + k * step` that is not after it is.
  [[nodiscard]] Trail aligned(Time step, Time origin) const;
  /// Likewise, when the start of its slice is.
  [[nodiscard]] Trail aligned(const std::shared_ptr<const Calendar>& calendar) const;
  /// Likewise, when all of the last window that holds it is.
  [[nodiscard]] Trail through(const std::shared_ptr<const Calendar>& calendar) const;
  /// Likewise, when it is in both.
  [[nodiscard]] Trail and_also(const Trail& other) const;

 private:
  /// Adds, then aligns.
  struct Hop {
    [[nodiscard]] Int128 from(Int128 time) const noexcept;
    bool operator==(const Hop& other) const noexcept;

    Time add;
    Time step;  ///< Aligning moves a time by less than this.
    Time origin;
    std::shared_ptr<const Calendar> calendar{};
    bool goes_on = false;  ///< To the last time in the calendar's windows, and not back to a bound.
  };
  /// One way from this column back to the events' time.
  struct Path {
    std::vector<Hop> hops;
    Time lag;
  };

  explicit Trail(std::vector<Path> paths);
  [[nodiscard]] Trail after(const Hop& first) const;
  [[nodiscard]] Time complete_by_paths(Int128 time) const noexcept;

  std::vector<Path> paths_;
  Time most_lag_;
  bool is_even_ = true;
};

}  // namespace weir::detail
