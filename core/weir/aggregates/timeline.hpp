// twap for values that may come out of order. A straggler cuts short whichever value stood at its time, so
// all must be kept.
#pragma once

#include <array>
#include <compare>

#include "weir/aggregates/time_weighted.hpp"
#include "weir/state/avl_tree.hpp"

namespace weir::detail {

/// Values in order of time and then arrival, a few to each node of a tree over which Twap is merged. The
/// latest are in a node outside the tree, so a value that is in order costs a constant.
/// A timeline may be moved by copying its bytes.
class Timeline {
  static constexpr std::size_t kNodePoints = 8;

  struct Point {
    Stamp stamp;
    double value;
  };
  struct Node : AvlLinks<Node> {
    std::size_t size = 0;  // Not 0 between operations.
    Twap::State own = Twap::identity();
    Twap::State subtree = Twap::identity();
    std::array<Point, kNodePoints> points{};
  };

 public:
  static constexpr std::size_t kBytesPerValue = sizeof(Node);

  /// Returns what `remove` needs.
  WEIR_INLINE Stamp add(Timed timed, Arena& arena) {
    Point point{{timed.time, added_++}, timed.value};
    if (latest_ != nullptr && latest_->size < kNodePoints && latest_->own.last <= timed.time) [[likely]] {
      latest_->points[latest_->size++] = point;
      latest_->own = Twap::merge(latest_->own, Twap::lift(timed, 0));
    } else {
      insert(point, arena);
    }
    return point.stamp;
  }
  void remove(Stamp stamp, Arena& arena) noexcept;

  /// They count as arriving now.
  void add_all(const Timeline& other, Arena& arena);
  void remove_through(Time time, Arena& arena) noexcept;
  void clear(Arena& arena) noexcept;

  void save_to(Saver& saver) const;
  void load_from(Loader& loader, Arena& arena);

  [[nodiscard]] Twap::State total() const noexcept {
    return Twap::merge(root_ == nullptr ? Twap::identity() : root_->subtree,
                       latest_ == nullptr ? Twap::identity() : latest_->own);
  }

 private:
  struct Rules;
  using Tree = Avl<Node, Rules>;

  static Node* make_node(Arena& arena);
  void insert(const Point& point, Arena& arena);
  [[nodiscard]] Node* node_for(Stamp stamp) const noexcept;
  void erase(Node* node, std::size_t from, std::size_t count, Arena& arena) noexcept;
  static void sum_up(Node& node) noexcept;
  void refresh(Node* node) noexcept;

  Node* root_ = nullptr;
  Node* latest_ = nullptr;
  std::uint64_t added_ = 0;
};

struct TwapInAnyOrder {
  static constexpr bool kTakesTimes = true;
  static constexpr std::size_t kBytesPerValue = Timeline::kBytesPerValue;
  /// For totals that no value ever leaves, which must not grow.
  using Endless = Twap;
  using State = Timeline;
  struct Item {
    Timed timed;
    mutable std::uint64_t arrival;  // Set by `add`.
  };

  static Item lift(Timed timed) noexcept { return {timed, 0}; }
  WEIR_INLINE static void add(State& timeline, const Item& item, Arena& arena) {
    item.arrival = timeline.add(item.timed, arena).arrival;
  }
  static void remove(State& timeline, const Item& item, Arena& arena) noexcept {
    timeline.remove({item.timed.time, item.arrival}, arena);
  }
  static void merge_in(State& timeline, const State& other, Arena& arena) { timeline.add_all(other, arena); }
  /// Only a hop takes a part back, and that is its earliest slice.
  static void unmerge(State& timeline, const State& earliest, Arena& arena) noexcept {
    const Twap::State part = earliest.total();
    if (part.first == kNever) return;
    WEIR_ASSERT(part.first == timeline.total().first);
    timeline.remove_through(part.last, arena);
  }
  static void clear(State& timeline, Arena& arena) noexcept { timeline.clear(arena); }
  static std::optional<double> result(const State& timeline, std::uint64_t count) noexcept {
    return Twap::result(timeline.total(), count);
  }
};

}  // namespace weir::detail
