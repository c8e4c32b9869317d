// Gives every pair of a key whose times are near enough, as soon as the second of the two has come.
#pragma once

#include <array>
#include <utility>

#include "weir/operators/join/join_rules.hpp"
#include "weir/operators/operator.hpp"
#include "weir/state/avl_tree.hpp"
#include "weir/state/mostly_sorted.hpp"

namespace weir::detail {

/// An event is kept until the other side can bring it no partner. Not by time, the right side is a table
/// that is kept whole, and the left is not kept at all. Entry: the root of each side's tree.
template <class Shape>
class PairJoin {
 public:
  using Event = typename Shape::Event;

  PairJoin(Arena& arena, const Capacity& capacity, Shape shape, JoinRules rules)
      : shape_(std::move(shape)),
        rules_(std::move(rules)),
        table_(arena, shape_.keys, sizeof(Roots), capacity.keys),
        lefts_(arena, rules_.by_time ? capacity.events : 0),
        rights_(arena, rules_.by_time ? capacity.events : 0),
        arena_(arena) {
    arena.reserve(capacity.events, node_bytes());
  }

  static void begin(Time /*start*/, auto& /*out*/) noexcept {}

  void event(const Event& event, Time /*time*/, Stamp stamp, auto& out) {
    advance(stamp.time, out);
    out.at(stamp);
    while (!rights_.empty() && leaves_at(true, rights_.first().stamp.time) <= stamp.time)
      drop(rights_.pop().item);

    const bool is_right = shape_.is_right(event);
    const bool can_match = !shape_.has_null_key(event);
    const bool matched = can_match && meet(event, is_right, stamp.time, out);
    const bool is_owed = !is_right && !matched && rules_.keeps_unmatched;
    const Time time = shape_.time_of(event);
    if (can_match && (rules_.by_time ? leaves_at(is_right, time) > stamp.time : is_right)) {
      keep(event, {{}, {time, stamp.arrival}, kNoIndex, is_right, is_owed});
      if (is_owed) return;
    } else if (is_owed) {
      shape_.emit_pair(out, event, nullptr, {stamp.time});
    }
    out.settle(1);
  }

  void advance(Time clock, auto& out) {
    while (lefts_due_ <= clock) {
      out.at_timer({lefts_due_, lefts_.first().stamp.arrival});
      let_first_left_go({lefts_due_}, out);
      lefts_due_ = lefts_.empty() ? kNever : leaves_at(false, lefts_.first().stamp.time);
    }
  }

  void flush(Time clock, auto& out) {
    while (!lefts_.empty()) {
      out.at(lefts_.first().stamp);
      let_first_left_go({clock, true}, out);
    }
  }

  /// A record of the events, which bring their keys. Those of one key and side are in order.
  void save(Saver& saver) const {
    saver.put_record([&] {
      table_.for_each([&](const Entry& entry) {
        for (Kept* root : as<Roots>(entry.value)) {
          for_each_of(root, [&](Kept& kept) {
            saver.put(kept.stamp, kept.is_owed);
            shape_.events.save(saver, kept.event());
          });
        }
      });
    });
  }

  void load(const Resuming& from) {
    Scratch scratch(shape_.events, arena_);
    for (Loader& part : from.parts) {
      for (Loader events = part.record(); !events.is_done();) {
        const Stamp stamp = events.stamp();
        const auto is_owed = events.get<bool>();
        const Event& event = shape_.events.view(scratch.load(events));
        if (!from.has_event(shape_, event)) continue;
        const bool is_right = shape_.is_right(event);
        const Byte* roots = table_.entry_of(shape_.keys.probe(event)).value;
        Kept* root = roots == nullptr ? nullptr : as<Roots>(roots)[is_right ? 1 : 0];
        Loader::require((root == nullptr || last_of(root)->stamp < stamp) &&
                        (!is_owed || rules_.keeps_unmatched));
        keep(event, {{}, stamp, kNoIndex, is_right, is_owed});
      }
    }
    from.require_not_due(next_due());
  }

  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  [[nodiscard]] Time next_due() const noexcept { return rules_.keeps_unmatched ? lefts_due_ : kNever; }
  [[nodiscard]] std::uint64_t keys() const noexcept { return table_.size(); }

 private:
  /// Followed by its event.
  struct Kept : AvlLinks<Kept> {
    Stamp stamp;
    Index key;
    bool is_right;
    bool is_owed;  // A row, unless a partner comes.

    Byte* event() noexcept { return reinterpret_cast<Byte*>(this + 1); }
  };
  struct ByTime {
    static bool before(const Kept& a, const Kept& b) noexcept { return a.stamp < b.stamp; }
    static void summarise(Kept& /*kept*/) noexcept {}
  };
  using Tree = Avl<Kept, ByTime>;
  using Roots = std::array<Kept*, 2>;  // By `is_right`.

  [[nodiscard]] std::size_t node_bytes() const noexcept { return sizeof(Kept) + shape_.events.bytes(); }

  [[nodiscard]] Time leaves_at(bool is_right, Int128 time) const noexcept {
    return is_right ? rules_.left.complete_at(time - rules_.least)
                    : rules_.right.complete_at(time + rules_.most);
  }

  /// True if it had any partner.
  bool meet(const Event& event, bool is_right, Time clock, auto& out) {
    const Byte* roots = table_.entry_of(shape_.keys.probe(event)).value;
    if (roots == nullptr) return false;
    const Int128 time = shape_.time_of(event);
    const Int128 earliest = is_right ? time - rules_.most : time + rules_.least;
    const Int128 latest = is_right ? time - rules_.least : time + rules_.most;
    const auto place = [&](const Kept& kept) {
      return kept.stamp.time < earliest ? -1 : kept.stamp.time > latest ? 1 : 0;
    };
    bool matched = false;
    for_each_within(as<Roots>(roots)[is_right ? 0 : 1], place, [&](Kept& other) {
      const Event& partner = shape_.events.view(other.event());
      const Event& left = is_right ? partner : event;
      const Event& right = is_right ? event : partner;
      if (!shape_.joins(left, right)) return;
      shape_.emit_pair(out, left, &right, {clock});
      matched = true;
      out.settle(std::exchange(other.is_owed, false) ? 1 : 0);
    });
    return matched;
  }

  void keep(const Event& event, const Kept& facts) {
    auto found = table_.find_or_insert(shape_.keys.probe(event));
    if (found.inserted) new (found.value) Roots{};
    auto* kept = new (arena_.take(node_bytes())) Kept(facts);
    kept->key = found.index;
    shape_.events.keep(kept->event(), event, arena_);
    Kept*& root = as<Roots>(found.value)[kept->is_right ? 1 : 0];
    root = Tree{}.insert(root, kept);
    if (!rules_.by_time) return;
    (kept->is_right ? rights_ : lefts_).push({kept->stamp, kept});
    if (!kept->is_right) lefts_due_ = std::min(lefts_due_, leaves_at(false, kept->stamp.time));
  }

  void drop(Kept* kept) {
    auto& roots = as<Roots>(table_.at(kept->key).value);
    Kept*& root = roots[kept->is_right ? 1 : 0];
    root = Tree{}.erase(root, kept);
    if (roots == Roots{}) table_.erase(kept->key);
    shape_.events.drop(kept->event(), arena_);
    arena_.give(kept, node_bytes());
  }

  void let_first_left_go(const RowInfo& info, auto& out) {
    Kept* kept = lefts_.pop().item;
    if (kept->is_owed) {
      shape_.emit_pair(out, shape_.events.view(kept->event()), nullptr, info);
      out.settle(1);
    }
    drop(kept);
  }

  Shape shape_;
  JoinRules rules_;
  KeyTable<decltype(Shape::keys)> table_;
  MostlySorted<Waiter<Kept>> lefts_;
  MostlySorted<Waiter<Kept>> rights_;
  Time lefts_due_ = kNever;
  Arena& arena_;
};

}  // namespace weir::detail
