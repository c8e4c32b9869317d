// An operator is what a worker drives. It knows nothing of threads, and the runtime knows nothing
// of windows. Progress comes in as the clock of `advance`, and goes out as `next_due`.
//
// Operators are written against a Shape, which says what events and rows are made of:
//   Event, Row
//   keys, aggregates, events     a KeyPolicy with probe(event); an AggregateSet; how to keep or save an event
//   emit_group, emit_event       make rows of a group's aggregates, or of one event
//   emit_change                  either of those, for a window that has changed and keeps no events
// The typed API has a Shape made of the host's types, and queries have one made of words.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include "weir/base/output.hpp"
#include "weir/operators/resuming.hpp"
#include "weir/state/saved_keys.hpp"

namespace weir::detail {

/// A key that is owed a row, and the number of the event that gives the row its place.
struct [[gnu::packed, gnu::aligned(4)]] DueRow {
  std::uint64_t arrival;
  Index key;
};

struct HeldEvent {
  std::uint64_t arrival;
  const Byte* event;
};

void sort_by_arrival(std::span<DueRow> rows) noexcept;
void sort_by_arrival(std::span<HeldEvent> events) noexcept;

template <class O, class Event, class Out>
concept Operator = requires(O op, const O view, const Event event, Time time, Stamp stamp, Out out,
                            std::vector<HeldEvent> held, Saver saver, const Resuming from) {
  op.begin(time, out);                // The statement starts.
  op.event(event, time, stamp, out);  // Fires what is due by the stamp's clock, then takes the event.
  op.advance(time, out);
  op.flush(time, out);  // The stop releases what is incomplete.
  view.collect(held);
  op.save(saver);                                  // Nothing may be due. It changes no later row.
  op.load(from);                                   // In place of `begin`.
  { view.next_due() } -> std::same_as<Time>;       // No row comes before this without an event.
  { view.keys() } -> std::same_as<std::uint64_t>;  // Any thread may ask.
};

// One that the typed API runs with aggregates also has `show(key, clock, out)`, which gives the row of what
// the key holds, if anything, and changes no later row. Before that comes `catch_up()`, if it has one.

/// All but `event`, for an operator that keeps nothing.
struct Stateless {
  static void begin(Time /*start*/, auto& /*out*/) noexcept {}
  static void advance(Time /*clock*/, auto& /*out*/) noexcept {}
  static void flush(Time /*clock*/, auto& /*out*/) noexcept {}
  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  static void save(Saver& /*saver*/) noexcept {}
  static void load(const Resuming& /*from*/) noexcept {}
  static Time next_due() noexcept { return kNever; }
  static std::uint64_t keys() noexcept { return 0; }
};

/// What holds objects of the host's has a `close`, which destroys them. It follows a stop or a failure.
void close_if_needed([[maybe_unused]] auto& holder) noexcept {
  if constexpr (requires { holder.close(); }) holder.close();
}

/// Most events find their key, fire no timer and take no memory. An operator can offer that case by
/// itself: unless `is_due` by the clock, `shortcut` gives an entry whose key is not null, and then
/// `take_shortcut(entry, event, time, stamp, out)` does all that `event` would. That moves no entry and makes
/// nothing due. Unless it is Folding, it also has `prefetch_shortcut(entry)`, and `keeps_shortcut(entry)`
/// says whether a shortcut still stands after others have been taken.
template <class O, class Event>
concept HasShortcut = requires(O op, const Event event, Time time) {
  { op.is_due(time) } -> std::same_as<bool>;
  { op.shortcut(event, time) } -> std::same_as<Entry>;
};

/// Its shortcut makes no row, and only adds to the FoldTotals at `totals_of(entry)`. If `kByEventTime`,
/// first and last go by the events' times, and an event that has a shortcut cannot make anything due.
template <class O, class Event>
concept Folding = HasShortcut<O, Event> && requires(O op, Entry entry) {
  { op.totals_of(entry) } -> std::same_as<Byte*>;
  op.totals();
  O::kByEventTime;
};

}  // namespace weir::detail
