// The aggregates of a group beside the linked store, kept in the cheapest way that its window allows.
#pragma once

#include <optional>

#include "weir/totals/fifo_totals.hpp"
#include "weir/totals/fold_totals.hpp"
#include "weir/totals/lap_totals.hpp"
#include "weir/totals/leaving.hpp"
#include "weir/totals/unordered_totals.hpp"

namespace weir::detail {

template <class Aggregates>
class AnyTotals {
 public:
  /// If `length` is not 0, each group fills to it, and then loses its oldest event to each new one.
  AnyTotals(Arena& arena, const Aggregates& aggregates, Leaving leaving, std::uint64_t length = 0)
      : leaving_(leaving),
        fold_(arena, aggregates),
        fifo_(arena, aggregates, 8),
        unordered_(arena, aggregates) {
    if (length != 0) laps_.emplace(arena, aggregates, length);
  }

  [[nodiscard]] std::size_t bytes() const noexcept {
    return visit([](const auto& totals) { return totals.bytes(); });
  }
  void reserve(const Capacity& capacity) const {
    visit([&](const auto& totals) { totals.reserve(capacity); });
  }
  WEIR_INLINE Summary summary(Byte* state) const noexcept {
    return visit([&](const auto& totals) { return totals.summary(state); });
  }
  void init(Byte* state) const {
    visit([&](const auto& totals) { totals.init(state); });
  }
  void destroy(Byte* state) const noexcept {
    visit([&](const auto& totals) { totals.destroy(state); });
  }

  /// Returns what `remove` needs to know of the event.
  template <class Event>
  WEIR_INLINE Ticket add(Byte* state, const Event& event) const {
    switch (leaving_) {
      case Leaving::all_at_once: fold_.add(state, event, 0); return nullptr;
      case Leaving::oldest_first:
        laps_ ? laps_->slide(state, event) : void(fifo_.push(state, event));
        return nullptr;
      case Leaving::in_any_order: break;
    }
    return unordered_.add(state, event);
  }

  /// When events leave all at once, the first removal takes them all.
  WEIR_INLINE void remove(Byte* state, Ticket ticket) const {
    switch (leaving_) {
      case Leaving::all_at_once:
        if (fold_.size(state) != 0) fold_.reset(state);
        return;
      case Leaving::oldest_first:
        if (!laps_) fifo_.pop(state);
        return;
      case Leaving::in_any_order: return unordered_.remove(state, ticket);
    }
  }

  [[nodiscard]] std::uint64_t number_of(Ticket ticket) const noexcept {
    return leaving_ == Leaving::in_any_order ? unordered_.number_of(ticket) : 0;
  }
  [[nodiscard]] Ticket ticket_for(const Byte* state, std::uint64_t number) const {
    return leaving_ == Leaving::in_any_order ? unordered_.ticket_for(state, number) : nullptr;
  }

  void save(Saver& saver, Byte* state) const {
    visit([&](const auto& totals) { totals.save(saver, state); });
  }
  void load(Loader& loader, Byte* state) const {
    visit([&](const auto& totals) { totals.load(loader, state); });
  }

 private:
  template <class Use>
  WEIR_INLINE auto visit(Use use) const {
    switch (leaving_) {
      case Leaving::all_at_once: return use(fold_);
      case Leaving::oldest_first: return laps_ ? use(*laps_) : use(fifo_);
      case Leaving::in_any_order: break;
    }
    return use(unordered_);
  }

  Leaving leaving_;
  FoldTotals<Aggregates> fold_;
  FifoTotals<Aggregates> fifo_;
  std::optional<LapTotals<Aggregates>> laps_;
  UnorderedTotals<Aggregates> unordered_;
};

}  // namespace weir::detail
