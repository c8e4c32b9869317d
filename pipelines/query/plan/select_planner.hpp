// Plans the select list and `having`.
#pragma once

#include "query/plan/aggregate_planner.hpp"

namespace weir::detail {

enum class Bound : std::uint8_t { start, end, time };

/// Which of window_start, window_end and window_time a node of a window function's query is, if any.
std::optional<Bound> bound_named(const Syntax& syntax, const Statement& statement);

inline constexpr std::string_view kBoundNames[] = {"window_start", "window_end", "window_time"};
inline constexpr Time kWindowTimeBeforeEnd = 1'000'000;

/// What an item is called if it has no alias.
std::string own_name(const Syntax& item);

class SelectPlanner final : private Names {
 public:
  /// Checks the items and `having`. `keys` are those of `group by`.
  SelectPlanner(Planning& planning, std::vector<Expression> keys, NullsKept nulls_kept);

  /// One more condition that result rows must meet.
  void also_having(const Syntax& condition);

  [[nodiscard]] bool has_aggregates() const noexcept { return !aggregates_.empty(); }

  /// Whether the items or `having` have a column outside aggregates that no key uses.
  [[nodiscard]] bool shows_more_than_keys() const;

  /// For rows that stand for groups: takes from the group's key what it can. Returns the first column
  /// that still needs an event, or null.
  const Expression* read_keys_from_frame();

  /// Rows stand for the buckets that this key has, so it reads as their start.
  void read_as_window_start(const Expression& key);

  /// Fills in the plan's projections. `time_of` says which items hand time on.
  Relation finish(bool items_are_of_one_event,
                  const std::function<std::optional<TimeFacts>(const Syntax&)>& time_of);

 private:
  Expression column(const Syntax& name) override;
  Expression aggregate(const Syntax& call) override { return aggregates_.add(call); }
  Expression read_bound(Bound bound, const Excerpt& place);
  void add_star(const Excerpt& place);
  void compute_on_arrival(Expression& item);
  void replace_keys(Expression& value) const;
  [[nodiscard]] const Expression* find_column_if(const auto& wanted) const;

  void plan_snapshot();

  Planning& planning_;
  Projection& output_;
  std::vector<Expression> keys_;
  AggregatePlanner aggregates_;
  std::vector<Selected> items_;
  std::vector<const Syntax*> spellings_;  // By item; null for those of a star.
};

}  // namespace weir::detail
