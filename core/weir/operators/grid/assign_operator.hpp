// A window function with no aggregates: each event comes out at once, with the bounds of each window
// that holds it. Nothing waits for a window to close, so no event is late.
#pragma once

#include "weir/aggregates/aggregate.hpp"
#include "weir/operators/operator.hpp"
#include "weir/windows/grid.hpp"

namespace weir::detail {

template <class Shape>
class AssignOperator : public Stateless {
 public:
  AssignOperator(Arena& /*arena*/, const Capacity& /*capacity*/, Shape shape, const Grid& grid)
      : shape_(std::move(shape)), grid_(grid) {}

  void event(const typename Shape::Event& event, Time time, Stamp stamp, auto& out) {
    out.at(stamp);
    grid_.for_each_window(time, [&](Time start, Time end, bool last) {
      shape_.emit_event(out, event, Summary{}, RowInfo{stamp.time, false, start, end, Op::insert, last});
    });
    out.settle(1);
  }

 private:
  Shape shape_;
  Grid grid_;
};

}  // namespace weir::detail
