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
    Node& node = *new (context_.arena.take(context_.node_bytes)) Node{.arrived = turn.now, .links = 1};
    const std::size_t hooks_at = sizeof(Node) + shape.events.bytes();
    std::memset(node.at(hooks_at), 0, context_.node_bytes - hooks_at);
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
    deliver(turn, out);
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
    std::sort(nodes.begin(), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    for (Node* node : nodes) {
      if (holder_->holds(*node)) held.push_back({node->arrived.arrival, node->event()});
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
      shape.events.drop(node->event(), context_.arena);
      context_.arena.give(node, context_.node_bytes);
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
};

template <class Shape>
using LinkedOperator = KeyedOperator<LinkedBody<Shape>>;

}  // namespace weir::detail
