// Keeps decimals exact where they meet each other, longs and literals.
#include <algorithm>

#include "io/bytes/numeral.hpp"
#include "query/check/checker.hpp"
#include "query/expression/scalars.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {
namespace {

bool is_call_of(const Expression& e, const expr::Scalar& scalar) {
  return e.code == Code::call && std::ranges::count(scalar.kernels, e.kernel) != 0;
}

/// Whether it has the same units in 64 bits at that scale, or is a constant that can be given them.
bool is_narrow_at(const Expression& e, int scale) {
  if (e.code != Code::constant) return !e.type.may_point() && e.type.scale == scale;
  const auto units = rescaled(units_of(e.type, e.detail), e.type.scale, scale);
  return units && fits_64_bits(*units);
}

}  // namespace

std::optional<Expression> ExpressionChecker::exact_literal(const Syntax& number) const {
  const auto numeral = Numeral::of(number.text);
  if (!numeral || std::ssize(numeral->fraction) > kWideDigits) return std::nullopt;
  const int scale = static_cast<int>(numeral->fraction.size());
  const auto units = numeral->units(scale);
  // An exponent or a suffix asks for a double.
  if (!units || number.place.text().find_first_of("eEdDfF") != std::string_view::npos) return std::nullopt;
  const Type type =
      fits_64_bits(*units) && scale <= kNarrowDigits ? Type::decimal(scale) : Type::wide_decimal(scale);
  return Expression{
      .type = type, .detail = word_for_units(type, *units, constants_).value(), .place = number.place};
}

std::optional<Expression> ExpressionChecker::as_exact(const Expression& value) const {
  if (value.is_null_constant()) return Expression{.nullable = true, .place = value.place};
  if (value.type != Type::real) return value;
  if (value.is_cast) return std::nullopt;
  if (value.code == Code::constant) return value.unfolded ? as_exact(*value.unfolded) : std::nullopt;
  if (is_call_of(value, *expr::find_operator("convert")) && value.args[0].type == Type::integer)
    return value.args[0];
  for (const char* name : {"+", "-", "*", "negate"}) {
    const expr::Scalar& scalar = *expr::find_operator(name);
    if (!is_call_of(value, scalar)) continue;
    std::vector<Expression> args;
    for (const Expression& arg : value.args) {
      std::optional<Expression> exact = as_exact(arg);
      if (!exact) return std::nullopt;
      args.push_back(std::move(*exact));
    }
    return apply(scalar, std::move(args), name, value.place);
  }
  if (value.code != Code::choose && value.code != Code::choose_by_value && value.code != Code::coalesce)
    return std::nullopt;
  std::vector<Expression> args = value.args;
  const Operands results = results_among(value.code, args);
  for (Expression* result : results) {
    std::optional<Expression> exact = as_exact(*result);
    if (!exact) return std::nullopt;
    *result = std::move(*exact);
  }
  const Type type = unify(results);
  return make(value.code, type, std::move(args), value.place, value.detail);
}

bool ExpressionChecker::make_exact(const Operands& operands) const {
  if (std::ranges::none_of(operands, [](const Expression* e) { return e->type.is_decimal(); })) return false;
  std::vector<std::pair<Expression*, Expression>> changes;
  for (Expression* operand : operands) {
    if (operand->type.is_decimal() || (operand->type == Type::integer)) continue;
    std::optional<Expression> exact = as_exact(*operand);
    if (!exact) return false;
    changes.emplace_back(operand, std::move(*exact));
  }
  for (auto& [operand, exact] : changes) *operand = std::move(exact);
  return true;
}

Type ExpressionChecker::unify_exact(const Operands& operands, Meeting meeting) const {
  int scale = 0;
  for (const Expression* operand : operands) scale = std::max<int>(scale, operand->type.scale);
  const auto scale_for = [&](const Expression* e) {
    return meeting == Meeting::multiplied ? e->type.scale : scale;
  };
  const bool narrow = std::ranges::all_of(operands, [&](const Expression* e) {
    return scale_for(e) <= kNarrowDigits && is_narrow_at(*e, scale_for(e));
  });
  for (Expression* operand : operands) {
    const Type type = narrow ? Type::decimal(scale_for(operand)) : Type::wide_decimal(scale_for(operand));
    if (narrow && meeting == Meeting::multiplied && operand->type == Type::integer) continue;
    const bool may_overflow = operand->type.may_point() || type.scale - operand->type.scale > kNarrowDigits;
    if (meeting == Meeting::compared && !narrow && may_overflow && operand->type != type) {
      const Excerpt place = operand->place;
      *operand = make(*expr::find_operator("widen to compare"), type, just(std::move(*operand)), place);
    } else {
      *operand = converted(std::move(*operand), type);
    }
  }
  return operands.front()->type;
}

}  // namespace weir::detail
