// Merged states in a balanced tree, for windows whose parts come and go in any order.
#pragma once

#include "weir/aggregates/aggregate.hpp"
#include "weir/state/saved_tree.hpp"

namespace weir::detail {

/// Followed by the merged state of its subtree, then the owner's payload.
struct MergeNode : AvlLinks<MergeNode> {
  std::int64_t order;
};

template <class Aggregates>
class MergeTree {
 public:
  /// A node's own merged state is `own_at` bytes into its payload.
  MergeTree(Arena& arena, const Aggregates& aggregates, std::size_t payload_bytes, std::size_t own_at)
      : aggregates_(aggregates), payload_bytes_(payload_bytes), own_at_(own_at), arena_(arena) {}

  void reserve(std::size_t nodes) const { arena_.reserve(nodes, node_bytes()); }

  static Byte* total(MergeNode& node) noexcept { return reinterpret_cast<Byte*>(&node + 1); }
  Byte* payload(MergeNode& node) const noexcept { return total(node) + aggregates_.bytes().merged; }

  /// The payload is the caller's to initialise and destroy.
  [[nodiscard]] MergeNode* make(std::int64_t order) const {
    auto* node = new (arena_.take(node_bytes())) MergeNode{{}, order};
    aggregates_.init_merged(total(*node));
    return node;
  }
  void destroy(MergeNode* node) const noexcept {
    aggregates_.destroy_merged(total(*node));
    arena_.give(node, node_bytes());
  }

  void insert(MergeNode*& root, MergeNode* node) const { root = tree().insert(root, node); }
  void erase(MergeNode*& root, MergeNode* node) const { root = tree().erase(root, node); }
  void refresh(MergeNode* root, MergeNode* node) const { tree().refresh(root, node); }

  /// Null if there is none.
  static MergeNode* find(MergeNode* root, std::int64_t order) noexcept {
    MergeNode* node = last_where(root, [&](const MergeNode& other) { return other.order <= order; });
    return node != nullptr && node->order == order ? node : nullptr;
  }

  void save(Saver& saver, MergeNode* root, const auto& save_payload) const {
    save_tree(saver, root, [&](MergeNode& node) {
      saver.put(node.order);
      aggregates_.save_merged(saver, total(node));
      save_payload(payload(node));
    });
  }
  [[nodiscard]] MergeNode* load(Loader& loader, const auto& load_payload) const {
    return load_tree<MergeNode>(loader, [&] {
      MergeNode* node = make(loader.get<std::int64_t>());
      aggregates_.load_merged(loader, total(*node), arena_);
      load_payload(payload(*node));
      return node;
    });
  }

  static bool before(const MergeNode& a, const MergeNode& b) noexcept { return a.order < b.order; }
  void summarise(MergeNode& node) const {
    const Byte* own = payload(node) + own_at_;
    if (node.left == nullptr) {
      aggregates_.copy(total(node), own);
    } else {
      aggregates_.merge(total(node), total(*node.left), own);
    }
    if (node.right != nullptr) aggregates_.merge(total(node), total(node), total(*node.right));
  }

 private:
  [[nodiscard]] Avl<MergeNode, const MergeTree&> tree() const noexcept { return {*this}; }
  [[nodiscard]] std::size_t node_bytes() const noexcept {
    return sizeof(MergeNode) + aggregates_.bytes().merged + payload_bytes_;
  }

  Aggregates aggregates_;
  std::size_t payload_bytes_;
  std::size_t own_at_;
  Arena& arena_;
};

}  // namespace weir::detail
