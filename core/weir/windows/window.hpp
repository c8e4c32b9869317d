// A data window is a rule and no more. It keeps a small State for each key, and acts on that key's
// Store, which holds the events (or just their aggregates) and turns the actions into rows. Checkpoints hold
// the State as base/saved_value.hpp says.
//
// What a store offers:
//   now(), arrival(), event()     the clock; the number of the event at hand, or of the one that armed
//                                 the timer at hand; the arriving event
//   size(), oldest(), newest()    what is held; a held event has a mark(), which is a time of the
//                                 window's choosing, and an arrival()
//   admit(mark), pass()           the arriving event is new, and is held or not
//   expire_oldest(), expire(e)    a held event is old
//   replace_oldest()              admit(), then expire_oldest()
//   admit_and_expire()            the arriving event is both new and old
//   hold(mark), release()         the arriving event is pending; all that are pending are new
//   released_any()                whether the last release had any new event
// Doing nothing with an arriving event refuses it. To a window that has `keys`, a store also offers:
//   same_key()                    the held event with the arriving one's key, if there is one
//   supersede(e, mark)            that event is old, and the arriving one is admitted
// To one that is `kOrdered` it offers next_to_leave(), and to one that has `aggregates`, summary().
#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "weir/base/bytes.hpp"
#include "weir/time.hpp"
#include "weir/totals/leaving.hpp"

namespace weir::detail {

/// How a window behaves in an intersection.
enum class Role : std::uint8_t { sliding, first, batch, first_time };

/// Defaults, which a window hides with its own.
struct WindowBase {
  struct State {};

  static constexpr Leaving kLeaving = Leaving::in_any_order;
  /// It looks at the events that it holds, so only the linked store will do.
  static constexpr bool kReadsEvents = false;
  static constexpr Role kRole = Role::sliding;
  static constexpr bool kMarks = false;
  /// Events leave in the order of their marks, then of `break_tie` if it `breaks_ties()`, then of arrival.
  static constexpr bool kOrdered = false;
  static constexpr bool kTimers = false;
  /// It reads the clock even though it has no timers.
  static constexpr bool kReadsClock = false;
  /// All that it does is hold each event until `leaves_at(now)`, a fixed time after it came. So one
  /// queue can serve the timers of all keys.
  static constexpr bool kFixedDelay = false;

  /// Whether `start` matters, so that a window with no key must start with the statement.
  static bool starts_early() noexcept { return false; }
  /// Whether an event counts as unreleased for as long as it is held.
  static bool releases_on_leaving() noexcept { return false; }

  static bool breaks_ties() noexcept { return false; }
  static std::weak_ordering break_tie(const auto& /*a*/, const auto& /*b*/) noexcept {
    return std::weak_ordering::equivalent;
  }

  static void start(auto& /*state*/, auto& /*store*/) noexcept {}
  static void after_retraction(auto& /*state*/, auto& /*store*/) noexcept {}

  static Stamp deadline(const auto& /*state*/, const auto& /*store*/) noexcept { return {}; }
  static void fire(auto& /*state*/, auto& /*store*/) noexcept {}

  /// Where `flush` comes among the rows of the stop, for as long as it has something to release.
  static std::optional<Stamp> stop_order(const auto& /*state*/, const auto& /*store*/) noexcept { return {}; }
  static void flush(auto& /*state*/, auto& /*store*/) noexcept {}

  /// Given that nothing is held: whether forgetting the key would change no row.
  static bool is_fresh(const auto& /*state*/, const auto& /*store*/) noexcept { return true; }
};

/// It fills to `most_held()`, and from then on each event expires one.
template <class Window>
concept BoundedWindow = requires(const Window window) { window.most_held(); };

template <class Window>
concept BatchWindow = Window::kRole == Role::batch;

template <class Window>
concept KeyedWindow = requires { &Window::keys; };

template <class Window>
inline constexpr bool kNeedsClock = Window::kTimers || Window::kReadsClock;

}  // namespace weir::detail
