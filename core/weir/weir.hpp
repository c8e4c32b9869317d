// weir's typed API. Names in `weir::detail` are not part of it, and neither is the layout of the
// headers that this one includes.
#pragma once

#include "weir/aggregates.hpp"
#include "weir/engine.hpp"
#include "weir/options.hpp"
#include "weir/symbol.hpp"
#include "weir/typed/builder.hpp"
#include "weir/windows.hpp"

namespace weir {

/// Begins a pipeline over `Event`. Its steps may come in any order, and `start` ends it.
template <class Event>
[[nodiscard]] auto pipeline() {
  constexpr bool kFits = std::is_trivially_copyable_v<Event>;
  static_assert(kFits, "pipeline: the event must be trivially copyable; use weir::Symbol for text");
  if constexpr (kFits) {
    return detail::Builder<Event>();
  } else {
    return detail::Mistaken<Event>{};
  }
}

}  // namespace weir
