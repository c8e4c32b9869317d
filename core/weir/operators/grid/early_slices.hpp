// With lateness, events arrive for slices beyond the earliest open window. They wait here, already
// aggregated by key and slice, until that slice's turn.
#pragma once

#include "weir/operators/grid/slice_index.hpp"
#include "weir/state/saved_keys.hpp"
#include "weir/totals/fold_totals.hpp"

namespace weir::detail {

template <class Keys, class Aggregates>
class EarlySlices {
 public:
  EarlySlices(Arena& arena, std::size_t capacity, const Grid& grid, const Keys& keys,
              const Aggregates& aggregates)
      : fold_(arena, aggregates),
        table_(arena, {keys}, sizeof(Link) + fold_.bytes(), capacity),
        slices_(arena, capacity, grid) {}

  [[nodiscard]] bool empty() const noexcept { return slices_.empty(); }
  [[nodiscard]] std::uint64_t size() const noexcept { return table_.size(); }
  [[nodiscard]] Int128 first_end() const noexcept { return slices_.first_end(); }

  void add(const typename Keys::Probe& key, const auto& event, Time time, std::uint64_t arrival) {
    SliceIndex::Slice& slice = slices_.slice_for(time);
    const auto found = table_.find_or_insert({key, static_cast<std::uint64_t>(slice.last)});
    if (found.inserted) {
      fold_.init(found.value + sizeof(Link));
      append(slice, found.index, arrival);
    }
    fold_.add(found.value + sizeof(Link), event, time);
  }

  /// Appends to `totals` what the key has in the slices from `start` on.
  void join_slices_from(const typename Keys::Probe& key, Time start, auto& totals) const {
    slices_.for_each_from(start, [&](const SliceIndex::Slice& slice) {
      const Entry entry = table_.entry_of({key, static_cast<std::uint64_t>(slice.last)});
      if (entry.key != nullptr) totals.append(fold_.summary(entry.value + sizeof(Link)));
    });
  }

  /// Empties the first slice through `take(key, arrival, totals)`, which must consume the totals.
  void take_first(const auto& take) {
    for (Index index = slices_.first().oldest; index != kNoIndex;) {
      const Entry entry = table_.at(index);
      take(table_.keys().view(entry.key).key, link(index).arrival, entry.value + sizeof(Link));
      table_.erase(std::exchange(index, link(index).next));
    }
    slices_.drop_first();
  }

  void save(Saver& saver) const {
    save_entries(saver, table_, table_.ordinals(), [&](const Entry& entry) {
      saver.put(link(entry.index).arrival);
      fold_.save(saver, entry.value + sizeof(Link));
    });
  }
  /// A slice's keys are then no longer in order of arrival.
  void load(Loader& loader, Arena& arena, const auto& is_wanted) {
    load_entries(loader, table_, arena, is_wanted, [&](Loader& record, const Entry& entry, bool /*is_new*/) {
      const auto last = static_cast<Time>(table_.keys().view(entry.key).scope);
      SliceIndex::Slice& slice = slices_.slice_for(within_time(last));
      Loader::require(slice.last == last);
      append(slice, entry.index, record.get<std::uint64_t>());
      fold_.load(record, entry.value + sizeof(Link));
    });
  }

 private:
  struct Link {
    std::uint64_t arrival;
    Index next;
  };

  [[nodiscard]] Link& link(Index index) const noexcept { return as<Link>(table_.at(index).value); }

  void append(SliceIndex::Slice& slice, Index index, std::uint64_t arrival) const noexcept {
    new (table_.at(index).value) Link{arrival, kNoIndex};
    (slice.oldest == kNoIndex ? slice.oldest : link(slice.newest).next) = index;
    slice.newest = index;
  }

  FoldTotals<Aggregates> fold_;
  KeyTable<ScopedKeys<Keys>> table_;
  SliceIndex slices_;
};

}  // namespace weir::detail
