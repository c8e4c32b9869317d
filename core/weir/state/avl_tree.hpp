// An intrusive AVL tree whose nodes can summarise their subtrees. Every operation is logarithmic
// in the worst case, and none allocates.
#pragma once

#include <algorithm>
#include <cstdint>

namespace weir::detail {

template <class Node>
struct AvlLinks {
  Node* left = nullptr;
  Node* right = nullptr;
  std::int32_t height = 1;
};

/// `Rules::before(a, b)` orders the nodes, no two alike. `Rules::summarise(node)` is called on each
/// node whose subtree has changed, children first. Operations return the new root.
template <class Node, class Rules>
struct Avl {
  [[nodiscard]] Node* insert(Node* root, Node* node) const {
    if (root == nullptr) return measure(node);
    Node*& side = rules.before(*node, *root) ? root->left : root->right;
    side = insert(side, node);
    return balance(root);
  }

  [[nodiscard]] Node* erase(Node* root, Node* node) const {
    if (root != node) {
      Node*& side = rules.before(*node, *root) ? root->left : root->right;
      side = erase(side, node);
      return balance(root);
    }
    if (root->left == nullptr) return root->right;
    if (root->right == nullptr) return root->left;
    Node* heir = nullptr;
    Node* right = detach_first(root->right, heir);
    heir->left = root->left;
    heir->right = right;
    return balance(heir);
  }

  /// Summarises again, after a change to `node` that leaves it in its place.
  void refresh(Node* root, Node* node) const {
    if (root != node) refresh(rules.before(*node, *root) ? root->left : root->right, node);
    rules.summarise(*root);
  }

  Rules rules;

 private:
  static std::int32_t height(const Node* node) noexcept { return node == nullptr ? 0 : node->height; }

  Node* measure(Node* node) const {
    node->height = 1 + std::max(height(node->left), height(node->right));
    rules.summarise(*node);
    return node;
  }

  /// Raises the child on side `up`.
  template <class Side>
  Node* rotate(Node* node, Side up, Side down) const {
    Node* child = node->*up;
    node->*up = child->*down;
    child->*down = measure(node);
    return measure(child);
  }

  Node* balance(Node* node) const {
    const std::int32_t tilt = height(node->left) - height(node->right);
    if (tilt >= -1 && tilt <= 1) return measure(node);
    const auto heavy = tilt > 0 ? &Node::left : &Node::right;
    const auto light = tilt > 0 ? &Node::right : &Node::left;
    Node*& child = node->*heavy;
    if (height(child->*light) > height(child->*heavy)) child = rotate(child, light, heavy);
    return rotate(node, heavy, light);
  }

  Node* detach_first(Node* root, Node*& first) const {
    if (root->left == nullptr) {
      first = root;
      return root->right;
    }
    root->left = detach_first(root->left, first);
    return balance(root);
  }
};

template <class Node>
Node* first_of(Node* root) noexcept {
  while (root->left != nullptr) root = root->left;
  return root;
}

template <class Node>
Node* last_of(Node* root) noexcept {
  while (root->right != nullptr) root = root->right;
  return root;
}

/// The last node for which `holds` is true, given that it is true up to some node and false after.
template <class Node, class Predicate>
Node* last_where(Node* root, Predicate holds) {
  Node* found = nullptr;
  while (root != nullptr) {
    const bool fits = holds(*root);
    if (fits) found = root;
    root = fits ? root->right : root->left;
  }
  return found;
}

/// In order, those for which `place` gives 0. It gives less for earlier nodes, and more for later ones.
template <class Node>
void for_each_within(Node* root, const auto& place, const auto& visit) {
  while (root != nullptr) {
    const int where = place(*root);
    if (where == 0) {
      for_each_within(root->left, place, visit);
      visit(*root);
    }
    root = where > 0 ? root->left : root->right;
  }
}

/// In order. `visit` may destroy the node that it is given.
template <class Node, class Visit>
void for_each_of(Node* root, const Visit& visit) {
  while (root != nullptr) {
    for_each_of(root->left, visit);
    Node* right = root->right;
    visit(*root);
    root = right;
  }
}

}  // namespace weir::detail
