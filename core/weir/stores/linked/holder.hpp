// The linked store keeps each event once, in a node that any number of windows can link to and let
// go of in any order. This is what its windows, alone or composed, have in common.
#pragma once

#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include "weir/base/output.hpp"
#include "weir/state/key_table.hpp"
#include "weir/state/slot_tree.hpp"
#include "weir/stores/linked/node_list.hpp"
#include "weir/windows/window.hpp"

namespace weir::detail {

/// Followed by the event, then a hook for each window.
struct Node {
  Stamp arrived;
  Ticket in_totals = nullptr;
  Index group = kNoIndex;    // Whose aggregates it is in.
  std::uint32_t links = 0;   // Lists that it is in. At 0 it is freed, once the change is over.
  std::uint32_t claims = 0;  // Members of a union that have yet to make it old.
  bool settled = false;
  bool doomed = false;
  bool listed = false;   // An intersection has posted it as old, or never will.
  bool passing = false;  // It was new and old in one delta, and so never in its group's totals.

  [[nodiscard]] Byte* at(std::size_t offset) noexcept { return reinterpret_cast<Byte*>(this) + offset; }
  [[nodiscard]] Byte* event() noexcept { return at(sizeof(Node)); }
};

/// A window's answer to an arrival, a retraction or a timer.
struct Delta {
  Delta(Arena& arena, std::size_t capacity) : fresh(arena, capacity), old(arena, capacity) {}

  WEIR_INLINE void post_fresh(Node& node) {
    fresh.push_back(&node);
    posted = true;
  }
  WEIR_INLINE void post_old(Node& node) {
    old.push_back(&node);
    posted = true;
  }
  void clear() noexcept {
    fresh.clear();
    old.clear();
    posted = false;
  }

  Array<Node*> fresh;
  Array<Node*> old;
  bool posted = false;  ///< A release is a delta even when both lists are empty.
};

/// How much of a released batch must be kept, to be old at the next release.
enum class OldWanted : std::uint8_t { none, first, all };

/// What the windows of one operator share.
struct LinkedContext {
  LinkedContext(Arena& given_arena, const Capacity& given_capacity, std::size_t event_bytes)
      : arena(given_arena),
        capacity(given_capacity),
        node_bytes(sizeof(Node) + event_bytes),
        doomed(given_arena, given_capacity.events) {}

  /// While the windows are being made: room in each node, and in each key's entry.
  std::size_t add_hook(std::size_t bytes) noexcept { return std::exchange(node_bytes, node_bytes + bytes); }
  std::size_t add_state(std::size_t bytes) noexcept {
    return std::exchange(state_bytes, state_bytes + bytes);
  }

  WEIR_INLINE void unlink(Node& node) {
    if (--node.links == 0 && !std::exchange(node.doomed, true)) doomed.push_back(&node);
  }

  Arena& arena;
  Capacity capacity;
  std::size_t node_bytes;
  std::size_t state_bytes = 0;
  Array<Node*> doomed;
  bool out_of_turn = false;  ///< Something other than a window may take its events out.
  OldWanted old_wanted = OldWanted::all;
  bool may_be_due_sooner = false;  ///< The arrival under way may have brought a deadline forward.
  Stamp now;                       ///< Of the change under way.
  Index partition = kNoIndex;      ///< Of the change under way.
};

/// One window or a composition, for all keys. `state` is the value of a key's entry.
class Holder {
 public:
  Holder() = default;
  Holder(const Holder&) = delete;
  Holder& operator=(const Holder&) = delete;
  virtual ~Holder() = default;

  [[nodiscard]] virtual bool has_timers() const = 0;
  [[nodiscard]] virtual bool starts_early() const = 0;
  [[nodiscard]] virtual bool releases_on_leaving() const = 0;

  virtual void start(Byte* state) = 0;
  [[nodiscard]] virtual bool is_fresh(Byte* state) = 0;
  virtual void destroy(Byte* state) = 0;

  /// False if the event was refused.
  virtual bool insert(Byte* state, Node& node, Delta& delta) = 0;
  [[nodiscard]] virtual bool holds(Node& node) const = 0;
  /// The node must be held.
  virtual void retract(Byte* state, Node& node, Delta& delta) = 0;

  [[nodiscard]] virtual Stamp deadline(Byte* state) = 0;
  /// Fires one timer that is due.
  virtual void fire(Byte* state, Delta& delta) = 0;

  [[nodiscard]] virtual std::optional<Stamp> stop_order(Byte* state) = 0;
  virtual void flush(Byte* state, Delta& delta) = 0;

  /// Adds every node that it links to, held or not, perhaps more than once.
  virtual void list_nodes(Byte* state, std::vector<Node*>& nodes) const = 0;

  virtual void save(Saver& saver, Byte* state) = 0;
  /// Links to the nodes again, after `start`.
  virtual void load(Loader& loader, Byte* state, const LoadedNodes& nodes) = 0;
};

/// A single window, which can be part of a composition.
class Member : public Holder {
 public:
  [[nodiscard]] virtual Role role() const = 0;
  /// Drops the node if it is held, with no delta.
  virtual void take_out(Byte* state, Node& node) = 0;
};

}  // namespace weir::detail
