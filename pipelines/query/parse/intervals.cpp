#include "query/parse/intervals.hpp"

#include <algorithm>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/time/epoch.hpp"
#include "weir/windows/zone.hpp"

namespace weir::detail {

std::optional<IntervalUnit> unit_of(const Token& token) {
  constexpr Time kMinute = 60 * kSecond;
  constexpr std::pair<std::string_view, Time> kMonths[] = {{"year", 12}, {"quarter", 3}, {"month", 1}};
  constexpr std::pair<std::string_view, Time> kUnits[] = {
      {"week", 7 * kDay},  {"day", kDay},         {"hour", 60 * kMinute}, {"minute", kMinute},
      {"min", kMinute},    {"second", kSecond},   {"sec", kSecond},       {"millisecond", 1'000'000},
      {"msec", 1'000'000}, {"microsecond", 1000}, {"usec", 1000},         {"nanosecond", 1},
      {"nsec", 1}};
  if (const auto* unit = std::ranges::find(kTimeUnits, token.key, &TimeUnit::name);
      unit != kTimeUnits.end()) {
    return IntervalUnit{Syntax::Kind::duration, unit->nanoseconds};
  }
  std::string_view singular = token.key;
  if (singular.ends_with('s')) singular.remove_suffix(1);
  for (const auto& [name, months] : kMonths) {
    if (singular == name) return IntervalUnit{Syntax::Kind::months, months};
  }
  for (const auto& [name, span] : kUnits) {
    if (singular == name) return IntervalUnit{Syntax::Kind::duration, span};
  }
  return std::nullopt;
}

void add_to_interval(Syntax& interval, const Token& amount, IntervalUnit unit) {
  const bool in_months = unit.kind == Syntax::Kind::months;
  if (interval.kind != Syntax::Kind::null && interval.kind != unit.kind)
    amount.place.fail("months and years do not mix with shorter units; give those as an offset");
  // Months are scaled as seconds are, so that a fraction shows.
  const std::optional<Time> part = scale_decimal(amount.value, unit.count * (in_months ? kSecond : 1));
  if (!part) amount.place.fail("expected a number, such as '5' or '0.25'");
  const Int128 sum = Int128{interval.span} + *part / (in_months ? kSecond : 1);
  const Time limit = in_months ? Time{292} * 12 : kNever;
  if (is_end_of_time(*part) || sum >= limit || sum <= -limit)
    amount.place.fail("a duration must be under 292 years");
  if (in_months && *part % kSecond != 0) amount.place.fail("a number of months must be whole");
  interval.kind = unit.kind;
  interval.span = static_cast<Time>(sum);
}

Time span_in_text(const Syntax& text) {
  const Syntax interval = interval_in_text(text);
  if (interval.kind == Syntax::Kind::months) text.place.fail(kMonthsVary);
  return interval.span;
}

Syntax interval_in_text(const Syntax& text) {
  std::string_view rest = text.text;
  const auto take = [&](auto belongs) {
    rest = trimmed(rest);
    const std::string_view part = rest.substr(0, std::ranges::find_if_not(rest, belongs) - rest.begin());
    rest = trimmed(rest.substr(part.size()));
    return Token{Token::Kind::text, std::string(part), lowered(part), text.place};
  };
  Syntax interval{.place = text.place};
  do {
    const Token amount = take([](char c) { return is_digit(c) || c == '.' || c == '-'; });
    const Token name = take(is_letter);
    const std::optional<IntervalUnit> unit =
        name.key == "m"   ? IntervalUnit{Syntax::Kind::duration, 60 * kSecond}
        : name.key == "h" ? IntervalUnit{Syntax::Kind::duration, 3600 * kSecond}
                          : unit_of(name);
    if (!unit) text.place.fail("expected a duration, such as '1 minute' or '500 milliseconds'");
    add_to_interval(interval, amount, *unit);
  } while (!rest.empty());
  return interval;
}

}  // namespace weir::detail
