// Times written as numbers. None passes through a double, which cannot hold today's nanoseconds.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "weir/time.hpp"

namespace weir::detail {

inline constexpr Time kSecond = 1'000'000'000;

struct TimeUnit {
  std::string_view name;
  Time nanoseconds;
};

inline constexpr std::array<TimeUnit, 4> kTimeUnits{
    {{"s", kSecond}, {"ms", 1'000'000}, {"us", 1'000}, {"ns", 1}}};

/// kDawn and kNever mean something else to the engine, so no event may bear them.
constexpr bool is_event_time(Int128 time) noexcept { return time > kDawn && time <= kLastTime; }

/// A decimal such as "-1.5" or "1.7e9" times `unit`, rounded to the nearest integer, halves away from
/// zero. Too large a result saturates. Absent if `text` is not a decimal.
std::optional<Time> scale_decimal(std::string_view text, Time unit) noexcept;

/// The first second of 1985, and the last of 2102.
inline constexpr Time kEarliestEvident = 473'385'600 * kSecond;
inline constexpr Time kLatestEvident = 4'197'052'799 * kSecond;

/// The unit in which `text` is a date from 1985 to 2102. No number is that in two units.
std::optional<Time> evident_unit(std::string_view text) noexcept;

}  // namespace weir::detail
