#include "weir/state/rank_tree.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

namespace weir::detail {

struct RankNode {
  std::uint32_t count = 0;
  std::uint32_t height = 0;  // A leaf's is 0.
};

namespace {

constexpr SortKey kUnused = std::numeric_limits<SortKey>::max();

/// The same value. Where g++ can see into a choice, it makes a branch of it.
template <class T>
WEIR_INLINE T opaque(T value) noexcept {
  asm("" : "+r"(value));
  return value;
}

/// A search would otherwise wait for one line after another. Enough for either kind of node.
WEIR_INLINE void prefetch(const RankNode* node) noexcept {
#pragma GCC unroll 16
  for (std::size_t at = 0; at < RankTree::kLeafBytes; at += kCacheLine) prefetch_past(node, at);
}

struct Copies {
  SortKey key = kUnused;
  std::uint64_t weight = 0;
};

/// Nothing in it is below `key`. If it is a branch, its own first entry has the same key.
struct Subtree {
  SortKey key = kUnused;
  std::uint64_t weight = 0;
  RankNode* node = nullptr;
};

/// Entries past `count` are as they were made, so a search need not know where they begin.
template <class Entry, std::uint32_t kSlots>
struct NodeOf : RankNode {
  static constexpr std::uint32_t kFewest = kSlots / 3 + 1;  // But for the root.

  static NodeOf& make(std::uint32_t height, Arena& arena) {
    return *new (arena.take(sizeof(NodeOf))) NodeOf{{0, height}, {}};
  }

  [[nodiscard]] bool is_full() const noexcept { return count == kSlots; }
  [[nodiscard]] std::span<const Entry> used() const noexcept { return {entries.data(), count}; }
  [[nodiscard]] Subtree as_subtree() noexcept {
    const auto add = [](std::uint64_t sum, const Entry& entry) { return sum + entry.weight; };
    return {entries[0].key, std::accumulate(entries.begin(), entries.end(), std::uint64_t{0}, add), this};
  }

  /// The last entry that is not above the key, or else the first. Takes no branch.
  WEIR_INLINE Entry* find(SortKey key) noexcept {
    WEIR_ASSERT(key != kUnused);
    Entry* entry = opaque(entries.data());
#pragma GCC unroll 8
    for (std::size_t step = kSlots / 2; step != 1; step /= 2) {
      Entry* further = opaque(entry + step);
      entry = opaque(further->key <= key ? further : entry);
    }
    return entry + opaque(static_cast<std::size_t>(entry[1].key <= key));
  }

  WEIR_INLINE void insert(Entry* place, const Entry& entry) noexcept {
    WEIR_ASSERT(!is_full());
    std::copy_backward(place, entries.data() + count, entries.data() + count + 1);
    *place = entry;
    ++count;
  }
  WEIR_INLINE void erase(Entry* entry) noexcept {
    std::copy(entry + 1, entries.data() + count, entry);
    entries[--count] = {};
  }

  /// Moves entries to or from the next node, until this one has `kept`.
  void share(NodeOf& next, std::uint32_t kept) noexcept {
    const std::uint32_t total = count + next.count;
    WEIR_ASSERT(kept <= kSlots && total - kept <= kSlots);
    std::array<Entry, std::size_t{2} * kSlots> both;
    std::ranges::copy(next.used(), std::ranges::copy(used(), both.begin()).out);
    std::fill(std::copy_n(both.begin(), kept, entries.begin()), entries.end(), Entry{});
    std::copy_n(both.begin() + kept, kSlots, next.entries.begin());
    count = kept;
    next.count = total - kept;
  }

  std::array<Entry, kSlots> entries;
};

using Leaf = NodeOf<Copies, 32>;
using Branch = NodeOf<Subtree, 16>;
static_assert(sizeof(Leaf) == RankTree::kLeafBytes);
static_assert(sizeof(Branch) <= RankTree::kBranchBytesPerKey * 2 * Leaf::kFewest);

Leaf& leaf_of(RankNode* node) noexcept {
  WEIR_ASSERT(node->height == 0);
  return *static_cast<Leaf*>(node);
}
Branch& branch_of(RankNode* node) noexcept {
  WEIR_ASSERT(node->height != 0);
  return *static_cast<Branch*>(node);
}

/// Goes down to the key's leaf, and adds `change`, modulo 2^64, to each weight on the way.
WEIR_INLINE Leaf& reweigh(RankNode* node, SortKey key, std::uint64_t change) noexcept {
  prefetch(node);
  for (std::uint32_t height = node->height; height != 0; --height) {
    Subtree* subtree = branch_of(node).find(key);
    subtree->weight += change;
    node = subtree->node;
    prefetch(node);
  }
  return leaf_of(node);
}

template <class Child>
void split(Branch& parent, Subtree* subtree, Arena& arena) {
  auto& left = *static_cast<Child*>(subtree->node);
  Child& right = Child::make(left.height, arena);
  left.share(right, left.count / 2);
  parent.insert(subtree + 1, right.as_subtree());
  subtree->weight -= subtree[1].weight;
}

/// Splits each full node on the way to the key's leaf, which must be one.
[[gnu::noinline]] void make_room(RankNode*& root, std::uint64_t size, SortKey key, Arena& arena) {
  if (root->height == 0 || branch_of(root).is_full()) {
    Branch& above = Branch::make(root->height + 1, arena);
    above.insert(above.entries.data(), {0, size, root});
    root = &above;
  }
  Branch* branch = &branch_of(root);
  for (; branch->height > 1; branch = &branch_of(branch->find(key)->node)) {
    if (branch_of(branch->find(key)->node).is_full()) split<Branch>(*branch, branch->find(key), arena);
  }
  split<Leaf>(*branch, branch->find(key), arena);
}

/// If the subtree's node has too few entries, joins it to a neighbour, or evens the two out.
template <class Child>
void refill(Branch& parent, Subtree* subtree, Arena& arena) noexcept {
  if (subtree->node->count >= Child::kFewest || parent.count == 1) return;
  if (subtree != parent.entries.data()) --subtree;
  auto& left = *static_cast<Child*>(subtree[0].node);
  auto& right = *static_cast<Child*>(subtree[1].node);
  const std::uint32_t total = left.count + right.count;
  subtree->weight += subtree[1].weight;
  if (total <= 2 * Child::kFewest) {
    left.share(right, total);
    parent.erase(subtree + 1);
    return arena.give(&right, sizeof(Child));
  }
  left.share(right, total / 2);
  subtree[1] = right.as_subtree();
  subtree->weight -= subtree[1].weight;
}

/// From the key's leaf upwards.
[[gnu::noinline]] void refill_below(Branch& branch, SortKey key, Arena& arena) noexcept {
  Subtree* subtree = branch.find(key);
  if (branch.height == 1) return refill<Leaf>(branch, subtree, arena);
  refill_below(branch_of(subtree->node), key, arena);
  refill<Branch>(branch, subtree, arena);
}

void give_all(RankNode* node, Arena& arena) noexcept {
  if (node->height == 0) return arena.give(node, sizeof(Leaf));
  for (const Subtree& subtree : branch_of(node).used()) give_all(subtree.node, arena);
  arena.give(node, sizeof(Branch));
}

void visit_below(RankNode* node, const std::function<void(SortKey, std::uint64_t)>& visit) {
  if (node->height == 0) {
    for (const Copies& copies : leaf_of(node).used()) visit(copies.key, copies.weight);
  } else {
    for (const Subtree& subtree : branch_of(node).used()) visit_below(subtree.node, visit);
  }
}

/// The entry that has the rank, which becomes a rank within it. `weight` is that of the whole node.
template <class Entry>
WEIR_INLINE const Entry* entry_with(std::span<const Entry> entries, std::uint64_t weight,
                                    std::uint64_t& rank) noexcept {
  const Entry* entry = entries.data();
  if (rank < weight / 2) {
    for (; rank >= entry->weight; ++entry) rank -= entry->weight;
    return entry;
  }
  for (entry += entries.size(); rank < weight;) weight -= (--entry)->weight;
  rank -= weight;
  return entry;
}

}  // namespace

void RankTree::add(SortKey key, std::uint64_t copies, Arena& arena) {
  WEIR_ASSERT(copies != 0);
  if (root_ == nullptr) root_ = &Leaf::make(0, arena);
  Leaf& leaf = reweigh(root_, key, copies);
  Copies* entry = leaf.find(key);
  if (entry->key == key) {
    entry->weight += copies;
  } else if (!leaf.is_full()) {
    leaf.insert(entry + (entry->key < key ? 1 : 0), {key, copies});
  } else {
    reweigh(root_, key, -copies);
    make_room(root_, size_, key, arena);
    return add(key, copies, arena);
  }
  size_ += copies;
}

// All the keys go down a level together, so that their searches overlap.
std::size_t RankTree::add_known(std::span<SortKey> keys) noexcept {
  WEIR_ASSERT(keys.size() <= kMostAtOnce);
  if (root_ == nullptr) return keys.size();
  std::array<RankNode*, kMostAtOnce> nodes;
  nodes.fill(root_);
  for (std::uint32_t height = root_->height; height != 0; --height) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      Subtree* subtree = branch_of(nodes[i]).find(keys[i]);
      ++subtree->weight;
      nodes[i] = subtree->node;
    }
  }
  std::size_t unknown = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (Copies* entry = leaf_of(nodes[i]).find(keys[i]); entry->key == keys[i]) {
      ++entry->weight;
    } else {
      reweigh(root_, keys[i], -std::uint64_t{1});
      keys[unknown++] = keys[i];
    }
  }
  size_ += keys.size() - unknown;
  return unknown;
}

void RankTree::remove(SortKey key, std::uint64_t copies, Arena& arena) noexcept {
  Leaf& leaf = reweigh(root_, key, -copies);
  Copies* entry = leaf.find(key);
  WEIR_ASSERT(entry->key == key && entry->weight >= copies);
  size_ -= copies;
  entry->weight -= copies;
  if (entry->weight != 0) return;
  leaf.erase(entry);
  if (leaf.count >= Leaf::kFewest || root_->height == 0) return;
  refill_below(branch_of(root_), key, arena);
  if (root_->count == 1) arena.give(std::exchange(root_, branch_of(root_).entries[0].node), sizeof(Branch));
}

void RankTree::clear(Arena& arena) noexcept {
  if (root_ != nullptr) give_all(root_, arena);
  *this = {};
}

std::uint64_t RankTree::count_below(SortKey key) const noexcept {
  if (root_ == nullptr) return 0;
  std::uint64_t count = 0;
  RankNode* node = root_;
  while (node->height != 0) {
    const Subtree* found = branch_of(node).find(key);
    for (const Subtree* other = branch_of(node).entries.data(); other != found; ++other)
      count += other->weight;
    node = found->node;
  }
  for (const Copies& copies : leaf_of(node).used()) count += copies.key < key ? copies.weight : 0;
  return count;
}

std::array<SortKey, 2> RankTree::at_and_after(std::uint64_t rank) const noexcept {
  WEIR_ASSERT(rank < size_);
  RankNode* node = root_;
  RankNode* next = nullptr;  // The subtree that follows `node`.
  std::uint64_t weight = size_;
  while (node->height != 0) {
    const std::span<const Subtree> subtrees = branch_of(node).used();
    const Subtree* subtree = entry_with(subtrees, weight, rank);
    if (subtree != &subtrees.back()) next = subtree[1].node;
    weight = subtree->weight;
    node = subtree->node;
  }
  const std::span<const Copies> entries = leaf_of(node).used();
  const Copies* entry =
      weight == entries.size() ? &entries[std::exchange(rank, 0)] : entry_with(entries, weight, rank);
  if (rank + 1 < entry->weight) return {entry->key, entry->key};
  if (entry != &entries.back()) return {entry->key, entry[1].key};
  if (next == nullptr) return {entry->key, entry->key};
  while (next->height != 0) next = branch_of(next).entries[0].node;
  return {entry->key, leaf_of(next).entries[0].key};
}

void RankTree::visit_all(const std::function<void(SortKey, std::uint64_t)>& visit) const {
  if (root_ != nullptr) visit_below(root_, visit);
}

}  // namespace weir::detail
