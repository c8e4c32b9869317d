// Turns calls of aggregates into kernels, the slots that feed them, and slots of a frame for their results.
#pragma once

#include "query/plan/planning.hpp"

namespace weir::detail {

class AggregatePlanner {
 public:
  /// Esper's first and last keep nulls, except with no window.
  AggregatePlanner(Planning& planning, PlannedAggregates& aggregates, std::size_t& frame_width,
                   bool first_keeps_nulls) noexcept
      : planning_(planning),
        aggregates_(aggregates),
        frame_width_(frame_width),
        first_keeps_nulls_(first_keeps_nulls) {}

  /// A read of the result. Equal calls share one.
  Expression add(const Syntax& call);

  [[nodiscard]] bool empty() const noexcept { return results_.empty(); }
  [[nodiscard]] const std::vector<Expression>& results() const noexcept { return results_; }

 private:
  Expression input_of(const Syntax& call, const AggregateFunction& function, std::size_t position);
  double parameter_of(const Syntax& call, const AggregateFunction& function);
  AggregateCall plan_call(const Syntax& syntax, const AggregateFunction& function);

  Planning& planning_;
  PlannedAggregates& aggregates_;
  std::size_t& frame_width_;
  bool first_keeps_nulls_;
  std::vector<Expression> results_;  // In the order of `aggregates_`.
};

}  // namespace weir::detail
