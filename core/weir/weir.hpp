// weir's typed API. Names in `weir::detail` are not part of it, and neither is the layout of the
// headers that this one includes.
#pragma once

#include "weir/base/needs_exceptions.hpp"
#ifdef __cpp_exceptions

// clang does not say when parts of -ffast-math are on, so base/real.hpp cannot refuse them.
#if defined(__clang__) && defined(__x86_64__)
#pragma float_control(precise, on, push)
#endif

#include "weir/aggregates.hpp"
#include "weir/checkpoint_error.hpp"
#include "weir/engine.hpp"
#include "weir/options.hpp"
#include "weir/symbol.hpp"
#include "weir/typed/builder.hpp"
#include "weir/windows.hpp"

#if defined(__clang__) && defined(__x86_64__)
#pragma float_control(pop)
#endif

namespace weir {

/// Begins a pipeline over `Event`. Its steps may come in any order, and `start` ends it.
template <class Event>
[[nodiscard]] auto pipeline() {
  constexpr bool kFits = std::is_trivially_copyable_v<Event>;
  static_assert(kFits, "pipeline: the event must be trivially copyable; use weir::Symbol for text");
  if constexpr (kFits) {
    return detail::Builder(detail::Steps<Event>());
  } else {
    return detail::Mistaken<Event>{};
  }
}

/// Several pipelines, each with its sink, behind one `push`, one clock and one set of workers. If their
/// events differ, the engine's is a std::variant of them all, in the order in which they first appear.
template <class... Given>
[[nodiscard]] auto fan_out(const detail::Builder<Given>&... pipelines) {
  if constexpr (detail::check_fan_out<Given...>()) {
    return detail::Builder(detail::Steps<detail::CommonEvent<detail::InputOf<Given>...>>()
                               .template plus<detail::StepKind::source>(detail::FromFan<Given...>{
                                   {detail::BuilderAccess::steps(pipelines).take()...}}));
  } else {
    return detail::Mistaken<std::monostate>{};
  }
}

}  // namespace weir

#endif  // __cpp_exceptions
