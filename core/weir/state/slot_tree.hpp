// Cells that never move, under a tree of fan-out 8 that summarises them. It is for summaries to which
// the order of the cells does not matter. It grows and shrinks a node at a time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "weir/base/codec.hpp"
#include "weir/state/arena.hpp"

namespace weir::detail {

/// Names something that is held, to whatever gave it out.
using Ticket = Byte*;

inline constexpr std::size_t kFanOut = 8;
inline constexpr std::size_t kSlotTreeHeaderBytes = 3 * sizeof(void*);

/// A cell starts with its own summary, which for an empty cell is the identity. `Rules` has:
///   summary_bytes(), cell_bytes()
///   init(summary), destroy(summary)   makes the identity; ends any summary
///   include(into, one)                takes another summary in
///   combine(into, first, stride)      replaces a summary with that of kFanOut others
///   save(saver, entry, is_cell), load(loader, entry, is_cell)   only if the tree itself is saved
/// State: a Header, then the summary of all.
template <class Rules>
class SlotTree {
 public:
  SlotTree(Arena& arena, Rules given_rules) : rules(std::move(given_rules)), arena_(arena) {}

  [[nodiscard]] std::size_t bytes() const noexcept { return kSlotTreeHeaderBytes + rules.summary_bytes(); }

  /// Allows for nodes that are half empty.
  void reserve(std::size_t trees, std::size_t cells) const {
    arena_.reserve(std::min(trees, cells) + cells / (kFanOut / 2), node_bytes(0));
    arena_.reserve(std::min(trees, cells / kFanOut) + cells / (2 * kFanOut), node_bytes(1));
  }

  void init(Byte* state) const {
    new (state) Header();
    rules.init(top(state));
  }
  /// Every cell must have been removed.
  void destroy(Byte* state) const noexcept {
    rules.destroy(summary(state));
    WEIR_ASSERT(as<Header>(state).root == nullptr);
  }

  WEIR_INLINE Byte* summary(Byte* state) const {
    if (as<Header>(state).vacated != nullptr) close_up(state);
    return top(state);
  }

  static Byte* cell(Ticket ticket, std::size_t cell_bytes) noexcept {
    return node_of(ticket).entries() + place_of(ticket) * cell_bytes;
  }
  [[nodiscard]] Byte* cell(Ticket ticket) const noexcept { return cell(ticket, rules.cell_bytes()); }

  /// Fetches the cell's node, or the start of a large one.
  WEIR_INLINE void prefetch(Ticket ticket) const noexcept {
    const std::size_t bytes = std::min(node_bytes(0), 6 * kCacheLine);
    for (std::size_t at = 0; at < bytes; at += kCacheLine) prefetch_past(ticket, at);
    prefetch_past(&node_of(ticket), bytes - 1);
  }

  /// `fill(ticket, cell, all)` makes the cell in raw memory, and includes it in the summary of all.
  WEIR_INLINE Ticket add(Byte* state, const auto& fill) const {
    Ticket vacated = std::exchange(as<Header>(state).vacated, nullptr);
    Ticket ticket = vacated != nullptr ? vacated : take_cell(state);
    fill(ticket, cell(ticket), top(state));
    vacated != nullptr ? refresh(state, &node_of(ticket)) : spread(ticket);
    return ticket;
  }

  /// The caller destroys the cell, before the next operation. If that is `add`, it takes the same cell,
  /// and the two cost one pass up the tree.
  WEIR_INLINE void remove(Byte* state, Ticket ticket) const {
    prefetch_root(state);
    summary(state);
    WEIR_ASSERT((node_of(ticket).used & bit(place_of(ticket))) != 0);
    as<Header>(state).vacated = ticket;
  }

  /// Calls `visit(ticket)` for each cell.
  void for_each(const Byte* state, const auto& visit) const {
    if (const auto& header = as<Header>(state); header.root != nullptr)
      visit_below(header, *header.root, visit);
  }

  /// A cell's way down from the root, with an octal digit for each node.
  static std::uint64_t number_of(Ticket ticket) noexcept {
    std::uint64_t number = place_of(ticket);
    for (const Node* node = &node_of(ticket); node->parent != nullptr; node = node->parent)
      number |= std::uint64_t{node->place} << (kPlaceBits * node->parent->height);
    return number;
  }
  /// For a number from a checkpoint.
  [[nodiscard]] Ticket ticket_for(const Byte* state, std::uint64_t number) const {
    Node& leaf = leaf_for(as<Header>(state), number);
    Loader::require((leaf.used & bit(number % kFanOut)) != 0);
    return reinterpret_cast<Byte*>(&leaf) + number % kFanOut;
  }

  /// With every summary, and where the next cell will go, since those decide how floats are grouped.
  void save(Saver& saver, Byte* state) const {
    const auto& header = as<Header>(state);
    rules.save(saver, top(state), false);
    saver.put(header.root == nullptr ? 0 : header.root->height + 1);
    if (header.root == nullptr) return;
    for (Ticket ticket : {reinterpret_cast<Ticket>(header.roomy), header.vacated})
      saver.put(ticket == nullptr ? kNoNumber : number_of(ticket));
    save_below(saver, header, *header.root);
  }
  /// Returns the number of cells.
  std::uint64_t load(Loader& loader, Byte* state) const {
    auto& header = as<Header>(state);
    rules.load(loader, top(state), false);
    const auto levels = loader.get<std::size_t>();
    if (levels == 0) return 0;
    Loader::require(levels * kPlaceBits < 64 && levels < 64);
    const auto roomy = loader.get<std::uint64_t>();
    const auto vacated = loader.get<std::uint64_t>();
    header.root = make_node(levels - 1);
    const std::uint64_t cells = load_below(loader, *header.root, 0, vacated);
    if (roomy != kNoNumber) header.roomy = &leaf_for(header, roomy);
    if (vacated != kNoNumber) header.vacated = ticket_for(state, vacated);
    return cells;
  }

  Rules rules;

 private:
  using Mask = std::uint8_t;
  static constexpr Mask kAll = 0xFF;
  static constexpr unsigned kPlaceBits = 3;
  static constexpr std::uint64_t kNoNumber = ~std::uint64_t{0};

  /// A leaf is followed by its cells. Any other is followed by its children's summaries, then their
  /// addresses.
  struct Node {
    Node* parent = nullptr;
    std::uint8_t height = 0;
    std::uint8_t place = 0;  // Among its parent's children.
    Mask used = 0;
    Mask full = 0;

    Byte* entries() noexcept { return reinterpret_cast<Byte*>(this + 1); }
  };
  static_assert(alignof(Node) >= kFanOut, "a ticket is a leaf's address plus a place in it");

  struct Header {
    Node* root = nullptr;
    Node* roomy = nullptr;     // The leaf last to gain or lose a cell, or null.
    Ticket vacated = nullptr;  // Removed, though the tree does not show that yet.
  };
  static_assert(sizeof(Header) == kSlotTreeHeaderBytes);

  static Mask bit(std::size_t place) noexcept { return static_cast<Mask>(1U << place); }
  static std::size_t place_of(Ticket ticket) noexcept {
    return reinterpret_cast<std::uintptr_t>(ticket) % kFanOut;
  }
  static Node& node_of(Ticket ticket) noexcept { return as<Node>(ticket - place_of(ticket)); }
  static Byte* top(Byte* state) noexcept { return state + sizeof(Header); }

  WEIR_INLINE static void prefetch_root(const Byte* state) noexcept {
    prefetch_past(as<Header>(state).root, 0);
    prefetch_past(as<Header>(state).root, kCacheLine);
  }

  [[nodiscard]] std::size_t stride(std::size_t height) const noexcept {
    return height == 0 ? rules.cell_bytes() : rules.summary_bytes();
  }
  [[nodiscard]] std::size_t node_bytes(std::size_t height) const noexcept {
    return sizeof(Node) + kFanOut * (stride(height) + (height == 0 ? 0 : sizeof(void*)));
  }
  Node*& child(Node& node, std::size_t place) const noexcept {
    return as<Node*>(node.entries() + kFanOut * rules.summary_bytes() + place * sizeof(void*));
  }
  Byte* summary_of(const Node& node) const noexcept {
    return node.parent->entries() + node.place * rules.summary_bytes();
  }

  [[nodiscard]] Node* make_node(std::size_t height) const {
    auto* node = new (arena_.take(node_bytes(height))) Node{nullptr, static_cast<std::uint8_t>(height)};
    for (std::size_t place = 0; place < kFanOut; ++place)
      rules.init(node->entries() + place * stride(height));
    return node;
  }
  void free_node(Node* node) const noexcept {
    for (std::size_t place = 0; place < kFanOut; ++place)
      rules.destroy(node->entries() + place * stride(node->height));
    arena_.give(node, node_bytes(node->height));
  }
  void adopt(Node& parent, std::size_t place, Node* node) const noexcept {
    child(parent, place) = node;
    parent.used |= bit(place);
    node->parent = &parent;
    node->place = static_cast<std::uint8_t>(place);
  }

  /// In the roomy leaf, which is likely to be in the cache, or else the first that is empty.
  Ticket take_cell(Byte* state) const {
    auto& header = as<Header>(state);
    prefetch_root(state);
    Node* node = header.roomy != nullptr && header.roomy->full != kAll ? header.roomy : header.root;
    if (node == nullptr || node->full == kAll) [[unlikely]] {
      node = raise_root(state);
    }
    auto place = static_cast<std::size_t>(std::countr_one(node->full));
    while (node->height != 0) {
      if ((node->used & bit(place)) == 0) [[unlikely]] {
        adopt(*node, place, make_node(node->height - 1U));
      }
      node = child(*node, place);
      place = static_cast<std::size_t>(std::countr_one(node->full));
    }
    WEIR_ASSERT(place < kFanOut && node->used == node->full);
    header.roomy = node;
    node->full = node->used |= bit(place);
    Ticket ticket = reinterpret_cast<Byte*>(node) + place;
    rules.destroy(cell(ticket));
    return ticket;
  }

  [[gnu::noinline]] Node* raise_root(Byte* state) const {
    Node*& root = as<Header>(state).root;
    Node* old = std::exchange(root, make_node(root == nullptr ? 0 : root->height + 1U));
    if (old != nullptr) {
      adopt(*root, 0, old);
      root->full = bit(0);
      rules.include(summary_of(*old), top(state));
    }
    return root;
  }

  /// Tells the nodes above a cell that was empty.
  void spread(Ticket ticket) const {
    const Byte* added = cell(ticket);
    for (Node* node = &node_of(ticket); node->parent != nullptr; node = node->parent) {
      node->parent->full |= static_cast<Mask>(static_cast<unsigned>(node->full == kAll) << node->place);
      rules.include(summary_of(*node), added);
    }
  }

  void refresh(Byte* state, Node* node) const {
    if (rules.summary_bytes() == 0) return;
    std::size_t apart = stride(node->height);
    for (; node->parent != nullptr; node = node->parent, apart = rules.summary_bytes()) {
      rules.combine(summary_of(*node), node->entries(), apart);
    }
    rules.combine(top(state), node->entries(), apart);
  }

  [[gnu::noinline]] void close_up(Byte* state) const {
    auto& header = as<Header>(state);
    Ticket ticket = std::exchange(header.vacated, nullptr);
    rules.init(cell(ticket));
    Node* node = &node_of(ticket);
    node->full = node->used &= static_cast<Mask>(~bit(place_of(ticket)));
    for (Node* below = node; below->parent != nullptr; below = below->parent) {
      below->parent->full &= static_cast<Mask>(~bit(below->place));
    }
    if (node->used == 0) [[unlikely]] {
      header.roomy = nullptr;
      return prune(state, node);
    }
    header.roomy = node;
    refresh(state, node);
  }

  /// Frees an empty node, those above it that are then empty, and a root that has one child.
  [[gnu::noinline]] void prune(Byte* state, Node* node) const {
    while (node != nullptr && node->used == 0) {
      Node* parent = node->parent;
      Byte* stale = parent == nullptr ? top(state) : summary_of(*node);
      rules.destroy(stale);
      rules.init(stale);
      if (parent != nullptr) parent->used &= static_cast<Mask>(~bit(node->place));
      free_node(std::exchange(node, parent));
    }
    Node*& root = as<Header>(state).root;
    if (node == nullptr) {
      root = nullptr;
      return;
    }
    refresh(state, node);
    while (root->height != 0 && std::has_single_bit(root->used)) {
      free_node(std::exchange(root, child(*root, static_cast<std::size_t>(std::countr_zero(root->used)))));
      root->parent = nullptr;
    }
  }

  void visit_below(const Header& header, Node& node, const auto& visit) const {
    for (std::size_t place = 0; place < kFanOut; ++place) {
      if ((node.used & bit(place)) == 0) continue;
      if (node.height != 0) {
        visit_below(header, *child(node, place), visit);
      } else if (Ticket ticket = reinterpret_cast<Byte*>(&node) + place; ticket != header.vacated) {
        visit(ticket);
      }
    }
  }

  [[nodiscard]] Node& leaf_for(const Header& header, std::uint64_t number) const {
    Node* node = header.root;
    Loader::require(node != nullptr && number >> (kPlaceBits * node->height) < kFanOut);
    while (node->height != 0) {
      const std::size_t place = (number >> (kPlaceBits * node->height)) % kFanOut;
      Loader::require((node->used & bit(place)) != 0);
      node = child(*node, place);
    }
    return *node;
  }

  void save_below(Saver& saver, const Header& header, Node& node) const {
    saver.put(node.used, node.full);
    for (std::size_t place = 0; place < kFanOut; ++place) {
      if ((node.used & bit(place)) == 0 || reinterpret_cast<Byte*>(&node) + place == header.vacated) continue;
      rules.save(saver, node.entries() + place * stride(node.height), node.height == 0);
      if (node.height != 0) save_below(saver, header, *child(node, place));
    }
  }

  /// `way` is the digits that lead to the node.
  std::uint64_t load_below(Loader& loader, Node& node, std::uint64_t way, std::uint64_t vacated) const {
    const auto used = loader.get<Mask>();
    loader.read(node.full);
    Loader::require(used != 0 && (node.height == 0 ? node.full == used : (node.full & ~used) == 0));
    std::uint64_t cells = 0;
    for (std::size_t place = 0; place < kFanOut; ++place) {
      const std::uint64_t number = way * kFanOut + place;
      if ((used & bit(place)) == 0 || (node.height == 0 && number == vacated)) continue;
      rules.load(loader, node.entries() + place * stride(node.height), node.height == 0);
      if (node.height != 0) adopt(node, place, make_node(node.height - 1U));
      cells += node.height == 0 ? 1 : load_below(loader, *child(node, place), number, vacated);
    }
    node.used = used;
    return cells;
  }

  Arena& arena_;
};

}  // namespace weir::detail
