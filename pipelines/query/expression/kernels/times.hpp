// Kernels on times.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/time/epoch.hpp"
#include "query/expression/kernel.hpp"
#include "weir/windows/calendar.hpp"

namespace weir::detail::expr::kernels {

/// `origin` is from 0 to less than `width`.
inline Time bucket_start(Time time, Time width, Time origin) {
  Time past = time % width;
  past += past < 0 ? width : 0;
  past -= origin;
  return plus(time, -(past < 0 ? past + width : past));
}

struct CalendarBuckets {
  using Source = String;

  /// The constant that stands for these buckets, so that calls are equal if their arguments are.
  static std::string code_for(Interval width, Interval origin, std::string_view zone);
  static std::optional<CalendarBuckets> from(String code);

  Calendar calendar;
};

Time calendar_bucket_start(Time time, const CalendarBuckets& buckets);

struct NamedZone {
  using Source = String;

  static std::optional<NamedZone> from(String name);

  std::shared_ptr<const Zone> zone;
};

Time wall_clock(Call call, Time time, const NamedZone& named);

inline Time time_of_day(Time time) { return time % kDay + (time % kDay < 0 ? kDay : 0); }
inline Time start_of_day(Time time) { return plus(time, -time_of_day(time)); }
inline std::int64_t epoch_ns(Time time) { return time; }
double epoch_seconds(String part, Time time);

inline std::int64_t hour_of(Time time) { return time_of_day(time) / (3600 * kSecond); }
inline std::int64_t minute_of(Time time) { return time_of_day(time) / (60 * kSecond) % 60; }
inline std::int64_t second_of(Time time) { return time_of_day(time) / kSecond % 60; }
std::int64_t year_of(Time time);
std::int64_t month_of(Time time);
std::int64_t day_of(Time time);
std::int64_t day_of_year(Time time);
std::int64_t weekday_of(Time time);      ///< From 0 for Sunday.
std::int64_t iso_weekday_of(Time time);  ///< From 1 for Monday.
std::int64_t iso_year_of(Time time);
std::int64_t iso_week_of(Time time);

/// What extract takes from a time, but for the epoch, which is no whole number.
struct TimePart {
  using Source = String;

  static std::optional<TimePart> from(String name);

  std::int64_t (*of)(Time);
};

inline std::int64_t part_of_time(const TimePart& part, Time time) { return part.of(time); }

}  // namespace weir::detail::expr::kernels
