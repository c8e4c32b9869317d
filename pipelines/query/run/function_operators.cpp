#include "query/run/any_operator.hpp"
#include "weir/operators/grid/assign_operator.hpp"
#include "weir/operators/grid/grid_operator.hpp"
#include "weir/operators/keyed/session_body.hpp"

namespace weir::detail {
namespace {

/// For events whose time is not the one that moves the clock.
class ByOwnTime final : public WrappedOperator {
 public:
  using WrappedOperator::WrappedOperator;

  void event(RowRef event, Time /*time*/, Stamp stamp, RowOutput& out) override {
    op_->event(event, time_of(event), stamp, out);
  }
  void events(EventRun<RowRef>& run, RowOutput& out) override {
    const Stamped<RowRef>* const first = run.next;
    EventRun<RowRef> timed{timed_.data(),
                           std::transform(run.next, run.end, timed_.data(), [this](Stamped<RowRef> one) {
                             one.time = time_of(one.event());
                             return one;
                           })};
    try {
      op_->events(timed, out);
    } catch (...) {
      run.next = first + (timed.next - timed_.data());
      throw;
    }
    run.next = run.end;
  }

 private:
  [[nodiscard]] Time time_of(RowRef event) const noexcept {
    return within_time(integer_of(event.words[time_]));
  }

  std::array<Stamped<RowRef>, kLongestRun> timed_{};
};

std::unique_ptr<AnyOperator> make_by_given_times(const OperatorParts& parts) {
  const Stage& stage = parts.stage;
  const auto make = [&]<class Op>(std::type_identity<Op>, const auto&... arguments) {
    return erase_operator([&] { return Op(parts.arena, parts.capacity, parts.shape(), arguments...); });
  };
  if (const auto* session = std::get_if<SessionPlan>(&stage.window)) {
    // An event at a session's very end extends it. A given clock has moved first, so it must pass that end.
    const Time lateness =
        plus(stage.trail.most_lag(), stage.clock_is_given || stage.time != stage.clock ? 1 : 0);
    return make(std::type_identity<SessionOperator<RowShape>>{}, session->gap, lateness);
  }
  const auto& [grid, aggregates, early_period] = std::get<GridPlan>(stage.window);
  if (!aggregates) return make(std::type_identity<AssignOperator<RowShape>>{}, grid);
  if (early_period) return make_early_operator(parts);
  if (grid.hops || grid.fill_for != 0)
    return make(std::type_identity<GridOperator<RowShape, HoppingPanes>>{}, grid, stage.trail);
  return make(std::type_identity<GridOperator<RowShape, CumulatingPanes>>{}, grid, stage.trail);
}

}  // namespace

std::unique_ptr<AnyOperator> make_function_operator(const OperatorParts& parts) {
  auto op = make_by_given_times(parts);
  if (parts.stage.time == parts.stage.clock) return op;
  return std::make_unique<ByOwnTime>(std::move(op), parts.stage.time);
}

}  // namespace weir::detail
