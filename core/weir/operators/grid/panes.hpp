// What one key has in the earliest open window of a grid. Events of that window's last slice go
// straight into the `open` totals, so an event costs the same however many windows hold it.
#pragma once

#include <cstring>

#include "weir/totals/fold_totals.hpp"
#include "weir/totals/merge_tree.hpp"

namespace weir::detail {

/// For TUMBLE and CUMULATE. State: how many events earlier steps have released, then `open`, which
/// covers the whole window so far.
template <class Aggregates>
class CumulatingPanes {
 public:
  static constexpr bool kHops = false;

  CumulatingPanes(Arena& arena, const Capacity& capacity, const Aggregates& aggregates)
      : fold(arena, aggregates) {
    fold.reserve(capacity);
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return sizeof(std::uint64_t) + fold.bytes(); }
  static Byte* open(Byte* pane) noexcept { return pane + sizeof(std::uint64_t); }
  [[nodiscard]] std::uint64_t unreleased(Byte* pane) const noexcept {
    return fold.size(open(pane)) - as<std::uint64_t>(pane);
  }

  WEIR_INLINE void init(Byte* pane) const {
    new (pane) std::uint64_t{0};
    fold.init(open(pane));
  }
  WEIR_INLINE void destroy(Byte* pane) const noexcept { fold.destroy(open(pane)); }

  /// Calls `emit(summary, events released for the first time)`.
  WEIR_INLINE void close(Byte* pane, Time /*end*/, const auto& emit) const {
    emit(fold.summary(open(pane)), unreleased(pane));
    as<std::uint64_t>(pane) = fold.size(open(pane));
  }

  void save(Saver& saver, Byte* pane) const {
    saver.put(as<std::uint64_t>(pane));
    fold.save(saver, open(pane));
  }
  void load(Loader& loader, Byte* pane) const {
    loader.read(as<std::uint64_t>(pane));
    fold.load(loader, open(pane));
  }

  FoldTotals<Aggregates> fold;
};

/// For HOP, and for any grid that fills. State: a Header, `open` for the last slice, then the running state
/// of the earlier slices, which are the leaves of a tree, ordered by their ends.
template <class Aggregates>
class HoppingPanes {
 public:
  static constexpr bool kHops = true;

  HoppingPanes(Arena& arena, const Capacity& capacity, const Aggregates& aggregates)
      : fold(arena, aggregates),
        slices_(arena, aggregates, fold.bytes(), sizeof(std::uint64_t)),
        arena_(arena) {
    fold.reserve({capacity.keys, 2 * capacity.events});  // A value is in its slice's bag and the window's.
    slices_.reserve(capacity.events);
  }

  [[nodiscard]] std::size_t bytes() const noexcept {
    return sizeof(Header) + fold.bytes() + fold.aggregates().bytes().running;
  }
  static Byte* open(Byte* pane) noexcept { return pane + sizeof(Header); }

  /// Of the last window that had an event.
  static Time last_end(const Byte* pane) noexcept { return as<Header>(pane).last_end; }

  void init(Byte* pane) const {
    new (pane) Header();
    fold.init(open(pane));
    fold.aggregates().init_running(running(pane));
  }
  /// It must have no slices left.
  void destroy(Byte* pane) const noexcept {
    fold.destroy(open(pane));
    fold.aggregates().destroy_running(running(pane), arena_);
  }

  void add_straggler(Byte* pane, const auto& event, Time time, Time slice_end) const {
    MergeNode* slice = slices_.make(slice_end);
    fold.init(slices_.payload(*slice));
    fold.add(slices_.payload(*slice), event, time);
    file(pane, slice);
  }

  void close(Byte* pane, Time end, const auto& emit) const {
    auto& header = as<Header>(pane);
    if (fold.size(open(pane)) != 0) {
      MergeNode* slice = slices_.make(end);
      std::memcpy(slices_.payload(*slice), open(pane), fold.bytes());  // Moves it.
      fold.init(open(pane));
      file(pane, slice);
    }
    if (header.root == nullptr) return emit(fold.summary(open(pane)), 0);
    header.last_end = end;
    emit(Summary{slices_.total(*header.root), nullptr, running(pane), header.size}, header.unreleased);
    header.unreleased = 0;
  }

  /// Appends to `totals` the slices that end after `start`, but for the open one.
  void join_slices_after(Byte* pane, Time start, auto& totals) const {
    const auto& header = as<Header>(pane);
    if (header.root == nullptr) return;
    if (first_of(header.root)->order > start)
      return totals.append({slices_.total(*header.root), nullptr, running(pane), header.size});
    for_each_within(
        header.root, [&](const MergeNode& slice) { return slice.order > start ? 0 : -1; },
        [&](MergeNode& slice) { totals.append(fold.summary(slices_.payload(slice))); });
  }

  /// Drops the slices that end by `start`. False if none is left.
  bool slide(Byte* pane, Time start) const {
    auto& header = as<Header>(pane);
    while (header.root != nullptr) {
      MergeNode* slice = first_of(header.root);
      if (slice->order > start) return true;
      Byte* totals = slices_.payload(*slice);
      slices_.erase(header.root, slice);
      fold.aggregates().unmerge(running(pane), fold.running(totals), arena_);
      header.size -= fold.size(totals);
      fold.destroy(totals);
      slices_.destroy(slice);
    }
    return false;
  }

  void save(Saver& saver, Byte* pane) const {
    const auto& header = as<Header>(pane);
    saver.put(header.size, header.unreleased, header.last_end);
    fold.save(saver, open(pane));
    fold.aggregates().save_running(saver, running(pane));
    slices_.save(saver, header.root, [&](Byte* totals) { fold.save(saver, totals); });
  }
  void load(Loader& loader, Byte* pane) const {
    auto& header = *new (pane) Header();
    loader.read(header.size, header.unreleased, header.last_end);
    fold.load(loader, open(pane));
    fold.aggregates().load_running(loader, running(pane), arena_);
    header.root = slices_.load(loader, [&](Byte* totals) { fold.load(loader, totals); });
  }

  FoldTotals<Aggregates> fold;

 private:
  struct Header {
    MergeNode* root = nullptr;
    std::uint64_t size = 0;
    std::uint64_t unreleased = 0;
    Time last_end = kDawn;
  };

  Byte* running(Byte* pane) const noexcept { return open(pane) + fold.bytes(); }

  void file(Byte* pane, MergeNode* slice) const {
    auto& header = as<Header>(pane);
    Byte* totals = slices_.payload(*slice);
    fold.aggregates().merge_in(running(pane), fold.running(totals), arena_);
    header.size += fold.size(totals);
    header.unreleased += fold.size(totals);
    MergeNode* same = slices_.find(header.root, slice->order);
    if (same == nullptr) return slices_.insert(header.root, slice);
    fold.absorb(slices_.payload(*same), totals);
    slices_.destroy(slice);
    slices_.refresh(header.root, same);
  }

  MergeTree<Aggregates> slices_;
  Arena& arena_;
};

}  // namespace weir::detail
