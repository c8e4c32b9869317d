// Times in the text of a query that name no zone, where the input's are not in UTC.
#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "io/time/time_parser.hpp"
#include "query/check/checker.hpp"
#include "query/expression/scalars.hpp"

namespace weir::detail {
namespace {

bool takes_part_of_day(const Syntax& syntax) { return syntax.is("date of") || syntax.is("time of"); }

/// Such as `DATE '2024-03-25'`.
bool is_typed_literal(const Syntax& syntax) {
  return takes_part_of_day(syntax) && syntax.args[0].kind == Syntax::Kind::cast &&
         syntax.args[0].args[0].kind == Syntax::Kind::text;
}

/// Whether it comes from what a clock or a calendar shows, which is counted as if it were in UTC.
bool is_from_wall_clock(const Syntax& syntax) {
  return syntax.is("at time zone") || (takes_part_of_day(syntax) && !is_typed_literal(syntax)) ||
         std::ranges::any_of(syntax.args, is_from_wall_clock);
}

}  // namespace

std::optional<Expression> ExpressionChecker::on_wall_clock(const Syntax& syntax, Names& names) const {
  const bool joins_conditions = syntax.is("and") || syntax.is("or") || syntax.is("not") || syntax.is("case");
  if (!dialect_.local_times || joins_conditions) return std::nullopt;
  if (!is_typed_literal(syntax) && std::ranges::none_of(syntax.args, is_from_wall_clock)) return std::nullopt;
  Dialect in_utc = dialect_;
  in_utc.local_times.reset();
  Expression value = ExpressionChecker(in_utc, constants_).operation(syntax, names);
  if (is_typed_literal(syntax) && syntax.is("date of") && !value.nullable)
    value.detail = word_of(dialect_.local_times->in_zone(integer_of(value.detail)));
  return value;
}

void ExpressionChecker::read_as_local_time(Expression& value) const {
  if (!dialect_.local_times || value.code != Code::constant || value.type != Type::text || value.nullable)
    return;
  if (const std::optional<Time> time = dialect_.local_times->parse(trimmed(text_of(value.detail)))) {
    value.type = Type::timestamp;
    value.detail = word_of(*time);
  }
}

void ExpressionChecker::note_utc_clock(const expr::Scalar& scalar, const Expression& time,
                                       const Excerpt& place) const {
  constexpr std::string_view kAlikeInAnyZone[] = {"epoch_ns", "second"};
  const bool is_from_text = time.args.size() == 1 && time.args[0].type == Type::text;
  if (dialect_.on_utc_use && time.code != Code::constant && !is_from_text &&
      std::ranges::count(kAlikeInAnyZone, scalar.name) == 0)
    dialect_.on_utc_use(place, UtcUse::shows_clock);
}

}  // namespace weir::detail
