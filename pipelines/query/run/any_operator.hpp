// Core's operators behind one interface, so that the runtime is compiled once for all queries.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "query/run/row_shape.hpp"

namespace weir::detail {

/// The operations are those of the Operator concept.
class AnyOperator {
 public:
  virtual ~AnyOperator() = default;

  virtual void begin(Time start, RowOutput& out) = 0;
  virtual void event(RowRef event, Time time, Stamp stamp, RowOutput& out) = 0;
  virtual void advance(Time clock, RowOutput& out) = 0;
  virtual void flush(Time clock, RowOutput& out) = 0;
  virtual void collect(std::vector<HeldEvent>& held) const = 0;
  [[nodiscard]] virtual Time next_due() const noexcept = 0;
  [[nodiscard]] virtual std::uint64_t keys() const noexcept = 0;

  /// Stamps and takes events, as the feed would, up to one that is filtered or at either end of time.
  /// `accepted` is right even if this throws.
  virtual void take_run(std::span<const RowRef> events, Time& clock, Counter& accepted, RowOutput& out) = 0;
};

template <class Op>
class ErasedOperator final : public AnyOperator {
 public:
  template <class... Arguments>
  ErasedOperator(const Plan& plan, Arena& arena, const Capacity& capacity, const Arguments&... arguments)
      : op_(arena, capacity, RowShape(plan), arguments...), slots_{plan.time, plan.preparation.passes} {}

  void begin(Time start, RowOutput& out) override { op_.begin(start, out); }
  void event(RowRef event, Time time, Stamp stamp, RowOutput& out) override {
    op_.event(event, time, stamp, out);
  }
  void advance(Time clock, RowOutput& out) override { op_.advance(clock, out); }
  void flush(Time clock, RowOutput& out) override { op_.flush(clock, out); }
  void collect(std::vector<HeldEvent>& held) const override { op_.collect(held); }
  [[nodiscard]] Time next_due() const noexcept override { return op_.next_due(); }
  [[nodiscard]] std::uint64_t keys() const noexcept override { return op_.keys(); }

  void take_run(std::span<const RowRef> events, Time& clock, Counter& accepted, RowOutput& out) override {
    for (const RowRef *next = events.data(), *end = next + events.size(); next != end; ++next) {
      if constexpr (HasShortcut<Op, RowRef>) {
        next = take_shortcuts(next, end, clock, accepted, out);
        if (next == end) return;
      }
      Slots slots = slots_;
      if (!slots.is_ordinary(*next)) return;
      if constexpr (HasQuietPath<Op, RowRef>) {
        if (op_.quiet_place(*next, slots.time_of(*next, clock)) != nullptr) {
          const std::size_t taken = take_quiet_run({next, end}, clock);
          accepted.add(taken);
          next += taken - 1;
          continue;
        }
      } else if constexpr (requires { op_.prefetch(*next); }) {
        if (end - next > kEventsAhead) op_.prefetch(next[kEventsAhead]);
      }
      const Time time = slots.time_of(*next, clock);
      clock = std::max(clock, time);
      op_.event(RowRef{next->words}, time, {clock, accepted.next()}, out);
    }
  }

 private:
  static constexpr std::size_t kLongestRun = 128;
  static constexpr std::ptrdiff_t kEventsAhead = 2;

  struct Slots {
    [[nodiscard]] Time time_of(RowRef event, Time clock) const noexcept {
      return time == kNoSlot ? clock : integer_of(event.words[time]);
    }
    [[nodiscard]] bool passes_filter(RowRef event) const noexcept {
      return passes == kNoSlot || event.words[passes] != 0;
    }
    [[nodiscard]] bool is_ordinary(RowRef event) const noexcept {
      return passes_filter(event) && (time == kNoSlot || !is_end_of_time(integer_of(event.words[time])));
    }

    Slot time;
    Slot passes;
  };

  /// Returns the first event that has none.
  WEIR_INLINE const RowRef* take_shortcuts(const RowRef* next, const RowRef* end, Time& clock,
                                           Counter& accepted, RowOutput& out) {
    Time now = clock;
    for (; next != end; ++next) {
      RowRef event = *next;
      if (!slots_.is_ordinary(event)) break;
      const Time time = std::max(now, slots_.time_of(event, now));
      Entry entry = op_.shortcut(event, time);
      if (entry.key == nullptr) break;
      now = time;
      op_.take_shortcut(entry, event, {now, accepted.next()}, out);
    }
    clock = now;
    return next;
  }

  /// Finds the totals of each quiet event, and then adds them an aggregate at a time. Returns how many.
  WEIR_FLATTEN [[gnu::noinline]] std::size_t take_quiet_run(std::span<const RowRef> events, Time& clock) {
    std::array<Byte*, kLongestRun> states;
    events = events.first(std::min(events.size(), kLongestRun));
    const auto find_with = [&](auto slots) { return find_quiet_places(events, slots, states.data(), clock); };
    // The usual cases get loops of their own, with fewer tests in them.
    const std::size_t taken = slots_.passes != kNoSlot ? find_with(slots_)
                              : slots_.time != kNoSlot ? find_with(Slots{slots_.time, kNoSlot})
                                                       : find_with(Slots{kNoSlot, kNoSlot});
    events = events.first(taken);
    Word null_flags = 0;
#pragma GCC unroll 4
    for (const RowRef event : events) null_flags |= event.words[0];
    const bool by_time = op_.quiet_time(1) != 0;
    op_.quiet_totals().add_counted(
        FoldRun{events, states.data(), by_time ? slots_.time : kNoSlot, null_flags});
    return taken;
  }

  WEIR_INLINE std::size_t find_quiet_places(std::span<const RowRef> events, Slots slots, Byte** states,
                                            Time& clock) {
    Time latest = clock;
    std::size_t taken = 0;
    for (; taken != events.size(); ++taken) {
      RowRef event = events[taken];
      if (!slots.passes_filter(event)) break;
      const Time time = slots.time_of(event, latest);
      Byte* state = op_.quiet_place(event, time);
      if (state == nullptr) break;
      prefetch_past(state, kCacheLine - 1);  // The rest of the totals, for the loops that follow.
      op_.quiet_totals().count(state);
      states[taken] = state;
      latest = std::max(latest, time);
    }
    clock = std::min(latest, kLastTime);
    return taken;
  }

  Op op_;
  Slots slots_;
};

template <class Op, class... Arguments>
std::unique_ptr<AnyOperator> make_erased(const Plan& plan, Arena& arena, const Capacity& capacity,
                                         const Arguments&... arguments) {
  return std::make_unique<ErasedOperator<Op>>(plan, arena, capacity, arguments...);
}

// Each of these has its own file, to keep the compiler's work in small pieces.
std::unique_ptr<AnyOperator> make_function_operator(const Plan& plan, Arena& arena, const Capacity& capacity);
std::unique_ptr<AnyOperator> make_aggregating_operator(const Plan& plan, Arena& arena,
                                                       const Capacity& capacity);
std::unique_ptr<AnyOperator> make_linked_operator(const Plan& plan, Arena& arena, const Capacity& capacity);

}  // namespace weir::detail
