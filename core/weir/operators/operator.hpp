// An operator is what a worker drives. It knows nothing of threads, and the runtime knows nothing
// of windows.
//
// Operators are written against a Shape, which says what events and rows are made of:
//   Event, Row
//   keys, aggregates, events     a KeyPolicy with probe(event); an AggregateSet; how to keep an event
//   emit_group, emit_event       make rows of a group's aggregates, or of one event
// The typed API has a Shape made of the host's types, and queries have one made of words.
#pragma once

#include <concepts>
#include <vector>

#include "weir/options.hpp"
#include "weir/state/key_table.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// What a row says beside its values.
struct RowInfo {
  Time time = kDawn;
  bool partial = false;
  Time start = 0;
  Time end = 0;
  Op op = Op::insert;
  bool last = true;
};

/// Where an operator's results go. Operators take the final class where they can, which inlines it.
template <class Event, class Row>
class Output {
 public:
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  virtual void row(const Row& row) = 0;
  virtual void late(const Event& event, Time clock) = 0;

  /// The place in the order of all rows of those that follow. It never goes back.
  void at(Stamp order) noexcept { order_ = order; }

  /// These events are owed nothing more: their rows are out, or they have none. An event that is
  /// never settled counts as discarded, so no failure can lose one silently.
  void settle(std::uint64_t events) noexcept { settled_ += events; }
  [[nodiscard]] std::uint64_t settled() const noexcept { return settled_; }

 protected:
  ~Output() = default;
  [[nodiscard]] Stamp order() const noexcept { return order_; }

 private:
  Stamp order_;
  std::uint64_t settled_ = 0;
};

/// A key that is owed a row, and the number of the event that gives the row its place.
struct [[gnu::packed, gnu::aligned(4)]] DueRow {
  std::uint64_t arrival;
  Index key;
};

struct HeldEvent {
  std::uint64_t arrival;
  const Byte* event;
};

/// Most events of a batch or a tumbling window only add to totals that exist already. An operator can
/// offer that case by itself, which makes no row and no call: `quiet_place` gives the totals, or null
/// when the event needs `event()`. The operator must have been advanced to the clock.
template <class O, class Event>
concept HasQuietPath = requires(O op, const Event event, Time time) {
  { op.quiet_place(event, time) } -> std::same_as<Byte*>;
  op.quiet_totals().add(op.quiet_place(event, time), event, op.quiet_time(time));
};

/// Likewise for a sliding window, which owes each event a row. Most events find their key, fire no timer
/// and take no memory. For those `shortcut` gives an entry whose key is not null, and then
/// `take_shortcut(entry, event, stamp, out)` does all that `event()` would.
template <class O, class Event>
concept HasShortcut = requires(O op, const Event event, Time time) {
  { op.shortcut(event, time) } -> std::same_as<Entry>;
};

template <class O, class Event, class Out>
concept Operator = requires(O op, const O view, const Event event, Time time, Stamp stamp, Out out,
                            std::vector<HeldEvent> held) {
  op.begin(time, out);                // The statement starts.
  op.event(event, time, stamp, out);  // Fires what is due by the stamp's clock, then takes the event.
  op.advance(time, out);
  op.flush(time, out);  // The stop releases what is incomplete.
  view.collect(held);
  { view.next_due() } -> std::same_as<Time>;       // No row comes before this without an event.
  { view.keys() } -> std::same_as<std::uint64_t>;  // Any thread may ask.
};

}  // namespace weir::detail
