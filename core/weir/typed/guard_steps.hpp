// `max_jump` and `on_error` belong to the whole engine, wherever among its stages they are given.
#pragma once

#include "weir/runtime/guarded_feed.hpp"
#include "weir/typed/steps.hpp"

namespace weir::detail {

template <class Callback>
struct JumpStep {
  Time most;
  Callback callback;
};

template <class Given>
inline constexpr bool kIsGuarded = Given::template has<StepKind::jump, StepKind::error>();

/// Hands them on, so that the last stage's steps always have them.
template <StepKind kKind = StepKind::jump, class Before, class Next>
auto with_guard_steps_of(const Before& before, Next next) {
  const auto carried = [&] {
    if constexpr (Before::template has<kKind>()) {
      return next.template plus<kKind>(before.template get<kKind>());
    } else {
      return std::move(next);
    }
  };
  if constexpr (kKind == StepKind::jump && kIsGuarded<Before>) {
    return with_guard_steps_of<StepKind::error>(before, carried());
  } else {
    return carried();
  }
}

template <class Event, class Given>
Guards<Event> guards_in(const Given& steps, GuardCounts so_far) {
  Guards<Event> guards{.so_far = so_far};
  if constexpr (Given::template has<StepKind::jump>()) {
    const auto& step = steps.template peek<StepKind::jump>();
    constexpr bool kFits = JumpCallback<decltype(step.callback), Event>;
    static_assert(kFits, "max_jump: needs a copyable callable that takes what push() takes");
    if constexpr (kFits) guards.jump = {step.most, step.callback};
  }
  if constexpr (Given::template has<StepKind::error>())
    guards.on_error = steps.template peek<StepKind::error>();
  return guards;
}

}  // namespace weir::detail
