// Plans the calls that one stage of OVER computes: their partitions, frames and results.
#pragma once

#include <deque>

#include "query/plan/aggregate_planner.hpp"

namespace weir::detail {

class OverCalls {
 public:
  /// `bucket` is the key with which the partitions close, or null. The plan has its order and its time.
  OverCalls(Planning& planning, OverPlan& plan, const Syntax* bucket) noexcept
      : planning_(planning), plan_(plan), bucket_(bucket) {}

  /// A read of the result.
  Expression add(const Syntax& call);
  void finish();

 private:
  struct Frame {
    Frame(Planning& planning, const FrameBounds& bounds)
        : plan{bounds},
          aggregates(planning, plan.aggregates, planning.stage.output.frame.width, NullsKept::by_all) {}

    FramePlan plan;
    AggregatePlanner aggregates;
  };
  struct Partition {
    std::vector<Expression> keys;
    PartitionPlan plan;
    std::deque<Frame> frames;
  };

  Partition& partition_of(const OverSyntax& over);
  Expression add_number(const Syntax& call, PartitionPlan& partition);
  Expression add_neighbour(const Syntax& call, PartitionPlan& partition);
  Expression add_aggregate(const Syntax& call, Partition& partition);
  FrameBounds bounds_of(const OverSyntax& over, PartitionPlan& partition);
  Time distance_of(const FrameEnd& end, const OverSyntax& over, PartitionPlan& partition);
  void explain(const std::vector<Expression>& route) const;

  Planning& planning_;
  OverPlan& plan_;
  const Syntax* bucket_;
  std::deque<Partition> partitions_;
  std::vector<Expression> results_;
};

}  // namespace weir::detail
