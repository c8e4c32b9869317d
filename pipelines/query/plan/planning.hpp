// What the parts of the planner share while one step over the rows of a bus is being planned.
#pragma once

#include <string>
#include <vector>

#include "query/plan/draft.hpp"

namespace weir::detail {

class Planning {
 public:
  /// For a stage of that name.
  Planning(Draft& draft, const Statement& statement, Relation from, bool sql, const std::string& name);
  /// For a step that only filters and computes.
  Planning(Draft& draft, const Statement& statement, Relation from, bool sql);
  Planning(const Planning&) = delete;
  Planning& operator=(const Planning&) = delete;

  /// The column that a name means. Fails with the nearest of the columns and `also`.
  [[nodiscard]] std::size_t column_named(const Syntax& name, const std::vector<std::string>& also = {}) const;
  Expression read_column(std::size_t column, const Excerpt& place);

  /// An expression over one event. `clause` names its place, for the error about an aggregate there.
  Expression over_event(const Syntax& syntax, std::string_view clause);
  Expression condition_over_event(const Syntax& syntax, std::string_view clause);
  Expression constant(const Syntax& syntax, std::string_view what);
  /// A constant whole number, which is not negative.
  std::int64_t count(const Syntax& syntax, const std::string& what);
  /// An expression over one event, as nanoseconds.
  Expression timestamp_over_event(const Syntax& syntax);
  /// The exact time, if `value` is the numeric time column; otherwise `value`.
  [[nodiscard]] Expression as_time_if_clock(Expression value) const;
  /// Fails, naming `user`, if it cannot serve as time.
  TimeFacts require_time(const Syntax& syntax, const std::string& user);
  /// Drops the rows that are late by the column within that time, if any can be.
  std::optional<Guard> guard_for(const Syntax& time);

  /// A slot of the event that has the value. It is added to `computing`, unless it is there
  /// already.
  Slot slot_for(Expression value);
  Slot add_event_slot(Type type);

  /// Lets only the rows pass that meet the statement's filters, and these.
  void filter_by(const std::vector<const Syntax*>& conditions);
  /// With `filter_by`, for a statement in which nothing comes between the filters and WHERE.
  void filter_by_where();
  std::vector<Expression> keys_from(const std::vector<Syntax>& keys);
  Slot key_slot(const Expression& key);
  RowKeys row_keys(const std::vector<Expression>& keys);
  std::vector<SortTerm> sort_terms(std::span<const Syntax> terms);

  void require_clock(const Excerpt& place) const;
  void explain(std::string_view topic, const std::string& text) { draft.explain(topic, text); }
  void explain_split(const std::vector<Expression>& keys);

  /// Puts the step on its bus, and a stage among the readers. Returns the gate of the rows that pass.
  Slot close(std::optional<Guard> guard = std::nullopt);

 private:
  Stage step_;  // Holds the preparation, if this is no stage.

 public:
  Draft& draft;
  const Statement& statement;
  const QueryInput& input;
  const Relation from;
  const std::optional<std::size_t> stage_number;
  Stage& stage;
  const ExpressionChecker checker;
  std::vector<Assignment>* computing = &stage.preparation.for_select;
};

/// "a, b", or `none`.
std::string listed(const std::vector<Expression>& expressions, std::string_view none = "");

bool contains(const std::vector<Expression>& expressions, const Expression& wanted);

/// Throws QueryError if an item has that name already.
void add_item(std::vector<Selected>& items, Selected item);

}  // namespace weir::detail
