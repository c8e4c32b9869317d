#include "io/time/time_parser.hpp"

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"
#include "io/time/civil.hpp"
#include "io/time/epoch.hpp"
#include "io/time/format_advice.hpp"
#include "io/time/zones.hpp"

namespace weir::detail {
namespace {

/// Such as EST or IST. Several are used in more than one place, so they count only beside --time-zone.
bool is_abbreviation(std::string_view zone) { return zone.find('/') == std::string_view::npos; }

/// Null if there is none. Rows mostly name the same, and `find_zone` takes a lock.
const Zone* zone_named(std::string_view name) {
  thread_local std::string last_name;
  thread_local const Zone* last = nullptr;  // Zones are kept for good.
  if (name != last_name) {
    last = find_zone(name).get();
    last_name = name;
  }
  return last;
}

std::string advice_on_form(std::string_view text) {
  const std::vector<std::string> formats = formats_that_read(text);
  if (formats.empty()) return "is not a time in a known form; describe it with --time-format";
  if (formats.size() == 1)
    return "is not a time in a known form; read it with " + time_format_option(formats[0]);
  return "may have the day or the month first; say which with " + time_format_option(formats[0]) + " or " +
         time_format_option(formats[1]);
}

}  // namespace

TimeParser::TimeParser(const TimeOptions& options)
    : unit_(options.unit), format_(options.format), has_zone_(!options.zone.empty()) {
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
    const std::optional<Int128> local = local_time(time, civil->zone);
    if (!local) return std::nullopt;
    time = *local;
  }
  time += civil->fraction;
  return is_event_time(time) ? std::optional(static_cast<Time>(time)) : std::nullopt;
}

std::optional<Int128> TimeParser::local_time(Int128 reading, std::string_view zone_name) const {
  if (!zone_name.empty()) [[unlikely]] {
    if (!is_abbreviation(zone_name)) {
      const Zone* named = zone_named(zone_name);
      return named != nullptr ? std::optional(time_in(*named, reading)) : std::nullopt;
    }
    if (!has_zone_) return std::nullopt;
  }
  return zone_ ? time_in(*zone_, reading) : reading - Int128{offset_} * kSecond;
}

Int128 TimeParser::time_in(const Zone& zone, Int128 reading) const noexcept {
  const Int128 time = zone.time_of(reading);
  const Time later_offset = zone.offset_at(saturate(time + kDay));
  if (reading - later_offset > time && zone.offset_at(saturate(reading - later_offset)) == later_offset) {
    // Relaxed, since nothing else is read on the strength of it.
    Time earliest = repeated_->load(std::memory_order::relaxed);
    while (reading < earliest &&
           !repeated_->compare_exchange_weak(earliest, saturate(reading), std::memory_order::relaxed)) {
    }
  }
  return time;
}

Time TimeParser::in_zone(Time reading) const { return saturate(local_time(reading, {}).value_or(reading)); }

std::optional<Time> TimeParser::repeated_reading() const noexcept {
  const Time earliest = repeated_->load(std::memory_order::relaxed);
  return earliest == kNever ? std::nullopt : std::optional(earliest);
}

std::string TimeParser::objection(std::string_view text) const {
  constexpr std::string_view kRange = "is outside the years 1678 to 2261";
  if (const auto civil = parse_civil(text)) {
    if (!seconds_of(*civil)) return "is not a date and time that exists";
    if (civil->zone.empty() || local_time(0, civil->zone)) return std::string(kRange);
    if (!is_abbreviation(civil->zone)) return "names a zone that is not known";
    return "has only an abbreviation for its zone; name that with --time-zone, such as America/New_York";
  }
  if (!format_.empty()) return "does not match --time-format " + cite(format_);
  if (scale_decimal(text, 1)) {
    if (!unit_) return "is a time in no evident unit; " + advice_on_digits(text);
    return std::string(kRange) + " when read in " + std::string(name_of_time_unit(*unit_));
  }
  return advice_on_form(text);
}

std::optional<CivilTime> TimeParser::parse_civil(std::string_view text) const {
  std::optional<CivilTime> time =
      format_.empty() ? parse_usual_time(text) : parse_formatted_time(text, format_);
  if (!time && format_.empty()) time = parse_rare_time(text);
  return time;
}

std::optional<Time> TimeParser::parse_number(std::string_view text) const {
  const auto unit = unit_ ? unit_ : evident_unit(text);
  const auto time = unit ? scale_decimal(text, *unit) : std::nullopt;
  return time && is_event_time(*time) ? time : std::nullopt;
}

}  // namespace weir::detail
