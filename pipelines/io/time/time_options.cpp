#include "io/time/time_options.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"
#include "io/time/epoch.hpp"
#include "io/time/time_parser.hpp"

namespace weir::detail {
namespace {

constexpr std::array<TimeUnit, 4> kLongUnits{
    {{"m", 60 * kSecond}, {"min", 60 * kSecond}, {"h", 3'600 * kSecond}, {"d", 86'400 * kSecond}}};

[[noreturn]] void refuse(std::string_view option, std::string_view text, std::string_view objection) {
  throw OptionError(std::string(option) + ": " + cite(text) + " " + std::string(objection));
}

std::optional<Time> find_unit(const std::array<TimeUnit, 4>& units, std::string_view name) {
  const auto* unit = std::ranges::find(units, name, &TimeUnit::name);
  return unit == units.end() ? std::nullopt : std::optional(unit->nanoseconds);
}

/// Takes the leading characters that `belongs` accepts, and the spaces after them.
std::string_view take_while(std::string_view& text, bool (*belongs)(char)) {
  const std::string_view taken = text.substr(0, std::ranges::find_if_not(text, belongs) - text.begin());
  text = trimmed(text.substr(taken.size()));
  return taken;
}

}  // namespace

Time parse_time_unit(std::string_view text, std::string_view option) {
  if (const auto unit = find_unit(kTimeUnits, text)) return *unit;
  refuse(option, text, "is not a unit; use s, ms, us or ns");
}

Time parse_duration(std::string_view text, std::string_view option) {
  std::string_view rest = trimmed(text);
  if (rest == "0") return 0;
  Time total = 0;
  do {
    const std::string_view count = take_while(rest, [](char c) { return is_digit(c) || c == '.'; });
    const std::string_view name = take_while(rest, is_letter);
    auto unit = find_unit(kTimeUnits, name);
    if (!unit) unit = find_unit(kLongUnits, name);
    const auto part = unit ? scale_decimal(count, *unit) : std::nullopt;
    if (!part) refuse(option, text, "is not a duration such as 5s; the units are ns, us, ms, s, m, h and d");
    total = plus(total, *part);
  } while (!rest.empty());
  if (total == kNever) refuse(option, text, "is longer than 292 years");
  return total;
}

std::string duration_text(Time span) {
  constexpr std::pair<Time, const char*> kUnits[] = {
      {3600 * kSecond, "h"}, {60 * kSecond, "m"}, {kSecond, "s"}, {1'000'000, "ms"}, {1'000, "us"}};
  constexpr Time kEnoughToRound = 100;
  if (span == 0) return "0s";
  for (const auto& [unit, name] : kUnits) {
    if (span % unit == 0) return std::to_string(span / unit) + name;
    if (unit <= kSecond && span / unit >= kEnoughToRound) return std::to_string(span / unit + 1) + name;
  }
  return std::to_string(span) + "ns";
}

Time parse_time(std::string_view text, const TimeOptions& options, std::string_view option) {
  const TimeParser as_input(options);
  text = trimmed(text);
  if (const auto time = as_input.parse(text)) return *time;
  if (const auto time = TimeParser({options.unit, {}, options.zone}).parse(text)) return *time;
  refuse(option, text, as_input.objection(text));
}

std::string_view name_of_time_unit(Time unit) {
  const auto* found = std::ranges::find(kTimeUnits, unit, &TimeUnit::nanoseconds);
  return found == kTimeUnits.end() ? "?" : found->name;
}

}  // namespace weir::detail
