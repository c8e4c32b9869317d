#include "query/run/any_operator.hpp"
#include "weir/operators/keyed/on_store.hpp"

namespace weir::detail {

std::unique_ptr<AnyOperator> make_slot_operator(const OperatorParts& parts) {
  const auto make = [&]<class Window>(const Window& window) -> std::unique_ptr<AnyOperator> {
    constexpr bool kFits = choose_store({.window = kFactsOf<Window>}).kind == StoreKind::slot;
    WEIR_ASSERT(kFits);
    if constexpr (kFits) {
      return erase_operator(
          [&] { return operator_on<StoreKind::slot>(parts.arena, parts.capacity, parts.shape(), window); });
    } else {
      return nullptr;
    }
  };
  return std::visit(make, std::get<DataWindowPlan>(parts.stage.window).members.front());
}

}  // namespace weir::detail
