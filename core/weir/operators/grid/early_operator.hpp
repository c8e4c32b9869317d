// A grid whose windows also give their rows so far: after each event, or at each multiple of a period.
#pragma once

#include <tuple>
#include <utility>

#include "weir/operators/operator.hpp"
#include "weir/state/mostly_sorted.hpp"
#include "weir/totals/fold_totals.hpp"
#include "weir/windows/grid.hpp"
#include "weir/windows/trail.hpp"

namespace weir::detail {

/// Any window may be asked for its row at any time, so each has its own totals, and an event is added to
/// all that hold it. Entry, for a key and a window: a Header, then the totals.
template <class Shape>
class EarlyOperator {
 public:
  using Event = typename Shape::Event;

  /// With a `period` of 0, each event gives rows.
  EarlyOperator(Arena& arena, const Capacity& capacity, Shape shape, const Grid& grid, Trail trail,
                Time period)
      : shape_(std::move(shape)),
        fold_(arena, shape_.aggregates),
        table_(arena, {shape_.keys}, sizeof(Header) + fold_.bytes(),
               std::max(capacity.keys, capacity.events)),
        timers_(arena, 2 * std::max(capacity.keys, capacity.events)),
        grid_(grid),
        trail_(std::move(trail)),
        period_(period) {
    fold_.reserve(capacity);
  }

  static void begin(Time /*start*/, auto& /*out*/) noexcept {}

  void event(const Event& event, Time time, Stamp stamp, auto& out) {
    advance(stamp.time, out);
    out.at(stamp);
    bool is_first = true;
    grid_.for_each_window(time, [&](Time start, Time end, bool /*last*/) {
      const Time closes = closes_at(end);
      if (closes <= stamp.time) return;
      auto found = table_.find_or_insert({shape_.keys.probe(event), static_cast<std::uint64_t>(end)});
      if (found.inserted) {
        new (found.value) Header{start, end, stamp.arrival};
        fold_.init(totals(found.value));
        timers_.push({{closes, stamp.arrival}, end, found.index, true});
      }
      auto& header = as<Header>(found.value);
      fold_.add(totals(found.value), event, time);
      header.unreleased += std::exchange(is_first, false) ? 1 : 0;
      if (period_ == 0) return emit(table_.at(found.index), stamp.time, true, out);
      const Time tick = next_boundary(stamp.time, period_, 0);
      if (tick < closes && std::exchange(header.tick, tick) != tick)
        timers_.push({{tick, header.arrival}, end, found.index, false});
    });
    if (!is_first) return;
    out.late(event, stamp.time);
    out.settle(1);
  }

  void advance(Time clock, auto& out) {
    while (next_due() <= clock) {
      const Timer timer = timers_.pop();
      out.at_timer(timer.due);
      emit(table_.at(timer.window), timer.due.time, !timer.closes, out);
      if (timer.closes) close(timer.window, out);
    }
  }

  void flush(Time clock, auto& out) {
    while (!timers_.empty()) {
      const Timer timer = timers_.pop();
      if (!timer.closes) continue;
      out.at(timer.due);
      emit(table_.at(timer.window), clock, true, out);
      close(timer.window, out);
    }
  }

  void save(Saver& saver) const {
    save_entries(saver, table_, table_.ordinals(), [&](const Entry& entry) {
      detail::save_value(saver, as<Header>(entry.value));
      fold_.save(saver, totals(entry.value));
    });
  }

  void load(const Resuming& from) {
    const auto load_window = [&](Loader& record, const Entry& entry, bool /*is_new*/) {
      auto& header = *new (entry.value) Header();
      detail::load_value(record, header, from.arena);
      fold_.load(record, totals(entry.value));
      timers_.push({{closes_at(header.end), header.arrival}, header.end, entry.index, true});
      if (header.tick > from.clock)
        timers_.push({{header.tick, header.arrival}, header.end, entry.index, false});
    };
    for (Loader& part : from.parts)
      load_entries(part, table_, from.arena, from.own_keys(shape_), load_window);
    from.require_not_due(next_due());
  }

  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  [[nodiscard]] Time next_due() const noexcept { return timers_.empty() ? kNever : timers_.first().due.time; }
  [[nodiscard]] std::uint64_t keys() const noexcept { return table_.size(); }

 private:
  struct Header {
    Time start;
    Time end;
    std::uint64_t arrival;
    std::uint64_t unreleased = 0;  // The events for which this is the first window to close.
    Time tick = kDawn;
  };

  struct Timer {
    Stamp due;
    Time end;
    Index window;
    bool closes;

    friend bool operator<(const Timer& a, const Timer& b) noexcept {
      return std::tie(a.due, a.end) < std::tie(b.due, b.end);
    }
  };

  static Byte* totals(Byte* state) noexcept { return state + sizeof(Header); }
  [[nodiscard]] Time closes_at(Time end) const noexcept {
    return end == kNever ? kNever : trail_.complete_at(Int128{end} - 1);
  }

  void emit(const Entry& entry, Time clock, bool partial, auto& out) {
    const auto& header = as<Header>(entry.value);
    shape_.emit_group(out, entry.key, fold_.summary(totals(entry.value)),
                      {clock, partial, header.start, header.end});
  }

  void close(Index window, auto& out) {
    Byte* state = table_.at(window).value;
    out.settle(as<Header>(state).unreleased);
    fold_.destroy(totals(state));
    table_.erase(window);
  }

  Shape shape_;
  FoldTotals<decltype(Shape::aggregates)> fold_;
  KeyTable<ScopedKeys<decltype(Shape::keys)>> table_;
  MostlySorted<Timer> timers_;
  Grid grid_;
  Trail trail_;
  Time period_;
};

}  // namespace weir::detail
