// A window on the fold store or the ring store, which give one row of aggregates for each change.
#pragma once

#include <utility>

#include "weir/operators/partition_operator.hpp"

namespace weir::detail {

/// For a look at a key that emits nothing.
struct NoOutput {};

/// What a store's view of one key is made of.
template <class Shape, class Totals, class Out>
struct StoreAccess {
  Shape& shape;
  const Totals& totals;
  const Turn& turn;
  Byte* state;
  Out& out;
  const typename Shape::Event* arriving;

  [[nodiscard]] Time now() const noexcept { return turn.now.time; }
  [[nodiscard]] std::uint64_t arrival() const noexcept { return turn.now.arrival; }
  [[nodiscard]] const typename Shape::Event& event() const noexcept { return *arriving; }

  WEIR_INLINE void emit(const Summary& summary) const {
    shape.emit_group(out, turn.entry.key, summary, RowInfo{turn.now.time, turn.partial});
  }
};

/// Entry: the window's State, then the store's.
template <class Shape, class Window, class Store>
class WindowBody {
 public:
  using Event = typename Shape::Event;
  static constexpr bool kTimers = Window::kTimers;
  static constexpr bool kFixedDelay = Window::kFixedDelay;
  static constexpr bool kRetracts = false;

  WindowBody(Arena& arena, const Capacity& capacity, Shape given_shape, Window window)
      : shape(std::move(given_shape)),
        window_(std::move(window)),
        store_(arena, capacity, shape.aggregates, window_.most_held()) {}

  [[nodiscard]] std::size_t state_bytes() const noexcept { return kBytesOf<State> + store_.bytes(); }
  [[nodiscard]] bool starts_early() const noexcept { return window_.starts_early(); }

  void start(const Turn& turn) {
    if constexpr (!std::is_empty_v<State>) new (turn.entry.value) State();
    store_.init(stored(turn));
    auto store = look(turn);
    window_.start(state(turn), store);
  }
  void destroy(const Turn& turn) noexcept { store_.destroy(stored(turn)); }

  WEIR_INLINE void insert(const Turn& turn, const Event& event, Time /*time*/, auto& out) {
    auto store = view(turn, out, &event);
    window_.insert(state(turn), store);
    store.finish();
  }
  WEIR_INLINE void fire(const Turn& turn, auto& out) {
    auto store = view(turn, out, nullptr);
    window_.fire(state(turn), store);
    store.finish();
  }
  void flush(const Turn& turn, auto& out) {
    auto store = view(turn, out, nullptr);
    window_.flush(state(turn), store);
  }

  WEIR_INLINE Stamp deadline(const Turn& turn) { return window_.deadline(state(turn), look(turn)); }
  std::optional<Stamp> stop_order(const Turn& turn) { return window_.stop_order(state(turn), look(turn)); }
  WEIR_INLINE Time newest_mark(const Turn& turn) { return look(turn).newest().mark(); }
  WEIR_INLINE bool is_fresh(const Turn& turn) {
    return look(turn).size() == 0 && window_.is_fresh(state(turn), look(turn));
  }

  Shape shape;

 private:
  using State = typename Window::State;

  static State& state(const Turn& turn) noexcept { return as<State>(turn.entry.value); }
  static Byte* stored(const Turn& turn) noexcept { return turn.entry.value + kBytesOf<State>; }

  template <class Out>
  WEIR_INLINE auto view(const Turn& turn, Out& out, const Event* event) {
    return typename Store::template View<Shape, Out>{{shape, store_.totals, turn, stored(turn), out, event}};
  }
  WEIR_INLINE auto look(const Turn& turn) { return view(turn, no_output_, nullptr); }

  Window window_;
  Store store_;
  [[no_unique_address]] NoOutput no_output_;
};

}  // namespace weir::detail
