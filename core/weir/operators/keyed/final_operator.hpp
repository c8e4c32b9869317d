// Totals of the whole stream for each key, which come at the stop and are not partial.
#pragma once

#include <utility>

#include "weir/operators/operator.hpp"
#include "weir/totals/fold_totals.hpp"

namespace weir::detail {

/// Entry: the arrival number of the key's first event, then the totals. No key is erased.
template <class Shape>
class FinalOperator {
 public:
  using Event = typename Shape::Event;
  static constexpr bool kByEventTime = false;

  FinalOperator(Arena& arena, const Capacity& capacity, Shape shape)
      : shape_(std::move(shape)),
        fold_(arena, shape_.aggregates),
        table_(arena, shape_.keys, sizeof(std::uint64_t) + fold_.bytes(), capacity.keys),
        arena_(arena) {
    fold_.reserve(capacity);
  }

  static void begin(Time /*start*/, auto& /*out*/) noexcept {}

  void event(const Event& event, Time /*time*/, Stamp stamp, auto& out) {
    out.at(stamp);
    fold_.add(open(shape_.keys.probe(event), stamp.arrival), event, 0);
  }

  static bool is_due(Time /*clock*/) noexcept { return false; }
  WEIR_INLINE Entry shortcut(const Event& event, Time /*time*/) const {
    return table_.usual_entry_for(event);
  }
  WEIR_INLINE void take_shortcut(const Entry& entry, const Event& event, Time /*time*/, Stamp /*stamp*/,
                                 auto& /*out*/) {
    fold_.add(totals_of(entry), event, 0);
  }
  static Byte* totals_of(const Entry& entry) noexcept { return entry.value + sizeof(std::uint64_t); }
  [[nodiscard]] const auto& totals() const noexcept { return fold_; }

  static void advance(Time /*clock*/, auto& /*out*/) noexcept {}

  void flush(Time clock, auto& out) {
    if (shape_.keys.is_global()) open(shape_.keys.global(), 0);  // A total of nothing is a row too.
    Array<DueRow> rows(arena_, table_.size());
    for (Index key = 0; key < table_.size(); ++key)
      rows.push_back({as<std::uint64_t>(table_.at(key).value), key});
    sort_by_arrival({rows.begin(), rows.size()});  // They are in order, unless they came from a checkpoint.
    for (const DueRow row : rows) {
      const Entry entry = table_.at(row.key);
      out.at({clock, row.arrival});
      shape_.emit_group(out, entry.key, fold_.summary(totals_of(entry)), RowInfo{clock});
      out.settle(fold_.size(totals_of(entry)));
    }
  }

  void save(Saver& saver) const {
    save_entries(saver, table_, table_.ordinals(), [&](const Entry& entry) {
      saver.put(as<std::uint64_t>(entry.value));
      fold_.save(saver, totals_of(entry));
    });
  }

  void load(const Resuming& from) {
    for (Loader& part : from.parts) {
      load_entries(part, table_, arena_, from.own_keys(shape_),
                   [&](Loader& record, const Entry& entry, bool /*is_new*/) {
                     store(entry.value, record.get<std::uint64_t>());
                     fold_.load(record, totals_of(entry));
                   });
    }
  }

  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  static Time next_due() noexcept { return kNever; }
  [[nodiscard]] std::uint64_t keys() const noexcept { return table_.size(); }

 private:
  using Keys = decltype(Shape::keys);

  Byte* open(const typename Keys::Probe& key, std::uint64_t arrival) {
    auto found = table_.find_or_insert(key);
    Byte* state = totals_of({found.key, found.value, found.index});
    if (found.inserted) {
      store(found.value, arrival);
      fold_.init(state);
    }
    return state;
  }

  Shape shape_;
  FoldTotals<decltype(Shape::aggregates)> fold_;
  KeyTable<Keys> table_;
  Arena& arena_;
};

}  // namespace weir::detail
