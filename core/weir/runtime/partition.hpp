// The window state that one worker owns.
//
// The runtime is written against a Job, which is all that it knows of a pipeline:
//   Event, Row, Operator, make_operator(arena, capacity), name()
//   description()         a checkpoint is only for a job that says the same
//   timing(), time_of(event), passes(event), hash(event)     asked on the feeding thread
//   kStampsAhead          optional: those cannot fail, and time_getter(), filters() and filter() give them
//                         in a form that a loop can keep in registers
//   grown()               optional: allocations that it has made outside the arenas
//   budget()              optional: a memory limit that it shares with other jobs
//   starts_early()        the operator must be told when the statement starts
//   clock_moves_last()    an event meets the clock as it was before the event
//   EventParcel, RowParcel, pack..., unpack...               how events and rows cross a ring
//   hold_bytes(), cargo_of(event or row)                     what they bring that their slots cannot hold
// and against its Sinks: row(row), late(event, clock), shows_held() and held(event bytes, clock).
// For what a Job with `kHasStages` and its Sinks add to that, see stages/staged_job.hpp and later_stages.hpp.
#pragma once

#include <algorithm>
#include <memory>

#include "weir/operators/operator.hpp"
#include "weir/runtime/feed.hpp"
#include "weir/runtime/setup.hpp"

namespace weir::detail {

template <class Job>
concept HasStages = requires { requires Job::kHasStages; };

/// For a Job whose events and rows always fit in their slots.
struct NoCargo {
  static constexpr std::size_t hold_bytes() noexcept { return 0; }
  static constexpr std::size_t cargo_of(const auto& /*item*/) noexcept { return 0; }
};

template <class Job>
struct Partition {
  Partition(const Job& job, MemoryBudget& budget, const Capacity& capacity, std::size_t start_limit)
      : arena(budget, start_limit), op(job.make_operator(arena, capacity)) {
    arena.seal();
  }

  void add_to(Report& report, std::uint64_t ring_depth) const {
    report.grown += arena.grown();
    add_worker(report, {ring_depth, op.keys(), arena.bytes()});
    if constexpr (HasStages<Job>) op.add_to(report);
  }

  void load(std::span<Loader> parts, Share share, Time clock, const auto&... more) {
    op.load(Resuming{parts, share, clock, arena}, more...);
    arena.forget_growth();
  }

  Arena arena;
  typename Job::Operator op;
};

/// Under a memory limit, the reserve shrinks until it leaves room to grow.
template <class Job>
Partition<Job> make_partition(const Job& job, MemoryBudget& budget, const Options& options) {
  for (Capacity capacity = capacity_per_worker(options);;
       capacity = {capacity.keys / 2, capacity.events / 2}) {
    const bool least = capacity.keys == 0 && capacity.events == 0;
    try {
      return {job, budget, capacity, least ? 0 : start_limit_per_worker(options)};
    } catch (const OverMemoryLimit&) {
      if (least) throw;
    }
  }
}

/// A count, then a record that each of so many things saves.
void save_parts(Saver& saver, std::size_t count, const auto& save) {
  saver.put(count);
  for (std::size_t i = 0; i < count; ++i) saver.put_record([&] { save(i); });
}

/// Has each of `count` things read all of those records: `load(i, parts)`.
void load_parts(Loader& loader, std::size_t count, const auto& load) {
  std::vector<Loader> saved;
  for (std::size_t left = loader.count(); left != 0; --left) saved.push_back(loader.record());
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<Loader> parts = saved;
    load(i, std::span(parts));
    for (const Loader& part : parts) part.finish();
  }
}

/// Calls the sinks, and counts what they have taken.
template <class Job, class Sinks>
class SinkOutput final : public Output<typename Job::Event, typename Job::Row> {
 public:
  explicit SinkOutput(Sinks given) : sinks(std::move(given)) {}

  WEIR_INLINE void row(const typename Job::Row& row) override {
    sinks.row(row);
    if constexpr (!HasStages<Job>) {
      rows_.add();
      if (row.partial) partial_rows_.add();
    }
  }

  void late(const typename Job::Event& event, Time clock) override {
    sinks.late(event, clock);
    late_.add();
  }

  /// Nothing is merged after this output, so it has no use for the order.
  static void at(Stamp /*order*/) noexcept {}
  static void at_timer(Stamp /*due*/) noexcept {}

  /// On the thread that is to call the sinks.
  void open([[maybe_unused]] MemoryBudget& budget, [[maybe_unused]] const Options& options) {
    if constexpr (HasStages<Job>) sinks.open(budget, options);
  }
  void close() noexcept { close_if_needed(sinks); }

  [[nodiscard]] std::uint64_t delivered() const noexcept {
    if constexpr (HasStages<Job>) return sinks.delivered();
    return rows_.get() + late_.get();
  }

  /// Takes on the counts of a resumed engine.
  void go_on_from(std::uint64_t rows, std::uint64_t partial_rows, std::uint64_t late) noexcept {
    rows_.set(rows);
    partial_rows_.set(partial_rows);
    late_.set(late);
  }

  /// Any stages that the sinks hold count as the last worker's.
  void add_to(Report& report) const noexcept {
    if constexpr (HasStages<Job>) sinks.add_to(report, report.workers.back());
    report.rows += rows_.get();
    report.partial_rows += partial_rows_.get();
    report.late += late_.get();
  }

  Sinks sinks;

 private:
  Counter rows_;
  Counter partial_rows_;
  Counter late_;
};

}  // namespace weir::detail
