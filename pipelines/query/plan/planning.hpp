// What the parts of the planner share while a plan is being made.
#pragma once

#include <string>
#include <vector>

#include "query/check/checker.hpp"
#include "query/compile.hpp"
#include "query/program/program.hpp"

namespace weir::detail {

class Planning {
 public:
  Planning(const Statement& statement, const QueryInput& input, const Dialect& dialect, Program& program,
           CompiledQuery& compiled);

  /// The input column that a name means. Fails with the nearest of the columns and `also`.
  [[nodiscard]] std::size_t column_named(std::string_view name, const Excerpt& place,
                                         std::vector<std::string> also = {}) const;
  /// Those that `*` stands for.
  [[nodiscard]] std::vector<std::size_t> visible_columns() const;
  Expression read_column(std::size_t column, const Excerpt& place);

  /// An expression over one event. `clause` names its place, for the error about an aggregate there.
  Expression over_event(const Syntax& syntax, std::string_view clause);
  Expression condition_over_event(const Syntax& syntax, std::string_view clause);
  Expression constant(const Syntax& syntax, std::string_view what);
  /// An expression over one event, as nanoseconds.
  Expression timestamp_over_event(const Syntax& syntax);
  /// The exact time, if `value` is the numeric time column; otherwise `value`.
  [[nodiscard]] Expression as_time_if_clock(Expression value) const;

  /// A slot of the event that has the value. It is added to `computing`, unless it is there
  /// already.
  Slot slot_for(Expression value);
  Slot add_event_slot(Type type);

  std::vector<Expression> keys_from(const std::vector<Syntax>& keys);
  RowKeys row_keys(const std::vector<Expression>& keys);

  void require_clock(const Excerpt& place) const;
  void explain(std::string_view topic, const std::string& text);

  const Statement& statement;
  const QueryInput& input;
  Stage& stage;
  TextBuffer& constants;
  CompiledQuery& compiled;
  const ExpressionChecker checker;
  std::vector<Assignment>* computing = nullptr;

 private:
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
};

/// "a, b", or `none`.
std::string listed(const std::vector<Expression>& expressions, std::string_view none = "");

bool contains(const std::vector<Expression>& expressions, const Expression& wanted);

void plan_data_windows(Planning& planning);
void plan_window_function(Planning& planning);

}  // namespace weir::detail
