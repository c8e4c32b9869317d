// The ring store for a window that holds each event for a fixed time, when every aggregate can take a
// value back. Then a key needs no queue of its own: each timer carries what its event added.
#pragma once

#include <utility>

#include "weir/aggregates/aggregate.hpp"
#include "weir/operators/operator.hpp"
#include "weir/state/timers.hpp"

namespace weir::detail {

/// Entry: a Header, then `running`.
template <class Shape, class Window>
  requires Window::kFixedDelay
class DelayOperator {
 public:
  using Event = typename Shape::Event;

  DelayOperator(Arena& arena, const Capacity& capacity, Shape shape, Window window)
      : shape_(std::move(shape)),
        window_(window),
        table_(arena, shape_.keys, sizeof(Header) + shape_.aggregates.bytes().running, capacity.keys),
        queue_(arena, capacity.events, shape_.aggregates.bytes().item),
        due_rows_(arena, capacity.keys + 1),
        arena_(arena) {
    WEIR_ASSERT(shape_.aggregates.bytes().merged == 0);
    arena.reserve(capacity.events, shape_.aggregates.bytes().per_value);
  }

  static void begin(Time /*start*/, auto& /*out*/) noexcept {}

  WEIR_INLINE void event(const Event& event, Time time, Stamp stamp, auto& out) {
    advance(stamp.time, out);
    out.at(stamp);
    auto found = table_.find_or_insert(table_.keys().probe(event));
    if (found.inserted) [[unlikely]] {
      new (found.value) Header();
      shape_.aggregates.init_running(running(found.value));
    }
    queue_.make_room();
    next_due_ = std::min(next_due_, window_.leaves_at(stamp.time));
    take_shortcut({found.key, found.value, found.index}, event, time, stamp, out);
  }

  [[nodiscard]] WEIR_INLINE bool is_due(Time clock) const noexcept { return clock >= next_due_; }

  // A key that is there has an event in the queue, unless it is the global one. So `next_due_` stands.
  WEIR_INLINE Entry shortcut(const Event& event, Time /*time*/) const {
    if (!queue_.has_room() || (table_.keys().is_global() && queue_.empty())) return {};
    return table_.usual_entry_for(event);
  }

  [[nodiscard]] WEIR_INLINE bool keeps_shortcut(const Entry& /*entry*/) const { return queue_.has_room(); }
  WEIR_INLINE static void prefetch_shortcut(const Entry& entry) {
    prefetch_past(entry.value, sizeof(Header));
  }

  WEIR_INLINE void take_shortcut(const Entry& entry, const Event& event, Time /*time*/, Stamp stamp,
                                 auto& out) {
    Byte* item = queue_.push_into_room(entry.index, {window_.leaves_at(stamp.time), stamp.arrival});
    shape_.aggregates.push(entry.value, running(entry.value), item, event, arena_);
    ++as<Header>(entry.value).size;
    WEIR_ASSUME(as<Header>(entry.value).size != 0);
    emit(entry, stamp.time, &event, out);
    out.settle(1);
  }

  WEIR_INLINE void advance(Time clock, auto& out) {
    if (is_due(clock)) [[unlikely]] {
      expire(clock, out);
    }
  }

  void show(const auto& key, Time clock, auto& out) {
    Entry entry = table_.entry_of(key);
    if (entry.key != nullptr && as<Header>(entry.value).size != 0) emit(entry, clock, nullptr, out);
  }

  void save(Saver& saver) const {
    const Ordinals ordinals = table_.ordinals();
    save_entries(saver, table_, ordinals,
                 [&](const Entry& entry) { shape_.aggregates.save_running(saver, running(entry.value)); });
    queue_.save(saver, ordinals, [&](const Byte* item) { shape_.aggregates.save_items(saver, item); });
  }

  void load(const Resuming& from) {
    const auto load_key = [&](Loader& record, const Entry& entry, bool /*is_new*/) {
      new (entry.value) Header();
      shape_.aggregates.load_running(record, running(entry.value), arena_);
    };
    std::vector<Placements> placed;
    for (Loader& part : from.parts)
      placed.push_back(load_entries(part, table_, arena_, from.own_keys(shape_), load_key));
    queue_.load(from.parts, placed, [&](Loader& record, Index owner, Byte* item) {
      shape_.aggregates.load_items(record, item, arena_);
      ++as<Header>(table_.at(owner).value).size;
    });
    next_due_ = queue_.empty() ? kNever : queue_.first().due.time;
    from.require_not_due(next_due_);
  }

  static void flush(Time /*clock*/, auto& /*out*/) noexcept {}
  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  [[nodiscard]] Time next_due() const noexcept { return next_due_; }
  [[nodiscard]] std::uint64_t keys() const noexcept { return table_.size(); }

 private:
  struct Header {
    std::uint64_t size = 0;
    Time expired_at = kDawn;
  };

  static Byte* running(Byte* state) noexcept { return state + sizeof(Header); }

  WEIR_INLINE void emit(const Entry& entry, Time now, const Event* arriving, auto& out) {
    Summary summary{entry.value, nullptr, running(entry.value), as<Header>(entry.value).size};
    shape_.emit_change(out, entry.key, summary, RowInfo{now}, arriving);
  }

  WEIR_FLATTEN [[gnu::noinline]] void expire(Time clock, auto& out) {
    auto entries = table_.entries();
    due_rows_.make_room(table_.size() + 1);
    while (next_due_ <= clock) {
      const Time now = next_due_;
      const DueRow* const last = take_back_events_due_at(now);
      next_due_ = queue_.empty() ? kNever : queue_.first().due.time;
      for (const DueRow* row = due_rows_.begin(); row != last; ++row) {
        Entry entry = entries[row->key];
        out.at_timer({now, row->arrival});
        emit(entry, now, nullptr, out);
        if (as<Header>(entry.value).size == 0 && !table_.keys().is_global()) [[unlikely]] {
          free(row->key);
        }
      }
    }
  }

  /// Lists each key that loses an event, once, by the oldest that it loses. Returns the end of the list.
  DueRow* take_back_events_due_at(Time now) {
    auto entries = table_.entries();
    DueRow* last = due_rows_.begin();
    queue_.pop_all_due_at(now, [&](const Timer& timer, Byte* item) {
      Byte* state = entries[timer.owner].value;
      auto& header = as<Header>(state);
      *last = {timer.due.arrival, timer.owner};
      last += static_cast<int>(std::exchange(header.expired_at, now) != now);  // Too erratic for a branch.
      --header.size;
      shape_.aggregates.pop(running(state), item, arena_);
    });
    return last;
  }

  [[gnu::noinline]] void free(Index key) {
    shape_.aggregates.destroy_running(running(table_.at(key).value), arena_);
    table_.erase(key);
  }

  Shape shape_;
  Window window_;
  KeyTable<decltype(Shape::keys)> table_;
  Time next_due_ = kNever;
  TimerQueue queue_;
  Array<DueRow> due_rows_;
  Arena& arena_;
};

}  // namespace weir::detail
