#include "query/check/buckets.hpp"

#include "io/bytes/ascii.hpp"
#include "io/time/civil.hpp"
#include "io/time/zones.hpp"
#include "query/check/checker.hpp"
#include "query/expression/kernels/times.hpp"
#include "query/expression/scalars.hpp"
#include "query/parse/intervals.hpp"
#include "weir/query/error.hpp"

namespace weir::detail {
namespace {

constexpr Time kFirstMondayOf2000 = 946'857'600'000'000'000;
constexpr Time kJanuaryOf2000 = 360;

Interval width_of_unit(const Syntax& unit) {
  constexpr const char* kRule = "expected a unit, such as 'minute', 'day', 'week' or 'month'";
  if (unit.kind != Syntax::Kind::text || unit.text.find_first_of("0123456789") != std::string::npos)
    unit.place.fail(kRule);
  try {
    return length_given({Syntax::Kind::text, "1 " + unit.text, unit.place});
  } catch (const QueryError&) {
    unit.place.fail(kRule);  // Its advice would be to write a number.
  }
}

/// Text after the time is an offset if it starts as a duration does, and otherwise a zone.
bool is_meant_as_zone(const Syntax& arg) {
  if (arg.kind != Syntax::Kind::text) return false;
  const std::string_view text = trimmed(arg.text);
  return parse_offset(text) || text.find_first_of("0123456789") != text.find_first_not_of("+-.") ||
         text.empty();
}

}  // namespace

Interval length_given(const Syntax& given) {
  if (given.kind == Syntax::Kind::text) return length_given(interval_in_text(given));
  if (given.kind == Syntax::Kind::months) return {given.span, 0};
  if (given.kind != Syntax::Kind::duration)
    given.place.fail("expected a duration, such as INTERVAL '5' SECOND");
  return {0, given.span};
}

Time span_given(const Syntax& given) {
  const Interval length = length_given(given);
  if (length.months != 0) given.place.fail(kMonthsVary);
  return length.span;
}

Interval offset_given(const Syntax& given, Interval size) {
  const Interval offset = length_given(given);
  if (offset.months != 0 && size.months == 0)
    given.place.fail("only a window of months, quarters or years can be offset by months");
  return offset;
}

std::shared_ptr<const Zone> zone_given(const Syntax* name) {
  if (name == nullptr) return find_zone("UTC");
  if (name->kind != Syntax::Kind::text)
    name->place.fail("expected a time zone in quotes, such as 'America/New_York'");
  auto zone = find_zone(name->text);
  if (!zone) name->place.fail(in_quotes(name->text) + kNotAZone);
  return zone;
}

std::shared_ptr<const Calendar> Bucket::calendar() const {
  if (zone == nullptr && width.months == 0) return nullptr;
  return std::make_shared<const Calendar>(zone_given(zone), width, width, origin, false);
}

Bucket bucket_of(const Syntax& call) {
  const bool truncates = call.text == "date_trunc";
  const std::vector<Syntax>& args = call.args;
  const std::size_t most = truncates ? 3 : 4;
  if (args.size() < 2 || args.size() > most) {
    call.place.fail(truncates
                        ? "date_trunc takes a unit, a time and perhaps a zone, as in date_trunc('minute', ts)"
                        : "time_bucket takes a width, a time and perhaps an offset and a zone, as in "
                          "time_bucket(INTERVAL '5' SECOND, ts)");
  }
  const bool has_zone = args.size() == most || (args.size() == 3 && is_meant_as_zone(args[2]));
  const Interval width = truncates ? width_of_unit(args[0]) : length_given(args[0]);
  if (width.months <= 0 && width.span <= 0) args[0].place.fail("a bucket's width must be more than zero");
  Interval origin = args.size() == (has_zone ? 4 : 3) ? offset_given(args[2], width) : Interval{};
  if (width.months != 0) {
    origin.months += kJanuaryOf2000;
  } else {
    const Int128 first = Int128{kFirstMondayOf2000} + origin.span;
    const Time period = has_zone ? std::max(width.span, kDay) : width.span;
    origin.span = static_cast<Time>(first - align_down(first, period, 0));
  }
  if (has_zone) static_cast<void>(zone_given(&args.back()));
  return {width, origin, args[1], has_zone ? &args.back() : nullptr};
}

Expression ExpressionChecker::bucket(const Syntax& syntax, Names& names) const {
  const auto [width, origin, time, zone] = bucket_of(syntax);
  std::vector<Expression> args{as_timestamp(check(time, names))};
  if (zone != nullptr || width.months != 0) {
    const std::string code =
        expr::kernels::CalendarBuckets::code_for(width, origin, zone != nullptr ? zone->text : "UTC");
    args.push_back({.type = Type::text, .detail = constants_.add(code), .place = syntax.place});
  } else {
    for (const Time span : {width.span, origin.span})
      args.push_back({.type = Type::timestamp, .detail = word_of(span), .place = syntax.place});
  }
  return make(*expr::find_operator("bucket"), Type::timestamp, std::move(args), syntax.place);
}

}  // namespace weir::detail
