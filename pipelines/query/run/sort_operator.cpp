#include <algorithm>

#include "query/run/any_operator.hpp"

namespace weir::detail {
namespace {

/// Holds rows until the stop. Once it has as many as the limit, they are a heap with the last on top.
class SortOperator {
 public:
  using Event = RowRef;

  SortOperator(const OperatorParts& parts, const SortPlan& plan)
      : plan_(plan), shape_(parts.shape()), rows_(parts.arena, room(parts)), arena_(parts.arena) {
    arena_.reserve(room(parts), shape_.events.bytes());
  }

  static void begin(Time /*start*/, RowOutput& /*out*/) noexcept {}

  void event(RowRef event, Time /*time*/, Stamp stamp, RowOutput& out) {
    out.at(stamp);
    if (rows_.size() < plan_.limit) {
      rows_.push_back({arena_.take(shape_.events.bytes()), stamp.arrival});
      shape_.events.keep(rows_.back().event, event, arena_);
      if (rows_.size() == plan_.limit) std::make_heap(rows_.begin(), rows_.end(), before());
      return;
    }
    out.settle(1);
    if (rows_.empty() || compare_rows(plan_.order, event.words, rows_[0].words()) >= 0) return;
    std::pop_heap(rows_.begin(), rows_.end(), before());
    shape_.events.drop(rows_.back().event, arena_);
    shape_.events.keep(rows_.back().event, event, arena_);
    rows_.back().arrival = stamp.arrival;
    std::push_heap(rows_.begin(), rows_.end(), before());
  }

  static void advance(Time /*clock*/, RowOutput& /*out*/) noexcept {}

  void flush(Time clock, RowOutput& out) {
    std::sort(rows_.begin(), rows_.end(), before());
    for (const Row& row : rows_) {
      shape_.emit_event(out, {row.words()}, {}, {clock, row.words()[plan_.partial] != 0});
      out.settle(1);
    }
  }

  void save(Saver& saver) const {
    saver.put(rows_.size());
    for (const Row& row : rows_) {
      saver.put(row.arrival);
      shape_.events.save(saver, row.event);
    }
  }
  /// It never has workers.
  void load(const Resuming& from) {
    Loader::require(from.parts.size() == 1);
    Loader& loader = from.parts.front();
    for (std::size_t left = loader.count(); left != 0; --left) {
      rows_.push_back({arena_.take(shape_.events.bytes()), loader.get<std::uint64_t>()});
      shape_.events.load(loader, rows_.back().event, arena_);
    }
    Loader::require(rows_.size() <= plan_.limit);
  }

  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  static Time next_due() noexcept { return kNever; }
  static std::uint64_t keys() noexcept { return 0; }

 private:
  struct Row {
    [[nodiscard]] const Word* words() const noexcept { return RowEvents::view(event).words; }

    Byte* event;
    std::uint64_t arrival;
  };
  struct Before {
    bool operator()(const Row& a, const Row& b) const noexcept {
      const int relation = compare_rows(order, a.words(), b.words());
      return relation != 0 ? relation < 0 : a.arrival < b.arrival;
    }

    std::span<const SortTerm> order;
  };

  [[nodiscard]] Before before() const noexcept { return {plan_.order}; }
  [[nodiscard]] std::size_t room(const OperatorParts& parts) const noexcept {
    return std::min<std::uint64_t>(parts.capacity.events, plan_.limit);
  }

  const SortPlan& plan_;
  RowShape shape_;
  Array<Row> rows_;
  Arena& arena_;
};

}  // namespace

std::unique_ptr<AnyOperator> make_sort_operator(const OperatorParts& parts) {
  return erase_operator([&] { return SortOperator(parts, std::get<SortPlan>(parts.stage.window)); });
}

}  // namespace weir::detail
