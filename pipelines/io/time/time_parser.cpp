#include "io/time/time_parser.hpp"

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"
#include "io/time/civil.hpp"
#include "io/time/epoch.hpp"
#include "io/time/zones.hpp"

namespace weir::detail {
namespace {

/// Whether it starts like 01/02/2024 or 1.2.24.
bool has_year_last(std::string_view text) {
  for (int part = 0; part < 2; ++part) {
    const std::size_t mark = text.find_first_of("/.-");
    if (mark > 2 || !is_digits(text.substr(0, mark))) return false;
    text.remove_prefix(mark + 1);
  }
  return is_digits(text.substr(0, 2));
}

}  // namespace

TimeParser::TimeParser(const TimeOptions& options) : unit_(options.unit), format_(options.format) {
  if (format_ == "%s" || format_ == "%s.%f") {
    format_.clear();
    unit_ = kSecond;
  }
  if (const auto code = unknown_time_code(format_)) {
    throw OptionError("--time-format: " + cite(*code) + " is not a code that can be read");
  }
  if (const auto offset = parse_offset(options.zone)) {
    offset_ = *offset;
  } else if (!options.zone.empty()) {
    zone_ = find_zone(options.zone);
    if (!zone_) throw OptionError("--time-zone: " + cite(options.zone) + kNotAZone);
  }
}

std::optional<Time> TimeParser::parse(std::string_view text) const {
  const auto civil = parse_civil(text);
  if (!civil) return format_.empty() ? parse_number(text) : std::nullopt;
  const auto seconds = seconds_of(*civil);
  if (!seconds) return std::nullopt;
  Int128 time = Int128{*seconds} * kSecond;
  if (civil->offset) {
    time -= Int128{*civil->offset} * kSecond;
  } else if (civil->has_date) {  // A zone has no offset without a date.
    time = zone_ ? zone_->time_of(time) : time - Int128{offset_} * kSecond;
  }
  time += civil->fraction;
  return is_event_time(time) ? std::optional(static_cast<Time>(time)) : std::nullopt;
}

std::string TimeParser::objection(std::string_view text) const {
  constexpr std::string_view kRange = "is outside the years 1678 to 2261";
  if (const auto civil = parse_civil(text)) {
    return std::string(seconds_of(*civil) ? kRange : "is not a date and time that exists");
  }
  if (!format_.empty()) return "does not match --time-format " + cite(format_);
  if (scale_decimal(text, 1)) {
    if (!unit_) return "is a time in no evident unit; give --time-unit s, ms, us or ns, or --time-format";
    return std::string(kRange) + " when read in " + std::string(name_of_time_unit(*unit_));
  }
  if (has_year_last(text)) {
    return "may have the day or the month first; say which with --time-format, such as "
           "'%d/%m/%Y %H:%M:%S'";
  }
  return "is not a time in a known form; describe it with --time-format";
}

std::optional<CivilTime> TimeParser::parse_civil(std::string_view text) const {
  if (format_.empty()) return parse_usual_time(text);
  return parse_formatted_time(text, format_);
}

std::optional<Time> TimeParser::parse_number(std::string_view text) const {
  const auto unit = unit_ ? unit_ : evident_unit(text);
  const auto time = unit ? scale_decimal(text, *unit) : std::nullopt;
  return time && is_event_time(*time) ? time : std::nullopt;
}

}  // namespace weir::detail
