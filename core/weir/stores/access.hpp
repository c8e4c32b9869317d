#pragma once

#include "weir/aggregates/aggregate.hpp"
#include "weir/base/output.hpp"
#include "weir/state/slots.hpp"

namespace weir::detail {

/// What a store's view of one key is made of. It holds values, not a reference to the Turn, and all that
/// takes it is inlined: otherwise the compiler keeps it in memory, which doubles the cost of an event.
template <class Shape, class Totals, class Out>
struct StoreAccess {
  Shape& shape;
  const Totals& totals;
  Byte* key;
  Time clock;
  std::uint64_t number;
  bool partial;
  Byte* state;
  Out& out;
  const typename Shape::Event* arriving;

  [[nodiscard]] Time now() const noexcept { return clock; }
  [[nodiscard]] std::uint64_t arrival() const noexcept { return number; }
  [[nodiscard]] const typename Shape::Event& event() const noexcept { return *arriving; }

  WEIR_INLINE void emit(const Summary& summary) const {
    shape.emit_change(out, key, summary, RowInfo{clock, partial}, arriving);
  }
};

}  // namespace weir::detail
