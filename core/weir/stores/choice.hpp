// Which store a data window runs on. The typed API asks at compile time, and the planner at run time.
#pragma once

#include <string_view>

#include "weir/windows/window.hpp"

namespace weir::detail {

enum class StoreKind : std::uint8_t { fold, laps, shared_queue, ring, slot, linked };

struct WindowFacts {
  Role role;
  Leaving leaving;
  bool reads_events;
  bool bounded;
  bool fixed_delay;
};

template <class Window>
inline constexpr WindowFacts kFactsOf{Window::kRole, Window::kLeaving, Window::kReadsEvents,
                                      BoundedWindow<Window>, Window::kFixedDelay};

struct StoreFacts {
  WindowFacts window;
  bool merges = false;  ///< Some aggregate cannot take a value back.
  bool composed = false;
  bool shows_held_events = false;  ///< A row has columns of an event other than the one that is arriving.
  bool retracts = false;
  bool old_stream = false;
  bool where_after = false;
  bool regrouped = false;
  bool snapshots = false;
};

struct StoreChoice {
  StoreKind kind;
  std::string_view why_linked{};
};

constexpr StoreChoice choose_store(const StoreFacts& facts) noexcept {
  using enum StoreKind;
  const WindowFacts& window = facts.window;
  if (facts.composed) return {linked, "several windows share them"};
  if (window.reads_events) return {linked, "the window looks at them"};
  if (facts.shows_held_events) return {linked, "rows show their columns"};
  if (facts.retracts) return {linked, "they can be retracted"};
  if (facts.old_stream) return {linked, "the old stream is wanted"};
  if (facts.where_after) return {linked, "where comes after the window"};
  if (facts.regrouped) return {linked, "group by differs from the window's key"};
  if (facts.snapshots) return {linked, "a snapshot shows them"};
  if (window.leaving == Leaving::all_at_once) return {fold};
  if (window.leaving == Leaving::in_any_order) return {slot};
  if (window.bounded) return {laps};
  return {window.fixed_delay && !facts.merges ? shared_queue : ring};
}

/// A snapshot must not change how floats round, so the linked store then keeps its totals as this one would.
constexpr StoreKind store_but_for_snapshots(StoreFacts facts) noexcept {
  facts.snapshots = false;
  return choose_store(facts).kind;
}

/// What it keeps, for `explain`.
constexpr std::string_view describe(StoreKind kind) noexcept {
  switch (kind) {
    case StoreKind::fold: return "fold: keeps totals and no events";
    case StoreKind::laps:
    case StoreKind::ring: return "ring: keeps what the totals need of each event, oldest first";
    case StoreKind::shared_queue: return "ring: keeps what the totals need of each event, in one queue";
    case StoreKind::slot: return "slot: keeps what the totals and the window need of each event";
    case StoreKind::linked: break;
  }
  return "linked: keeps whole events";
}

}  // namespace weir::detail
