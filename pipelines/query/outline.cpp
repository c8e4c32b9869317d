// What a query says about its input, so that the input can be opened knowing what to look for.
#include <algorithm>

#include "query/aggregates/functions.hpp"
#include "query/compile.hpp"
#include "query/expression/scalars.hpp"
#include "query/plan/member_planner.hpp"
#include "query/plan/select_planner.hpp"

namespace weir::detail {
namespace {

bool is_number(const Syntax& syntax) {
  return syntax.kind == Syntax::Kind::integer || syntax.kind == Syntax::Kind::real;
}

bool takes_amounts(const Syntax& syntax) {
  if (syntax.kind != Syntax::Kind::operation && syntax.kind != Syntax::Kind::call) return false;
  const expr::Scalar* scalar =
      syntax.kind == Syntax::Kind::call ? expr::find_function(syntax.text) : expr::find_operator(syntax.text);
  if (scalar != nullptr && scalar->takes_amounts()) return true;
  const AggregateFunction* aggregate = find_aggregate(syntax.text);
  if (aggregate != nullptr && aggregate->takes_amounts()) return true;
  const bool bounds =
      syntax.text.starts_with('<') || syntax.text.starts_with('>') || syntax.text.ends_with("between");
  return bounds && std::ranges::any_of(syntax.args, is_number);
}

class Outliner {
 public:
  explicit Outliner(const Statement& statement) : statement_(statement) {}

  QueryOutline run() {
    for (const SelectItem& item : statement_.items) {
      add(item.value);
      outline_.selects_all |= item.value.kind == Syntax::Kind::star;
    }
    for (const auto* list : {&statement_.filters, &statement_.group_by}) {
      for (const Syntax& syntax : *list) add(syntax);
    }
    if (statement_.where) add(*statement_.where);
    if (statement_.having) add(*statement_.having);
    for (const DataWindowSyntax& window : statement_.windows) add(window);
    if (statement_.function) {
      for (const Syntax& key : statement_.function->partition_by) add(key);
      add(statement_.function->time_column);
      outline_.descriptor = column_of(statement_.function->time_column, false);
      outline_.needs_clock = outline_.can_be_late = true;
    }
    return std::move(outline_);
  }

 private:
  [[nodiscard]] std::optional<std::string> column_of(const Syntax& syntax, bool in_condition) const {
    if (syntax.kind != Syntax::Kind::name || bound_named(syntax, statement_)) return std::nullopt;
    if (statement_.alias && lower_case(syntax.text).starts_with(lower_case(*statement_.alias) + ".")) {
      return syntax.text.substr(statement_.alias->size() + 1);
    }
    return in_condition ? column_in_condition(syntax.text) : syntax.text;
  }

  void note(std::vector<std::string>& names, const Syntax& syntax, bool in_condition) const {
    const std::optional<std::string> column = column_of(syntax, in_condition);
    if (column && std::ranges::count(names, *column) == 0) names.push_back(*column);
  }

  void add(const Syntax& expression, bool in_condition = false) {
    expression.walk([&](const Syntax& part) {
      note(outline_.columns, part, in_condition);
      if (!takes_amounts(part)) return;
      for (const Syntax& arg : part.args) note(outline_.amounts, arg, in_condition);
    });
  }

  void add(const DataWindowSyntax& window) {
    bool ordering = false;
    for (const Syntax& arg : window.args) {
      add(arg, window.name.starts_with("expr"));
      if (ordering) note(outline_.amounts, arg, false);
      ordering |= (window.name == "sort" || window.name == "rank") && is_number(arg);
    }
    if (window.name == "groupwin") return;
    outline_.needs_clock |= needs_clock(window);
    if (!takes_timestamp(window)) return;
    window.args[0].walk([&](const Syntax& part) {
      if (!outline_.timestamp_hint) outline_.timestamp_hint = column_of(part, false);
    });
  }

  const Statement& statement_;
  QueryOutline outline_;
};

}  // namespace

QueryOutline outline_query(std::string_view text, const InputChoice& /*input*/) {
  const Statement statement = parse_statement(text);
  return Outliner(statement).run();
}

}  // namespace weir::detail
