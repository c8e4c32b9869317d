// The two ways into an operator: one stamped event, and a run of them.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "weir/operators/operator.hpp"

namespace weir::detail {

/// An event that the feed has accepted. One that is only a handle to its values is copied.
template <class Event>
class Stamped {
  static constexpr bool kIsHandle = requires { requires Event::kIsHandle; };

 public:
  WEIR_INLINE void assign(const Event& event, Time own_time, Stamp given) noexcept {
    if constexpr (kIsHandle) {
      event_ = event;
    } else {
      event_ = &event;
    }
    time = own_time;
    stamp = given;
  }

  [[nodiscard]] WEIR_INLINE const Event& event() const noexcept {
    if constexpr (kIsHandle) {
      return event_;
    } else {
      return *event_;
    }
  }

  Time time = 0;
  Stamp stamp;

 private:
  std::conditional_t<kIsHandle, Event, const Event*> event_{};
};

inline constexpr std::size_t kLongestRun = 128;

/// Events in order of arrival. If taking them throws, `next` is the one that failed.
template <class Event>
struct EventRun {
  const Stamped<Event>* next;
  const Stamped<Event>* end;
};

/// Events, each with the state of the FoldTotals that it is to be added to.
template <class Event>
struct FoldRun {
  std::span<const Stamped<Event>> events;
  Byte* const* states;
  bool by_event_time;
};

/// Out of line, so that the shortcut has few registers to save.
template <class Op, class Event>
[[gnu::noinline]] void take_long_way(Op& op, Event event, Time time, Stamp stamp, auto& out) {
  op.event(event, time, stamp, out);
}

template <class Op, class Event>
WEIR_INLINE void take_event(Op& op, const Event& event, Time time, Stamp stamp, auto& out) {
  if constexpr (HasShortcut<Op, Event>) {
    if (!op.is_due(stamp.time)) [[likely]] {
      if (Entry entry = op.shortcut(event, time); entry.key != nullptr) [[likely]] {
        out.at(stamp);
        return op.take_shortcut(entry, event, time, stamp, out);
      }
    }
    take_long_way(op, event, time, stamp, out);
  } else {
    op.event(event, time, stamp, out);
  }
}

template <class Op, class Event>
WEIR_INLINE const Stamped<Event>* first_due(const Op& op, const EventRun<Event>& run) {
  if (!op.is_due(run.end[-1].stamp.time)) [[likely]] {
    return run.end;
  }
  if (op.is_due(run.next->stamp.time)) return run.next;
  return std::partition_point(run.next, run.end, [&](const auto& one) { return !op.is_due(one.stamp.time); });
}

/// Takes the events that have a shortcut, up to one that has none. It finds all their entries first, since
/// an event and its row are too many instructions for the CPU to reach the next event's cache misses.
template <class Op, class Event>
WEIR_INLINE void take_shortcuts(Op& op, EventRun<Event>& run, auto& out) {
  std::array<Entry, kLongestRun> entries;
  Entry* last = entries.data();
  for (const Stamped<Event>*next = run.next, *end = first_due(op, run); next != end; ++next, ++last) {
    Entry entry = op.shortcut(next->event(), next->time);
    if (entry.key == nullptr) break;
    op.prefetch_shortcut(entry);
    *last = entry;
  }
  const Stamped<Event>* next = run.next;
  for (const Entry* entry = entries.data(); entry != last && op.keeps_shortcut(*entry); ++entry) {
    out.at(next->stamp);
    op.take_shortcut(*entry, next->event(), next->time, next->stamp, out);
    run.next = ++next;
  }
}

/// Likewise, but then it adds an aggregate at a time. That pays where each aggregate costs a call.
template <class Op, class Event>
WEIR_INLINE void fold_shortcuts(Op& op, EventRun<Event>& run, auto& out) {
  const Stamped<Event>* const first = run.next;
  const Stamped<Event>* const end = first_due(op, run);
  std::array<Byte*, kLongestRun> states;
  Byte** state = states.data();
  const Stamped<Event>* next = first;
  for (; next != end; ++next, ++state) {
    Entry entry = op.shortcut(next->event(), next->time);
    if (entry.key == nullptr) break;
    *state = op.totals_of(entry);
    prefetch_past(*state, kCacheLine - 1);  // The rest of the totals, for the loops that follow.
    op.totals().count(*state);
  }
  if (next == first) return;
  out.at(first->stamp);
  op.totals().add_counted(FoldRun<Event>{{first, next}, states.data(), Op::kByEventTime});
  run.next = next;
}

template <class Op, class Event>
WEIR_INLINE void take_events(Op& op, EventRun<Event>& run, auto& out) {
  WEIR_ASSERT(run.next <= run.end && run.end - run.next <= std::ptrdiff_t{kLongestRun});
  if constexpr (requires { op.events(run, out); }) {
    op.events(run, out);
  } else {
    constexpr bool kFoldsRuns = requires {
      requires Folding<Op, Event>;
      requires std::remove_cvref_t<decltype(op.totals().aggregates())>::kFoldsRuns;
    };
    for (const Stamped<Event>* next = run.next; next != run.end; run.next = ++next) {
      if constexpr (kFoldsRuns || (HasShortcut<Op, Event> && !Folding<Op, Event>)) {
        if constexpr (kFoldsRuns) {
          fold_shortcuts(op, run, out);
        } else {
          take_shortcuts(op, run, out);
        }
        next = run.next;
        if (next == run.end) return;
        if constexpr (requires { op.look_ahead(run); }) op.look_ahead(run);
        take_long_way(op, next->event(), next->time, next->stamp, out);
      } else {
        if constexpr (requires { op.look_ahead(run); }) op.look_ahead(run);
        take_event(op, next->event(), next->time, next->stamp, out);
      }
    }
  }
}

}  // namespace weir::detail
