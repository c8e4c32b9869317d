// Dates and times of day as text spells them, before any zone is applied.
#pragma once

#include <optional>
#include <string_view>

#include "weir/time.hpp"

namespace weir::detail {

struct CivilTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int days = 0;               ///< After the date.
  Time fraction = 0;          ///< Nanoseconds, of whichever part came last; a whole one if it was rounded up.
  std::optional<int> offset;  ///< Seconds east of UTC.
  bool has_date = false;
  bool has_time = false;
  std::string_view zone;  ///< With no offset, the name of one, or an abbreviation such as EST. In the text.
};

/// ISO 8601 and its near kin: year first, a month by name, FIX's 20240325-14:30:01, or a time of day alone.
std::optional<CivilTime> parse_usual_time(std::string_view text) noexcept;

/// The forms of ISO 8601 that are more likely a code, unless a time is expected: 2024-03, 2024-085 and
/// 2024-W13-1. The last two may go on with a time.
std::optional<CivilTime> parse_rare_time(std::string_view text) noexcept;

/// By strftime codes and %f, all of which `unknown_time_code` has accepted.
std::optional<CivilTime> parse_formatted_time(std::string_view text, std::string_view format) noexcept;

/// The first code in `format`, such as "%Q", that cannot be read.
std::optional<std::string_view> unknown_time_code(std::string_view format) noexcept;

/// "Z", "UTC", "+02", "-0530" or "+05:30", as seconds east of UTC.
std::optional<int> parse_offset(std::string_view text) noexcept;

/// Seconds from the epoch to `time` read as UTC. Absent for what no calendar has, such as 30 February.
std::optional<std::int64_t> seconds_of(const CivilTime& time) noexcept;

}  // namespace weir::detail
