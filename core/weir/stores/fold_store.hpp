// The store that keeps no events, for windows whose events leave all at once or never.
#pragma once

#include "weir/stores/access.hpp"
#include "weir/totals/fold_totals.hpp"

namespace weir::detail {

/// State: a Header, then the totals.
template <class Aggregates>
class FoldStore {
  struct Oldest {
    Stamp stamp;
    [[nodiscard]] Time mark() const noexcept { return stamp.time; }
    [[nodiscard]] std::uint64_t arrival() const noexcept { return stamp.arrival; }
  };
  struct Header {
    Oldest oldest;
    bool released_any = false;
  };

 public:
  FoldStore(Arena& arena, const Capacity& capacity, const Aggregates& aggregates, const auto& /*window*/)
      : totals(arena, aggregates) {
    totals.reserve(capacity);
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return sizeof(Header) + totals.bytes(); }
  void init(Byte* state) const {
    new (state) Header();
    totals.init(state + sizeof(Header));
  }
  void destroy(Byte* state) const noexcept { totals.destroy(state + sizeof(Header)); }

  void save(Saver& saver, Byte* state) const {
    saver.put(as<Header>(state).oldest.stamp, as<Header>(state).released_any);
    totals.save(saver, state + sizeof(Header));
  }
  void load(Loader& loader, Byte* state, Index /*partition*/) const {
    loader.read(as<Header>(state).oldest.stamp, as<Header>(state).released_any);
    totals.load(loader, state + sizeof(Header));
  }

  template <class Shape, class Out>
  struct View : StoreAccess<Shape, FoldTotals<Aggregates>, Out> {
    [[nodiscard]] std::uint64_t size() const noexcept { return this->totals.size(sums()); }
    [[nodiscard]] Oldest oldest() const noexcept { return header().oldest; }
    [[nodiscard]] bool released_any() const noexcept { return header().released_any; }

    WEIR_INLINE void hold(Time mark = 0) {
      if (size() == 0) header().oldest = {{mark, this->arrival()}};
      this->totals.add(sums(), this->event(), 0);
      pending = true;
    }

    WEIR_INLINE void take_shortcut() { this->totals.add(sums(), this->event(), 0); }

    WEIR_INLINE void release() {
      this->emit(this->totals.summary(sums()));
      this->out.settle(size());
      header().released_any = size() != 0;
      this->totals.reset(sums());
    }

    WEIR_INLINE void admit() {
      this->totals.add(sums(), this->event(), 0);
      this->emit(this->totals.summary(sums()));
    }
    WEIR_INLINE void pass() { admit(); }

    WEIR_INLINE void finish() const {
      if (this->arriving != nullptr && !pending) this->out.settle(1);
    }

    [[nodiscard]] Header& header() const noexcept { return as<Header>(this->state); }
    [[nodiscard]] Byte* sums() const noexcept { return this->state + sizeof(Header); }

    bool pending = false;
  };

  FoldTotals<Aggregates> totals;

 protected:
  static Byte* totals_in(Byte* state) noexcept { return state + sizeof(Header); }
};

}  // namespace weir::detail
