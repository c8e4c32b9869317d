// The aggregates of a group whose events leave in any order.
#pragma once

#include "weir/state/slot_tree.hpp"
#include "weir/totals/merge_tree.hpp"

namespace weir::detail {

/// For aggregates that commute. State: the number of events, a SlotTree's, then `running`.
template <class Aggregates>
class SlotTotals {
 public:
  SlotTotals(Arena& arena, const Aggregates& aggregates)
      : tree_(arena, {aggregates, &arena}), arena_(arena) {}

  [[nodiscard]] const Aggregates& aggregates() const noexcept { return tree_.rules.aggregates; }
  [[nodiscard]] std::size_t bytes() const noexcept { return running_at() + aggregates().bytes().running; }
  void reserve(const Capacity& capacity) const {
    tree_.reserve(capacity.keys, capacity.events);
    arena_.reserve(capacity.events, aggregates().bytes().per_value);
  }

  WEIR_INLINE Summary summary(Byte* state) const noexcept {
    return {tree_.summary(state + kTreeAt), nullptr, running(state), as<std::uint64_t>(state)};
  }

  void init(Byte* state) const {
    new (state) std::uint64_t{0};
    tree_.init(state + kTreeAt);
    aggregates().init_running(running(state));
  }
  void destroy(Byte* state) const noexcept {
    tree_.destroy(state + kTreeAt);
    aggregates().destroy_running(running(state), arena_);
  }

  template <class Event>
  WEIR_INLINE Ticket add(Byte* state, const Event& event) const {
    ++as<std::uint64_t>(state);
    return tree_.add(state + kTreeAt, [&](Ticket /*ticket*/, Byte* cell, Byte* all) {
      aggregates().push(all, running(state), cell, event, arena_);
    });
  }

  WEIR_INLINE void remove(Byte* state, Ticket ticket) const {
    WEIR_ASSERT(as<std::uint64_t>(state) != 0);
    --as<std::uint64_t>(state);
    tree_.remove(state + kTreeAt, ticket);
    aggregates().pop(running(state), tree_.cell(ticket), arena_);
  }

  WEIR_INLINE void prefetch(Ticket ticket) const noexcept { tree_.prefetch(ticket); }

  [[nodiscard]] std::uint64_t number_of(Ticket ticket) const noexcept { return tree_.number_of(ticket); }
  [[nodiscard]] Ticket ticket_for(const Byte* state, std::uint64_t number) const {
    return tree_.ticket_for(state + kTreeAt, number);
  }

  void save(Saver& saver, Byte* state) const {
    tree_.save(saver, state + kTreeAt);
    aggregates().save_running(saver, running(state));
  }
  void load(Loader& loader, Byte* state) const {
    as<std::uint64_t>(state) = tree_.load(loader, state + kTreeAt);
    aggregates().load_running(loader, running(state), arena_);
  }

 private:
  struct Rules {
    [[nodiscard]] std::size_t summary_bytes() const noexcept { return aggregates.bytes().merged; }
    [[nodiscard]] std::size_t cell_bytes() const noexcept {
      return summary_bytes() + aggregates.bytes().item;
    }
    WEIR_INLINE void init(Byte* summary) const { aggregates.init_merged(summary); }
    WEIR_INLINE void destroy(Byte* summary) const noexcept { aggregates.destroy_merged(summary); }
    WEIR_INLINE void include(Byte* into, const Byte* one) const { aggregates.merge(into, into, one); }
    WEIR_INLINE void combine(Byte* into, const Byte* first, std::size_t stride) const {
      aggregates.merge_run(into, first, kFanOut, stride);
    }
    void save(Saver& saver, const Byte* entry, bool is_cell) const {
      is_cell ? save_cell(saver, aggregates, entry) : aggregates.save_merged(saver, entry);
    }
    void load(Loader& loader, Byte* entry, bool is_cell) const {
      is_cell ? load_cell(loader, aggregates, entry, *arena) : aggregates.load_merged(loader, entry, *arena);
    }

    Aggregates aggregates;
    Arena* arena;
  };

  static constexpr std::size_t kTreeAt = sizeof(std::uint64_t);
  [[nodiscard]] std::size_t running_at() const noexcept { return kTreeAt + tree_.bytes(); }
  Byte* running(Byte* state) const noexcept { return state + running_at(); }

  SlotTree<Rules> tree_;
  Arena& arena_;
};

/// Merges in order of arrival. State: a Header, an identity for when it is empty, then `running`.
template <class Aggregates>
class TreeTotals {
 public:
  TreeTotals(Arena& arena, const Aggregates& aggregates)
      : aggregates_(aggregates),
        tree_(arena, aggregates, merged_bytes() + aggregates.bytes().item, 0),
        arena_(arena) {}

  [[nodiscard]] std::size_t bytes() const noexcept {
    return sizeof(Header) + merged_bytes() + aggregates_.bytes().running;
  }
  void reserve(const Capacity& capacity) const {
    tree_.reserve(capacity.events);
    arena_.reserve(capacity.events, aggregates_.bytes().per_value);
  }

  WEIR_INLINE Summary summary(Byte* state) const noexcept {
    const auto& header = as<Header>(state);
    return {header.root == nullptr ? identity(state) : tree_.total(*header.root), nullptr, running(state),
            header.size};
  }

  void init(Byte* state) const {
    new (state) Header();
    aggregates_.init_merged(identity(state));
    aggregates_.init_running(running(state));
  }
  void destroy(Byte* state) const noexcept {
    WEIR_ASSERT(as<Header>(state).root == nullptr);
    aggregates_.destroy_merged(identity(state));
    aggregates_.destroy_running(running(state), arena_);
  }

  template <class Event>
  [[gnu::noinline]] Ticket add(Byte* state, const Event& event) const {
    auto& header = as<Header>(state);
    MergeNode* leaf = tree_.make(header.added++);
    aggregates_.push(tree_.total(*leaf), running(state), tree_.payload(*leaf), event, arena_);
    tree_.insert(header.root, leaf);
    ++header.size;
    return reinterpret_cast<Ticket>(leaf);
  }

  [[gnu::noinline]] void remove(Byte* state, Ticket ticket) const {
    auto& header = as<Header>(state);
    MergeNode* leaf = &as<MergeNode>(ticket);
    tree_.erase(header.root, leaf);
    aggregates_.pop(running(state), tree_.payload(*leaf), arena_);
    tree_.destroy(leaf);
    --header.size;
  }

  static std::uint64_t number_of(Ticket ticket) noexcept { return as<MergeNode>(ticket).order; }
  [[nodiscard]] Ticket ticket_for(const Byte* state, std::uint64_t number) const {
    MergeNode* leaf = tree_.find(as<Header>(state).root, static_cast<std::int64_t>(number));
    Loader::require(leaf != nullptr);
    return reinterpret_cast<Ticket>(leaf);
  }

  void save(Saver& saver, Byte* state) const {
    saver.put(as<Header>(state).added);
    tree_.save(saver, as<Header>(state).root, [&](const Byte* cell) { save_cell(saver, aggregates_, cell); });
    aggregates_.save_running(saver, running(state));
  }
  void load(Loader& loader, Byte* state) const {
    auto& header = as<Header>(state);
    loader.read(header.added);
    header.root = tree_.load(loader, [&](Byte* cell) {
      load_cell(loader, aggregates_, cell, arena_);
      ++header.size;
    });
    aggregates_.load_running(loader, running(state), arena_);
  }

 private:
  struct Header {
    std::uint64_t size = 0;
    MergeNode* root = nullptr;
    std::int64_t added = 0;
  };

  [[nodiscard]] std::size_t merged_bytes() const noexcept { return aggregates_.bytes().merged; }
  static Byte* identity(Byte* state) noexcept { return state + sizeof(Header); }
  Byte* running(Byte* state) const noexcept { return identity(state) + merged_bytes(); }

  Aggregates aggregates_;
  MergeTree<Aggregates> tree_;
  Arena& arena_;
};

/// The cheaper of the two that the aggregates allow. How floats round depends on the order of the calls,
/// so every store makes those of one change in this order: remove, add, summary.
template <class Aggregates>
class UnorderedTotals {
 public:
  UnorderedTotals(Arena& arena, const Aggregates& aggregates)
      : slots_(arena, aggregates), tree_(arena, aggregates) {}

  [[nodiscard]] std::size_t bytes() const noexcept { return commutes() ? slots_.bytes() : tree_.bytes(); }
  void reserve(const Capacity& capacity) const {
    commutes() ? slots_.reserve(capacity) : tree_.reserve(capacity);
  }
  void init(Byte* state) const { commutes() ? slots_.init(state) : tree_.init(state); }
  void destroy(Byte* state) const noexcept { commutes() ? slots_.destroy(state) : tree_.destroy(state); }

  /// Both states start with it.
  static std::uint64_t size(const Byte* state) noexcept { return as<std::uint64_t>(state); }
  WEIR_INLINE Summary summary(Byte* state) const noexcept {
    return commutes() ? slots_.summary(state) : tree_.summary(state);
  }

  /// The ticket is never null.
  template <class Event>
  WEIR_INLINE Ticket add(Byte* state, const Event& event) const {
    return commutes() ? slots_.add(state, event) : tree_.add(state, event);
  }
  WEIR_INLINE void remove(Byte* state, Ticket ticket) const {
    commutes() ? slots_.remove(state, ticket) : tree_.remove(state, ticket);
  }
  WEIR_INLINE void prefetch(Ticket ticket) const noexcept { slots_.prefetch(ticket); }

  /// What a checkpoint calls a ticket, and the way back once the totals are loaded.
  [[nodiscard]] std::uint64_t number_of(Ticket ticket) const noexcept {
    return commutes() ? slots_.number_of(ticket) : tree_.number_of(ticket);
  }
  [[nodiscard]] Ticket ticket_for(const Byte* state, std::uint64_t number) const {
    return commutes() ? slots_.ticket_for(state, number) : tree_.ticket_for(state, number);
  }

  void save(Saver& saver, Byte* state) const {
    commutes() ? slots_.save(saver, state) : tree_.save(saver, state);
  }
  void load(Loader& loader, Byte* state) const {
    commutes() ? slots_.load(loader, state) : tree_.load(loader, state);
  }

 private:
  [[nodiscard]] WEIR_INLINE bool commutes() const noexcept { return slots_.aggregates().commutes(); }

  SlotTotals<Aggregates> slots_;
  TreeTotals<Aggregates> tree_;
};

}  // namespace weir::detail
