// The slices for which events have come early, in order of time.
#pragma once

#include "weir/state/avl_tree.hpp"
#include "weir/state/slots.hpp"
#include "weir/windows/grid.hpp"

namespace weir::detail {

class SliceIndex {
 public:
  /// `oldest` and `newest` are the ends of a list that the owner keeps.
  struct Slice : AvlLinks<Slice> {
    Time first;
    Time last;
    Index oldest = kNoIndex;
    Index newest = kNoIndex;
  };

  SliceIndex(Arena& arena, std::size_t capacity, const Grid& grid);
  SliceIndex(const SliceIndex&) = delete;
  SliceIndex& operator=(const SliceIndex&) = delete;
  ~SliceIndex();

  [[nodiscard]] bool empty() const noexcept { return root_ == nullptr; }
  [[nodiscard]] const Slice& first() const noexcept { return *first_of(root_); }
  [[nodiscard]] Int128 first_end() const noexcept;

  /// Makes it if need be.
  Slice& slice_for(Time time) {
    if (recent_ == nullptr || time < recent_->first || time > recent_->last) recent_ = find_or_make(time);
    return *recent_;
  }
  void drop_first() noexcept;

  void for_each_from(Time start, const auto& visit) const {
    for_each_within(
        root_, [&](const Slice& slice) { return slice.first >= start ? 0 : -1; }, visit);
  }

 private:
  Slice* find_or_make(Time time);

  Grid grid_;
  Slice* root_ = nullptr;
  Slice* recent_ = nullptr;
  Arena& arena_;
};

}  // namespace weir::detail
