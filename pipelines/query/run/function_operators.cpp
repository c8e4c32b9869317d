#include "query/run/any_operator.hpp"
#include "weir/operators/grid/assign_operator.hpp"
#include "weir/operators/grid/grid_operator.hpp"
#include "weir/operators/keyed/session_body.hpp"

namespace weir::detail {

std::unique_ptr<AnyOperator> make_function_operator(const OperatorParts& parts) {
  const Stage& stage = parts.stage;
  const auto make = [&]<class Op>(std::type_identity<Op>, const auto&... arguments) {
    return erase_operator([&] { return Op(parts.arena, parts.capacity, parts.shape(), arguments...); });
  };
  if (const auto* session = std::get_if<SessionPlan>(&stage.window))
    return make(std::type_identity<SessionOperator<RowShape>>{}, session->gap, stage.lateness);
  const auto& [grid, aggregates] = std::get<GridPlan>(stage.window);
  if (!aggregates) return make(std::type_identity<AssignOperator<RowShape>>{}, grid);
  if (grid.hops)
    return make(std::type_identity<GridOperator<RowShape, HoppingPanes>>{}, grid, stage.lateness);
  return make(std::type_identity<GridOperator<RowShape, CumulatingPanes>>{}, grid, stage.lateness);
}

}  // namespace weir::detail
