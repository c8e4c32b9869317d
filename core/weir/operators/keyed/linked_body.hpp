// The general store: it keeps whole events, for any window or composition, and any form of row.
#pragma once

#include <algorithm>

#include "weir/operators/keyed/keyed_operator.hpp"
#include "weir/stores/linked/id_index.hpp"
#include "weir/stores/linked/select.hpp"

namespace weir::detail {

/// A Shape that can retract has `ids`, `has_ids()` and `retracts(event)`.
template <class Shape>
class LinkedBody {
 public:
  using Event = typename Shape::Event;
  using Out = Output<Event, typename Shape::Row>;
  static constexpr bool kTimers = true;
  static constexpr bool kFixedDelay = false;
  static constexpr bool kFolds = false;
  static constexpr bool kShortcut = false;
  static constexpr bool kRetracts = requires(Shape shape) { shape.has_ids(); };

  /// `make_holder` is called with the context, and gives the window or composition.
  LinkedBody(Arena& arena, const Capacity& capacity, Shape given_shape, const SelectRules& rules,
             const auto& make_holder)
      : shape(std::move(given_shape)),
        context_(arena, capacity, shape.events.bytes()),
        nodes_at_(context_.add_state(sizeof(std::uint64_t))),
        select_(context_, shape, rules),
        delta_(arena, capacity.events),
        ids_(make_ids(shape, context_)) {
    context_.old_wanted = select_.old_wanted();
    holder_ = make_holder(context_);
    settles_when_fresh_ = !holder_->releases_on_leaving();
    has_timers_ = holder_->has_timers();
    arena.reserve(capacity.events + 1, context_.node_bytes);
  }

  [[nodiscard]] std::size_t state_bytes() const noexcept { return context_.state_bytes; }
  [[nodiscard]] bool starts_early() const { return holder_->starts_early(); }

  void start(const Turn& turn) {
    nodes(turn) = 0;
    select_.start(turn.entry);
    holder_->start(enter(turn));
  }
  [[nodiscard]] WEIR_INLINE bool is_fresh(const Turn& turn) {
    return nodes(turn) == 0 && holder_->is_fresh(turn.entry.value) && select_.is_fresh(turn.entry);
  }
  void destroy(const Turn& turn) {
    holder_->destroy(turn.entry.value);
    select_.destroy(turn.entry);
  }

  void insert(const Turn& turn, const Event& event, Time /*time*/, Out& out) {
    Node& node = make_node(turn.now, 1);
    shape.events.keep(node.event(), event, context_.arena);
    ++nodes(turn);
    if constexpr (kRetracts) {
      if (shape.has_ids()) ids_.add(node, event, turn.entry.index);
    }
    context_.may_be_due_sooner = false;
    holder_->insert(enter(turn), node, delta_);
    context_.unlink(node);
    deliver(turn, out);
  }

  /// After `insert`: the key's timer needs no change, and the key is not fresh. To ask for the deadline
  /// would touch the oldest event.
  [[nodiscard]] bool timer_stands(const Turn& turn) const noexcept {
    return !context_.may_be_due_sooner && nodes(turn) != 0;
  }

  Node* find_by_id(const Event& event) { return ids_.find(event, *holder_); }
  [[nodiscard]] Index partition_of(Node& node) const noexcept { return ids_.partition_of(node); }
  void retract(const Turn& turn, Node& node, Out& out) {
    holder_->retract(enter(turn), node, delta_);
    const bool lingers = node.links != 0;  // In the last release of a union's batch window.
    deliver(turn, out);
    if (lingers) node.group = kNoIndex;
  }

  WEIR_INLINE Stamp deadline(const Turn& turn) {
    return !has_timers_ ? Stamp{} : holder_->deadline(turn.entry.value);
  }
  void fire(const Turn& turn, Out& out) {
    holder_->fire(enter(turn), delta_);
    deliver(turn, out);
  }

  std::optional<Stamp> stop_order(const Turn& turn) { return holder_->stop_order(turn.entry.value); }
  void flush(const Turn& turn, Out& out) {
    holder_->flush(enter(turn), delta_);
    deliver(turn, out);
  }

  void show(const Turn& turn, auto& out) {
    const Summary summary = select_.summary_of(turn.entry);
    if (summary.size != 0) shape.emit_group(out, turn.entry.key, summary, RowInfo{turn.now.time});
  }

  void collect(const Entry& entry, std::vector<HeldEvent>& held) const {
    std::vector<Node*> nodes;
    holder_->list_nodes(entry.value, nodes);
    sort_and_drop_repeats(nodes);
    for (Node* node : nodes) {
      if (holder_->holds(*node)) held.push_back({node->arrived.arrival, node->event()});
    }
  }

  void save_ahead(Saver& saver) const { select_.save_groups(saver); }
  void load_ahead(Loader& loader, const Resuming& from) { select_.load_groups(loader, from); }

  void save(Saver& saver, const Entry& entry) {
    select_.save(saver, entry);
    listed_.nodes.clear();
    holder_->list_nodes(entry.value, listed_.nodes);
    sort_and_drop_repeats(listed_.nodes);
    saver.put(listed_.nodes.size());
    for (Node* node : listed_.nodes) {
      saver.put(node->arrived, node->claims, node->settled, node->listed, select_.place_of(*node));
      shape.events.save(saver, node->event());
    }
    holder_->save(saver, entry.value);
  }

  void load(Loader& record, const Turn& turn, const Resuming& from) {
    select_.load(record, turn.entry);
    listed_.nodes.clear();
    listed_.is_split = has_split_windows(shape);
    for (std::size_t left = record.count(); left != 0; --left) {
      Node& node = make_node(record.stamp(), 0);
      record.read(node.claims, node.settled, node.listed);
      const auto place = record.get<std::uint64_t>();
      shape.events.load(record, node.event(), context_.arena);
      if (listed_.is_split && !from.has_event(shape, shape.events.view(node.event()))) {
        free_node(node);
        continue;
      }
      Loader::require(listed_.nodes.empty() || listed_.nodes.back()->arrived.arrival < node.arrived.arrival);
      select_.put_back(node, place);
      listed_.nodes.push_back(&node);
      if constexpr (kRetracts) {
        if (shape.has_ids()) unindexed_.push_back({&node, turn.entry.index});
      }
    }
    nodes(turn) += listed_.nodes.size();
    holder_->load(record, enter(turn), listed_);
  }

  /// Of the nodes that share an id, the oldest must come first, whichever keys they have.
  void finish_load() {
    if constexpr (kRetracts) {
      std::ranges::sort(unindexed_, {}, [](const auto& one) { return one.first->arrived.arrival; });
      for (const auto& [node, partition] : std::exchange(unindexed_, {}))
        ids_.add(*node, shape.events.view(node->event()), partition);
    }
  }

  Shape shape;

 private:
  static auto make_ids(const Shape& shape, LinkedContext& context) {
    if constexpr (kRetracts) {
      return IdIndex(context, shape.ids, shape.has_ids());
    } else {
      return Nothing{};
    }
  }
  using Ids = decltype(make_ids(std::declval<Shape>(), std::declval<LinkedContext&>()));

  /// How many the key's windows link to.
  [[nodiscard]] std::uint64_t& nodes(const Turn& turn) const noexcept {
    return as<std::uint64_t>(turn.entry.value + nodes_at_);
  }

  /// With no event yet.
  WEIR_INLINE Node& make_node(Stamp arrived, std::uint32_t links) {
    Node& node = *new (context_.arena.take(context_.node_bytes)) Node{.arrived = arrived, .links = links};
    const std::size_t hooks_at = sizeof(Node) + shape.events.bytes();
    std::memset(node.at(hooks_at), 0, context_.node_bytes - hooks_at);
    return node;
  }
  WEIR_INLINE void free_node(Node& node) noexcept {
    shape.events.drop(node.event(), context_.arena);
    context_.arena.give(&node, context_.node_bytes);
  }

  Byte* enter(const Turn& turn) noexcept {
    context_.now = turn.now;
    context_.partition = turn.entry.index;
    return turn.entry.value;
  }

  /// Makes the rows of the change, then frees the nodes that it let go.
  void deliver(const Turn& turn, Out& out) {
    const auto settle = [&](Node& node) {
      if (!std::exchange(node.settled, true)) out.settle(1);
    };
    if (delta_.posted) {
      select_.apply(delta_, turn.entry, {turn.now.time, turn.partial}, out, [&](Node& node) {
        if (settles_when_fresh_) settle(node);
      });
      delta_.clear();
    }
    for (Node* node : context_.doomed) {
      node->doomed = false;
      if (node->links != 0) continue;
      settle(*node);
      --nodes(turn);
      if constexpr (kRetracts) {
        if (shape.has_ids()) ids_.remove(*node);
      }
      free_node(*node);
    }
    context_.doomed.clear();
  }

  LinkedContext context_;
  std::size_t nodes_at_;
  Select<Shape> select_;
  Delta delta_;
  Ids ids_;
  std::unique_ptr<Holder> holder_;
  bool settles_when_fresh_ = true;
  bool has_timers_ = false;
  LoadedNodes listed_;  // Of the key that is being saved or loaded.
  std::vector<std::pair<Node*, Index>> unindexed_;
};

template <class Shape>
using LinkedOperator = KeyedOperator<LinkedBody<Shape>>;

}  // namespace weir::detail
