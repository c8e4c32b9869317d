// Turns calls of aggregates into kernels, the slots that feed them, and slots of a frame for their results.
#pragma once

#include "query/plan/planning.hpp"

namespace weir::detail {

/// Which of first, last, first_value and last_value keep nulls.
enum class NullsKept : std::uint8_t { by_none, by_first_and_last, by_all };

class AggregatePlanner {
 public:
  AggregatePlanner(Planning& planning, PlannedAggregates& aggregates, std::size_t& frame_width,
                   NullsKept nulls_kept) noexcept
      : planning_(planning), aggregates_(aggregates), frame_width_(frame_width), nulls_kept_(nulls_kept) {}

  /// A read of the result. Equal calls share one.
  Expression add(const Syntax& call);

  [[nodiscard]] bool empty() const noexcept { return results_.empty(); }
  [[nodiscard]] const std::vector<Expression>& results() const noexcept { return results_; }

 private:
  Expression input_of(const Syntax& call, const AggregateFunction& function, std::size_t position);
  double parameter_of(const Syntax& call, const AggregateFunction& function);
  AggregateCall plan_ordered(const Syntax& call, const AggregateFunction& function, Expression value);
  AggregateCall plan_call(const Syntax& syntax, const AggregateFunction& function);

  Planning& planning_;
  PlannedAggregates& aggregates_;
  std::size_t& frame_width_;
  NullsKept nulls_kept_;
  std::vector<Expression> results_;  // In the order of `aggregates_`.
};

}  // namespace weir::detail
