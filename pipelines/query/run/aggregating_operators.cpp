#include <stdexcept>

#include "query/run/any_operator.hpp"
#include "weir/operators/keyed/delay_operator.hpp"
#include "weir/stores/fold_store.hpp"
#include "weir/stores/lap_store.hpp"
#include "weir/stores/ring_store.hpp"

namespace weir::detail {

std::unique_ptr<AnyOperator> make_aggregating_operator(const Plan& plan, Arena& arena,
                                                       const Capacity& capacity) {
  const auto make = [&]<class Window>(const Window& window) -> std::unique_ptr<AnyOperator> {
    if constexpr (kCheapestStore<Window> == StoreKind::fold) {
      return make_erased<FoldOperator<RowShape, Window>>(plan, arena, capacity, window);
    } else if constexpr (BoundedWindow<Window>) {
      return make_erased<LapOperator<RowShape, Window>>(plan, arena, capacity, window);
    } else if constexpr (kCheapestStore<Window> == StoreKind::ring) {
      if constexpr (Window::kFixedDelay) {
        if (plan.aggregates.bytes().merged == 0)
          return make_erased<DelayOperator<RowShape, Window>>(plan, arena, capacity, window);
      }
      return make_erased<RingOperator<RowShape, Window>>(plan, arena, capacity, window);
    } else {
      throw std::logic_error("the plan's store cannot serve its window");
    }
  };
  return std::visit(make, std::get<DataWindowPlan>(plan.window).members.front());
}

}  // namespace weir::detail
