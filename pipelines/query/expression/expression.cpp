#include "query/expression/expression.hpp"

#include <algorithm>

#include "query/expression/compiler.hpp"
#include "query/expression/interpreter.hpp"
#include "query/expression/kernel.hpp"
#include "weir/aggregates/kernel.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {
namespace {

template <class T>
int three_way(const T& a, const T& b) {
  return static_cast<int>(sorts_before(b, a)) - static_cast<int>(sorts_before(a, b));
}

}  // namespace

void expr::fail_at(const CallSite& site, const char* cause) {
  throw EvaluationError(site.place.brief() + cause);
}

int compare(Type type, Word a, Word b) noexcept {
  if (a == b) return 0;
  switch (type.storage()) {
    case Storage::real: return three_way(real_of(a), real_of(b));
    case Storage::integer: return three_way(integer_of(a), integer_of(b));
    case Storage::wide: return three_way(wide_units_of(a), wide_units_of(b));
    case Storage::text: break;
  }
  return three_way(text_of(a).compare(text_of(b)), 0);
}

Value evaluate(const Expression& expression, const Scope& scope) {
  constexpr Slot kResult = 1;
  expr::Compiler compiler(expr::Compiler::kForResults);
  compiler.assign(expression, kResult);
  expr::Interpreter interpreter(compiler.finish(), {});
  Word target[kResult + 1] = {};
  interpreter.bind(scope.rows, target);
  interpreter.run();
  Value value = read_value(target, kResult);
  if (expression.type.may_point() && is_long_text(value.word) && interpreter.bytecode().makes_text)
    value.word = scope.text.add(text_of(target[kResult]));
  return value;
}

bool Expression::reads(RowOf wanted) const noexcept {
  if (code == Code::read) return row == wanted;
  return std::ranges::any_of(args, [&](const Expression& arg) { return arg.reads(wanted); });
}

bool operator==(const Expression& a, const Expression& b) noexcept {
  if (a.code != b.code || a.type != b.type || a.nullable != b.nullable || a.row != b.row) return false;
  if (a.code == Code::constant && a.type.may_point()) return compare(a.type, a.detail, b.detail) == 0;
  return a.kernel == b.kernel && a.detail == b.detail && a.args == b.args;
}

}  // namespace weir::detail
