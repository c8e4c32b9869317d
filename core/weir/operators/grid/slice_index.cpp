#include "weir/operators/grid/slice_index.hpp"

namespace weir::detail {
namespace {

struct EarlierSlice {
  using Slice = SliceIndex::Slice;

  static bool before(const Slice& a, const Slice& b) noexcept { return a.first < b.first; }
  static void summarise(Slice& /*slice*/) noexcept {}
};
using SliceTree = Avl<SliceIndex::Slice, EarlierSlice>;

}  // namespace

SliceIndex::SliceIndex(Arena& arena, std::size_t capacity, const Grid& grid) : grid_(grid), arena_(arena) {
  arena.reserve(capacity, sizeof(Slice));
}

SliceIndex::~SliceIndex() = default;

Int128 SliceIndex::first_end() const noexcept { return grid_.slice_end(first().last); }

void SliceIndex::drop_first() noexcept {
  Slice* slice = first_of(root_);
  root_ = SliceTree{}.erase(root_, slice);
  arena_.give(slice, sizeof(Slice));
  recent_ = nullptr;
}

SliceIndex::Slice* SliceIndex::find_or_make(Time time) {
  Slice* slice = last_where(root_, [&](const Slice& other) { return other.first <= time; });
  if (slice != nullptr && time <= slice->last) return slice;
  const Int128 end = grid_.slice_end(time);
  slice = new (arena_.take(sizeof(Slice))) Slice{{}, saturate(grid_.slice_start(end)), saturate(end - 1)};
  root_ = SliceTree{}.insert(root_, slice);
  return slice;
}

}  // namespace weir::detail
