#include "query/run/any_operator.hpp"
#include "weir/operators/grid/assign_operator.hpp"
#include "weir/operators/grid/grid_operator.hpp"
#include "weir/operators/keyed/session_body.hpp"

namespace weir::detail {

std::unique_ptr<AnyOperator> make_function_operator(const Plan& plan, Arena& arena,
                                                    const Capacity& capacity) {
  if (const auto* session = std::get_if<SessionPlan>(&plan.window)) {
    return make_erased<SessionOperator<RowShape>>(plan, arena, capacity, session->gap, plan.lateness);
  }
  const auto& [grid, aggregates] = std::get<GridPlan>(plan.window);
  if (!aggregates) return make_erased<AssignOperator<RowShape>>(plan, arena, capacity, grid);
  if (grid.hops)
    return make_erased<GridOperator<RowShape, HoppingPanes>>(plan, arena, capacity, grid, plan.lateness);
  return make_erased<GridOperator<RowShape, CumulatingPanes>>(plan, arena, capacity, grid, plan.lateness);
}

}  // namespace weir::detail
