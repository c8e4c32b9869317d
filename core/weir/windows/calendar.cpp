#include "weir/windows/calendar.hpp"

#include <algorithm>
#include <utility>

#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

constexpr Interval kOneDay{0, kDay};

// The calendar repeats itself every 400 years, which keeps any time within the years that <chrono> has.
constexpr Time kDaysInCycle = 146'097;
constexpr Time kMonthsInCycle = 4'800;

Int128 quotient_down(Int128 amount, Time divisor) noexcept {
  // Nearly every amount is narrow, and divides several times faster for it.
  const auto narrow = static_cast<Time>(amount);
  const Int128 quotient = narrow == amount ? Int128{narrow / divisor} : amount / divisor;
  return quotient * divisor > amount ? quotient - 1 : quotient;
}

/// Counting from January 1970.
Int128 month_of_reading(Int128 reading) noexcept {
  using namespace std::chrono;
  const auto number = static_cast<Time>(quotient_down(reading, kDay));
  const year_month_day date{sys_days{days{number % kDaysInCycle}}};
  return number / kDaysInCycle * kMonthsInCycle +
         (year_month{date.year(), date.month()} - 1970y / January).count();
}

Int128 reading_of_month(Int128 month_number) noexcept {
  using namespace std::chrono;
  const auto number = static_cast<Time>(month_number);
  const sys_days first{1970y / January / 1 + months{number % kMonthsInCycle}};
  return Int128{number / kMonthsInCycle * kDaysInCycle + first.time_since_epoch().count()} * kDay;
}

}  // namespace

Calendar::Calendar(std::shared_ptr<const Zone> zone, Interval step, Interval size, Interval origin, bool hops)
    : zone_(std::move(zone)), step_(step), size_(size), origin_(origin), hops_(hops && step != size) {
  WEIR_ASSERT(zone_ && fault(step, size, hops) == nullptr);
  // Calendars with the same windows should be equal.
  const auto reduced = [](Time amount, Time period) {
    return static_cast<Time>(amount - align_down(amount, period, 0));
  };
  origin_ = size.months != 0 ? Interval{reduced(origin.months, size.months), origin.span}
                             : Interval{0, reduced(origin.span, std::max(size.span, kDay))};
}

const char* Calendar::fault(Interval step, Interval size, bool hops) noexcept {
  if (step.months == 0 && size.months != 0) {
    if (hops) return "a window of months must slide by months";
    return kDay % step.span == 0 ? nullptr : "the step of a window of months must be months, or divide a day";
  }
  if (step.months != 0 ? size.months == 0 || size.months % step.months != 0 : size.span % step.span != 0)
    return "the size of a window must be a multiple of its slide or step";
  if (is_elapsed(step) && !is_elapsed(size) && size.span % kDay != 0)
    return "in a time zone, a window with a slide or step under a day must be under a day, or whole days";
  return nullptr;
}

Int128 Calendar::window_start(Int128 end) const noexcept {
  if (!hops_) return slice_at(end - 1, size_).start;
  const Time slices = step_.months != 0 ? size_.months / step_.months : size_.span / step_.span;
  if (!is_elapsed(step_)) return period_start(period_at(end - 1, step_).number + 1 - slices, step_);
  if (is_elapsed(size_)) return slices_before(end, slices);
  // A change of the clocks can move one day's slices against another's, so take the nearest bound.
  const Int128 wanted = before(end, size_);
  const Slice slice = slice_at(wanted);
  return slice.end != end && slice.end - wanted < wanted - slice.start ? slice.end : slice.start;
}

Int128 Calendar::last_end(Int128 time) const noexcept {
  if (!hops_) return slice_at(time, size_).end;
  Int128 holding = slice_at(time).end;
  for (Int128 latest = time + longest_window(); holding < latest;) {
    const Slice middle = slice_at(holding + (latest - holding) / 2);
    if (window_start(middle.end) <= time) {
      holding = middle.end;
    } else {
      latest = middle.start;
    }
  }
  return holding;
}

Int128 Calendar::before(Int128 time, Interval length) const noexcept {
  if (is_elapsed(length)) return time - length.span;
  const Int128 reading = zone_->reading_reached(time);
  if (length.months == 0) return zone_->time_reaching(reading - length.span);
  const Int128 month = month_of_reading(reading - origin_.span);
  const Int128 earlier = month - length.months;
  return zone_->time_reaching(std::min(reading - reading_of_month(month) + reading_of_month(earlier),
                                       reading_of_month(earlier + 1) + origin_.span));
}

Time Calendar::longest_window() const noexcept {
  return plus(longest(size_), may_repeat_starts() ? step_.span : 0);
}

Time Calendar::longest(Interval length) const noexcept {
  if (is_elapsed(length)) return length.span;
  const Time days = length.months / 12 * 366 + length.months % 12 * 31;
  return saturate(Int128{days} * kDay + length.span + zone_->spread());
}

Int128 Calendar::period_start(Int128 number, Interval width) const noexcept {
  return zone_->time_of(origin_.span + (width.months != 0
                                            ? reading_of_month(origin_.months + number * width.months)
                                            : number * width.span));
}

Calendar::Period Calendar::period_at(Int128 time, Interval width) const noexcept {
  const Int128 reading = time + zone_->offset_at(saturate(time)) - origin_.span;
  const Int128 number = width.months != 0
                            ? quotient_down(month_of_reading(reading) - origin_.months, width.months)
                            : quotient_down(reading, width.span);
  Period period{{period_start(number, width), period_start(number + 1, width)}, number};
  // Near a bound that the clocks skip or repeat, the reading can point to a neighbour.
  while (time < period.start) period.end = std::exchange(period.start, period_start(--period.number, width));
  while (time >= period.end)
    period.start = std::exchange(period.end, period_start(++period.number + 1, width));
  return period;
}

Calendar::Slice Calendar::slice_at(Int128 time, Interval width) const noexcept {
  const Period period = period_at(time, is_elapsed(width) ? kOneDay : width);
  if (!is_elapsed(width)) return {period.start, period.end};
  const Int128 start = time - static_cast<Time>(time - period.start) % width.span;
  return {start, std::min(start + width.span, period.end)};
}

Int128 Calendar::slices_before(Int128 end, Int128 count) const noexcept {
  for (;;) {
    const Int128 day_start = period_at(end - 1, kOneDay).start;
    count -= quotient_down(end - 1 - day_start, step_.span) + 1;
    if (count <= 0) return day_start - count * step_.span;
    end = day_start;
  }
}

}  // namespace weir::detail
