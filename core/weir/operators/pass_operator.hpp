// A stage with no window and no aggregates: each event is a row, and no key has state.
#pragma once

#include "weir/aggregates/aggregate.hpp"
#include "weir/operators/operator.hpp"

namespace weir::detail {

template <class Shape>
class PassOperator {
 public:
  explicit PassOperator(Shape shape) : shape_(std::move(shape)) {}

  WEIR_INLINE void event(const typename Shape::Event& event, Time /*time*/, Stamp stamp, auto& out) {
    out.at(stamp);
    shape_.emit_event(out, event, Summary{}, RowInfo{stamp.time});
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
};

}  // namespace weir::detail
