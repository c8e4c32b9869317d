#include "query/run/any_operator.hpp"
#include "weir/operators/keyed/linked_body.hpp"
#include "weir/stores/linked/composition.hpp"
#include "weir/stores/linked/linked_member.hpp"

namespace weir::detail {

std::unique_ptr<AnyOperator> make_linked_operator(const Plan& plan, Arena& arena, const Capacity& capacity) {
  const auto& windows = std::get<DataWindowPlan>(plan.window);
  const auto make_holder = [&](LinkedContext& context) -> std::unique_ptr<Holder> {
    context.out_of_turn = windows.members.size() > 1 || plan.preparation.retracts != kNoSlot;
    Members members;
    for (const RowWindow& member : windows.members) {
      members.push_back(
          std::visit([&](const auto& window) { return make_member(context, plan.events, window); }, member));
    }
    if (members.size() == 1) return std::move(members.front());
    return windows.is_union ? make_union(context, std::move(members))
                            : make_intersection(context, std::move(members));
  };
  return make_erased<LinkedOperator<RowShape>>(plan, arena, capacity, windows.rules, make_holder);
}

}  // namespace weir::detail
