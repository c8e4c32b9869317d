#include "query/expression/kernels/times.hpp"

#include <array>
#include <chrono>

#include "io/bytes/ascii.hpp"
#include "io/time/zones.hpp"
#include "query/expression/kernels/conversion.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail::expr::kernels {
namespace {

using WidthAndOrigin = std::array<Interval, 2>;

std::chrono::sys_days midnight_before(Time time) {
  return std::chrono::sys_days{std::chrono::days{time / kDay - (time % kDay < 0 ? 1 : 0)}};
}

std::chrono::year_month_day date_at(Time time) { return {midnight_before(time)}; }

std::int64_t days_into_year(std::chrono::sys_days day) {
  return (day - std::chrono::sys_days{std::chrono::year_month_day{day}.year() / 1 / 1}).count();
}

/// An ISO week belongs to the year that has its Thursday.
std::chrono::sys_days thursday_near(Time time) {
  return midnight_before(time) + std::chrono::days{4 - iso_weekday_of(time)};
}

constexpr std::pair<std::string_view, std::int64_t (*)(Time)> kTimeParts[] = {
    {"year", year_of},
    {"quarter", [](Time time) { return (month_of(time) + 2) / 3; }},
    {"month", month_of},
    {"week", iso_week_of},
    {"day", day_of},
    {"hour", hour_of},
    {"minute", minute_of},
    {"second", second_of},
    {"millisecond", [](Time time) { return time_of_day(time) % (60 * kSecond) / 1'000'000; }},
    {"microsecond", [](Time time) { return time_of_day(time) % (60 * kSecond) / 1'000; }},
    {"dow", weekday_of},
    {"isodow", iso_weekday_of},
    {"doy", day_of_year},
    {"isoyear", iso_year_of}};

}  // namespace

std::string CalendarBuckets::code_for(Interval width, Interval origin, std::string_view zone) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(WidthAndOrigin)>>(WidthAndOrigin{width, origin});
  return std::string(bytes.begin(), bytes.end()).append(zone);
}

std::optional<CalendarBuckets> CalendarBuckets::from(String code) {
  std::array<char, sizeof(WidthAndOrigin)> bytes{};
  WEIR_ASSERT(code.view().size() > bytes.size());
  code.view().copy(bytes.data(), bytes.size());
  const auto [width, origin] = std::bit_cast<WidthAndOrigin>(bytes);
  return CalendarBuckets{{find_zone(code.view().substr(bytes.size())), width, width, origin, false}};
}

Time calendar_bucket_start(Time time, const CalendarBuckets& buckets) {
  return saturate(buckets.calendar.slice_at(time).start);
}

std::optional<NamedZone> NamedZone::from(String name) {
  NamedZone named{find_zone(name.view())};
  if (!named.zone) throw EvaluationError(in_quotes(name.view()) + kNotAZone);
  return named;
}

Time wall_clock(Call call, Time time, const NamedZone& named) {
  const Time reading = plus(time, named.zone->offset_at(time));
  if (is_end_of_time(reading)) fail_at(call.site(), " is outside the years 1678 to 2261");
  return reading;
}

double epoch_seconds(String /*part*/, Time time) { return time_to_real(time, kSecond); }

std::int64_t year_of(Time time) { return static_cast<int>(date_at(time).year()); }
std::int64_t month_of(Time time) { return static_cast<unsigned>(date_at(time).month()); }
std::int64_t day_of(Time time) { return static_cast<unsigned>(date_at(time).day()); }
std::int64_t day_of_year(Time time) { return days_into_year(midnight_before(time)) + 1; }
std::int64_t weekday_of(Time time) { return std::chrono::weekday{midnight_before(time)}.c_encoding(); }
std::int64_t iso_weekday_of(Time time) { return std::chrono::weekday{midnight_before(time)}.iso_encoding(); }
std::int64_t iso_week_of(Time time) { return days_into_year(thursday_near(time)) / 7 + 1; }

std::int64_t iso_year_of(Time time) {
  return static_cast<int>(std::chrono::year_month_day{thursday_near(time)}.year());
}

std::optional<TimePart> TimePart::from(String name) {
  const std::string wanted = lowered(name.view());
  std::vector<std::string> names{"epoch"};
  for (const auto& [known, of] : kTimeParts) {
    if (wanted == known || wanted == std::string(known) + "s") return TimePart{of};
    names.emplace_back(known);
  }
  throw EvaluationError("a time has no part " + in_quotes(name.view()) + suggest(wanted, names, "parts"));
}

}  // namespace weir::detail::expr::kernels
