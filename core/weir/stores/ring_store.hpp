// The first-in, first-out store. Of each event it keeps what the aggregates need, and its mark.
#pragma once

#include "weir/stores/access.hpp"
#include "weir/totals/fifo_totals.hpp"

namespace weir::detail {

template <class Aggregates, bool kMarks>
class RingStore {
  using Totals = FifoTotals<Aggregates, kMarks ? sizeof(Time) : 0>;
  // Crossing into another chunk costs a misprediction, and an unused cell costs memory.
  static constexpr std::size_t kCellsPerChunk = 16;

  struct Held {
    const Byte* cell;
    [[nodiscard]] Time mark() const noexcept { return as<Time>(cell); }
    /// Not kept: the timer queue knows which event armed each timer.
    static std::uint64_t arrival() noexcept { return 0; }
  };

 public:
  RingStore(Arena& arena, const Capacity& capacity, const Aggregates& aggregates, const auto& /*window*/)
      : totals(arena, aggregates, kCellsPerChunk) {
    totals.reserve(capacity);
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return totals.bytes(); }
  void init(Byte* state) const { totals.init(state); }
  void destroy(Byte* state) const noexcept { totals.destroy(state); }
  void save(Saver& saver, Byte* state) const { totals.save(saver, state); }
  void load(Loader& loader, Byte* state, Index /*partition*/) const { totals.load(loader, state); }

  template <class Shape, class Out>
  struct View : StoreAccess<Shape, Totals, Out> {
    [[nodiscard]] std::uint64_t size() const noexcept { return Totals::size(this->state); }
    [[nodiscard]] Held oldest() const noexcept { return {Totals::oldest(this->state)}; }
    [[nodiscard]] Held newest() const noexcept { return {this->totals.newest(this->state)}; }

    WEIR_INLINE void prefetch_oldest() const { __builtin_prefetch(oldest().cell); }

    WEIR_INLINE void admit([[maybe_unused]] Time mark = 0) {
      [[maybe_unused]] Byte* cell = this->totals.push(this->state, this->event());
      if constexpr (kMarks) new (cell) Time{mark};
    }
    WEIR_INLINE void expire_oldest() { this->totals.pop(this->state); }

    // These windows admit every event, and a timer fires only when something is due.
    WEIR_INLINE void finish() const {
      this->emit(this->totals.summary(this->state));
      if (this->arriving != nullptr) this->out.settle(1);
    }
  };

  Totals totals;
};

}  // namespace weir::detail
