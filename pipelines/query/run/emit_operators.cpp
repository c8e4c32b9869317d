#include "query/run/any_operator.hpp"
#include "weir/operators/grid/early_operator.hpp"
#include "weir/operators/keyed/final_operator.hpp"

namespace weir::detail {

std::unique_ptr<AnyOperator> make_early_operator(const OperatorParts& parts) {
  const auto& plan = std::get<GridPlan>(parts.stage.window);
  return erase_operator([&] {
    return EarlyOperator<RowShape>(parts.arena, parts.capacity, parts.shape(), plan.grid, parts.stage.trail,
                                   plan.early_period.value());
  });
}

std::unique_ptr<AnyOperator> make_final_operator(const OperatorParts& parts) {
  return erase_operator([&] { return FinalOperator<RowShape>(parts.arena, parts.capacity, parts.shape()); });
}

}  // namespace weir::detail
