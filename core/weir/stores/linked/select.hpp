// Turns the deltas of the linked store into rows.
#pragma once

#include "weir/operators/resuming.hpp"
#include "weir/state/saved_keys.hpp"
#include "weir/stores/linked/holder.hpp"
#include "weir/stores/linked/select_rules.hpp"
#include "weir/totals/any_totals.hpp"

namespace weir::detail {

/// Beyond what operators need of it, the Shape has `group_keys` and `selects(event)`.
template <class Shape>
class Select {
 public:
  using Out = Output<typename Shape::Event, typename Shape::Row>;

  Select(LinkedContext& context, Shape& shape, const SelectRules& rules)
      : shape_(shape),
        rules_(rules),
        beside_(aggregates() && rules.group_is_partition),
        totals_(context.arena, shape.aggregates, rules.leaving, rules.length),
        beside_at_(context.add_state(beside_ ? totals_.bytes() : 0)),
        groups_(context.arena, shape.group_keys, kTotalsAt + totals_.bytes(), table_size(context)),
        touched_(context.arena, table_size(context)) {
    if (aggregates()) totals_.reserve(context.capacity);
  }

  [[nodiscard]] OldWanted old_wanted() const noexcept {
    if (!rules_.removes && !aggregates()) return OldWanted::none;
    // If the whole batch is one group, removing any of it takes the rest.
    const bool one_group = beside_ && rules_.leaving == Leaving::all_at_once && !rules_.where_after;
    return one_group && !rules_.removes ? OldWanted::first : OldWanted::all;
  }

  void start(const Entry& partition) const {
    if (beside_) totals_.init(partition.value + beside_at_);
  }
  [[nodiscard]] Summary summary_of(const Entry& partition) const noexcept {
    WEIR_ASSERT(beside_);
    return totals_.summary(partition.value + beside_at_);
  }
  [[nodiscard]] bool is_fresh(const Entry& partition) const noexcept {
    return !beside_ || summary_of(partition).size == 0;
  }
  void destroy(const Entry& partition) const noexcept {
    if (beside_) totals_.destroy(partition.value + beside_at_);
  }

  /// `settle` is called with each new event once its rows are out.
  void apply(const Delta& delta, const Entry& partition, RowInfo info, Out& out, const auto& settle) {
    beside_totals_ = partition.value + beside_at_;
    const auto emit = [&](Op op) {
      beside_ ? emit_group(partition.key, beside_totals_, sample_, op, info, out)
              : emit_groups(op, info, out);
    };
    const bool touches =
        beside_ ? touch_partition(delta) : aggregates() && touch_groups(delta, partition.key);
    const bool group_rows = touches && rules_.rows_per == RowsPer::group;
    if (group_rows && rules_.removes) emit(rules_.remove_label);
    if (touches) update_groups(delta);
    if (group_rows && rules_.inserts) emit(Op::insert);
    if (rules_.rows_per != RowsPer::group) emit_events(delta, info, out, settle);
    for (Node* node : delta.fresh) settle(*node);
    if (!beside_) return release_groups();
    if (rules_.leaving == Leaving::in_any_order) totals_.summary(beside_totals_);  // It ends the change.
  }

  // The groups come first in a checkpoint, and then each partition's totals before its nodes.

  void save_groups(Saver& saver) const {
    save_entries(saver, groups_, groups_.ordinals(),
                 [&](const Entry& group) { totals_.save(saver, group.value + kTotalsAt); });
  }
  void load_groups(Loader& loader, const Resuming& from) {
    const auto is_own = [&](const Byte* key) { return from.has_key(shape_, shape_.group_keys, key); };
    load_entries(loader, groups_, from.arena, is_own,
                 [&](Loader& record, const Entry& group, bool /*is_new*/) {
                   init_group(group.value);
                   totals_.load(record, group.value + kTotalsAt);
                 });
  }

  void save(Saver& saver, const Entry& partition) const {
    if (beside_) totals_.save(saver, partition.value + beside_at_);
  }
  void load(Loader& loader, const Entry& partition) {
    beside_totals_ = partition.value + beside_at_;
    if (beside_) totals_.load(loader, beside_totals_);
  }

  /// One more than its number in its group's totals, or 0 if it is in none.
  [[nodiscard]] std::uint64_t place_of(const Node& node) const noexcept {
    return node.group == kNoIndex ? 0 : totals_.number_of(node.in_totals) + 1;
  }
  void put_back(Node& node, std::uint64_t place) const {
    if (place == 0) return;
    node.group = beside_ ? 0 : groups_.find(shape_.group_keys.probe(event_of(node)));
    Loader::require(node.group != kNoIndex);
    node.in_totals = totals_.ticket_for(totals_of(node.group), place - 1);
  }

 private:
  static constexpr std::size_t kTotalsAt = 8;  // After a flag that says whether the group is in touched_.

  struct Touched {
    Index group;
    Node* sample;  // Null if the delta has no events.
  };

  [[nodiscard]] bool aggregates() const noexcept { return rules_.rows_per != RowsPer::event; }
  [[nodiscard]] std::size_t table_size(const LinkedContext& context) const noexcept {
    return aggregates() && !beside_ ? context.capacity.keys : 0;
  }
  [[nodiscard]] decltype(auto) event_of(Node& node) const { return shape_.events.view(node.event()); }
  [[nodiscard]] WEIR_INLINE Byte* totals_of(Index group) const noexcept {
    return beside_ ? beside_totals_ : groups_.at(group).value + kTotalsAt;
  }
  [[nodiscard]] bool forces_row(const Delta& delta) const noexcept {
    return rules_.rows_for_empty && delta.fresh.empty() && delta.old.empty();
  }

  WEIR_INLINE bool touch_partition(const Delta& delta) {
    Node* sample = nullptr;
    for (Node* node : delta.fresh) {
      if (!shape_.selects(event_of(*node))) continue;
      node->group = 0;
      if (sample == nullptr) sample = node;
    }
    for (Node* const* old = delta.old.begin(); sample == nullptr && old != delta.old.end(); ++old) {
      if ((*old)->group != kNoIndex) sample = *old;
    }
    sample_ = sample;
    return sample != nullptr || forces_row(delta);
  }

  void init_group(Byte* state) const {
    store(state, false);
    totals_.init(state + kTotalsAt);
  }

  Index open(const auto& key) {
    const auto found = groups_.find_or_insert(key);
    if (found.inserted) init_group(found.value);
    return found.index;
  }

  void touch(Index group, Node* sample) {
    if (!std::exchange(as<bool>(groups_.at(group).value), true)) touched_.push_back({group, sample});
  }

  bool touch_groups(const Delta& delta, const Byte* partition_key) {
    for (Node* node : delta.fresh) {
      const auto& event = event_of(*node);
      if (!shape_.selects(event)) continue;
      node->group = open(shape_.group_keys.probe(event));
      touch(node->group, node);
    }
    for (Node* node : delta.old) {
      if (node->group != kNoIndex) touch(node->group, node);
    }
    if (forces_row(delta)) touch(open(shape_.group_keys.view(partition_key)), nullptr);
    return !touched_.empty();
  }

  // An event can be both new and old, but not where a removal takes the whole group. A queue must take
  // it in to let it out; unordered totals never see it.
  WEIR_INLINE void update_groups(const Delta& delta) {
    const Leaving leaving = rules_.leaving;
    if (leaving != Leaving::oldest_first) {
      for (Node* node : delta.old) {
        if (node->group == kNoIndex) continue;
        node->passing = leaving == Leaving::in_any_order && node->in_totals == nullptr;
        if (!node->passing) totals_.remove(totals_of(node->group), node->in_totals);
      }
    }
    for (Node* node : delta.fresh) {
      if (node->group != kNoIndex && !node->passing)
        node->in_totals = totals_.add(totals_of(node->group), event_of(*node));
    }
    if (leaving == Leaving::oldest_first) {
      for (Node* node : delta.old) {
        if (node->group != kNoIndex) totals_.remove(totals_of(node->group), node->in_totals);
      }
    }
  }

  void emit_group(const Byte* key, Byte* totals, Node* sample, Op op, RowInfo info, Out& out) {
    if constexpr (Shape::kGroupRows) {
      info.op = op;
      shape_.emit_group(out, key, totals_.summary(totals), info,
                        sample == nullptr ? nullptr : sample->event());
    }
  }

  void emit_groups(Op op, RowInfo info, Out& out) {
    for (const Touched& touched : touched_) {
      emit_group(groups_.at(touched.group).key, totals_of(touched.group), touched.sample, op, info, out);
    }
  }

  void emit_events(const Delta& delta, RowInfo info, Out& out, const auto& settle) {
    if constexpr (Shape::kEventRows) {
      std::size_t left = (rules_.inserts ? delta.fresh.size() : 0) + (rules_.removes ? delta.old.size() : 0);
      const auto emit = [&](Node& node, Op op) {
        info.op = op;
        info.last = --left == 0;
        const auto& event = event_of(node);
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
  bool beside_;  // Each partition has its group's totals, and `groups_` is not used.
  AnyTotals<decltype(Shape::aggregates)> totals_;
  std::size_t beside_at_;
  Byte* beside_totals_ = nullptr;  // Of the change under way,
  Node* sample_ = nullptr;         // as is this.
  KeyTable<decltype(Shape::group_keys)> groups_;
  Array<Touched> touched_;
};

}  // namespace weir::detail
