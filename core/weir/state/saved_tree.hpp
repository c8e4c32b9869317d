// An AVL tree in a checkpoint, shape and all, since the shape decides how floats are grouped. Each node is
// which children it has, then its contents, then those children.
#pragma once

#include <cstdlib>

#include "weir/base/codec.hpp"
#include "weir/state/avl_tree.hpp"

namespace weir::detail {

inline constexpr unsigned kHasLeft = 1;
inline constexpr unsigned kHasRight = 2;

template <class Node>
void save_subtree(Saver& saver, Node& node, const auto& save_node) {
  saver.put((node.left != nullptr ? kHasLeft : 0) | (node.right != nullptr ? kHasRight : 0));
  save_node(node);
  if (node.left != nullptr) save_subtree(saver, *node.left, save_node);
  if (node.right != nullptr) save_subtree(saver, *node.right, save_node);
}

template <class Node>
void save_tree(Saver& saver, Node* root, const auto& save_node) {
  saver.put(root != nullptr);
  if (root != nullptr) save_subtree(saver, *root, save_node);
}

template <class Node>
Node* load_subtree(Loader& loader, const auto& load_node, int depth) {
  constexpr int kTallest = 92;  // With 2^64 nodes.
  const auto children = loader.get<unsigned>();
  Loader::require(children <= (kHasLeft | kHasRight) && depth < kTallest);
  Node* node = load_node();
  if ((children & kHasLeft) != 0) node->left = load_subtree<Node>(loader, load_node, depth + 1);
  if ((children & kHasRight) != 0) node->right = load_subtree<Node>(loader, load_node, depth + 1);
  const std::int32_t left = node->left == nullptr ? 0 : node->left->height;
  const std::int32_t right = node->right == nullptr ? 0 : node->right->height;
  Loader::require(std::abs(left - right) <= 1);
  node->height = 1 + std::max(left, right);
  return node;
}

/// `load_node()` makes a node with no children. Returns the root.
template <class Node>
Node* load_tree(Loader& loader, const auto& load_node) {
  return loader.get<bool>() ? load_subtree<Node>(loader, load_node, 0) : nullptr;
}

}  // namespace weir::detail
