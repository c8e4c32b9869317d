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
        select_(arena, capacity, shape, rules),
        delta_(arena, capacity.events),
        ids_(make_ids(shape, arena, capacity)) {
    context_.wants_old = select_.wants_old();
    holder_ = make_holder(context_);
    settles_when_fresh_ = !holder_->releases_on_leaving();
    arena.reserve(capacity.events + 1, context_.node_bytes);
  }

  [[nodiscard]] std::size_t state_bytes() const noexcept { return context_.state_bytes; }
  [[nodiscard]] bool starts_early() const { return holder_->starts_early(); }

  void start(const Turn& turn) { holder_->start(enter(turn)); }
  [[nodiscard]] bool is_fresh(const Turn& turn) { return holder_->is_fresh(turn.entry.value); }
  void destroy(const Turn& turn) { holder_->destroy(turn.entry.value); }

  void insert(const Turn& turn, const Event& event, Time /*time*/, Out& out) {
    Byte* bytes = context_.arena.take(context_.node_bytes);
    std::memset(bytes, 0, context_.node_bytes);
    Node& node = *new (bytes) Node{.arrived = turn.now, .partition = turn.entry.index, .links = 1};
    shape.events.keep(node.event(), event, context_.arena);
    if constexpr (kRetracts) {
      if (shape.has_ids()) ids_.add(node, event);
    }
    holder_->insert(enter(turn), node, delta_);
    context_.unlink(node);
    deliver(turn, out);
  }

  Node* find_by_id(const Event& event) { return ids_.find(event, *holder_); }
  void retract(const Turn& turn, Node& node, Out& out) {
    holder_->retract(enter(turn), node, delta_);
    deliver(turn, out);
  }

  Stamp deadline(const Turn& turn) { return holder_->deadline(turn.entry.value); }
  void fire(const Turn& turn, Out& out) {
    holder_->fire(enter(turn), delta_);
    deliver(turn, out);
  }

  std::optional<Stamp> stop_order(const Turn& turn) { return holder_->stop_order(turn.entry.value); }
  void flush(const Turn& turn, Out& out) {
    holder_->flush(enter(turn), delta_);
    deliver(turn, out);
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
  static auto make_ids(const Shape& shape, Arena& arena, const Capacity& capacity) {
    if constexpr (kRetracts) {
      return IdIndex(arena, shape.ids, shape.has_ids() ? capacity.events : 0);
    } else {
      return Nothing{};
    }
  }
  using Ids = decltype(make_ids(std::declval<Shape>(), std::declval<Arena&>(), {}));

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
      select_.apply(delta_, turn.entry.key, {turn.now.time, turn.partial}, out, [&](Node& node) {
        if (settles_when_fresh_) settle(node);
      });
      delta_.clear();
    }
    for (Node* node : context_.doomed) {
      node->doomed = false;
      if (node->links != 0) continue;
      settle(*node);
      if constexpr (kRetracts) ids_.remove(*node);
      shape.events.drop(node->event(), context_.arena);
      context_.arena.give(node, context_.node_bytes);
    }
    context_.doomed.clear();
  }

  LinkedContext context_;
  Select<Shape> select_;
  Delta delta_;
  Ids ids_;
  std::unique_ptr<Holder> holder_;
  bool settles_when_fresh_ = true;
};

template <class Shape>
using LinkedOperator = KeyedOperator<LinkedBody<Shape>>;

}  // namespace weir::detail
