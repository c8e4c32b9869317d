// Aggregates of distinct values that Distinct cannot serve: those of floating point, which must be merged
// in order with nothing taken back, and those of a host's type that has an order but no hash.
#pragma once

#include <memory>

#include "weir/aggregates/kernel.hpp"
#include "weir/base/hash.hpp"
#include "weir/state/saved_tree.hpp"

namespace weir::detail {

/// A tree with a node for each distinct value, over which `Inner` is merged.
template <class T, MergingKernel Inner>
struct SortedDistinct {
  struct Node : AvlLinks<Node> {
    static auto saved_fields(auto& self, auto use) { return use(self.value, self.copies, self.merged); }

    T value;
    std::uint64_t copies;
    typename Inner::State merged;  // Of the subtree.
  };
  struct State {
    void save_to(Saver& saver) const {
      save_tree(saver, root, [&](const Node& node) { detail::save_value(saver, node); });
    }
    void load_from(Loader& loader, Arena& arena) {
      root = load_tree<Node>(loader, [&] {
        auto* node = new (arena.take(sizeof(Node))) Node();
        detail::load_value(loader, *node, arena);
        ++distinct;
        return node;
      });
    }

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
      return;
    }
    bag.root =
        tree().insert(bag.root, new (arena.take(sizeof(Node))) Node{{}, value, copies, inner.identity()});
    ++bag.distinct;
  }

  void remove(State& bag, const T& value, Arena& arena, std::uint64_t copies = 1) const {
    Node* node = find(bag, value);
    WEIR_ASSUME(node != nullptr && node->copies >= copies);
    node->copies -= copies;
    if (node->copies != 0) return;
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

  [[nodiscard]] auto result(const State& bag, std::uint64_t /*count*/) const {
    return inner.result(bag.root == nullptr ? inner.identity() : bag.root->merged, bag.distinct);
  }

  static bool before(const Node& a, const Node& b) { return sorts_before(a.value, b.value); }
  void summarise(Node& node) const {
    node.merged = inner.lift(node.value, 0);
    if (node.left != nullptr) node.merged = inner.merge(node.left->merged, node.merged);
    if (node.right != nullptr) node.merged = inner.merge(node.merged, node.right->merged);
  }

  Inner inner{};

 private:
  [[nodiscard]] Avl<Node, const SortedDistinct&> tree() const noexcept { return {*this}; }

  static Node* find(const State& bag, const T& value) {
    Node* node = last_where(bag.root, [&](const Node& other) { return !sorts_before(value, other.value); });
    return node != nullptr && !sorts_before(node->value, value) ? node : nullptr;
  }
  static void destroy(Node& node, Arena& arena) noexcept {
    std::destroy_at(&node);
    arena.give(&node, sizeof(Node));
  }
};

}  // namespace weir::detail
