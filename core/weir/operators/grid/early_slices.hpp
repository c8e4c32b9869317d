// With lateness, events arrive for slices beyond the earliest open window. They wait here, already
// aggregated by key and slice, until that slice's turn.
#pragma once

#include "weir/state/avl_tree.hpp"
#include "weir/state/key_table.hpp"
#include "weir/totals/fold_totals.hpp"
#include "weir/windows/grid.hpp"

namespace weir::detail {

template <class Keys, class Aggregates>
class EarlySlices {
 public:
  EarlySlices(Arena& arena, std::size_t capacity, const Grid& grid, const Keys& keys,
              const Aggregates& aggregates)
      : grid_(grid),
        fold_(arena, aggregates),
        table_(arena, {keys}, sizeof(Link) + fold_.bytes(), capacity),
        arena_(arena) {
    arena.reserve(capacity, sizeof(Slice));
  }

  [[nodiscard]] bool empty() const noexcept { return root_ == nullptr; }
  [[nodiscard]] std::uint64_t size() const noexcept { return table_.size(); }
  [[nodiscard]] Int128 first_end() const noexcept { return grid_.slice_end(first_of(root_)->last); }

  void add(const typename Keys::Probe& key, const auto& event, Time time, std::uint64_t arrival) {
    if (recent_ == nullptr || time < recent_->first || time > recent_->last) recent_ = slice_for(time);
    const auto found = table_.find_or_insert({key, static_cast<std::uint64_t>(recent_->last)});
    if (found.inserted) {
      new (found.value) Link{arrival, kNoIndex};
      fold_.init(found.value + sizeof(Link));
      (recent_->oldest == kNoIndex ? recent_->oldest : link(recent_->newest).next) = found.index;
      recent_->newest = found.index;
    }
    fold_.add(found.value + sizeof(Link), event, time);
  }

  /// Appends to `totals` what the key has in the slices from `start` on.
  void join_slices_from(const typename Keys::Probe& key, Time start, auto& totals) const {
    for_each_within(
        root_, [&](const Slice& slice) { return slice.first >= start ? 0 : -1; },
        [&](const Slice& slice) {
          const Entry entry = table_.entry_of({key, static_cast<std::uint64_t>(slice.last)});
          if (entry.key != nullptr) totals.append(fold_.summary(entry.value + sizeof(Link)));
        });
  }

  /// Empties the first slice through `take(key, arrival, totals)`, which must consume the totals.
  void take_first(const auto& take) {
    Slice* slice = first_of(root_);
    for (Index index = slice->oldest; index != kNoIndex;) {
      const Entry entry = table_.at(index);
      take(table_.keys().view(entry.key).key, link(index).arrival, entry.value + sizeof(Link));
      table_.erase(std::exchange(index, link(index).next));
    }
    root_ = Tree{}.erase(root_, slice);
    arena_.give(slice, sizeof(Slice));
    recent_ = nullptr;
  }

 private:
  struct Link {
    std::uint64_t arrival;
    Index next;
  };
  struct Slice : AvlLinks<Slice> {
    Time first;
    Time last;
    Index oldest = kNoIndex;
    Index newest = kNoIndex;
  };
  struct ByTime {
    static bool before(const Slice& a, const Slice& b) noexcept { return a.first < b.first; }
    static void summarise(Slice& /*slice*/) noexcept {}
  };
  using Tree = Avl<Slice, ByTime>;

  [[nodiscard]] Link& link(Index index) const noexcept { return as<Link>(table_.at(index).value); }

  Slice* slice_for(Time time) {
    Slice* slice = last_where(root_, [&](const Slice& other) { return other.first <= time; });
    if (slice != nullptr && time <= slice->last) return slice;
    const Int128 end = grid_.slice_end(time);
    slice = new (arena_.take(sizeof(Slice))) Slice{{}, saturate(grid_.slice_start(end)), saturate(end - 1)};
    root_ = Tree{}.insert(root_, slice);
    return slice;
  }

  Grid grid_;
  FoldTotals<Aggregates> fold_;
  KeyTable<ScopedKeys<Keys>> table_;
  Slice* root_ = nullptr;
  Slice* recent_ = nullptr;
  Arena& arena_;
};

}  // namespace weir::detail
