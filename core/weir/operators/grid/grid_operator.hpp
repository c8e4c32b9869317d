// TUMBLE, HOP and CUMULATE. All keys share the windows' bounds, so there is one timer, for the end
// of the *front* window: the earliest that is still open.
#pragma once

#include <algorithm>
#include <array>

#include "weir/base/units.hpp"
#include "weir/operators/grid/early_slices.hpp"
#include "weir/operators/grid/panes.hpp"
#include "weir/operators/operator.hpp"
#include "weir/totals/joined_totals.hpp"
#include "weir/windows/trail.hpp"

namespace weir::detail {

template <class Shape, template <class> class PanesOf>
class GridOperator {
 public:
  using Event = typename Shape::Event;
  static constexpr bool kByEventTime = true;

  /// If `events_may_lead`, an event's time may be just ahead of the clock, and so past the front window.
  GridOperator(Arena& arena, const Capacity& capacity, Shape shape, const Grid& grid, Trail trail,
               bool events_may_lead = false)
      : shape_(std::move(shape)),
        panes_(arena, capacity, shape_.aggregates),
        front_(arena, shape_.keys, panes_.bytes(), capacity.keys),
        due_rows_(arena, capacity.keys),
        grid_(grid),
        trail_(std::move(trail)),
        early_(arena, early_capacity(capacity, events_may_lead), grid, shape_.keys, shape_.aggregates),
        waiting_events_(arena, kLine, std::max<std::size_t>(shape_.events.bytes(), 8)),
        arena_(arena) {
    WEIR_ASSERT(Panes::kHops || grid.fill_for == 0);
  }

  static void begin(Time /*start*/, auto& /*out*/) noexcept {}

  // An event's windows end after it, so none of them is closed by moving the clock first.
  WEIR_INLINE void event(const Event& event, Time time, Stamp stamp, auto& out) {
    advance(stamp.time, out);
    out.at(stamp);
    if (time < direct_from_ || time > direct_through_) [[unlikely]] {
      return place_elsewhere(event, time, stamp, out);
    }
    auto key = shape_.keys.probe(event);
    const std::uint64_t hash = shape_.keys.hash(key);
    if (front_.size() >= kManyKeys) return enqueue(event, {hash, time, stamp.arrival});
    panes_.fold.add(panes_.open(pane_for(key, hash, stamp.arrival)), event, time);
  }

  [[nodiscard]] WEIR_INLINE bool is_due(Time clock) const noexcept { return clock >= due_; }
  WEIR_INLINE Entry shortcut(const Event& event, Time time) const {
    if (static_cast<std::uint64_t>(time) - static_cast<std::uint64_t>(direct_from_) >= shortcut_span_)
      return {};
    return front_.usual_entry_for(event);
  }
  WEIR_INLINE void take_shortcut(const Entry& entry, const Event& event, Time time, Stamp /*stamp*/,
                                 auto& /*out*/) {
    panes_.fold.add(totals_of(entry), event, time);
  }
  WEIR_INLINE Byte* totals_of(const Entry& entry) const noexcept { return panes_.open(entry.value); }
  [[nodiscard]] const auto& totals() const noexcept { return panes_.fold; }

  WEIR_INLINE void advance(Time clock, auto& out) {
    if (is_due(clock)) [[unlikely]] {
      close_windows(clock, out);
    }
  }

  void flush(Time clock, auto& out) {
    apply_waiting();
    flushed_ = true;
    fill_through_ = std::max(clock, saturate(trail_.watermark(clock)));
    while (!due_rows_.empty() || !early_.empty()) {
      // Only the order matters, and unlike the end itself this difference cannot saturate.
      emit_front(saturate(end_ - clock), {clock, true}, out);
      move_front(!due_rows_.empty() || early_.empty() ? grid_.next_end(end_) : early_.first_end());
    }
  }

  void catch_up() { apply_waiting(); }

  /// Of the windows that hold the clock, the one that ends first. With lateness that may not be the front.
  void show(const auto& key, Time clock, auto& out) {
    WEIR_ASSERT(applied_ == enqueued_);
    if (clock == kDawn || flushed_) return;
    const Int128 end = grid_.slice_end(clock);
    const Int128 start = end == end_ ? start_ : grid_.window_start(end);
    JoinedTotals<Aggregates> totals(arena_, shape_.aggregates);
    if (Entry entry = front_.entry_of(key); entry.key != nullptr && start < end_) {
      if constexpr (Panes::kHops) panes_.join_slices_after(entry.value, saturate(start), totals);
      totals.append(panes_.fold.summary(panes_.open(entry.value)));
    }
    early_.join_slices_from(key, saturate(start), totals);
    if (totals.summary().size == 0) return;
    shape_.emit_group(out, reinterpret_cast<const Byte*>(&key), totals.summary(),
                      RowInfo{clock, false, saturate(start), saturate(end)});
  }

  /// A key starts with the arrival number that lists it for a row, or 0.
  void save(Saver& saver) {
    apply_waiting();
    detail::save_value(saver, WideUnits(end_));
    const auto save_key = [&](Index key, std::uint64_t arrival) {
      save_entry(saver, front_, front_.at(key), [&](const Entry& entry) {
        saver.put(arrival);
        panes_.save(saver, entry.value);
      });
    };
    saver.put(front_.size());
    for (const DueRow row : due_rows_) save_key(row.key, row.arrival);
    if constexpr (!Panes::kHops) {
      for (Index key = 0; grid_.updates_only && key < front_.size(); ++key) {
        if (panes_.unreleased(front_.at(key).value) == 0) save_key(key, 0);
      }
    }
    early_.save(saver);
  }

  void load(const Resuming& from) {
    Int128 end = kNoWindow;  // Only a worker that had no keys can have been behind.
    for (Loader& part : from.parts) {
      WideUnits its_end;
      detail::load_value(part, its_end, arena_);
      end = std::max(end, its_end.value());
    }
    if (end != kNoWindow) {
      Loader::require(end < -kNoWindow && grid_.slice_end(end - 1) == end);
      move_front(end);
    }
    const auto load_key = [&](Loader& record, const Entry& entry, bool /*is_new*/) {
      const auto arrival = record.get<std::uint64_t>();
      panes_.load(record, entry.value);
      bool is_listed = true;
      if constexpr (!Panes::kHops) is_listed = !grid_.updates_only || panes_.unreleased(entry.value) != 0;
      Loader::require(is_listed == (arrival != 0));
      due_rows_.push_back_if(is_listed, {arrival, entry.index});
    };
    for (Loader& part : from.parts) {
      load_entries(part, front_, arena_, from.own_keys(shape_), load_key);
      early_.load(part, arena_, from.own_keys(shape_));
    }
    sort_by_arrival({due_rows_.begin(), due_rows_.size()});
    Loader::require(early_.empty() || early_.first_end() > end_);
    from.require_not_due(next_due());
  }

  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  [[nodiscard]] Time next_due() const noexcept {
    return front_.size() == 0 && early_.empty() ? kNever : due_;
  }
  [[nodiscard]] std::uint64_t keys() const noexcept { return front_.size() + early_.size(); }

 private:
  using Keys = decltype(Shape::keys);
  using Aggregates = decltype(Shape::aggregates);
  using Panes = PanesOf<Aggregates>;

  // Past this many keys the table outgrows the cache. No row is due before the window ends, so
  // events can wait in a short line while their cache misses are served.
  static constexpr std::uint64_t kManyKeys = 16384;
  static constexpr std::size_t kLine = 32;
  static constexpr std::ptrdiff_t kRowsAhead = 64;
  static constexpr Int128 kNoWindow = Int128{kDawn} * 4;  // Before the bounds of any.

  struct Waiting {
    std::uint64_t hash;
    Time time;
    std::uint64_t arrival;
  };

  [[nodiscard]] std::size_t early_capacity(const Capacity& capacity, bool events_may_lead) const noexcept {
    if (trail_.most_lag() <= 0) return events_may_lead ? capacity.keys : 0;
    const Int128 slices = Int128{trail_.most_lag()} / grid_.step + (events_may_lead ? 2 : 1);
    const Int128 every_key_in_every_slice = slices * capacity.keys;
    return static_cast<std::size_t>(
        std::min<Int128>(every_key_in_every_slice, std::max(capacity.keys, capacity.events)));
  }

  /// The key's pane, about to be added to, and so listed for a row.
  WEIR_INLINE Byte* pane_for(const typename Keys::Probe& key, std::uint64_t hash, std::uint64_t arrival) {
    auto found = front_.find_or_insert(key, hash);
    if (found.inserted) {
      panes_.init(found.value);
      due_rows_.push_back({arrival, found.index});
    } else if constexpr (!Panes::kHops) {
      if (grid_.updates_only)
        due_rows_.push_back_if(panes_.unreleased(found.value) == 0, {arrival, found.index});
    }
    return found.value;
  }

  /// An event takes three steps, many events apart: its slot is fetched, then its entry, then it is added.
  WEIR_INLINE void enqueue(const Event& event, const Waiting& waiting) {
    shortcut_span_ = 0;  // No event may overtake those that wait.
    const std::size_t place = enqueued_ % kLine;
    front_.prefetch_slot(waiting.hash);
    waiting_[place] = waiting;
    shape_.events.keep(waiting_events_.at(place), event, arena_);
    front_.prefetch_entry(waiting_[(place + kLine / 2) % kLine].hash);
    if (++enqueued_ - applied_ == kLine) [[likely]] {
      apply_oldest();
    }
  }

  WEIR_INLINE void apply_oldest() {
    const std::size_t place = applied_++ % kLine;
    const Waiting& waiting = waiting_[place];
    const auto& event = shape_.events.view(waiting_events_.at(place));
    Byte* pane = pane_for(shape_.keys.probe(event), waiting.hash, waiting.arrival);
    panes_.fold.add(panes_.open(pane), event, waiting.time);
    shape_.events.drop(waiting_events_.at(place), arena_);
  }

  [[gnu::noinline]] void apply_waiting() {
    while (applied_ != enqueued_) apply_oldest();
  }

  [[gnu::noinline]] void place_elsewhere(const Event& event, Time time, Stamp stamp, auto& out) {
    auto key = shape_.keys.probe(event);
    if (time >= end_) return early_.add(key, event, time, stamp.arrival);
    if (time < start_) {
      out.late(event, stamp.time);
      return out.settle(1);
    }
    if constexpr (Panes::kHops) {
      apply_waiting();
      panes_.add_straggler(pane_for(key, shape_.keys.hash(key), stamp.arrival), event, time,
                           saturate(grid_.slice_end(time)));
    }
  }

  // Steps one window at a time only while some key has a row, so empty time costs nothing.
  [[gnu::noinline]] void close_windows(Time clock, auto& out) {
    apply_waiting();
    const Int128 target = grid_.slice_end(trail_.watermark(clock));
    while (clock >= due_) {
      emit_front(due_, {due_, false}, out);
      if (!due_rows_.empty()) {
        move_front(grid_.next_end(end_));
      } else {
        move_front(early_.empty() ? target : std::min(target, early_.first_end()));
      }
    }
  }

  /// Gives the front window's rows, and leaves listed the keys that have a row in the next one.
  [[gnu::noinline]] void emit_front(Time order, RowInfo info, auto& out) {
    info.start = saturate(start_);
    info.end = saturate(end_);
    if (std::exchange(unsorted_, false)) sort_by_arrival({due_rows_.begin(), due_rows_.size()});
    auto entries = front_.entries();
    const DueRow* const last = due_rows_.end();
    for (const DueRow* row = due_rows_.begin(); row != last; ++row) {
      if (last - row > kRowsAhead) entries.prefetch(row[kRowsAhead].key);
      Entry entry = entries[row->key];
      out.at_timer({order, row->arrival});
      panes_.close(entry.value, info.end, [&](const Summary& summary, std::uint64_t unreleased) {
        shape_.emit_group(out, entry.key, summary, info);
        out.settle(unreleased);
      });
    }
    const Int128 next_start = grid_.window_start(grid_.next_end(end_));
    if constexpr (Panes::kHops) {
      drop_slices_before(next_start);
    } else if (grid_.updates_only || next_start != start_) {
      due_rows_.clear();
    }
  }

  void drop_slices_before(Int128 next_start) {
    const Time start = saturate(next_start);
    const Time fills_after = start <= fill_through_ ? saturate(grid_.fills_after(next_start)) : kNever;
    std::size_t kept = 0;
    for (const DueRow row : due_rows_) {
      Byte* pane = front_.at(row.key).value;
      if (panes_.slide(pane, start) || Panes::last_end(pane) > fills_after) {
        due_rows_[kept++] = row;
      } else {
        panes_.destroy(pane);
        front_.erase(row.key);
      }
    }
    due_rows_.truncate(kept);
  }

  [[gnu::noinline]] void move_front(Int128 end) {
    const Int128 start = grid_.window_start(end);
    if (!Panes::kHops && start != start_) {
      for (Index key = 0; key < front_.size(); ++key) panes_.destroy(front_.at(key).value);
      front_.clear();
    }
    start_ = start;
    end_ = end;
    direct_from_ = std::max(saturate(Panes::kHops ? grid_.slice_start(end) : start), kDawn + 1);
    direct_through_ = std::min(saturate(end - 1), kLastTime);
    const Int128 span = Int128{direct_through_} - direct_from_ + 1;
    shortcut_span_ = grid_.updates_only || span < 0 ? 0 : static_cast<std::uint64_t>(span);
    due_ = trail_.complete_at(end - 1);
    if (early_.empty() || early_.first_end() != end) return;
    early_.take_first([&](const auto& key, std::uint64_t arrival, Byte* totals) {
      const std::size_t listed = due_rows_.size();
      panes_.fold.absorb(panes_.open(pane_for(key, shape_.keys.hash(key), arrival)), totals);
      if (listed != 0 && due_rows_.size() != listed && arrival < due_rows_[listed - 1].arrival)
        unsorted_ = true;
    });
  }

  Shape shape_;
  Panes panes_;
  KeyTable<Keys> front_;
  Time due_ = kDawn;           // When the front window closes. The first clock finds the first one.
  Time direct_from_ = kNever;  // The times that go straight into a pane's open totals.
  Time direct_through_ = kDawn;
  std::uint64_t shortcut_span_ = 0;  // How many of them may take the shortcut.
  Array<DueRow> due_rows_;           // In the order of the events that listed them, unless `unsorted_`.
  bool unsorted_ = false;
  bool flushed_ = false;
  Grid grid_;
  Trail trail_;
  Time fill_through_ = kNever;  // No empty window that starts after this gives a row.
  Int128 start_ = kNoWindow;
  Int128 end_ = kNoWindow;
  EarlySlices<Keys, Aggregates> early_;
  std::size_t enqueued_ = 0;
  std::size_t applied_ = 0;
  Block waiting_events_;
  std::array<Waiting, kLine> waiting_{};
  Arena& arena_;
};

}  // namespace weir::detail
