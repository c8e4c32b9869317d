// Aggregates that need the values themselves: percentiles, and anything over distinct values.
#pragma once

#include <cmath>
#include <memory>

#include "weir/aggregates/kernel.hpp"
#include "weir/aggregates/sums.hpp"
#include "weir/base/hash.hpp"
#include "weir/state/avl_tree.hpp"

namespace weir::detail {

/// A sorted multiset with a node for each distinct value. `Inner` is merged over those values.
template <class T, MergingKernel Inner = Count>
struct Bag {
  struct Node : AvlLinks<Node> {
    T value;
    std::uint64_t copies;
    std::uint64_t weight;  // Of the subtree.
    typename Inner::State merged;
  };
  struct State {
    Node* root = nullptr;
    std::uint64_t distinct = 0;
  };
  using Item = T;
  static constexpr std::size_t kBytesPerValue = sizeof(Node);

  static Item lift(const T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      return canonical(value);
    } else {
      return value;
    }
  }

  void add(State& bag, const T& value, Arena& arena, std::uint64_t copies = 1) const {
    if (Node* node = find(bag, value)) {
      node->copies += copies;
      if (weighted) tree().refresh(bag.root, node);
      return;
    }
    bag.root =
        tree().insert(bag.root, new (arena.take(sizeof(Node))) Node{{}, value, copies, 0, inner.identity()});
    ++bag.distinct;
  }

  void remove(State& bag, const T& value, Arena& arena, std::uint64_t copies = 1) const {
    Node* node = find(bag, value);
    node->copies -= copies;
    if (node->copies != 0) {
      if (weighted) tree().refresh(bag.root, node);
      return;
    }
    bag.root = tree().erase(bag.root, node);
    --bag.distinct;
    destroy(*node, arena);
  }

  void merge_in(State& bag, const State& other, Arena& arena) const {
    for_each_of(other.root, [&](const Node& node) { add(bag, node.value, arena, node.copies); });
  }
  void unmerge(State& bag, const State& other, Arena& arena) const {
    for_each_of(other.root, [&](const Node& node) { remove(bag, node.value, arena, node.copies); });
  }
  static void clear(State& bag, Arena& arena) noexcept {
    for_each_of(bag.root, [&](Node& node) { destroy(node, arena); });
  }

  static bool before(const Node& a, const Node& b) { return sorts_before(a.value, b.value); }
  void summarise(Node& node) const {
    node.weight = (weighted ? node.copies : 1) + weight_of(node.left) + weight_of(node.right);
    node.merged = inner.lift(node.value, 0);
    if (node.left != nullptr) node.merged = inner.merge(node.left->merged, node.merged);
    if (node.right != nullptr) node.merged = inner.merge(node.merged, node.right->merged);
  }
  static std::uint64_t weight_of(const Node* node) noexcept { return node == nullptr ? 0 : node->weight; }

  bool weighted = false;  ///< Whether ranks count each copy of a value.
  Inner inner{};

 private:
  [[nodiscard]] Avl<Node, const Bag&> tree() const noexcept { return {*this}; }

  static Node* find(const State& bag, const T& value) {
    Node* node = last_where(bag.root, [&](const Node& other) { return !sorts_before(value, other.value); });
    return node != nullptr && !sorts_before(node->value, value) ? node : nullptr;
  }
  static void destroy(Node& node, Arena& arena) noexcept {
    std::destroy_at(&node);
    arena.give(&node, sizeof(Node));
  }
};

/// Exact, with linear interpolation between the two nearest ranks.
struct Percentile : Bag<double> {
  explicit Percentile(double wanted, bool of_distinct = false) : Bag{!of_distinct}, fraction(wanted) {}

  [[nodiscard]] std::optional<double> result(const State& bag, std::uint64_t /*count*/) const noexcept {
    if (bag.root == nullptr) return std::nullopt;
    const double place = rounded(fraction * static_cast<double>(bag.root->weight - 1));
    const auto rank = static_cast<std::uint64_t>(place);
    const double share = place - static_cast<double>(rank);
    const double low = at_rank(bag.root, rank);
    if (share == 0) return low;
    const double high = at_rank(bag.root, rank + 1);
    return std::isfinite(high - low) ? low + rounded((high - low) * share)
                                     : rounded(low * (1 - share)) + rounded(high * share);
  }

  double fraction;

 private:
  static double at_rank(const Node* node, std::uint64_t rank) noexcept {
    while (true) {
      const std::uint64_t through = node->weight - weight_of(node->right);
      if (rank < weight_of(node->left)) {
        node = node->left;
      } else if (rank < through) {
        return node->value;
      } else {
        rank -= through;
        node = node->right;
      }
    }
  }
};

template <class T, MergingKernel Inner>
struct Distinct : Bag<T, Inner> {
  explicit Distinct(Inner kernel = {}) : Bag<T, Inner>{false, kernel} {}

  [[nodiscard]] auto result(const typename Bag<T, Inner>::State& bag, std::uint64_t /*count*/) const {
    return this->inner.result(bag.root == nullptr ? this->inner.identity() : bag.root->merged, bag.distinct);
  }
};

/// An integer sum or average in merging form, for use under Distinct.
template <class Running>
struct Merged {
  using State = typename Running::State;

  static State identity() noexcept { return {}; }
  static State lift(typename Running::Item value, Time /*time*/) noexcept { return {value}; }
  static State merge(const State& a, const State& b) noexcept { return Running::merged(a, b); }
  static auto result(const State& state, std::uint64_t count) { return Running::result(state, count); }
};

}  // namespace weir::detail
