// A window function with no aggregates: each event comes out at once, with the bounds of each window
// that holds it. Nothing waits for a window to close, so no event is late.
#pragma once

#include "weir/aggregates/aggregate.hpp"
#include "weir/operators/operator.hpp"
#include "weir/windows/grid.hpp"

namespace weir::detail {

template <class Shape>
class AssignOperator {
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

  static void begin(Time /*start*/, auto& /*out*/) noexcept {}
  static void advance(Time /*clock*/, auto& /*out*/) noexcept {}
  static void flush(Time /*clock*/, auto& /*out*/) noexcept {}
  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  static Time next_due() noexcept { return kNever; }
  static std::uint64_t keys() noexcept { return 0; }

 private:
  Shape shape_;
  Grid grid_;
};

}  // namespace weir::detail
