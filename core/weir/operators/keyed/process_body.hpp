// The host's own state for each key, with one timer.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "weir/context.hpp"
#include "weir/operators/keyed/host_state.hpp"
#include "weir/operators/keyed/keyed_operator.hpp"

namespace weir::detail {

/// A Rule has the types State and Out, `on_event`, and `on_timer` if `kTimers`. What those push waits until
/// they return, so that no sink runs, and no exception of weir's unwinds, inside the host's code.
template <class Shape, class Rule>
class ProcessBody {
 public:
  using Event = typename Shape::Event;
  static constexpr bool kTimers = Rule::kTimers;
  static constexpr bool kFixedDelay = false;
  static constexpr bool kFolds = false;
  static constexpr bool kShortcut = false;
  static constexpr bool kRetracts = false;

  ProcessBody(Arena& arena, const Capacity& capacity, Shape given_shape, Rule rule)
      : shape(std::move(given_shape)),
        rule_(std::move(rule)),
        pushed_(arena, capacity.events),
        arena_(arena) {
    arena.reserve(capacity.keys, kPieceBytes);
  }

  static std::size_t state_bytes() noexcept { return sizeof(Slot); }
  static bool starts_early() noexcept { return false; }
  static void start(const Turn& turn) noexcept { new (turn.entry.value) Slot(); }
  static bool is_fresh(const Turn& turn) noexcept { return slot_of(turn.entry).piece == nullptr; }
  static void destroy(const Turn& /*turn*/) noexcept {}

  WEIR_INLINE void insert(const Turn& turn, const Event& event, Time /*time*/, auto& out) {
    Slot& slot = slot_of(turn.entry);
    if (slot.piece == nullptr) [[unlikely]] {
      slot.piece = make_state();
    }
    Context<Out> context(pushed_, out.now());
    rule_.on_event(state_in(slot.piece), event, context);
    if (!kTimers && context.wakes_) throw std::logic_error("process: wake_at() needs on_timer()");
    carry_out(turn, context, out);
    out.settle(1);
  }

  static Stamp deadline(const Turn& turn) noexcept { return slot_of(turn.entry).due; }

  void fire(const Turn& turn, auto& out) {
    if constexpr (kTimers) {
      Slot& slot = slot_of(turn.entry);
      const Time due = std::exchange(slot.due, Stamp{}).time;
      Context<Out> context(pushed_, out.now());
      rule_.on_timer(state_in(slot.piece), context);
      if (turn.partial) context.wakes_ = false;
      if (context.wakes_ && !context.forgets_ && context.wake_ <= due) throw_never_ending(due, context.wake_);
      carry_out(turn, context, out);
    }
  }

  static std::optional<Stamp> stop_order(const Turn& turn) noexcept {
    return deadline(turn).time == kNever ? std::nullopt : std::optional(deadline(turn));
  }
  void flush(const Turn& turn, auto& out) { fire(turn, out); }

  void close(const Entry& entry) noexcept {
    Slot& slot = slot_of(entry);
    if (slot.piece == nullptr) return;
    state_in(slot.piece).~State();
    arena_.give(slot.piece, kPieceBytes);
    slot = {};
  }

  static void save_ahead(Saver& /*saver*/) { require_savable<State>(); }

  /// Only the global key can be here with no state.
  static void save(Saver& saver, const Entry& entry) {
    const Slot& slot = slot_of(entry);
    if (slot.piece == nullptr) return;
    saver.put(slot.due);
    save_host_state(saver, state_in(slot.piece));
  }
  void load(Loader& record, const Turn& turn, const Resuming& /*from*/) {
    if (record.is_done()) return;
    Slot& slot = slot_of(turn.entry);
    slot = {make_state(), {}};
    slot.due = record.stamp();
    load_host_state(record, state_in(slot.piece));
  }

  Shape shape;

 private:
  using State = typename Rule::State;
  using Out = typename Rule::Out;
  static constexpr std::size_t kPieceBytes = sizeof(State) + (alignof(State) > 8 ? alignof(State) - 8 : 0);

  /// Entries move as bytes, so the state is in a piece of the arena, which never does.
  struct Slot {
    Byte* piece = nullptr;
    Stamp due;
  };

  static Slot& slot_of(const Entry& entry) noexcept { return as<Slot>(entry.value); }
  static Byte* aligned(Byte* piece) noexcept {
    return alignof(State) > 8 ? piece + -reinterpret_cast<std::uintptr_t>(piece) % alignof(State) : piece;
  }
  static State& state_in(Byte* piece) noexcept {
    return *std::launder(reinterpret_cast<State*>(aligned(piece)));
  }

  [[gnu::noinline]] Byte* make_state() {
    Byte* piece = arena_.take(kPieceBytes);  // If the constructor throws, the arena frees it.
    new (aligned(piece)) State();
    return piece;
  }

  WEIR_INLINE void carry_out(const Turn& turn, const Context<Out>& context, auto& out) {
    if (context.forgets_) {
      close(turn.entry);
    } else if (context.wakes_) {
      slot_of(turn.entry).due = {context.wake_, turn.now.arrival};
    }
    for (const auto& bytes : pushed_) {
      shape.emit_pushed(out, turn.entry.key, detail::load<Out>(bytes.data()),
                        {.time = turn.now.time, .partial = turn.partial, .last = &bytes == &pushed_.back()});
    }
    pushed_.clear();
  }

  [[noreturn]] WEIR_COLD static void throw_never_ending(Time due, Time again) {
    throw std::logic_error("on_timer: the timer for " + std::to_string(due) + " was set again for " +
                           std::to_string(again) + ", which is no later");
  }

  Rule rule_;
  Array<typename Context<Out>::Bytes> pushed_;
  Arena& arena_;
};

}  // namespace weir::detail
