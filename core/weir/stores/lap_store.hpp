// The ring store for a window that fills, and from then on loses its oldest event to each new one.
#pragma once

#include "weir/stores/access.hpp"
#include "weir/totals/lap_totals.hpp"

namespace weir::detail {

template <class Aggregates>
class LapStore {
  using Totals = LapTotals<Aggregates>;

 public:
  LapStore(Arena& arena, const Capacity& capacity, const Aggregates& aggregates, const auto& window)
      : totals(arena, aggregates, window.most_held()) {
    totals.reserve(capacity);
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return totals.bytes(); }
  void init(Byte* state) const { totals.init(state); }
  void destroy(Byte* state) const noexcept { totals.destroy(state); }
  void save(Saver& saver, Byte* state) const { totals.save(saver, state); }
  void load(Loader& loader, Byte* state, Index /*partition*/) const { totals.load(loader, state); }

  static bool has_shortcut(const Byte* state) noexcept { return Totals::is_mid_lap(state); }
  WEIR_INLINE static void prefetch_shortcut(const Byte* state) noexcept { Totals::prefetch_slide(state); }

  template <class Shape, class Out>
  struct View : StoreAccess<Shape, Totals, Out> {
    [[nodiscard]] std::uint64_t size() const noexcept { return Totals::size(this->state); }

    WEIR_INLINE void admit() { this->totals.slide(this->state, this->event()); }
    WEIR_INLINE void replace_oldest() { admit(); }
    WEIR_INLINE void take_shortcut() {
      this->totals.slide_mid_lap(this->state, this->event());
      finish();
    }

    WEIR_INLINE void finish() const {
      this->emit(this->totals.summary(this->state));
      this->out.settle(1);
    }
  };

  Totals totals;
};

}  // namespace weir::detail
