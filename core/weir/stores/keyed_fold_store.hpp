// The fold store, and the keys that it has admitted, for a window from which nothing leaves.
#pragma once

#include "weir/stores/fold_store.hpp"
#include "weir/stores/held_keys.hpp"

namespace weir::detail {

template <class Aggregates, class Window>
class KeyedFoldStore : public FoldStore<Aggregates> {
 public:
  KeyedFoldStore(Arena& arena, const Capacity& capacity, const Aggregates& aggregates, const Window& window)
      : FoldStore<Aggregates>(arena, capacity, aggregates, window), keys(arena, window, 0, capacity.events) {}

  // As in SlotStore.
  static constexpr bool kSavesKeysApart = true;
  static std::uint64_t number_of(const Entry& /*key*/) noexcept { return 0; }
  static void link_key(Byte* /*state*/, Byte* /*value*/, std::uint64_t /*number*/) noexcept {}
  void admit_key(Byte* state, Byte* /*value*/) const { this->totals.count(this->totals_in(state)); }

  template <class Shape, class Out>
  struct View : FoldStore<Aggregates>::template View<Shape, Out> {
    using Fold = typename FoldStore<Aggregates>::template View<Shape, Out>;

    [[nodiscard]] WEIR_INLINE bool same_key() const {
      return owner.keys.entry_of(owner.keys.key_of(this->event(), partition)).key != nullptr;
    }
    WEIR_INLINE void admit() {
      owner.keys.find_or_insert(owner.keys.key_of(this->event(), partition));
      Fold::admit();
    }

    KeyedFoldStore& owner;
    Index partition;
  };

  HeldKeys<Window> keys;
};

}  // namespace weir::detail
