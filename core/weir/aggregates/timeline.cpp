#include "weir/aggregates/timeline.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "weir/state/saved_tree.hpp"

namespace weir::detail {

struct Timeline::Rules {
  static bool before(const Node& a, const Node& b) noexcept { return a.points[0].stamp < b.points[0].stamp; }
  static void summarise(Node& node) noexcept {
    node.subtree = node.left == nullptr ? node.own : Twap::merge(node.left->subtree, node.own);
    if (node.right != nullptr) node.subtree = Twap::merge(node.subtree, node.right->subtree);
  }
};

Timeline::Node* Timeline::make_node(Arena& arena) { return new (arena.take(sizeof(Node))) Node(); }

void Timeline::sum_up(Node& node) noexcept {
  Twap::State own = Twap::identity();
  for (const Point& point : std::span(node.points.data(), node.size))
    own = Twap::merge(own, Twap::lift({point.value, point.stamp.time}, 0));
  node.own = own;
}

void Timeline::refresh(Node* node) noexcept {
  sum_up(*node);
  if (node != latest_) Tree{}.refresh(root_, node);
}

Timeline::Node* Timeline::node_for(Stamp stamp) const noexcept {
  const auto starts_by_then = [&](const Node& node) { return node.points[0].stamp <= stamp; };
  if (root_ == nullptr || (latest_ != nullptr && starts_by_then(*latest_))) return latest_;
  Node* node = last_where(root_, starts_by_then);
  return node != nullptr ? node : first_of(root_);
}

void Timeline::insert(const Point& point, Arena& arena) {
  if (latest_ != nullptr && latest_->size == kNodePoints)
    root_ = Tree{}.insert(root_, std::exchange(latest_, nullptr));
  const bool begins_node =
      latest_ == nullptr && (root_ == nullptr || root_->subtree.last <= point.stamp.time);
  Node* node = begins_node ? latest_ = make_node(arena) : node_for(point.stamp);
  if (node->size == kNodePoints) {
    Node* upper = make_node(arena);
    upper->size = node->size = kNodePoints / 2;
    std::copy_n(node->points.begin() + node->size, upper->size, upper->points.begin());
    sum_up(*upper);
    refresh(node);
    root_ = Tree{}.insert(root_, upper);
    if (upper->points[0].stamp < point.stamp) node = upper;
  }
  std::size_t at = node->size++;
  for (; at != 0 && point.stamp < node->points[at - 1].stamp; --at) node->points[at] = node->points[at - 1];
  node->points[at] = point;
  refresh(node);
}

void Timeline::erase(Node* node, std::size_t from, std::size_t count, Arena& arena) noexcept {
  WEIR_ASSERT(count != 0 && from + count <= node->size);
  if (count == node->size) {
    node == latest_ ? latest_ = nullptr : root_ = Tree{}.erase(root_, node);
    return arena.give(node, sizeof(Node));
  }
  Point* points = node->points.data();
  std::copy(points + from + count, points + node->size, points + from);
  node->size -= count;
  refresh(node);
}

void Timeline::remove(Stamp stamp, Arena& arena) noexcept {
  Node* node = node_for(stamp);
  WEIR_ASSUME(node != nullptr);
  erase(node, std::ranges::find(node->points, stamp, &Point::stamp) - node->points.begin(), 1, arena);
}

void Timeline::remove_through(Time time, Arena& arena) noexcept {
  for (;;) {
    Node* node = root_ != nullptr ? first_of(root_) : latest_;
    if (node == nullptr || node->own.first > time) return;
    const auto goes = [time](const Point& point) { return point.stamp.time <= time; };
    erase(node, 0, std::count_if(node->points.begin(), node->points.begin() + node->size, goes), arena);
  }
}

void Timeline::add_all(const Timeline& other, Arena& arena) {
  const auto add_node = [&](const Node& node) {
    for (const Point& point : std::span(node.points.data(), node.size))
      add({point.value, point.stamp.time}, arena);
  };
  for_each_of(other.root_, add_node);
  if (other.latest_ != nullptr) add_node(*other.latest_);
}

void Timeline::clear(Arena& arena) noexcept {
  for_each_of(root_, [&](Node& node) { arena.give(&node, sizeof(Node)); });
  if (latest_ != nullptr) arena.give(latest_, sizeof(Node));
  *this = {};
}

void Timeline::save_to(Saver& saver) const {
  const auto save_node = [&](const Node& node) {
    saver.put(node.size);
    for (const Point& point : std::span(node.points.data(), node.size)) saver.put(point.stamp, point.value);
    save_value(saver, node.subtree);
  };
  saver.put(added_);
  save_tree(saver, root_, save_node);
  save_tree(saver, latest_, save_node);
}

void Timeline::load_from(Loader& loader, Arena& arena) {
  const auto load_node = [&] {
    Node* node = make_node(arena);
    loader.read(node->size);
    Loader::require(node->size != 0 && node->size <= kNodePoints);
    for (Point& point : std::span(node->points.data(), node->size)) loader.read(point.stamp, point.value);
    sum_up(*node);
    load_value(loader, node->subtree, arena);
    return node;
  };
  loader.read(added_);
  root_ = load_tree<Node>(loader, load_node);
  latest_ = load_tree<Node>(loader, load_node);
  Loader::require(latest_ == nullptr || latest_->height == 1);
}

}  // namespace weir::detail
