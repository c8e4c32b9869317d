#include "query/check/buckets.hpp"

#include "query/check/checker.hpp"
#include "query/expression/scalars.hpp"
#include "query/parse/tokens.hpp"

namespace weir::detail {
namespace {

constexpr Time kFirstMondayOf2000 = 946'857'600'000'000'000;

Time width_of_unit(const Syntax& unit) {
  if (unit.kind != Syntax::Kind::text || unit.text.find_first_of("0123456789") != std::string::npos)
    unit.place.fail("expected a unit, such as 'minute'");
  return span_in_text({Syntax::Kind::text, "1 " + unit.text, unit.place});
}

}  // namespace

Time span_given(const Syntax& given) {
  if (given.kind == Syntax::Kind::text) return span_in_text(given);
  if (given.kind != Syntax::Kind::duration)
    given.place.fail("expected a duration, such as INTERVAL '5' SECOND");
  return given.span;
}

Bucket bucket_of(const Syntax& call) {
  const bool truncates = call.text == "date_trunc";
  const std::vector<Syntax>& args = call.args;
  if (args.size() > 2 && args.back().kind == Syntax::Kind::text)
    unsupported(args.back().place, "buckets in a time zone");
  if (args.size() < 2 || args.size() > (truncates ? 2 : 3)) {
    call.place.fail(truncates ? "date_trunc takes a unit and a time, as in date_trunc('minute', ts)"
                              : "time_bucket takes a width, a time and perhaps an offset, as in "
                                "time_bucket(INTERVAL '5' SECOND, ts)");
  }
  const Time width = truncates ? width_of_unit(args[0]) : span_given(args[0]);
  if (width <= 0) args[0].place.fail("a bucket's width must be more than zero");
  const Int128 origin = Int128{kFirstMondayOf2000} + (args.size() == 3 ? span_given(args[2]) : 0);
  return {width, static_cast<Time>(origin - align_down(origin, width, 0)), args[1]};
}

Expression ExpressionChecker::bucket(const Syntax& syntax, Names& names) const {
  const auto [width, origin, time] = bucket_of(syntax);
  std::vector<Expression> args{as_timestamp(check(time, names))};
  for (const Time span : {width, origin})
    args.push_back({.type = Type::timestamp, .detail = word_of(span), .place = syntax.place});
  return make(*expr::find_operator("bucket"), Type::timestamp, std::move(args), syntax.place);
}

}  // namespace weir::detail
