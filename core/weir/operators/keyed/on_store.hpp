// The operator that runs one data window on each of the stores that keep no whole events.
#pragma once

#include "weir/operators/keyed/delay_operator.hpp"
#include "weir/operators/keyed/window_body.hpp"
#include "weir/stores/choice.hpp"
#include "weir/stores/fold_store.hpp"
#include "weir/stores/keyed_fold_store.hpp"
#include "weir/stores/lap_store.hpp"
#include "weir/stores/ring_store.hpp"
#include "weir/stores/slot_store.hpp"

namespace weir::detail {

template <StoreKind kKind, class Shape, class Window>
auto operator_on(Arena& arena, const Capacity& capacity, const Shape& shape, const Window& window) {
  using Aggregates = decltype(Shape::aggregates);
  if constexpr (kKind == StoreKind::fold) {
    using Store =
        std::conditional_t<KeyedWindow<Window>, KeyedFoldStore<Aggregates, Window>, FoldStore<Aggregates>>;
    return KeyedOperator<WindowBody<Shape, Window, Store>>(arena, capacity, shape, window);
  } else if constexpr (kKind == StoreKind::slot) {
    using Store = SlotStore<Aggregates, decltype(Shape::events), Window>;
    return KeyedOperator<WindowBody<Shape, Window, Store>>(arena, capacity, shape, window, shape.events);
  } else if constexpr (kKind == StoreKind::laps) {
    return KeyedOperator<WindowBody<Shape, Window, LapStore<Aggregates>>>(arena, capacity, shape, window);
  } else if constexpr (kKind == StoreKind::shared_queue) {
    return DelayOperator<Shape, Window>(arena, capacity, shape, window);
  } else {
    static_assert(kKind == StoreKind::ring);
    using Store = RingStore<Aggregates, Window::kMarks>;
    return KeyedOperator<WindowBody<Shape, Window, Store>>(arena, capacity, shape, window);
  }
}

}  // namespace weir::detail
