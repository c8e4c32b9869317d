// Finds the event that a retraction names.
#pragma once

#include "weir/stores/linked/holder.hpp"

namespace weir::detail {

/// Ids need not be unique. Each maps to the oldest of a ring of the nodes that have it.
template <KeyPolicy Ids>
class IdIndex {
 public:
  /// Unless it is `used`, it takes no room, and must not be called.
  IdIndex(LinkedContext& context, Ids ids, bool used)
      : table_(context.arena, std::move(ids), sizeof(void*), used ? context.capacity.events : 0),
        hook_at_(context.add_hook(used ? sizeof(Hook) : 0)) {}

  void add(Node& node, const auto& event, Index partition) {
    const auto found = table_.find_or_insert(table_.keys().probe(event));
    if (found.inserted) {
      store(found.value, &node);
      hook(node).older = &node;
    }
    Node* oldest = as<Node*>(found.value);
    hook(node) = {hook(*oldest).older, oldest, found.index, partition};
    hook(*hook(node).older).newer = &node;
    hook(*oldest).older = &node;
  }

  void remove(Node& node) {
    Hook& own = hook(node);
    if (own.id == kNoIndex) return;
    const Index id = std::exchange(own.id, kNoIndex);
    if (own.newer == &node) return table_.erase(id);
    hook(*own.older).newer = own.newer;
    hook(*own.newer).older = own.older;
    Node*& oldest = as<Node*>(table_.at(id).value);
    if (oldest == &node) oldest = own.newer;
  }

  [[nodiscard]] Index partition_of(Node& node) const noexcept { return hook(node).partition; }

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
  struct Hook {
    Node* older;
    Node* newer;
    Index id;
    Index partition;
  };

  [[nodiscard]] Hook& hook(Node& node) const noexcept { return as<Hook>(node.at(hook_at_)); }

  KeyTable<Ids> table_;
  std::size_t hook_at_;
};

}  // namespace weir::detail
