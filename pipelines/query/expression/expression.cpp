#include "query/expression/expression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/output/numbers.hpp"
#include "query/expression/conversion.hpp"
#include "weir/aggregates/kernel.hpp"
#include "weir/base/hash.hpp"

namespace weir::detail {
namespace {

constexpr Value kNull{0, true};

Value truth(bool value) { return {value ? Word{1} : Word{0}}; }
Value real(double value) { return {word_of(value)}; }

template <class T>
int three_way(const T& a, const T& b) {
  return static_cast<int>(sorts_before(b, a)) - static_cast<int>(sorts_before(a, b));
}

Value integer(Int128 value, const Expression& cause) {
  if (value != static_cast<std::int64_t>(value)) [[unlikely]] {
    throw EvaluationError(cause.place.brief() + " overflows a 64-bit integer");
  }
  return {word_of(static_cast<std::int64_t>(value))};
}

// Halves go away from zero.
Int128 round_integer(Int128 value, std::int64_t digits) {
  if (digits >= 0) return value;
  Int128 unit = 1;
  for (std::int64_t place = std::max<std::int64_t>(digits, -20); place < 0; ++place) unit *= 10;
  return (value + (value < 0 ? -unit : unit) / 2) / unit * unit;
}

// A decimal such as 2.675 is stored a little below itself, and should still round up.
double round_real(double value, std::int64_t digits) {
  if (!std::isfinite(value) || digits > 300) return value;
  if (digits < -308) return 0;
  const double scale = std::pow(10.0, std::abs(static_cast<double>(digits)));
  const auto unscale = [&](double scaled) { return digits < 0 ? scaled * scale : scaled / scale; };
  const double scaled = std::abs(digits < 0 ? value / scale : value * scale);
  if (scaled >= 0x1p52) return value;
  const double below = std::floor(scaled);
  return std::copysign(unscale(std::abs(value) >= unscale(below + 0.5) ? below + 1 : below), value) + 0.0;
}

Value integer_arithmetic(const Expression& e, Int128 a, Int128 b) {
  switch (e.code) {
    case Code::negate: return integer(-a, e);
    case Code::add: return integer(a + b, e);
    case Code::subtract: return integer(a - b, e);
    case Code::multiply: return integer(a * b, e);
    case Code::remainder:
      if (b == 0) return kNull;
      return {b == -1 ? 0 : word_of(static_cast<std::int64_t>(a) % static_cast<std::int64_t>(b))};
    case Code::abs: return integer(a < 0 ? -a : a, e);
    case Code::round: return integer(round_integer(a, static_cast<std::int64_t>(b)), e);
    default: return integer(a, e);  // floor and ceil
  }
}

double real_arithmetic(Code code, double a, Word second) {
  const double b = real_of(second);
  switch (code) {
    case Code::negate: return -a;
    case Code::add: return a + b;
    case Code::subtract: return a - b;
    case Code::multiply: return a * b;
    case Code::divide: return a / b;
    case Code::remainder: return std::fmod(a, b);
    case Code::abs: return std::abs(a);
    case Code::round: return round_real(a, integer_of(second));
    case Code::floor: return std::floor(a);
    case Code::ceil: return std::ceil(a);
    case Code::sqrt: return std::sqrt(a);
    case Code::ln: return std::log(a);
    case Code::log10: return std::log10(a);
    case Code::exp: return std::exp(a);
    case Code::power: return std::pow(a, b);
    default: return canonical(a);
  }
}

Value to_units(const Expression& e, Time time) {
  const Time unit = integer_of(e.detail);
  if (e.type == Type::integer) return {word_of(time / unit - (time % unit < 0 ? 1 : 0))};
  const Time whole = time / unit;
  return real(static_cast<double>(whole) + static_cast<double>(time % unit) / static_cast<double>(unit));
}

Value from_units(const Expression& e, Word number) {
  const Time unit = integer_of(e.detail);
  if (e.args[0].type == Type::integer) return {word_of(saturate(Int128{integer_of(number)} * unit))};
  if (std::isnan(real_of(number))) return kNull;
  return {word_of(to_time(
      std::chrono::duration<long double, std::nano>(static_cast<long double>(real_of(number)) * unit)))};
}

Value convert(const Expression& e, Word value, TextBuffer& text) {
  const Type from = e.args[0].type;
  if (const std::optional<Word> converted = convert_value(value, from, e.type, text)) return {*converted};
  throw EvaluationError(e.place.brief() + ": " + in_quotes(value_text(from, value, {})) + " is not a " +
                        std::string(name_of(e.type)));
}

std::size_t character_size(std::string_view text, std::size_t at) {
  std::size_t end = at + 1;
  while (end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) ++end;
  return end - at;
}

// On a mismatch only the latest % needs to take more, so the cost is at worst the product of the sizes.
bool is_like(std::string_view text, std::string_view pattern, std::string_view escape) {
  std::size_t at = 0;
  std::size_t next = 0;
  std::size_t retry_at = 0;
  std::size_t retry_next = std::string_view::npos;
  while (at < text.size() || next < pattern.size()) {
    const bool escaped =
        !escape.empty() && pattern.substr(next).starts_with(escape) && next + escape.size() < pattern.size();
    const std::size_t symbol = escaped ? next + escape.size() : next;
    const bool more = symbol < pattern.size();
    if (more && !escaped && pattern[symbol] == '%') {
      retry_next = ++next;
      retry_at = at;
    } else if (more && at < text.size() && !escaped && pattern[symbol] == '_') {
      at += character_size(text, at);
      ++next;
    } else if (more && at < text.size() && pattern[symbol] == text[at]) {
      ++at;
      next = symbol + 1;
    } else if (retry_next != std::string_view::npos && retry_at < text.size()) {
      at = retry_at += character_size(text, retry_at);
      next = retry_next;
    } else {
      return false;
    }
  }
  return true;
}

bool is_same(Type type, Value a, Value b) {
  return a.null || b.null ? a.null == b.null : compare(type, a.word, b.word) == 0;
}

// `decisive` is the value that settles the matter: false for `and`, true for `or`.
Value logical(const Expression& e, const Scope& scope, bool decisive) {
  bool unknown = false;
  for (const Expression& arg : e.args) {
    const Value value = evaluate(arg, scope);
    if (!value.null && value.is_true() == decisive) return value;
    unknown |= value.null;
  }
  return unknown ? kNull : truth(!decisive);
}

Value in_list(const Expression& e, const Scope& scope) {
  const Value value = evaluate(e.args[0], scope);
  if (value.null) return kNull;
  bool unknown = false;
  for (std::size_t i = 1; i < e.args.size(); ++i) {
    const Value item = evaluate(e.args[i], scope);
    if (is_same(e.args[0].type, value, item)) return truth(true);
    unknown |= item.null;
  }
  return unknown ? kNull : truth(false);
}

Value in_range(const Expression& e, const Scope& scope) {
  const Type type = e.args[0].type;
  const bool negated = (e.detail & kNegated) != 0;
  const bool sql = (e.detail & kSqlRange) != 0;
  const Value value = evaluate(e.args[0], scope);
  Value low = evaluate(e.args[1], scope);
  Value high = evaluate(e.args[2], scope);
  if (value.null) return sql ? kNull : truth(false);
  const bool unknown = low.null || high.null;
  if (!sql && unknown) return truth(negated);
  if (!sql && compare(type, low.word, high.word) > 0) std::swap(low, high);
  const bool below = !low.null && compare(type, value.word, low.word) < ((e.detail & kOpenLow) != 0 ? 1 : 0);
  const bool above =
      !high.null && compare(type, high.word, value.word) < ((e.detail & kOpenHigh) != 0 ? 1 : 0);
  if (below || above) return truth(negated);
  return unknown ? kNull : truth(!negated);
}

Value choose(const Expression& e, const Scope& scope) {
  const bool by_value = e.code == Code::choose_by_value;
  const Value subject = by_value ? evaluate(e.args[0], scope) : Value{};
  if (subject.null && e.detail == 0) return evaluate(e.args.back(), scope);
  for (std::size_t i = by_value ? 1 : 0; i + 1 < e.args.size(); i += 2) {
    const Value test = evaluate(e.args[i], scope);
    if (by_value ? is_same(e.args[0].type, subject, test) : test.is_true())
      return evaluate(e.args[i + 1], scope);
  }
  return evaluate(e.args.back(), scope);
}

Value coalesce(const Expression& e, const Scope& scope) {
  for (const Expression& arg : e.args) {
    if (const Value value = evaluate(arg, scope); !value.null) return value;
  }
  return kNull;
}

Value extreme(const Expression& e, const Scope& scope, int wanted) {
  Value best = kNull;
  for (const Expression& arg : e.args) {
    const Value value = evaluate(arg, scope);
    if (value.null) return kNull;
    if (best.null || compare(e.type, value.word, best.word) == wanted) best = value;
  }
  return best;
}

/// The operations that are null if any of their operands is.
Value strict(const Expression& e, const Scope& scope) {
  Word operands[3] = {};
  for (std::size_t i = 0; i < e.args.size(); ++i) {
    const Value value = evaluate(e.args[i], scope);
    if (value.null) return kNull;
    operands[i] = value.word;
  }
  const auto& [a, b, c] = operands;
  switch (e.code) {
    case Code::equal: return truth(compare(e.args[0].type, a, b) == 0);
    case Code::unequal: return truth(compare(e.args[0].type, a, b) != 0);
    case Code::less: return truth(compare(e.args[0].type, a, b) < 0);
    case Code::at_most: return truth(compare(e.args[0].type, a, b) <= 0);
    case Code::like: return truth(is_like(text_of(a), text_of(b), text_of(c)));
    case Code::logical_not: return truth(a == 0);
    case Code::join: return {scope.text.join(text_of(a), text_of(b))};
    case Code::convert: return convert(e, a, scope.text);
    case Code::to_units: return to_units(e, integer_of(a));
    case Code::from_units: return from_units(e, a);
    default:
      return e.type == Type::real ? real(real_arithmetic(e.code, real_of(a), b))
                                  : integer_arithmetic(e, integer_of(a), integer_of(b));
  }
}

}  // namespace

int compare(Type type, Word a, Word b) noexcept {
  if (a == b) return 0;
  if (type == Type::real) return three_way(real_of(a), real_of(b));
  if (type != Type::text) return three_way(integer_of(a), integer_of(b));
  return three_way(text_of(a).compare(text_of(b)), 0);
}

Value evaluate(const Expression& e, const Scope& scope) {
  switch (e.code) {
    case Code::constant: return {e.detail, e.nullable};
    case Code::read: {
      const Word* row = scope.rows[static_cast<std::size_t>(e.row)];
      return row == nullptr ? kNull : read_value(row, e.slot());
    }
    case Code::is:
      return truth(is_same(e.args[0].type, evaluate(e.args[0], scope), evaluate(e.args[1], scope)));
    case Code::in: return in_list(e, scope);
    case Code::range: return in_range(e, scope);
    case Code::logical_and: return logical(e, scope, false);
    case Code::logical_or: return logical(e, scope, true);
    case Code::choose:
    case Code::choose_by_value: return choose(e, scope);
    case Code::coalesce: return coalesce(e, scope);
    case Code::least: return extreme(e, scope, -1);
    case Code::greatest: return extreme(e, scope, 1);
    default: return strict(e, scope);
  }
}

bool Expression::reads(RowOf wanted) const noexcept {
  if (code == Code::read) return row == wanted;
  return std::ranges::any_of(args, [&](const Expression& arg) { return arg.reads(wanted); });
}

bool operator==(const Expression& a, const Expression& b) noexcept {
  if (a.code != b.code || a.type != b.type || a.nullable != b.nullable || a.row != b.row) return false;
  if (a.code == Code::constant && a.type == Type::text) return compare(Type::text, a.detail, b.detail) == 0;
  return a.detail == b.detail && a.args == b.args;
}

}  // namespace weir::detail
