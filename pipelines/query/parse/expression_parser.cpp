// Operations that are not plain symbols:
//   "negate"                           unary minus
//   "in"                               the value, then the list
//   "between", "[]", "[)", "(]", "()"  the value and two ends; with "not " before them, the opposite
//   "like", "ilike"                    the value, the pattern, and perhaps the escape
//   "at time zone"                     the time and the zone
//   "time of", "date of"               a timestamp, for ::TIME and ::DATE
//   "element", "member"                JSON, and what follows it in [i] or .name
//   "case"                             pairs of condition and result, then the else
//   "case of"                          the value, pairs of match and result, then the else
#include "query/parse/expression_parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "query/parse/intervals.hpp"

namespace weir::detail {
namespace {

using Kind = Syntax::Kind;

// Both bound the recursion of every later stage.
constexpr std::size_t kDeepestNesting = 100;
constexpr std::size_t kTallestTree = 1000;

constexpr std::string_view kReserved[] = {"select", "from", "where", "having", "as",    "and",
                                          "or",     "when", "then",  "else",   "exists"};

// From the loosest to the tightest. `not`, equality and the relations come after the second.
constexpr std::array<std::string_view, 5> kOperators[] = {
    {"or"}, {"and"}, {"||", "&", "|", "<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
constexpr std::size_t kAnd = 1;
constexpr std::size_t kJoin = 2;

/// 24:00 ends the day, and would begin the next if it were cut down to a time of day.
bool spells_end_of_day(const Syntax& value) {
  return value.kind == Kind::text && value.text.starts_with("24:");
}

}  // namespace

class ExpressionParser::Nesting {
 public:
  explicit Nesting(ExpressionParser& parser) : depth_(parser.depth_) {
    if (depth_++ > kDeepestNesting) {  // The outermost expression is in nothing.
      parser.tokens_.peek().place.fail("expressions may nest at most " + std::to_string(kDeepestNesting) +
                                       " deep");
    }
  }
  ~Nesting() { --depth_; }

 private:
  std::size_t& depth_;
};

Syntax ExpressionParser::finish(Syntax node, const Excerpt& first) const {
  node.place = tokens_.since(first);
  for_each_child(node, [&](const Syntax& child) { node.height = std::max(node.height, child.height + 1); });
  if (node.height - 1 > kTallestTree) {  // A leaf is no operator.
    node.place.fail("an expression may chain at most " + std::to_string(kTallestTree) + " operators");
  }
  return node;
}

template <class... Args>
Syntax ExpressionParser::operation(std::string name, Excerpt first, Args... args) const {
  Syntax node{Kind::operation, std::move(name)};
  (node.args.push_back(std::move(args)), ...);
  return finish(std::move(node), first);
}

Syntax ExpressionParser::expression() {
  const Nesting nesting(*this);
  return binary(0);
}

std::vector<Syntax> ExpressionParser::list() {
  std::vector<Syntax> values;
  do {
    values.push_back(expression());
  } while (tokens_.take(","));
  return values;
}

Syntax ExpressionParser::binary(std::size_t level) {
  const auto operand = [&] {
    return level == kAnd ? negation() : level + 1 == std::size(kOperators) ? zoned() : binary(level + 1);
  };
  const Excerpt first = tokens_.peek().place;
  Syntax left = operand();
  while (!tokens_.peek().key.empty() && std::ranges::count(kOperators[level], tokens_.peek().key) != 0) {
    const std::string& name = tokens_.next().key;
    Syntax right = operand();
    left = operation(name, first, std::move(left), std::move(right));
  }
  return left;
}

Syntax ExpressionParser::negation() {
  const Excerpt first = tokens_.peek().place;
  if (!tokens_.take("not")) return equality();
  const Nesting nesting(*this);
  return operation("not", first, negation());
}

Syntax ExpressionParser::equality() {
  const Excerpt first = tokens_.peek().place;
  for (Syntax left = relation();;) {
    std::string name;
    bool negated = false;
    if (tokens_.take("is")) {
      name = "is";
      negated = tokens_.take("not");
      if (tokens_.take("distinct")) {
        tokens_.expect("from");
        negated = !negated;
      }
    } else if (tokens_.take("=") || tokens_.take("==")) {
      name = "=";
    } else if (tokens_.take("!=") || tokens_.take("<>")) {
      name = "!=";
    } else {
      return left;
    }
    Syntax right = relation();
    left = operation(name, first, std::move(left), std::move(right));
    if (negated) left = operation("not", first, std::move(left));
  }
}

Syntax ExpressionParser::relation() {
  const Excerpt first = tokens_.peek().place;
  for (Syntax left = binary(kJoin);;) {
    const std::string& key = tokens_.peek(tokens_.at("not") ? 1 : 0).key;
    if (key == "in" || key == "between" || key == "like" || key == "ilike") {
      left.place = tokens_.since(first);
      left = membership(std::move(left));
    } else if (tokens_.take("<") || tokens_.take("<=") || tokens_.take(">") || tokens_.take(">=")) {
      Syntax right = binary(kJoin);
      left = operation(key, first, std::move(left), std::move(right));
    } else {
      return left;
    }
  }
}

Syntax ExpressionParser::membership(Syntax value) {
  const Excerpt first = value.place;
  const bool negated = tokens_.take("not");
  Syntax node{Kind::operation, tokens_.next().key};
  node.args.push_back(std::move(value));
  if (node.text == "in") {
    std::string ends = tokens_.take("[") ? "[" : "(";
    if (ends == "(") tokens_.expect("(");
    for (Syntax& item : list()) node.args.push_back(std::move(item));
    if (node.args.size() == 2 && tokens_.take(":")) {
      node.args.push_back(expression());
      if (!tokens_.at("]") && !tokens_.at(")")) tokens_.unexpected("']' or ')'");
      node.text = ends + tokens_.next().key;
    } else {
      tokens_.expect(ends == "(" ? ")" : "]");
    }
  } else {
    node.args.push_back(binary(kJoin));
    if (node.text == "between") tokens_.expect("and");
    if (node.text == "between" || tokens_.take("escape")) node.args.push_back(binary(kJoin));
  }
  if (!negated) return finish(std::move(node), first);
  if (node.text == "in" || node.text.ends_with("like"))
    return operation("not", first, finish(std::move(node), first));
  node.text = "not " + node.text;
  return finish(std::move(node), first);
}

Syntax ExpressionParser::zoned() {
  const Excerpt first = tokens_.peek().place;
  Syntax value = unary();
  while (tokens_.at("time", 1) && tokens_.take("at")) {
    tokens_.next();
    tokens_.expect("zone");
    Syntax zone = unary();
    value = operation("at time zone", first, std::move(value), std::move(zone));
  }
  return value;
}

Syntax ExpressionParser::postfix() {
  const Excerpt first = tokens_.peek().place;
  for (Syntax value = primary();;) {
    if (tokens_.take("::")) {
      value = typed(std::move(value), first);
    } else if (tokens_.take("[")) {
      Syntax index = expression();
      tokens_.expect("]");
      value = operation("element", first, std::move(value), std::move(index));
    } else if ((value.is("element") || value.is("member")) && tokens_.take(".")) {
      const Token& name = tokens_.expect_name("a name after '.'");
      value = operation("member", first, std::move(value), Syntax{Kind::text, name.value, name.place});
    } else {
      return value;
    }
  }
}

Syntax ExpressionParser::unary() {
  const Excerpt first = tokens_.peek().place;
  const bool minus = tokens_.take("-");
  if (!minus && !tokens_.take("+")) return postfix();
  const Nesting nesting(*this);
  Syntax operand = unary();
  if (!minus) return operand;
  if (operand.kind == Kind::duration || operand.kind == Kind::months) {
    operand.span = -operand.span;
  } else if ((operand.kind == Kind::integer || operand.kind == Kind::real) &&
             !operand.text.starts_with('-')) {
    operand.text = "-" + operand.text;  // The lowest integer has no positive to negate.
  } else {
    return operation("negate", first, std::move(operand));
  }
  return finish(std::move(operand), first);
}

Syntax ExpressionParser::primary() {
  const Token& token = tokens_.peek();
  const bool before_text = tokens_.peek(1).kind == Token::Kind::text;
  if (token.is_number()) return number();
  if (token.kind == Token::Kind::text) return {Kind::text, tokens_.next().value, token.place};
  if (tokens_.take("true") || tokens_.take("false")) return {Kind::boolean, token.key, token.place};
  if (tokens_.take("null")) return {Kind::null, "", token.place};
  if (tokens_.take("(")) {
    Syntax inner = expression();
    tokens_.expect(")");
    return inner;
  }
  if (tokens_.at("case")) return choice();
  if (tokens_.at("interval") && (before_text || tokens_.peek(1).is_number())) return interval();
  if (before_text && (tokens_.take("timestamp") || tokens_.take("date") || tokens_.take("time"))) {
    Syntax time = finish({Kind::cast, "timestamp", {}, {primary()}}, token.place);
    if (token.key == "timestamp" || spells_end_of_day(time.args[0])) return time;
    return operation(token.key + " of", token.place, std::move(time));
  }
  if (!token.is_name() || std::ranges::count(kReserved, token.key) != 0) tokens_.unexpected("an expression");
  if (token.kind != Token::Kind::word || !tokens_.at("(", 1)) return name();
  if (tokens_.at("cast") || tokens_.at("try_cast")) return cast();
  return tokens_.at("extract") ? extract() : call();
}

Syntax ExpressionParser::name() {
  const Token& first = tokens_.expect_name("a column");
  Syntax node{Kind::name, first.value};
  while (tokens_.take(".")) {
    if (tokens_.take("*")) return finish({Kind::star, node.text}, first.place);
    node.text += "." + tokens_.expect_name("a name after '.'").value;
  }
  return finish(std::move(node), first.place);
}

Syntax ExpressionParser::number() {
  const Token& first = tokens_.peek();
  Syntax node;
  for (Time previous = kNever; tokens_.peek().is_number();) {
    const std::optional<IntervalUnit> unit = unit_of(tokens_.peek(1));
    if (!unit) break;
    if (unit->kind == node.kind && unit->count >= previous)
      tokens_.peek(1).place.fail("the units of a duration must go from large to small");
    previous = unit->count;
    add_to_interval(node, tokens_.next(), *unit);
    tokens_.next();
  }
  if (&tokens_.peek() == &first) {
    node = {first.kind == Token::Kind::integer ? Kind::integer : Kind::real, tokens_.next().value};
  }
  return finish(std::move(node), first.place);
}

Syntax ExpressionParser::interval() {
  const Excerpt first = tokens_.next().place;
  const Token& amount = tokens_.next();
  if (amount.kind == Token::Kind::text &&
      amount.value.find_first_not_of("0123456789.+-eE ") != std::string::npos)
    return finish(interval_in_text({Kind::text, amount.value, amount.place}), first);
  const std::optional<IntervalUnit> unit = unit_of(tokens_.peek());
  if (!unit) tokens_.unexpected("SECOND, MINUTE, HOUR or DAY");
  tokens_.next();
  if (tokens_.take("(")) {  // A precision changes nothing.
    list();
    tokens_.expect(")");
  }
  if (tokens_.at("to")) unsupported(tokens_.peek().place, "intervals of several units; use the smallest");
  Syntax node;
  add_to_interval(node, amount, *unit);
  return finish(std::move(node), first);
}

Syntax ExpressionParser::choice() {
  const Excerpt first = tokens_.next().place;
  Syntax node{Kind::operation, tokens_.at("when") ? "case" : "case of"};
  if (!tokens_.at("when")) node.args.push_back(expression());
  tokens_.expect("when");
  do {
    node.args.push_back(expression());
    tokens_.expect("then");
    node.args.push_back(expression());
  } while (tokens_.take("when"));
  node.args.push_back(tokens_.take("else") ? expression() : Syntax{Kind::null, "", tokens_.peek().place});
  tokens_.expect("end");
  return finish(std::move(node), first);
}

Syntax ExpressionParser::extract() {
  const Excerpt first = tokens_.next().place;
  tokens_.expect("(");
  if (!tokens_.at("from", 1)) tokens_.unexpected("a part and a time, as in extract(hour FROM ts)");
  Syntax node{Kind::call, "date_part"};
  const Token& part = tokens_.next();
  node.args.push_back({Kind::text, part.value, part.place});
  tokens_.next();
  node.args.push_back(expression());
  tokens_.expect(")");
  return finish(std::move(node), first);
}

Syntax ExpressionParser::cast() {
  const bool tries = tokens_.at("try_cast");
  const Excerpt first = tokens_.next().place;
  tokens_.expect("(");
  Syntax value = expression();
  if (!tokens_.take(",")) tokens_.expect("as");
  Syntax node = typed(std::move(value), first, tries);
  tokens_.expect(")");
  return finish(std::move(node), first);
}

Syntax ExpressionParser::typed(Syntax value, const Excerpt& first, bool tries) {
  Syntax node{Kind::cast, lowered(tokens_.expect_name("a type").value)};
  if (node.text == "interval" && value.kind == Kind::text) return finish(interval_in_text(value), first);
  node.tries = tries;
  node.args.push_back(std::move(value));
  if (node.text == "time" || node.text == "date") {
    const std::string part = std::exchange(node.text, "timestamp") + " of";
    if (spells_end_of_day(node.args[0])) return finish(std::move(node), first);
    return operation(part, first, finish(std::move(node), first));
  }
  tokens_.take("precision");
  if (tokens_.take("(")) {
    for (Syntax& size : list()) node.args.push_back(std::move(size));
    tokens_.expect(")");
  }
  return finish(std::move(node), first);
}

Syntax ExpressionParser::call() {
  const Token& name = tokens_.next();
  Syntax node{Kind::call, name.key};
  tokens_.expect("(");
  node.distinct = tokens_.take("distinct");
  if (!node.distinct && !tokens_.at(")", 1)) tokens_.take("all");
  while (!tokens_.take(")")) {
    if (!node.args.empty() && take_null_treatment(node)) continue;
    if (!node.args.empty() && node.order.empty() && tokens_.take("order")) {
      node.order = order();
      continue;
    }
    if (!node.args.empty() && !tokens_.take(",")) tokens_.unexpected("',' or ')'");
    if (tokens_.at("*")) {
      node.args.push_back({Kind::star, "", tokens_.next().place});
    } else if (tokens_.at(":", 1) && !node.args.empty() && node.filter.empty() && tokens_.take("filter")) {
      tokens_.next();
      node.filter.push_back(expression());
    } else {
      node.args.push_back(expression());
    }
  }
  if (tokens_.at("(", 1) && node.filter.empty() && tokens_.take("filter")) {
    tokens_.next();
    tokens_.take("where");
    node.filter.push_back(expression());
    tokens_.expect(")");
  }
  if (tokens_.at("over", 2)) take_null_treatment(node);
  const bool is_alias = !tokens_.at("(", 1) && (!tokens_.peek(1).is_name() || tokens_.at("from", 1));
  if (!is_alias && tokens_.take("over")) node.over.push_back(over());
  return finish(std::move(node), name.place);
}

bool ExpressionParser::take_null_treatment(Syntax& call) {
  if (!tokens_.at("nulls", 1) || (!tokens_.at("ignore") && !tokens_.at("respect"))) return false;
  call.ignores_nulls = tokens_.next().key == "ignore";
  return tokens_.take("nulls");
}

std::vector<Syntax> ExpressionParser::order() {
  tokens_.expect("by");
  std::vector<Syntax> terms;
  do {
    Syntax& term = terms.emplace_back(expression());
    term.descending = !tokens_.take("asc") && tokens_.take("desc");
    if (!tokens_.take("nulls")) continue;
    term.nulls_first = tokens_.take("first");
    if (!term.nulls_first && !tokens_.take("last")) tokens_.unexpected("FIRST or LAST");
  } while (tokens_.take(","));
  return terms;
}

OverSyntax ExpressionParser::over() {
  OverSyntax window;
  const Excerpt first = tokens_.peek().place;
  const bool bracketed = tokens_.take("(");
  const auto at_frame = [&] { return (tokens_.at("rows") || tokens_.at("range")) && !tokens_.at(")", 1); };
  if (tokens_.at("groups") && !tokens_.at(")", 1))
    unsupported(tokens_.peek().place, "GROUPS frames; use ROWS or RANGE");
  if (!bracketed || (tokens_.peek().is_name() && !tokens_.at("by", 1) && !at_frame()))
    window.base = tokens_.expect_name("a window").value;
  if (bracketed) {
    if (tokens_.take("partition")) {
      tokens_.expect("by");
      window.partition_by = list();
    }
    if (tokens_.take("order")) window.order_by = order();
    if (window.has_frame = at_frame(); window.has_frame) {
      window.by_rows = tokens_.next().key == "rows";
      const bool has_both = tokens_.take("between");
      window.from = frame_end();
      if (has_both) tokens_.expect("and");
      window.to = has_both ? frame_end() : FrameEnd{FrameEnd::Kind::current, window.from.place};
    }
    if (tokens_.at("exclude")) unsupported(tokens_.peek().place, "EXCLUDE; end the frame at 1 PRECEDING");
    tokens_.expect(")");
  }
  window.place = tokens_.since(first);
  return window;
}

FrameEnd ExpressionParser::frame_end() {
  using End = FrameEnd::Kind;
  const Excerpt first = tokens_.peek().place;
  if (tokens_.take("current")) {
    tokens_.expect("row");
    return {End::current, tokens_.since(first)};
  }
  std::vector<Syntax> distance;
  if (!tokens_.take("unbounded")) distance.push_back(binary(kJoin));
  const bool precedes = tokens_.take("preceding");
  if (!precedes && !tokens_.take("following")) tokens_.unexpected("PRECEDING");
  const End kind = !distance.empty() ? (precedes ? End::preceding : End::following)
                                     : (precedes ? End::unbounded_preceding : End::unbounded_following);
  return {kind, tokens_.since(first), std::move(distance)};
}

}  // namespace weir::detail
