// Puts the rows of OVER in order, and gives each when it has its results.
#include <algorithm>

#include "query/run/any_operator.hpp"
#include "query/run/over/partitions.hpp"
#include "weir/state/mostly_sorted.hpp"

namespace weir::detail {
namespace {

/// No event is late: those have been dropped before it.
class OverOperator {
 public:
  using Event = RowRef;

  OverOperator(const OperatorParts& parts, const OverPlan& plan)
      : plan_(plan),
        projector_(parts.stage.output, parts.text, true),
        rows_(parts.arena, room(parts, plan), plan, parts.stage.events),
        waiting_(parts.arena, room(parts, plan).events),
        batch_(parts.arena, room(parts, plan).events),
        complete_(parts.arena, room(parts, plan).events),
        route_(parts.stage.route, parts.stage.events.width) {
    std::size_t leads = 0;
    for (const PartitionPlan& one : plan.partitions) {
      partitions_.push_back(std::make_unique<Partitions>(parts.arena, parts.capacity, plan, one,
                                                         parts.stage.events, rows_, leads));
      leads += one.leads.size();
    }
    has_shortcut_ = partitions_.front()->takes_plainly() && !rows_.has_leads() && !plan.waits_for_peers;
  }

  static void begin(Time /*start*/, RowOutput& /*out*/) noexcept {}

  WEIR_INLINE void event(RowRef event, Time /*time*/, Stamp stamp, RowOutput& out) {
    advance(stamp.time, out);
    out.at(stamp);
    const Time time = plan_.time == kNoSlot ? 0 : integer_of(event.words[plan_.time]);
    const Time due = plan_.time == kNoSlot ? kDawn : due_for(time);
    if (due > stamp.time || rows_.has_leads()) return hold(event, time, due, stamp, out);
    WEIR_ASSERT(!plan_.waits_for_peers);
    Word* frame = projector_.begin({});
    for (const auto& partitions : partitions_) partitions->take(event, frame);
    emit(event, frame, {stamp.time}, out);
  }

  WEIR_INLINE void look_ahead(const EventRun<RowRef>& run) const {
    constexpr std::ptrdiff_t kAhead = 2;
    if (run.end - run.next > kAhead) partitions_.front()->prefetch(run.next[kAhead].event());
  }

  /// The shortcut is for a row that need not wait, and whose key the first PARTITION BY knows.
  [[nodiscard]] bool is_due(Time clock) const noexcept { return next_due_ <= clock || !has_shortcut_; }

  [[nodiscard]] WEIR_INLINE Entry shortcut(RowRef event, Time clock) const {
    if (plan_.time != kNoSlot && !plan_.trail.is_complete(integer_of(event.words[plan_.time]), -1, clock))
      return {};
    return partitions_.front()->usual_entry_for(event);
  }
  WEIR_INLINE void prefetch_shortcut(Entry entry) const noexcept {
    partitions_.front()->prefetch_laps(entry);
  }
  static bool keeps_shortcut(Entry /*entry*/) noexcept { return true; }

  WEIR_INLINE void take_shortcut(Entry entry, RowRef event, Time /*time*/, Stamp stamp, RowOutput& out) {
    Word* frame = projector_.begin({});
    partitions_.front()->take_plainly(entry, event, frame);
    for (const auto& others : std::span(partitions_).subspan(1)) others->take(event, frame);
    emit(event, frame, {stamp.time}, out);
  }

  WEIR_INLINE void advance(Time clock, RowOutput& out) {
    if (next_due_ <= clock) [[unlikely]] {
      release_due(clock, out);
    }
  }

  void flush(Time clock, RowOutput& out) {
    while (!waiting_.empty()) take_first_batch();
    for (const auto& partitions : partitions_) partitions->end_leads(complete_);
    std::ranges::sort(complete_, {}, &WaitingRow::stamp);
    for (WaitingRow* row : complete_) {
      out.at(row->stamp);
      release(*row, {clock, true}, out);
    }
    complete_.clear();
  }

  /// The rows that wait for their turn, those that wait for a LEAD, and then each PARTITION BY.
  void save(Saver& saver) const {
    saver.put_record(
        [&] { waiting_.for_each([&](const auto& waiter) { rows_.save(saver, *waiter.item); }); });
    std::vector<WaitingRow*> in_want;
    for (const auto& partitions : partitions_) partitions->list_rows(in_want);
    std::ranges::sort(in_want, {}, &WaitingRow::stamp);
    in_want.erase(std::unique(in_want.begin(), in_want.end()), in_want.end());
    saver.put_record([&] {
      for (WaitingRow* row : in_want) rows_.save(saver, *row);
    });
    for (const auto& partitions : partitions_) partitions->save(saver);
  }

  void load(const Resuming& from) {
    const auto load_own = [&](Loader rows, const auto& take) {
      while (!rows.is_done()) {
        WaitingRow* row = rows_.load(rows);
        from.share.has(route_.hash_of_event(rows_.event(*row))) ? take(row) : rows_.drop(*row);
      }
    };
    for (Loader& part : from.parts) {
      LoadedRows in_want;
      load_own(part.record(), [&](WaitingRow* row) { waiting_.push({row->stamp, row}); });
      load_own(part.record(), [&](WaitingRow* row) { in_want.emplace(row->stamp.arrival, row); });
      for (const auto& partitions : partitions_) partitions->load(part, route_, from.share, in_want);
    }
    next_due_ = first_due();
    from.require_not_due(next_due_);
  }

  static void collect(std::vector<HeldEvent>& /*held*/) noexcept {}
  [[nodiscard]] Time next_due() const noexcept { return next_due_; }
  [[nodiscard]] std::uint64_t keys() const noexcept {
    std::uint64_t keys = 0;
    for (const auto& partitions : partitions_) keys += partitions->size();
    return keys;
  }

 private:
  static Capacity room(const OperatorParts& parts, const OverPlan& plan) {
    const auto has_leads = [](const PartitionPlan& one) { return !one.leads.empty(); };
    const bool waits =
        plan.waits_for_peers || plan.trail.most_lag() != 0 || std::ranges::any_of(plan.partitions, has_leads);
    return waits ? parts.capacity : Capacity{};
  }

  [[nodiscard]] Time due_for(Time time) const noexcept {
    return plan_.trail.complete_at(Int128{time} - (plan_.waits_for_peers ? 0 : 1));
  }

  [[nodiscard]] Time first_due() const noexcept {
    return waiting_.empty() ? kNever : due_for(waiting_.first().stamp.time);
  }

  [[gnu::noinline]] void hold(RowRef event, Time time, Time due, Stamp stamp, RowOutput& out) {
    WaitingRow* row = rows_.keep(event, {time, stamp.arrival});
    if (due > stamp.time) {
      waiting_.push({row->stamp, row});
      next_due_ = std::min(next_due_, due);
      return;
    }
    for (const auto& partitions : partitions_) partitions->take({&row, 1}, complete_);
    std::ranges::sort(complete_, {}, &WaitingRow::stamp);
    for (WaitingRow* earlier : complete_) release(*earlier, {stamp.time}, out);
    complete_.clear();
  }

  /// Works out the results of the rows that share the first time or bucket, and lists those that are
  /// complete.
  void take_first_batch() {
    const Time time = waiting_.first().stamp.time;
    batch_.clear();
    while (!waiting_.empty() && waiting_.first().stamp.time == time) batch_.push_back(waiting_.pop().item);
    for (const auto& partitions : partitions_) {
      partitions->take({batch_.begin(), batch_.size()}, complete_);
      if (plan_.order != OverPlan::Order::bucket) continue;
      partitions->end_leads(complete_);
      partitions->clear();
    }
    for (WaitingRow* row : batch_) {
      complete_.push_back_if(!rows_.has_leads(), row);
      if (plan_.order == OverPlan::Order::bucket) row->released_by = row->stamp.arrival;
    }
  }

  [[gnu::noinline]] void release_due(Time clock, RowOutput& out) {
    while (next_due_ <= clock) {
      take_first_batch();
      std::ranges::sort(complete_, {},
                        [](const WaitingRow* row) { return std::pair(row->released_by, row->stamp); });
      for (WaitingRow* row : complete_) {
        out.at_timer({next_due_, row->released_by});
        release(*row, {next_due_}, out);
      }
      complete_.clear();
      next_due_ = first_due();
    }
  }

  void release(WaitingRow& row, const RowInfo& info, RowOutput& out) {
    for (std::size_t i = 0; row.overflowed && i < partitions_.size(); ++i) partitions_[i]->throw_overflow();
    Word* frame = projector_.begin({});
    RowEvents::copy_words(frame, rows_.results(row), plan_.results_width);
    emit(rows_.event(row), frame, info, out);
    rows_.drop(row);
  }

  WEIR_INLINE void emit(RowRef event, const Word* frame, const RowInfo& info, RowOutput& out) {
    if (projector_.finish(event.words)) out.row({frame, info.time, info.op, info.partial, out.by_timer()});
    out.settle(1);
  }

  const OverPlan& plan_;
  Projector projector_;
  WaitingRows rows_;
  std::vector<std::unique_ptr<Partitions>> partitions_;
  MostlySorted<Waiter<WaitingRow>> waiting_;
  Array<WaitingRow*> batch_;
  Array<WaitingRow*> complete_;
  Time next_due_ = kNever;
  bool has_shortcut_ = false;
  RowRoute route_;
};

}  // namespace

std::unique_ptr<AnyOperator> make_over_operator(const OperatorParts& parts) {
  return erase_operator([&] { return OverOperator(parts, std::get<OverPlan>(parts.stage.window)); });
}

}  // namespace weir::detail
