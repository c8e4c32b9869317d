#include "query/run/any_operator.hpp"
#include "weir/operators/keyed/on_store.hpp"

namespace weir::detail {
namespace {

template <StoreKind kKind, class Window>
std::unique_ptr<AnyOperator> make_on(const OperatorParts& parts, const Window& window) {
  if constexpr (kKind == StoreKind::slot || kKind == StoreKind::linked) {
    return nullptr;
  } else {
    return erase_operator(
        [&] { return operator_on<kKind>(parts.arena, parts.capacity, parts.shape(), window); });
  }
}

}  // namespace

std::unique_ptr<AnyOperator> make_aggregating_operator(const OperatorParts& parts) {
  const auto& plan = std::get<DataWindowPlan>(parts.stage.window);
  const auto make = [&]<class Window>(const Window& window) {
    // Only the stores that the planner can choose for this window are compiled.
    constexpr StoreKind kMerging = choose_store({.window = kFactsOf<Window>, .merges = true}).kind;
    constexpr StoreKind kRunning = choose_store({.window = kFactsOf<Window>, .merges = false}).kind;
    WEIR_ASSERT(plan.store != StoreKind::linked && (plan.store == kMerging || plan.store == kRunning));
    return plan.store == kMerging ? make_on<kMerging>(parts, window) : make_on<kRunning>(parts, window);
  };
  return std::visit(make, plan.members.front());
}

}  // namespace weir::detail
