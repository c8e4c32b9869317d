// How times are written, and the times and durations that options hold.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "weir/time.hpp"

namespace weir::detail {

struct TimeOptions {
  std::optional<Time> unit;  ///< Nanoseconds in one unit of a numeric time; inferred if absent.
  std::string format;        ///< strftime codes and %f; the usual forms are recognised without it.
  std::string zone;          ///< The IANA name or offset for text that has none; UTC if empty.
};

// Each of these throws OptionError with a message that starts with `option`, such as "--until".

/// "s", "ms", "us" or "ns", as nanoseconds.
Time parse_time_unit(std::string_view text, std::string_view option);

/// "5s", "1.5 ms", "1h30m" or "0", as nanoseconds. The units are ns, us, ms, s, m or min, h and d.
Time parse_duration(std::string_view text, std::string_view option);

/// A time as the input would spell it, or in ISO 8601. Set `options.unit` from `SourceInfo::time_unit`.
Time parse_time(std::string_view text, const TimeOptions& options, std::string_view option);

/// As an option would spell it, rounded up to keep it short.
std::string duration_text(Time span);

/// The inverse of `parse_time_unit`.
std::string_view name_of_time_unit(Time unit);

}  // namespace weir::detail
