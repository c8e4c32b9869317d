#include "query/check/checker.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "query/aggregates/functions.hpp"
#include "query/check/buckets.hpp"
#include "query/check/function_names.hpp"
#include "query/expression/scalars.hpp"
#include "query/parse/tokens.hpp"
#include "weir/base/assert.hpp"
#include "weir/base/units.hpp"

namespace weir::detail {
namespace {

using expr::find_function;
using expr::find_operator;
using expr::Scalar;
using expr::Takes;
using Kind = Syntax::Kind;

constexpr int kNanosecondDigits = 9;

constexpr std::pair<std::string_view, std::string_view> kMissingFunctions[] = {
    {"rollup", "ROLLUP"},
    {"cube", "CUBE"},
    {"prev", "prev"},
    {"prior", "prior"},
    {"window", "the window aggregate"},
    {"tumble", "GROUP BY TUMBLE; use FROM TABLE(TUMBLE(...))"},
    {"hop", "GROUP BY HOP; use FROM TABLE(HOP(...))"},
    {"session", "GROUP BY SESSION; use FROM TABLE(SESSION(...))"}};

Expression constant(Type type, Word value, const Excerpt& place) {
  return {.type = type, .detail = value, .place = place};
}

void require(Expression& value, Type type, const std::string& rule) {
  if (value.is_null_constant()) value.type = type;
  if (value.type != type) value.place.fail(rule + ", but " + described(value));
}

bool may_be_null(const Expression& e) {
  if (e.code == Code::is || (e.code == Code::range && (e.detail & kSqlRange) == 0)) return false;
  if (e.code == Code::coalesce) return std::ranges::all_of(e.args, &Expression::nullable);
  if (e.code == Code::nullif || (e.kernel != nullptr && e.kernel->gives_null)) return true;
  return std::ranges::any_of(e.args, &Expression::nullable);
}

template <class Number>
Word number_of(const Syntax& syntax, const char* limit) {
  Number number{};
  const char* end = syntax.text.data() + syntax.text.size();
  if (std::from_chars(syntax.text.data(), end, number).ec != std::errc{}) syntax.place.fail(limit);
  return word_of(number);
}

/// Some operators have a name that no query shows.
std::string_view spelling_of(std::string_view name) {
  return name == "negate" ? "-" : name == "element" || name == "member" ? "[]" : name;
}

[[noreturn]] void unknown_function(const Syntax& call) {
  const Excerpt name{call.place.query, call.place.begin, call.place.begin + call.text.size()};
  for (const auto& [missing, feature] : kMissingFunctions) {
    if (missing == call.text) unsupported(name, feature);
  }
  if (std::ranges::count(kNeedOver, call.text) != 0)
    call.place.fail(call.text + " needs OVER, as in OVER (PARTITION BY sym ORDER BY ts)");
  name.fail("unknown function " + in_quotes(call.text) + suggest(call.text, function_names(), "functions"));
}

}  // namespace

std::string described(const Expression& value) {
  return value.place.brief() + " is a " + name_of(value.type);
}

std::vector<Expression> just(Expression value) {
  std::vector<Expression> args;
  args.push_back(std::move(value));
  return args;
}

Expression Names::window(const Syntax& call) {
  call.place.fail(
      "OVER cannot be used here; to filter on it use QUALIFY, and for anything else select it in a subquery");
}

bool is_aggregate_call(const Syntax& syntax) {
  if (!syntax.over.empty()) return false;
  if (syntax.kind != Kind::call || ((syntax.text == "min" || syntax.text == "max") && syntax.args.size() > 1))
    return false;
  return find_aggregate(syntax.text) != nullptr;
}

Expression ExpressionChecker::check(const Syntax& syntax, Names& names) const {
  switch (syntax.kind) {
    case Kind::name: return names.column(syntax);
    case Kind::star: syntax.place.fail("* stands only by itself in the select list, or in count(*)");
    case Kind::call:
      if (!syntax.over.empty()) return names.window(syntax);
      return is_aggregate_call(syntax) ? names.aggregate(syntax) : function(syntax, names);
    case Kind::operation: return operation(syntax, names);
    case Kind::cast: return cast(syntax, names);
    case Kind::integer:
    case Kind::real:
    case Kind::text:
    case Kind::boolean:
    case Kind::null:
    case Kind::duration:
    case Kind::months: break;
  }
  return literal(syntax);
}

Expression ExpressionChecker::condition(const Syntax& syntax, Names& names) const {
  Expression value = check(syntax, names);
  require(value, Type::boolean, "a condition must be true or false");
  return value;
}

Expression ExpressionChecker::make(Code code, Type type, std::vector<Expression> args, const Excerpt& place,
                                   Word detail) const {
  return folded({.code = code, .type = type, .detail = detail, .args = std::move(args), .place = place});
}

Expression ExpressionChecker::make(const Scalar& scalar, Type type, std::vector<Expression> args,
                                   const Excerpt& place) const {
  Expression node{.code = scalar.code, .type = type, .args = std::move(args), .place = place};
  try {
    if (node.code == Code::call) expr::bind_kernel(node, scalar);
  } catch (const EvaluationError& error) {
    place.fail(error.what());
  }
  if (scalar.name != "||") return folded(std::move(node));
  node.nullable = may_be_null(node);  // Folding a chain of joins would keep every partial result.
  return node;
}

Expression ExpressionChecker::folded(Expression node) const {
  node.nullable = may_be_null(node);
  if (std::ranges::count(node.args, Code::constant, &Expression::code) != std::ssize(node.args)) return node;
  try {
    const Value value = evaluate(node, {{}, constants_});
    Expression result{.type = node.type, .nullable = value.null, .detail = value.word, .place = node.place};
    if (node.type == Type::real) result.unfolded = std::make_shared<const Expression>(std::move(node));
    return result;
  } catch (const EvaluationError& error) {
    node.place.fail(error.what());
  }
}

Expression ExpressionChecker::literal(const Syntax& syntax) const {
  const Excerpt& place = syntax.place;
  switch (syntax.kind) {
    case Kind::integer:
      return constant(Type::integer, number_of<std::int64_t>(syntax, "this does not fit in 64 bits"), place);
    case Kind::real: {
      Expression value =
          constant(Type::real, number_of<double>(syntax, "this does not fit in a double"), place);
      if (auto exact = exact_literal(syntax))
        value.unfolded = std::make_shared<const Expression>(std::move(*exact));
      return value;
    }
    case Kind::text: return constant(Type::text, constants_.add(syntax.text), place);
    case Kind::boolean: return constant(Type::boolean, syntax.text == "true" ? 1 : 0, place);
    case Kind::duration:
      return with_unit("to units", syntax.span % time_unit(place) == 0 ? Type::integer : Type::real,
                       constant(Type::timestamp, word_of(syntax.span), place), time_unit(place));
    case Kind::months:
      place.fail("months and years have no fixed length, so only a bucket can have them; use days");
    case Kind::null:
    case Kind::name:
    case Kind::star:
    case Kind::call:
    case Kind::operation:
    case Kind::cast: break;
  }
  WEIR_ASSERT(syntax.kind == Kind::null);
  return {.nullable = true, .place = place};
}

std::vector<Expression> ExpressionChecker::check_all(const Syntax& syntax, Names& names) const {
  std::vector<Expression> args;
  args.reserve(syntax.args.size());
  for (const Syntax& arg : syntax.args) args.push_back(check(arg, names));
  return args;
}

Expression ExpressionChecker::apply(const Scalar& scalar, std::vector<Expression> args,
                                    const std::string& user, const Excerpt& place) const {
  Operands alike;
  for (std::size_t i = 0; i < args.size(); ++i) {
    Expression& arg = args[i];
    switch (scalar.signature.takes_at(i)) {
      case Takes::number: arg = as_number(std::move(arg), user); [[fallthrough]];
      case Takes::as_before:
      case Takes::alike: alike.push_back(&arg); break;
      case Takes::real: arg = as_real(std::move(arg), user); break;
      case Takes::digits:
        arg = as_number(std::move(arg), user);
        require(arg, Type::integer, user + " needs a whole number of digits");
        break;
      case Takes::whole:
        arg = as_number(std::move(arg), user);
        require(arg, Type::integer, user + " needs a whole number");
        break;
      case Takes::time:
        arg = as_timestamp(std::move(arg));
        note_utc_clock(scalar, arg, place);
        break;
      case Takes::text: require(arg, Type::text, user + " needs strings"); break;
      case Takes::boolean: require(arg, Type::boolean, user + " needs true or false"); break;
    }
  }
  const bool compares = scalar.signature.gives(args) == Type::boolean;
  if (!alike.empty())
    unify(alike, compares             ? Meeting::compared
                 : scalar.name == "*" ? Meeting::multiplied
                                      : Meeting::as_values);
  const Type type = scalar.signature.gives(args);
  if (type.scale > kWideDigits)
    place.fail("this product has more than 38 digits after the point; round one side first");
  return make(scalar, type, std::move(args), place);
}

Expression ExpressionChecker::operation(const Syntax& syntax, Names& names) const {
  if (std::optional<Expression> reading = on_wall_clock(syntax, names)) return std::move(*reading);
  const std::string& name = syntax.text;
  if (name == "+" || name == "-") return shift(syntax, *find_operator(name), names);
  std::vector<Expression> args = check_all(syntax, names);
  if (name.starts_with("case")) return choice(syntax, std::move(args));
  if (const Scalar* scalar = find_operator(name))
    return apply(*scalar, std::move(args), in_quotes(spelling_of(name)), syntax.place);
  Operands operands;
  for (Expression& arg : args) operands.push_back(&arg);
  unify(operands, Meeting::compared);
  if (!name.starts_with('>')) return range(syntax, std::move(args));
  std::swap(args[0], args[1]);
  return make(*find_operator(name == ">" ? "<" : "<="), Type::boolean, std::move(args), syntax.place);
}

Expression ExpressionChecker::range(const Syntax& syntax, std::vector<Expression> args) const {
  const std::string& name = syntax.text;
  Word flags = 0;
  if (name.starts_with("not")) flags |= kNegated;
  if (name.find('(') != std::string::npos) flags |= kOpenLow;
  if (name.ends_with(')')) flags |= kOpenHigh;
  if (dialect_.sql && name.ends_with("between")) flags |= kSqlRange;
  return make(Code::range, Type::boolean, std::move(args), syntax.place, flags);
}

// Under + and -, times stay exact for as long as they can.
Expression ExpressionChecker::shift(const Syntax& syntax, const Scalar& scalar, Names& names) const {
  const bool swaps = scalar.name == "+" && syntax.args[0].kind == Kind::duration;
  std::vector<Expression> args = just(check(syntax.args[swaps ? 1 : 0], names));
  const Syntax& right = syntax.args[swaps ? 0 : 1];
  if (args[0].type == Type::timestamp && right.kind == Kind::duration) {
    args.push_back(constant(Type::timestamp, word_of(right.span), right.place));
    return make(scalar, Type::timestamp, std::move(args), syntax.place);
  }
  args.push_back(check(right, names));
  if (scalar.name == "-" && args[0].type == Type::timestamp && args[1].type == Type::timestamp)
    return as_number(make(scalar, Type::timestamp, std::move(args), syntax.place), "'-'");
  const auto is_time = [](const Expression& arg) { return arg.type == Type::timestamp; };
  const auto is_decimal = [](const Expression& arg) { return arg.type.is_decimal(); };
  if (const auto time = std::ranges::find_if(args, is_time);
      scalar.name == "-" && dialect_.fractional_times && time != args.end() &&
      std::ranges::any_of(args, is_decimal)) {
    *time = converted(std::move(*time), Type::wide_decimal(kNanosecondDigits));
    return converted(apply(scalar, std::move(args), "'-'", syntax.place), Type::real);
  }
  return apply(scalar, std::move(args), in_quotes(scalar.name), syntax.place);
}

Expression ExpressionChecker::choice(const Syntax& syntax, std::vector<Expression> args) const {
  const bool by_value = syntax.text == "case of";
  Operands tests;
  if (by_value) tests.push_back(args.data());
  for (std::size_t i = by_value ? 1 : 0; i + 1 < args.size(); i += 2) {
    if (!by_value) require(args[i], Type::boolean, "a condition must be true or false");
    tests.push_back(&args[i]);
  }
  unify(tests, Meeting::compared);
  const Code code = by_value ? Code::choose_by_value : Code::choose;
  const Type type = unify(results_among(code, args));
  return make(code, type, std::move(args), syntax.place, dialect_.sql ? 0 : 1);
}

ExpressionChecker::Operands ExpressionChecker::results_among(Code code, std::vector<Expression>& args) {
  const std::size_t first = code == Code::choose_by_value ? 2 : code == Code::choose ? 1 : 0;
  Operands results;
  for (std::size_t i = first; i + 1 < args.size(); i += code == Code::coalesce ? 1 : 2)
    results.push_back(&args[i]);
  results.push_back(&args.back());
  return results;
}

Expression ExpressionChecker::function(const Syntax& syntax, Names& names) const {
  const Scalar* function = find_function(syntax.text);
  if (function == nullptr && !is_bucket_call(syntax)) unknown_function(syntax);
  if (syntax.distinct || !syntax.filter.empty())
    syntax.place.fail("only aggregates take DISTINCT and FILTER");
  if (syntax.ignores_nulls || !syntax.order.empty())
    syntax.place.fail(syntax.text + " takes no IGNORE NULLS or ORDER BY");
  if (function == nullptr) return bucket(syntax, names);
  const expr::Signature& signature = function->signature;
  if (syntax.args.size() < signature.fewest || syntax.args.size() > signature.most) {
    const bool few = syntax.args.size() < signature.fewest;
    const std::size_t bound = few ? signature.fewest : signature.most;
    syntax.place.fail(syntax.text + " takes " +
                      (signature.fewest == signature.most ? ""
                       : few                              ? "at least "
                                                          : "at most ") +
                      std::to_string(bound) + (bound == 1 ? " argument" : " arguments"));
  }
  return apply(*function, check_all(syntax, names), syntax.text, syntax.place);
}

}  // namespace weir::detail
