// A stage with no window and no aggregates: each event is a row, and no key has state.
#pragma once

#include "weir/aggregates/aggregate.hpp"
#include "weir/operators/operator.hpp"

namespace weir::detail {

template <class Shape>
class PassOperator : public Stateless {
 public:
  explicit PassOperator(Shape shape) : shape_(std::move(shape)) {}

  WEIR_INLINE void event(const typename Shape::Event& event, Time /*time*/, Stamp stamp, auto& out) {
    out.at(stamp);
    shape_.emit_event(out, event, Summary{}, RowInfo{stamp.time});
    out.settle(1);
  }

 private:
  Shape shape_;
};

}  // namespace weir::detail
