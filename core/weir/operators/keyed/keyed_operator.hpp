// Gives each key its own window, runs their timers in order, and frees a key once it is fresh.
#pragma once

#include <utility>

#include "weir/operators/drive.hpp"
#include "weir/state/timers.hpp"

namespace weir::detail {

/// One key's turn.
struct Turn {
  Entry entry;
  Stamp now;
  bool partial = false;
};

/// A Body is a window on a store. It owns the Shape, and keeps its state in the key's entry.
template <class Body>
class KeyedOperator {
 public:
  using Event = typename Body::Event;
  static constexpr bool kByEventTime = false;

  template <class... Arguments>
  KeyedOperator(Arena& arena, const Capacity& capacity, Arguments&&... arguments)
      : body_(arena, capacity, std::forward<Arguments>(arguments)...),
        table_(arena, body_.shape.keys, body_.state_bytes(), capacity.keys),
        heap_(arena, Body::kFixedDelay ? 0 : capacity.keys),
        queue_(arena, Body::kFixedDelay || kOwnDues ? capacity.events : 0) {}

  void begin(Time start, auto& out) {
    if (!table_.keys().is_global() || !body_.starts_early()) return;
    finish(open(table_.keys().global(), {start, 0}), out);
  }

  WEIR_INLINE void event(const Event& event, Time time, Stamp stamp, auto& out) {
    advance(stamp.time, out);
    out.at(stamp);
    if constexpr (Body::kRetracts) {
      if (body_.shape.retracts(event)) return retract(event, stamp, out);
    }
    Turn turn = open(table_.keys().probe(event), stamp);
    body_.insert(turn, event, time, out);
    if constexpr (Body::kFixedDelay) {
      enqueue(turn, body_.newest_mark(turn));
    } else if constexpr (kOwnDues) {
      arm_for_event(turn, body_.own_due(event), out);
    } else if constexpr (requires { body_.timer_stands(turn); }) {
      if (!body_.timer_stands(turn)) finish(turn, out);
    } else {
      finish(turn, out);
    }
  }

  /// Fetches the entry of an event that is a few turns away.
  WEIR_INLINE void look_ahead(const EventRun<Event>& run) const
    requires(!Body::kShortcut)
  {
    constexpr std::ptrdiff_t kAhead = 2;
    if (run.end - run.next <= kAhead) return;
    table_.prefetch_entry(table_.keys().hash(table_.keys().probe(run.next[kAhead].event())));
  }

  /// A window's own keys are too many for the cache, and each is three misses away from its event's cell.
  /// So this overlaps those of a whole run. What it finds ahead of time is only a hint.
  void events(EventRun<Event>& run, auto& out)
    requires requires(const Body& body) { body.held_keys(); }
  {
    constexpr std::size_t kAhead = 4;
    constexpr std::size_t kFewKeys = 4096;
    const auto& held = body_.held_keys();
    const std::span<const Stamped<Event>> all(run.next, run.end);
    const std::size_t hinted = held.size() < kFewKeys ? 0 : all.size();
    std::array<Index, kLongestRun> partitions;
    std::array<std::uint64_t, kLongestRun> hashes;
    for (std::size_t i = 0; i < hinted; ++i) {
      partitions[i] = table_.entry_of(table_.keys().probe(all[i].event())).index;
      hashes[i] = held.keys().hash(held.key_of(all[i].event(), partitions[i]));
      held.prefetch_slot(hashes[i]);
    }
    for (std::size_t i = 0; i < hinted; ++i) held.prefetch_entry(hashes[i]);
    for (std::size_t i = 0; i < all.size(); ++i, ++run.next) {
      if (i + kAhead < hinted) body_.prefetch_held(all[i + kAhead].event(), partitions[i + kAhead]);
      event(all[i].event(), all[i].time, all[i].stamp, out);
    }
  }

  [[nodiscard]] WEIR_INLINE bool is_due(Time clock) const noexcept {
    return Body::kTimers && clock >= next_due_;
  }
  WEIR_INLINE Entry shortcut(const Event& event, Time /*time*/)
    requires Body::kShortcut
  {
    Entry entry = table_.usual_entry_for(event);
    return entry.key != nullptr && keeps_shortcut(entry) ? entry : Entry{};
  }
  WEIR_INLINE bool keeps_shortcut(const Entry& entry) { return body_.has_shortcut({entry, {}}); }
  WEIR_INLINE void prefetch_shortcut(const Entry& entry) const { Body::prefetch_shortcut({entry, {}}); }
  WEIR_INLINE void take_shortcut(const Entry& entry, const Event& event, Time /*time*/, Stamp stamp,
                                 auto& out) {
    body_.take_shortcut({entry, stamp}, event, out);
  }
  WEIR_INLINE Byte* totals_of(const Entry& entry)
    requires Body::kFolds
  {
    return body_.totals_of({entry, {}});
  }
  [[nodiscard]] const auto& totals() const noexcept
    requires Body::kFolds
  {
    return body_.totals();
  }

  WEIR_INLINE void advance(Time clock, auto& out) {
    if constexpr (Body::kTimers) {
      if (is_due(clock)) [[unlikely]] {
        fire_timers(clock, out);
      }
    }
  }

  void flush(Time clock, auto& out) {
    heap_.clear();
    const auto line_up = [&](const Entry& entry) {
      if (const auto order = body_.stop_order({entry, {clock, 0}})) {
        heap_.set(entry.index, *order);
      } else {
        heap_.cancel(entry.index);
      }
    };
    table_.for_each(line_up);
    while (!heap_.empty()) {
      const Timer next = heap_.first();
      out.at(next.due);
      body_.flush({table_.at(next.owner), {clock, next.due.arrival}, true}, out);
      line_up(table_.at(next.owner));
    }
  }

  void close() noexcept
    requires requires(Body& body, const Entry& entry) { body.close(entry); }
  {
    table_.for_each([&](const Entry& entry) { body_.close(entry); });
  }

  void collect(std::vector<HeldEvent>& held) const {
    if constexpr (requires(const Entry& entry) { body_.collect(entry, held); }) {
      table_.for_each([&](const Entry& entry) { body_.collect(entry, held); });
    }
  }

  /// The heap is not saved, since each key knows its deadline. Only the queue knows which events armed it.
  void save(Saver& saver) {
    if constexpr (requires { body_.save_ahead(saver); }) body_.save_ahead(saver);
    const Ordinals ordinals = table_.ordinals();
    save_entries(saver, table_, ordinals, [&](const Entry& entry) { body_.save(saver, entry); });
    if constexpr (kSavesKeysApart) body_.save_held_keys(saver, ordinals);
    if constexpr (Body::kFixedDelay) queue_.save(saver, ordinals, [](const Byte* /*cargo*/) {});
  }

  void load(const Resuming& from) {
    const bool is_split = has_split_windows(body_.shape);
    const auto is_own = [&](const Byte* key) { return is_split || from.own_keys(body_.shape)(key); };
    const auto load_key = [&](Loader& record, const Entry& entry, bool is_new) {
      const Turn turn{entry, {from.clock, 0}};
      if (is_new) body_.start(turn);
      body_.load(record, turn, from);
      if constexpr (Body::kTimers && !Body::kFixedDelay) {
        if (const Stamp due = body_.deadline(turn); due.time != kNever) heap_.set(entry.index, due);
      }
    };
    std::vector<Placements> placed;
    for (Loader& part : from.parts) {
      if constexpr (requires { body_.load_ahead(part, from); }) body_.load_ahead(part, from);
      placed.push_back(load_entries(part, table_, from.arena, is_own, load_key, is_split));
      if constexpr (kSavesKeysApart) body_.load_held_keys(part, placed.back(), table_, from);
    }
    if constexpr (requires { body_.finish_load(); }) body_.finish_load();
    if constexpr (Body::kFixedDelay) queue_.load(from.parts, placed, [](Loader&, Index, Byte*) {});
    next_due_ = !queue_.empty() ? queue_.first().due.time : heap_.empty() ? kNever : heap_.first().due.time;
    from.require_not_due(next_due_);
  }

  void show(const auto& key, Time clock, auto& out) {
    if (Entry entry = table_.entry_of(key); entry.key != nullptr) body_.show({entry, {clock, 0}}, out);
  }

  [[nodiscard]] Time next_due() const noexcept { return next_due_; }
  [[nodiscard]] std::uint64_t keys() const noexcept { return table_.size(); }

 private:
  using Keys = decltype(std::declval<Body>().shape.keys);
  /// Each event says when it leaves, and those times mostly come in order.
  static constexpr bool kOwnDues = requires(const Body& body, const Event& event) { body.own_due(event); };
  static constexpr bool kSavesKeysApart = requires { requires Body::kSavesKeysApart; };

  WEIR_INLINE void enqueue(const Turn& turn, Time due) {
    queue_.make_room();
    queue_.push_into_room(turn.entry.index, {due, turn.now.arrival});
    next_due_ = std::min(next_due_, due);
  }

  /// Only an event that is out of order pays for the heap.
  WEIR_INLINE void arm_for_event(const Turn& turn, Time due, auto& out) {
    if (due > turn.now.time && due != kNever && (due >= last_queued_ || queue_.empty())) [[likely]] {
      enqueue(turn, last_queued_ = due);
    } else {
      finish(turn, out);
    }
  }

  WEIR_INLINE Turn open(const typename Keys::Probe& key, Stamp now) {
    auto found = table_.find_or_insert(key);
    Turn turn{{found.key, found.value, found.index}, now};
    if (found.inserted) [[unlikely]] {
      body_.start(turn);
    }
    return turn;
  }

  void retract(const Event& event, Stamp stamp, auto& out) {
    if (auto* node = body_.find_by_id(event)) {
      Turn turn{table_.at(body_.partition_of(*node)), stamp};
      body_.retract(turn, *node, out);
      finish(turn, out);
    }
    out.settle(1);
  }

  /// Fires whatever the turn left due, then arms the key's timer or frees the key.
  WEIR_INLINE void finish(const Turn& turn, auto& out) {
    if constexpr (Body::kTimers) {
      Stamp due = body_.deadline(turn);
      if (due.time <= turn.now.time) [[unlikely]] {
        due = fire_due(turn, out);
      }
      if (due.time != kNever) {
        if constexpr (!Body::kFixedDelay) {
          heap_.fire_by(turn.entry.index, due);
          next_due_ = std::min(next_due_, due.time);
        }
        return;
      }
    }
    if (body_.is_fresh(turn)) [[unlikely]] {
      free(turn);
    }
  }

  /// Something must be due. Returns the deadline that follows.
  Stamp fire_due(const Turn& turn, auto& out) {
    while (true) {
      body_.fire(turn, out);
      if (Stamp due = body_.deadline(turn); due.time > turn.now.time) return due;
    }
  }

  WEIR_INLINE void free(const Turn& turn) {
    if (table_.keys().is_global()) return;
    if constexpr (Body::kTimers && !Body::kFixedDelay) heap_.cancel(turn.entry.index);
    body_.destroy(turn);
    table_.erase(turn.entry.index);
  }

  [[gnu::noinline]] void fire_timers(Time clock, auto& out) {
    if constexpr (Body::kFixedDelay) {
      while (!queue_.empty() && queue_.first().due.time <= clock) fire_queued(out);
      next_due_ = queue_.empty() ? kNever : queue_.first().due.time;
    } else {
      for (;;) {
        const bool queued =
            kOwnDues && !queue_.empty() && (heap_.empty() || queue_.first().due < heap_.first().due);
        next_due_ = queued ? queue_.first().due.time : heap_.empty() ? kNever : heap_.first().due.time;
        if (next_due_ > clock) return;
        queued ? fire_queued(out) : fire_first_in_heap(out);
      }
    }
  }

  // A key's events that are due together leave at the first of their timers. The others find nothing
  // due, also if the key is gone: its entry stays empty until the next event.
  WEIR_INLINE void fire_queued([[maybe_unused]] auto& out) {
    if constexpr (Body::kFixedDelay || kOwnDues) {
      prefetch_for_timers();
      Turn turn{table_.at(queue_.first().owner), queue_.first().due};
      queue_.pop();
      if (body_.deadline(turn).time > turn.now.time) return;
      out.at_timer(turn.now);
      body_.fire(turn, out);
      if (body_.is_fresh(turn)) free(turn);
    }
  }

  // The queue says whose turn is coming, so an entry can be fetched, and then what it points to.
  WEIR_INLINE void prefetch_for_timers() {
    if (const Timer* later = queue_.peek(12)) table_.entries().prefetch(later->owner);
    if (const Timer* soon = queue_.peek(6)) body_.prefetch_oldest({table_.at(soon->owner), {}});
    if constexpr (kOwnDues) {
      if (const Timer* next = queue_.peek(3)) body_.prefetch_its_totals({table_.at(next->owner), {}});
    }
  }

  WEIR_INLINE void fire_first_in_heap(auto& out) {
    Turn turn{table_.at(heap_.first().owner), heap_.first().due};
    if (const Timer* soon = heap_.second()) table_.entries().prefetch(soon->owner);
    Stamp due = body_.deadline(turn);
    WEIR_ASSERT(due >= turn.now || due.time == kNever);
    if (due == turn.now) {  // Otherwise it was put off.
      out.at_timer(turn.now);
      due = fire_due(turn, out);
    }
    if (due.time != kNever) {
      heap_.set(turn.entry.index, due);
    } else if (heap_.cancel(turn.entry.index); body_.is_fresh(turn)) {
      free(turn);
    }
  }

  Body body_;
  KeyTable<Keys> table_;
  Time next_due_ = kNever;
  TimerHeap heap_;  // Also puts the stop's rows in order.
  TimerQueue queue_;
  Time last_queued_ = kDawn;
};

}  // namespace weir::detail
