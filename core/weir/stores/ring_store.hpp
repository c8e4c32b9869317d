// The first-in, first-out store. Of each event it keeps what the aggregates need, and its mark.
#pragma once

#include "weir/stores/window_body.hpp"
#include "weir/totals/fifo_totals.hpp"

namespace weir::detail {

template <class Aggregates, bool kMarks>
class RingStore {
  using Totals = FifoTotals<Aggregates, kMarks ? sizeof(Time) : 0>;

  struct Held {
    const Byte* cell;
    [[nodiscard]] Time mark() const noexcept { return as<Time>(cell); }
    /// Not kept: the timer queue knows which event armed each timer.
    static std::uint64_t arrival() noexcept { return 0; }
  };

 public:
  RingStore(Arena& arena, const Capacity& capacity, const Aggregates& aggregates, std::uint64_t most_held)
      : totals(arena, aggregates, cells_per_chunk(most_held),
               most_held == kUnbounded ? Growth::any : Growth::until_first_pop) {
    const bool bounded = capacity.keys != 0 && most_held < capacity.events / capacity.keys;
    totals.reserve({capacity.keys, bounded ? (most_held + 1) * capacity.keys : capacity.events});
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return totals.bytes(); }
  void init(Byte* state) const { totals.init(state); }
  void destroy(Byte* state) const noexcept { totals.destroy(state); }

  template <class Shape, class Out>
  struct View : StoreAccess<Shape, Totals, Out> {
    [[nodiscard]] std::uint64_t size() const noexcept { return Totals::size(this->state); }
    [[nodiscard]] Held oldest() const noexcept { return {Totals::oldest(this->state)}; }
    [[nodiscard]] Held newest() const noexcept { return {this->totals.newest(this->state)}; }

    WEIR_INLINE void admit([[maybe_unused]] Time mark = 0) {
      [[maybe_unused]] Byte* cell = this->totals.push(this->state, this->event());
      if constexpr (kMarks) new (cell) Time{mark};
    }
    WEIR_INLINE void expire_oldest() { this->totals.pop(this->state); }
    WEIR_INLINE void replace_oldest() {
      admit();
      expire_oldest();
    }

    // These windows admit every event, and a timer fires only when something is due.
    WEIR_INLINE void finish() const {
      this->emit(this->totals.summary(this->state));
      if (this->arriving != nullptr) this->out.settle(1);
    }
  };

  Totals totals;

 private:
  // Crossing into another chunk costs a misprediction, and an unused cell costs memory. A bounded
  // window's cells, and one more, are shared out evenly.
  static std::size_t cells_per_chunk(std::uint64_t most_held) noexcept {
    if (most_held == kUnbounded) return 16;
    std::size_t cells = most_held / (most_held / 64 + 1) + 1;
    while (most_held % cells == 0) ++cells;  // Or the ring would never close.
    return cells;
  }
};

template <class Shape, class Window>
using RingOperator =
    PartitionOperator<WindowBody<Shape, Window, RingStore<decltype(Shape::aggregates), Window::kMarks>>>;

}  // namespace weir::detail
