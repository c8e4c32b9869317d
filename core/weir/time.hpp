// Time is a signed count of nanoseconds. Its arithmetic saturates, so no input can make it wrap.
#pragma once

#include <chrono>
#include <compare>
#include <concepts>
#include <cstdint>
#include <limits>

namespace weir::detail {

using Time = std::int64_t;

/// The clock before the first event.
inline constexpr Time kDawn = std::numeric_limits<Time>::min();
/// A deadline that only the stop reaches: the clock ends one nanosecond short of it.
inline constexpr Time kNever = std::numeric_limits<Time>::max();
inline constexpr Time kLastTime = kNever - 1;

__extension__ using Int128 = __int128;

constexpr Time saturate(Int128 time) noexcept {
  return time > kNever ? kNever : time < kDawn ? kDawn : static_cast<Time>(time);
}

/// Whether it is kDawn or kNever, which are neighbours once they wrap.
constexpr bool is_end_of_time(Time time) noexcept {
  return static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(kNever) <= 1;
}

/// For an event's time, since the two ends of the range mean "not yet" and "never".
constexpr Time within_time(Time time) noexcept {
  if (!is_end_of_time(time)) [[likely]] {
    return time;
  }
  return time == kNever ? kLastTime : kDawn + 1;
}

constexpr Time plus(Time time, Time span) noexcept {
  Time sum = 0;
  if (__builtin_add_overflow(time, span, &sum)) [[unlikely]] {
    return span > 0 ? kNever : kDawn;
  }
  return sum;
}

/// Whether an event at `time` would move `clock` by more than `most`. The first one never does.
constexpr bool jumps_too_far(Time clock, Time time, Time most) noexcept {
  return time > plus(clock, most) && clock != kDawn;
}

/// The last of `origin + k * period` that is not after `time`. Wide, since it may precede kDawn.
constexpr Int128 align_down(Int128 time, Time period, Time origin) noexcept {
  const Int128 rest = (time - origin) % period;
  return time - (rest < 0 ? rest + period : rest);
}

/// The first of `origin + k * period` that is after `time`.
constexpr Time next_boundary(Time time, Time period, Time origin) noexcept {
  return saturate(align_down(time, period, origin) + period);
}

template <std::integral Count>
constexpr Time to_time(Count nanoseconds) noexcept {
  return saturate(nanoseconds);
}

template <class Rep, class Period>
constexpr Time to_time(std::chrono::duration<Rep, Period> span) noexcept {
  using Scale = std::ratio_divide<Period, std::nano>;
  if constexpr (std::is_integral_v<Rep>) {
    return saturate(Int128{span.count()} * Scale::num / Scale::den);
  } else {
    const long double exact = static_cast<long double>(span.count()) * Scale::num / Scale::den;
    if (!(exact < static_cast<long double>(kNever))) return kNever;
    if (exact <= static_cast<long double>(kDawn)) return kDawn;
    return static_cast<Time>(exact < 0 ? exact - 0.5L : exact + 0.5L);
  }
}

template <class Clock, class Duration>
constexpr Time to_time(std::chrono::time_point<Clock, Duration> point) noexcept {
  return to_time(point.time_since_epoch());
}

template <class T>
concept TimeLike = requires(T value) { to_time(value); };

inline Time system_time() noexcept { return to_time(std::chrono::system_clock::now()); }
inline Time steady_time() noexcept { return to_time(std::chrono::steady_clock::now()); }

/// A place in the one order that events, timers and rows share: clock time, then arrival number.
struct Stamp {
  Time time = kNever;
  std::uint64_t arrival = 0;

  friend constexpr auto operator<=>(const Stamp&, const Stamp&) = default;
};

}  // namespace weir::detail
