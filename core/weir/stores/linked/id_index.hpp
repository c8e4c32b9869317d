// Finds the event that a retraction names.
#pragma once

#include "weir/stores/linked/holder.hpp"

namespace weir::detail {

/// Ids need not be unique. Each maps to the oldest of a ring of the nodes that have it.
template <KeyPolicy Ids>
class IdIndex {
 public:
  IdIndex(Arena& arena, Ids ids, std::size_t capacity)
      : table_(arena, std::move(ids), sizeof(void*), capacity) {}

  void add(Node& node, const auto& event) {
    const auto found = table_.find_or_insert(table_.keys().probe(event));
    if (found.inserted) {
      store(found.value, &node);
      node.older_twin = &node;
    }
    Node* oldest = as<Node*>(found.value);
    node.id = found.index;
    node.older_twin = oldest->older_twin;
    node.newer_twin = oldest;
    node.older_twin->newer_twin = &node;
    oldest->older_twin = &node;
  }

  void remove(Node& node) {
    if (node.id == kNoIndex) return;
    const Index id = std::exchange(node.id, kNoIndex);
    if (node.newer_twin == &node) return table_.erase(id);
    node.older_twin->newer_twin = node.newer_twin;
    node.newer_twin->older_twin = node.older_twin;
    Node*& oldest = as<Node*>(table_.at(id).value);
    if (oldest == &node) oldest = node.newer_twin;
  }

  /// The oldest held event with the id, or null.
  Node* find(const auto& event, const Holder& holder) {
    while (true) {
      const Index id = table_.find(table_.keys().probe(event));
      if (id == kNoIndex) return nullptr;
      Node* oldest = as<Node*>(table_.at(id).value);
      if (holder.holds(*oldest)) return oldest;
      remove(*oldest);  // It is in a released batch, and will not be held again.
    }
  }

 private:
  KeyTable<Ids> table_;
};

}  // namespace weir::detail
