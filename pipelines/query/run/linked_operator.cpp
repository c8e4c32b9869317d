#include "query/run/any_operator.hpp"
#include "query/run/row_condition.hpp"
#include "weir/operators/keyed/linked_body.hpp"
#include "weir/stores/linked/composition.hpp"
#include "weir/stores/linked/linked_member.hpp"

namespace weir::detail {

std::unique_ptr<AnyOperator> make_linked_operator(const OperatorParts& parts) {
  const Stage& stage = parts.stage;
  const auto& windows = std::get<DataWindowPlan>(stage.window);
  const auto make_holder = [&](LinkedContext& context) -> std::unique_ptr<Holder> {
    context.out_of_turn = windows.members.size() > 1 || stage.preparation.retracts != kNoSlot;
    Members members;
    for (const RowWindow& member : windows.members) {
      members.push_back(std::visit(
          [&](const auto& window) {
            return make_member(context, stage.events, runnable(window, parts.text));
          },
          member));
    }
    if (members.size() == 1) return std::move(members.front());
    return windows.is_union ? make_union(context, std::move(members))
                            : make_intersection(context, std::move(members));
  };
  return erase_operator([&] {
    return LinkedOperator<RowShape>(parts.arena, parts.capacity, parts.shape(), windows.rules, make_holder);
  });
}

}  // namespace weir::detail
