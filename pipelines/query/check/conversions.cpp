// Casts, and the conversions that values get where they meet.
#include <algorithm>
#include <utility>

#include "io/time/epoch.hpp"
#include "query/check/checker.hpp"
#include "query/expression/scalars.hpp"
#include "weir/base/units.hpp"

namespace weir::detail {
namespace {

constexpr std::pair<std::string_view, Type> kTypeNames[] = {
    {"long", Type::integer},    {"bigint", Type::integer},     {"int", Type::integer},
    {"integer", Type::integer}, {"smallint", Type::integer},   {"tinyint", Type::integer},
    {"double", Type::real},     {"float", Type::real},         {"real", Type::real},
    {"string", Type::text},     {"varchar", Type::text},       {"bool", Type::boolean},
    {"boolean", Type::boolean}, {"timestamp", Type::timestamp}};

/// The row of the table of scalars for a conversion that needs no unit of time.
const expr::Scalar& conversion_for(Type from, Type to) {
  if (from.is_decimal() && to == Type::real) return *expr::find_operator("decimal to double");
  const bool widens = from.is_number() && from.storage() == Storage::integer &&
                      to.storage() == Storage::wide && to.scale >= from.scale &&
                      to.scale - from.scale <= kNarrowDigits;
  return *expr::find_operator(widens ? "widen" : "convert");
}

}  // namespace

Expression ExpressionChecker::as_mark(Expression value, bool descending) const {
  const Excerpt place = value.place;
  if (value.type == Type::text) place.fail("this order needs a time or a number, but " + described(value));
  if (const Type type = value.type; type.storage() == Storage::wide)
    return descending ? make(*expr::find_operator("negate"), type, just(std::move(value)), place) : value;
  if (value.type == Type::real)
    value = make(*expr::find_operator("mark"), Type::integer, just(std::move(value)), place);
  return descending ? make(*expr::find_operator("reverse"), Type::integer, just(std::move(value)), place)
                    : value;
}

std::optional<Time> ExpressionChecker::span_of(const Syntax& syntax) const {
  if (syntax.kind == Syntax::Kind::duration) return syntax.span;
  if (syntax.kind != Syntax::Kind::integer && syntax.kind != Syntax::Kind::real) return std::nullopt;
  return scale_decimal(syntax.text, time_unit(syntax.place));
}

Type ExpressionChecker::type_named(const Syntax& cast, Names& names) const {
  std::vector<Expression> sizes;
  for (const Syntax& size : std::span(cast.args).subspan(1)) sizes.push_back(check(size, names));
  for (const auto& [name, type] : kTypeNames) {
    if (name == cast.text) return type;
  }
  if (cast.text != "decimal" && cast.text != "numeric") {
    cast.place.fail(
        "unknown type " + in_quotes(cast.text) +
        suggest(cast.text, {"long", "double", "decimal", "string", "bool", "timestamp"}, "types"));
  }
  if (sizes.size() != 2) return Type::wide_decimal(0);
  const Expression& scale = sizes[1];
  if (scale.code != Code::constant || scale.nullable || scale.type != Type::integer ||
      scale.detail > kWideDigits)
    scale.place.fail("a scale is a whole number from 0 to 38");
  return Type::wide_decimal(static_cast<int>(scale.detail));
}

Expression ExpressionChecker::cast(const Syntax& syntax, Names& names) const {
  const Type type = type_named(syntax, names);
  const Syntax& given = syntax.args[0];
  // A literal keeps the digits that a double or a long would not.
  const bool is_literal = given.kind == Syntax::Kind::real || given.kind == Syntax::Kind::integer;
  std::optional<Expression> exact = type.is_decimal() && is_literal ? exact_literal(given) : std::nullopt;
  Expression value = exact ? std::move(*exact) : check(given, names);
  if (value.type != type && (!type.is_decimal() || value.type != Type::decimal(type.scale))) {
    value.place = syntax.place;
    if (type == Type::timestamp) read_as_local_time(value);
    if (type == Type::timestamp && value.type == Type::text && value.code != Code::constant &&
        dialect_.on_utc_use)
      dialect_.on_utc_use(syntax.place, UtcUse::reads_text);
    const bool needs_unit =
        value.type == Type::timestamp || (type == Type::timestamp && value.type != Type::text);
    value = syntax.tries && !needs_unit
                ? make(*expr::find_operator("try"), type, just(std::move(value)), syntax.place)
                : converted(std::move(value), type);
  }
  value.is_cast = true;
  return value;
}

Expression ExpressionChecker::converted(Expression value, Type type) const {
  const Excerpt place = value.place;
  if (value.is_null_constant()) value.type = type;
  if (type == Type::timestamp) read_as_local_time(value);
  if (value.type == type) return value;
  if (value.type == Type::timestamp && type.is_decimal()) {
    // Its nanoseconds are the units of a decimal already.
    Expression count = with_unit("to units", Type::integer, std::move(value), 1);
    count.type =
        Type::decimal(static_cast<int>(std::ranges::find(kTenToThe, time_unit(place)) - kTenToThe.begin()));
    return converted(std::move(count), type);
  }
  if (value.type == Type::timestamp && type.is_number())
    return with_unit("to units", type, std::move(value), time_unit(place));
  if (type == Type::timestamp && value.type.is_number()) {
    const char* conversion = value.type.is_decimal() ? "decimal to time" : "from units";
    return with_unit(conversion, type, std::move(value), time_unit(place));
  }
  if ((type == Type::timestamp && value.type == Type::boolean) ||
      (type == Type::boolean && value.type == Type::timestamp)) {
    place.fail("a bool and a timestamp cannot be converted to each other");
  }
  const expr::Scalar& conversion = conversion_for(value.type, type);
  return make(conversion, type, just(std::move(value)), place);
}

Expression ExpressionChecker::with_unit(std::string_view conversion, Type type, Expression value,
                                        Time unit) const {
  const Excerpt place = value.place;
  std::vector<Expression> args = just(std::move(value));
  args.push_back({.detail = word_of(unit), .place = place});
  return make(*expr::find_operator(conversion), type, std::move(args), place);
}

Expression ExpressionChecker::as_number(Expression value, std::string_view user) const {
  if (value.type == Type::timestamp)
    return converted(std::move(value), dialect_.fractional_times ? Type::real : Type::integer);
  if (!value.type.is_number()) {
    value.place.fail(std::string(user) + " needs a number, but " + described(value) +
                     "; CAST can convert it");
  }
  return value;
}

Expression ExpressionChecker::as_real(Expression value, std::string_view user) const {
  return converted(value.type == Type::timestamp ? std::move(value) : as_number(std::move(value), user),
                   Type::real);
}

Expression ExpressionChecker::as_timestamp(Expression value) const {
  if (value.type == Type::boolean || (value.type == Type::text && value.code != Code::constant)) {
    value.place.fail("this must be a timestamp or a number, but " + described(value));
  }
  return converted(std::move(value), Type::timestamp);
}

Type ExpressionChecker::unify(const Operands& operands, Meeting meeting) const {
  const auto has = [&](Type type) {
    return std::ranges::any_of(
        operands, [&](const Expression* e) { return e->type == type && !e->is_null_constant(); });
  };
  const bool times = has(Type::timestamp);
  const bool numbers = std::ranges::any_of(
      operands, [](const Expression* e) { return e->type.is_number() && !e->is_null_constant(); });
  const Expression* first = nullptr;
  for (Expression* operand : operands) {
    if (operand->is_null_constant()) continue;
    if (times && operand->type == Type::text && operand->code == Code::constant)
      *operand = as_timestamp(std::move(*operand));
    if (numbers && operand->type == Type::timestamp) *operand = as_number(std::move(*operand), "");
    if (first == nullptr) first = operand;
    if (operand->type != first->type && !(operand->type.is_number() && first->type.is_number())) {
      operand->place.fail(described(*first) + " and " + described(*operand) +
                          ", and those do not mix; CAST can convert one");
    }
  }
  if (first != nullptr && first->type.is_number() && make_exact(operands))
    return unify_exact(operands, meeting);
  const Type type = has(Type::real) ? Type::real : first != nullptr ? first->type : operands.front()->type;
  for (Expression* operand : operands) *operand = converted(std::move(*operand), type);
  return type;
}

Time ExpressionChecker::time_unit(const Excerpt& place) const {
  if (!dialect_.time_unit) place.fail("the unit of this time is not known; give --time-unit");
  return *dialect_.time_unit;
}

}  // namespace weir::detail
