// Gives each left event the latest right event of its key, as of its own time.
#pragma once

#include <array>
#include <utility>

#include "weir/operators/drive.hpp"
#include "weir/operators/join/history.hpp"
#include "weir/operators/join/join_rules.hpp"
#include "weir/state/mostly_sorted.hpp"

namespace weir::detail {

/// A right event waits until none can come before it, so a key's history only ever grows at its end.
template <class Shape>
class AsofJoin {
  static constexpr bool kByArrival = requires { requires Shape::kByArrival; };

 public:
  using Event = typename Shape::Event;

  AsofJoin(Arena& arena, const Capacity& capacity, Shape shape, JoinRules rules)
      : shape_(std::move(shape)),
        rules_(std::move(rules)),
        histories_(arena, shape_.events),
        table_(arena, shape_.keys, histories_.bytes(), capacity.keys),
        lefts_(arena, rules_.by_time ? capacity.events : 0),
        rights_(arena, rules_.by_time && rules_.right.most_lag() != 0 ? capacity.events : 0),
        // The earliest that a left event can ask for, whether it is yet to come or is waiting.
        needed_for_(saturate(
            std::max(Int128{rules_.left.most_lag()} - rules_.most, Int128{rules_.right.most_lag()} + 1))),
        arena_(arena) {
    histories_.reserve({capacity.keys, rules_.by_time ? capacity.events : 0});
    if (rules_.by_time) arena.reserve(capacity.events, shape_.events.bytes());
  }

  static void begin(Time /*start*/, auto& /*out*/) noexcept {}

  WEIR_INLINE void event(const Event& event, Time /*time*/, Stamp stamp, auto& out) {
    advance(stamp.time, out);
    out.at(stamp);
    file_rights(stamp.time);
    const Time time = shape_.time_of(event);
    if (shape_.is_right(event)) {
      out.settle(1);
      if (shape_.has_null_key(event)) return;
      if (!by_time() || has_its_place(time, stamp.time)) return file(event, stamp.time);
      rights_.push({{time, stamp.arrival}, keep(event)});
      return;
    }
    const Time asked = plus(time, rules_.most);
    const Time due = rules_.right.complete_at(asked);
    if (!by_time() || due <= stamp.time || shape_.has_null_key(event))
      return answer(event, asked, {stamp.time}, out);
    lefts_.push({{asked, stamp.arrival}, keep(event)});
    next_due_ = std::min(next_due_, due);
  }

  /// As `take_events` would, but for a left event whose timer the next event fires, as it nearly always does
  /// when there is no lateness. That one is answered where it lies, and never kept.
  void events(EventRun<Event>& run, auto& out)
    requires(!kByArrival)
  {
    std::array<Byte*, kLongestRun> found;
    while (run.next != run.end) {
      Byte** const last = find_histories(run, found.data());
      const std::uint64_t keys = table_.size();  // An insertion may move them.
      Byte** history = found.data();
      for (; history != last && table_.size() == keys; ++history) take_known(*history, run, out);
      if (history == last && run.next != run.end) take_any(run, out);
    }
  }

  /// The shortcut is for an event of a known key that need not wait, while no right event is waiting.
  [[nodiscard]] bool is_due(Time clock) const noexcept { return next_due_ <= clock || !rights_.empty(); }

  [[nodiscard]] WEIR_INLINE Entry shortcut(const Event& event, Time clock) const {
    // The sides come in no pattern, so this must not branch on which one it is.
    const Time shift = rules_.most | -static_cast<Time>(shape_.is_right(event));
    if (by_time() && !rules_.right.is_complete(shape_.time_of(event), shift, clock)) return {};
    return shape_.has_null_key(event) ? Entry{} : table_.usual_entry_for(event);
  }
  static void prefetch_shortcut(Entry entry) noexcept { Kept::prefetch(entry.value); }
  static bool keeps_shortcut(Entry /*entry*/) noexcept { return true; }

  WEIR_INLINE void take_shortcut(Entry entry, const Event& event, Time /*time*/, Stamp stamp, auto& out) {
    if (!shape_.is_right(event))
      return answer_from(entry.value, event, plus(shape_.time_of(event), rules_.most), {stamp.time}, out);
    out.settle(1);
    append(entry.value, event, stamp.time);
  }

  /// The shortcut of a right event, which gives no row.
  WEIR_INLINE void keep_right(Entry entry, const Event& event, Time clock) {
    append(entry.value, event, clock);
  }

  WEIR_INLINE void advance(Time clock, auto& out) {
    if (next_due_ <= clock) [[unlikely]] {
      answer_due(clock, out);
    }
  }

  void flush(Time clock, auto& out) {
    while (!rights_.empty()) file_first_right(clock);
    while (!lefts_.empty()) {
      out.at(lefts_.first().stamp);
      answer_first_left({clock, true}, out);
    }
  }

  void save(Saver& saver) const {
    save_entries(saver, table_, table_.ordinals(),
                 [&](const Entry& entry) { histories_.save(saver, entry.value); });
    for (const auto* side : {&lefts_, &rights_}) {
      saver.put_record([&] {
        side->for_each([&](const Waiter<Byte>& waiter) {
          saver.put(waiter.stamp);
          shape_.events.save(saver, waiter.item);
        });
      });
    }
  }

  void load(const Resuming& from) {
    Scratch scratch(shape_.events, arena_);
    for (Loader& part : from.parts) {
      load_entries(part, table_, arena_, from.own_keys(shape_),
                   [&](Loader& record, const Entry& entry, bool /*is_new*/) {
                     histories_.init(entry.value);
                     histories_.load(record, entry.value);
                   });
      for (auto* side : {&lefts_, &rights_}) {
        for (Loader waiters = part.record(); !waiters.is_done();) {
          const Stamp stamp = waiters.stamp();
          const Event& event = shape_.events.view(scratch.load(waiters));
          if (from.has_event(shape_, event)) side->push({stamp, keep(event)});
        }
      }
    }
    next_due_ = first_left_due();
    from.require_not_due(next_due_);
  }

  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  [[nodiscard]] Time next_due() const noexcept { return next_due_; }
  [[nodiscard]] std::uint64_t keys() const noexcept { return table_.size(); }

 private:
  using Kept =
      std::conditional_t<kByArrival, Latest<decltype(Shape::events)>, Histories<decltype(Shape::events)>>;

  [[nodiscard]] bool by_time() const noexcept { return !kByArrival && rules_.by_time; }

  [[nodiscard]] bool has_its_place(Time time, Time clock) const noexcept {
    return rules_.right.is_complete(time, -1, clock);
  }

  /// Up to the first event whose key has none.
  WEIR_INLINE Byte** find_histories(const EventRun<Event>& run, Byte** found) const {
    for (const Stamped<Event>* next = run.next; next != run.end && !shape_.has_null_key(next->event());
         ++next) {
      const Entry entry = table_.usual_entry_for(next->event());
      if (entry.key == nullptr) break;
      Kept::prefetch(entry.value);
      *found++ = entry.value;
    }
    return found;
  }

  // These two take the next event of the run.

  WEIR_INLINE void take_any(EventRun<Event>& run, auto& out) {
    take_long_way(*this, run.next->event(), run.next->time, run.next->stamp, out);
    ++run.next;
  }

  WEIR_INLINE void take_known(Byte* history, EventRun<Event>& run, auto& out) {
    const Event& event = run.next->event();
    const Stamp stamp = run.next->stamp;
    const Time time = shape_.time_of(event);
    if (is_due(stamp.time)) return take_any(run, out);
    if (shape_.is_right(event)) {
      if (by_time() && !has_its_place(time, stamp.time)) return take_any(run, out);
      out.at(stamp);
      out.settle(1);
      append(history, event, stamp.time);
      ++run.next;
      return;
    }
    const Time asked = plus(time, rules_.most);
    const Time due = rules_.right.complete_at(asked);
    if (!by_time() || due <= stamp.time) {
      out.at(stamp);
      answer_from(history, event, asked, {stamp.time}, out);
      ++run.next;
    } else if (lefts_.empty() && run.next + 1 != run.end && due <= run.next[1].stamp.time) {
      ++run.next;  // If this fails, it is the next event that fired it.
      out.at_timer({due, stamp.arrival});
      answer_from(history, event, asked, {due}, out);
    } else {
      take_any(run, out);
    }
  }

  Byte* keep(const Event& event) {
    Byte* kept = arena_.take(shape_.events.bytes());
    shape_.events.keep(kept, event, arena_);
    return kept;
  }
  void drop(Byte* kept) noexcept {
    shape_.events.drop(kept, arena_);
    arena_.give(kept, shape_.events.bytes());
  }

  [[nodiscard]] auto times() const noexcept {
    return [this](const Byte* kept) { return shape_.time_of(shape_.events.view(kept)); };
  }

  WEIR_INLINE void file(const Event& event, Time clock) {
    auto found = table_.find_or_insert(shape_.keys.probe(event));
    if (found.inserted) [[unlikely]] {
      histories_.init(found.value);
    }
    append(found.value, event, clock);
  }

  WEIR_INLINE void append(Byte* history, const Event& event, Time clock) {
    const Time needed_from = by_time() ? plus(clock, -needed_for_) : kNever;
    histories_.append(history, event, shape_.time_of(event), needed_from, times());
  }

  WEIR_INLINE void file_rights(Time clock) {
    while (!rights_.empty() && has_its_place(rights_.first().stamp.time, clock)) file_first_right(clock);
  }

  [[gnu::noinline]] void file_first_right(Time clock) {
    Byte* kept = rights_.pop().item;
    file(shape_.events.view(kept), clock);
    drop(kept);
  }

  void answer(const Event& left, Time asked, const RowInfo& info, auto& out) {
    const Byte* history =
        shape_.has_null_key(left) ? nullptr : table_.entry_of(shape_.keys.probe(left)).value;
    answer_from(history, left, asked, info, out);
  }

  WEIR_INLINE void answer_from(const Byte* history, const Event& left, Time asked, const RowInfo& info,
                               auto& out) {
    const Byte* right = history == nullptr ? nullptr : histories_.as_of(history, asked, times());
    if (right != nullptr) {
      const Event& partner = shape_.events.view(right);
      shape_.emit_pair(out, left, &partner, info);
    } else if (rules_.keeps_unmatched) {
      shape_.emit_pair(out, left, nullptr, info);
    }
    out.settle(1);
  }

  void answer_first_left(const RowInfo& info, auto& out) {
    const auto [stamp, kept] = lefts_.pop();
    answer(shape_.events.view(kept), stamp.time, info, out);
    drop(kept);
  }

  [[nodiscard]] Time first_left_due() const noexcept {
    return lefts_.empty() ? kNever : rules_.right.complete_at(lefts_.first().stamp.time);
  }

  [[gnu::noinline]] void answer_due(Time clock, auto& out) {
    while (next_due_ <= clock) {
      file_rights(next_due_);
      out.at_timer({next_due_, lefts_.first().stamp.arrival});
      answer_first_left({next_due_}, out);
      next_due_ = first_left_due();
    }
  }

  Shape shape_;
  JoinRules rules_;
  Kept histories_;
  KeyTable<decltype(Shape::keys)> table_;
  MostlySorted<Waiter<Byte>> lefts_;  // By the time that each asks for.
  MostlySorted<Waiter<Byte>> rights_;
  Time needed_for_;
  Time next_due_ = kNever;
  Arena& arena_;
};

}  // namespace weir::detail
