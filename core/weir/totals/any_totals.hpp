// The aggregates of a group beside the linked store, kept in the cheapest way that its window allows.
#pragma once

#include <optional>

#include "weir/totals/fifo_totals.hpp"
#include "weir/totals/fold_totals.hpp"
#include "weir/totals/lap_totals.hpp"
#include "weir/totals/leaving.hpp"
#include "weir/totals/merge_tree.hpp"

namespace weir::detail {

/// Events leave in any order. State: a Header, an identity for when it is empty, then `running`.
template <class Aggregates>
class TreeTotals {
 public:
  TreeTotals(Arena& arena, const Aggregates& aggregates)
      : aggregates_(aggregates),
        tree_(arena, aggregates, merged_bytes() + aggregates.bytes().item, 0),
        arena_(arena) {}

  [[nodiscard]] std::size_t bytes() const noexcept {
    return sizeof(Header) + merged_bytes() + aggregates_.bytes().running;
  }
  void reserve(const Capacity& capacity) const {
    tree_.reserve(capacity.events);
    arena_.reserve(capacity.events, aggregates_.bytes().per_value);
  }

  Summary summary(Byte* state) const noexcept {
    const auto& header = as<Header>(state);
    return {header.root == nullptr ? identity(state) : tree_.total(*header.root), nullptr, running(state),
            header.size};
  }

  void init(Byte* state) const {
    new (state) Header();
    aggregates_.init_merged(identity(state));
    aggregates_.init_running(running(state));
  }
  void destroy(Byte* state) const noexcept {
    aggregates_.destroy_merged(identity(state));
    aggregates_.destroy_running(running(state), arena_);
  }

  template <class Event>
  MergeNode* add(Byte* state, const Event& event) const {
    auto& header = as<Header>(state);
    MergeNode* leaf = tree_.make(header.added++);
    aggregates_.push(tree_.total(*leaf), running(state), tree_.payload(*leaf), event, arena_);
    if (merged_bytes() != 0) tree_.insert(header.root, leaf);
    ++header.size;
    return leaf;
  }

  void remove(Byte* state, MergeNode* leaf) const {
    auto& header = as<Header>(state);
    if (merged_bytes() != 0) tree_.erase(header.root, leaf);
    aggregates_.pop(running(state), tree_.payload(*leaf), arena_);
    tree_.destroy(leaf);
    --header.size;
  }

 private:
  struct Header {
    MergeNode* root = nullptr;
    std::uint64_t size = 0;
    std::int64_t added = 0;
  };

  [[nodiscard]] std::size_t merged_bytes() const noexcept { return aggregates_.bytes().merged; }
  static Byte* identity(Byte* state) noexcept { return state + sizeof(Header); }
  Byte* running(Byte* state) const noexcept { return identity(state) + merged_bytes(); }

  Aggregates aggregates_;
  MergeTree<Aggregates> tree_;
  Arena& arena_;
};

template <class Aggregates>
class AnyTotals {
 public:
  /// If `length` is not 0, each group fills to it, and then loses its oldest event to each new one.
  AnyTotals(Arena& arena, const Aggregates& aggregates, Leaving leaving, std::uint64_t length = 0)
      : leaving_(leaving), fold_(arena, aggregates), fifo_(arena, aggregates, 8), tree_(arena, aggregates) {
    if (length != 0) laps_.emplace(arena, aggregates, length);
  }

  [[nodiscard]] std::size_t bytes() const noexcept {
    return visit([](const auto& totals) { return totals.bytes(); });
  }
  void reserve(const Capacity& capacity) const {
    visit([&](const auto& totals) { totals.reserve(capacity); });
  }
  Summary summary(Byte* state) const noexcept {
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
  MergeNode* add(Byte* state, const Event& event) const {
    switch (leaving_) {
      case Leaving::all_at_once: fold_.add(state, event, 0); return nullptr;
      case Leaving::oldest_first:
        laps_ ? laps_->slide(state, event) : void(fifo_.push(state, event));
        return nullptr;
      case Leaving::in_any_order: break;
    }
    return tree_.add(state, event);
  }

  /// When events leave all at once, the first removal takes them all.
  void remove(Byte* state, MergeNode* leaf) const {
    switch (leaving_) {
      case Leaving::all_at_once:
        if (fold_.size(state) != 0) fold_.reset(state);
        return;
      case Leaving::oldest_first:
        if (!laps_) fifo_.pop(state);
        return;
      case Leaving::in_any_order: return tree_.remove(state, leaf);
    }
  }

 private:
  template <class Use>
  auto visit(Use use) const {
    switch (leaving_) {
      case Leaving::all_at_once: return use(fold_);
      case Leaving::oldest_first: return laps_ ? use(*laps_) : use(fifo_);
      case Leaving::in_any_order: break;
    }
    return use(tree_);
  }

  Leaving leaving_;
  FoldTotals<Aggregates> fold_;
  FifoTotals<Aggregates> fifo_;
  std::optional<LapTotals<Aggregates>> laps_;
  TreeTotals<Aggregates> tree_;
};

}  // namespace weir::detail
