// Turns the deltas of the linked store into rows.
#pragma once

#include "weir/stores/linked/holder.hpp"
#include "weir/stores/linked/select_rules.hpp"
#include "weir/totals/any_totals.hpp"

namespace weir::detail {

/// Beyond what operators need of it, the Shape has `group_keys` and `selects(event)`.
template <class Shape>
class Select {
 public:
  using Out = Output<typename Shape::Event, typename Shape::Row>;

  Select(Arena& arena, const Capacity& capacity, Shape& shape, const SelectRules& rules)
      : shape_(shape),
        rules_(rules),
        totals_(arena, shape.aggregates, rules.leaving, rules.length),
        groups_(arena, shape.group_keys, kTotalsAt + totals_.bytes(), aggregates() ? capacity.keys : 0),
        touched_(arena, aggregates() ? capacity.keys : 0) {
    if (aggregates()) totals_.reserve(capacity);
  }

  [[nodiscard]] bool wants_old() const noexcept { return rules_.removes || aggregates(); }

  /// `settle` is called with each new event once its rows are out.
  void apply(const Delta& delta, const Byte* partition_key, RowInfo info, Out& out, const auto& settle) {
    if (aggregates()) {
      touch_groups(delta, partition_key);
      if (rules_.rows_per == RowsPer::group && rules_.removes) emit_groups(rules_.remove_label, info, out);
      update_groups(delta);
    }
    if (rules_.rows_per != RowsPer::group) {
      emit_events(delta, info, out, settle);
    } else if (rules_.inserts) {
      emit_groups(Op::insert, info, out);
    }
    for (Node* node : delta.fresh) settle(*node);
    release_groups();
  }

 private:
  static constexpr std::size_t kTotalsAt = 8;  // After a flag that says whether the group is in touched_.

  struct Touched {
    Index group;
    Node* sample;  // Null if the delta has no events.
  };

  [[nodiscard]] bool aggregates() const noexcept { return rules_.rows_per != RowsPer::event; }
  [[nodiscard]] auto event_of(Node& node) const { return shape_.events.view(node.event()); }
  [[nodiscard]] Byte* totals_of(Index group) const noexcept { return groups_.at(group).value + kTotalsAt; }

  Index open(const auto& key) {
    const auto found = groups_.find_or_insert(key);
    if (found.inserted) {
      store(found.value, false);
      totals_.init(found.value + kTotalsAt);
    }
    return found.index;
  }

  void touch(Index group, Node* sample) {
    if (!std::exchange(as<bool>(groups_.at(group).value), true)) touched_.push_back({group, sample});
  }

  void touch_groups(const Delta& delta, const Byte* partition_key) {
    for (Node* node : delta.fresh) {
      const auto event = event_of(*node);
      if (!shape_.selects(event)) continue;
      node->group = open(shape_.group_keys.probe(event));
      touch(node->group, node);
    }
    for (Node* node : delta.old) {
      if (node->group != kNoIndex) touch(node->group, node);
    }
    if (rules_.rows_for_empty && delta.fresh.empty() && delta.old.empty()) {
      touch(open(shape_.group_keys.view(partition_key)), nullptr);
    }
  }

  void update_groups(const Delta& delta) {
    const auto remove_old = [&] {
      for (Node* node : delta.old) {
        if (node->group != kNoIndex) totals_.remove(totals_of(node->group), node->leaf);
      }
    };
    // An event can be both new and old, but not where a removal takes the whole group.
    if (rules_.leaving == Leaving::all_at_once) remove_old();
    for (Node* node : delta.fresh) {
      if (node->group != kNoIndex) node->leaf = totals_.add(totals_of(node->group), event_of(*node));
    }
    if (rules_.leaving != Leaving::all_at_once) remove_old();
  }

  void emit_groups(Op op, RowInfo info, Out& out) {
    if constexpr (Shape::kGroupRows) {
      info.op = op;
      for (const Touched& touched : touched_) {
        shape_.emit_group(out, groups_.at(touched.group).key, totals_.summary(totals_of(touched.group)), info,
                          touched.sample == nullptr ? nullptr : touched.sample->event());
      }
    }
  }

  void emit_events(const Delta& delta, RowInfo info, Out& out, const auto& settle) {
    if constexpr (Shape::kEventRows) {
      std::size_t left = (rules_.inserts ? delta.fresh.size() : 0) + (rules_.removes ? delta.old.size() : 0);
      const auto emit = [&](Node& node, Op op) {
        info.op = op;
        info.last = --left == 0;
        const auto event = event_of(node);
        if (!shape_.selects(event)) return;
        shape_.emit_event(out, event, aggregates() ? totals_.summary(totals_of(node.group)) : Summary{},
                          info);
      };
      if (rules_.inserts) {
        for (Node* node : delta.fresh) {
          emit(*node, Op::insert);
          settle(*node);
        }
      }
      if (rules_.removes) {
        for (Node* node : delta.old) emit(*node, rules_.remove_label);
      }
    }
  }

  void release_groups() {
    for (const Touched& touched : touched_) {
      store(groups_.at(touched.group).value, false);
      if (totals_.summary(totals_of(touched.group)).size != 0) continue;
      totals_.destroy(totals_of(touched.group));
      groups_.erase(touched.group);
    }
    touched_.clear();
  }

  Shape& shape_;
  SelectRules rules_;
  AnyTotals<decltype(Shape::aggregates)> totals_;
  KeyTable<decltype(Shape::group_keys)> groups_;
  Array<Touched> touched_;
};

}  // namespace weir::detail
