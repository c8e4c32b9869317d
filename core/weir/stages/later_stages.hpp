// The Sinks of a staged pipeline. They hold every stage but the first of each branch, so those run
// wherever sinks do, and take their events in the one order of rows.
#pragma once

#include <memory>
#include <tuple>

#include "weir/runtime/partition.hpp"
#include "weir/stages/chain.hpp"
#include "weir/stages/staged_row.hpp"

namespace weir::detail {

/// Where a first stage's late events and rows go.
template <class Stage, class OnLate, class Plan, bool kChecksKey>
struct BranchPlan {
  using First = Stage;
  using Running = Chain<Plan, kChecksKey>;
  static constexpr bool kSameKey = kChecksKey;
  static constexpr std::size_t kStages = 1 + Plan::kStages;

  OnLate on_late;
  Plan plan;
};

template <class... Branches>
class LaterStages {
 public:
  static constexpr std::size_t kBranches = sizeof...(Branches);

  explicit LaterStages(std::tuple<Branches...> branches) : branches_(std::move(branches)) {}
  LaterStages(const LaterStages& other) : branches_(other.branches_) { WEIR_ASSERT(!other.running_); }
  LaterStages(LaterStages&& other) noexcept : branches_(std::move(other.branches_)) {
    WEIR_ASSERT(!other.running_);
  }

  /// Takes the memory, on the thread that is to run them.
  void open(MemoryBudget& budget, Options options) {
    options.memory_limit -= options.memory_limit / 2;  // The first stages have a reserve too.
    running_.reset(new Running(make_partition(Maker{*this}, budget, options)));  // It cannot move.
  }

  template <std::size_t kAt>
  WEIR_INLINE void take(const auto& row, Handover handover) {
    using Taker = std::tuple_element_t<kAt, std::tuple<Branches...>>;
    advance(handover.clock);
    auto& chain = std::get<kAt>(running_->op.chains);
    chain.take(row, handover, Taker::kSameKey ? Taker::First::hash_of_key(row.key) : 0);
    running_->op.delivered[kAt].rows.add();
    if constexpr (Taker::kStages > 1) next_due_ = std::min(next_due_, chain.next_due());
  }

  template <std::size_t kAt>
  void take_late(const auto& event, Handover handover) {
    advance(handover.clock);
    std::get<kAt>(branches_).on_late(event);
    running_->op.delivered[kAt].late.add();
  }

  /// One that has come from a worker.
  template <class... Stages>
  WEIR_INLINE void row(const StagedRow<Stages...>& staged) {
    if (staged.kind == StagedKind::start) return begin(staged.handover.clock);
    if (staged.kind == StagedKind::stop) return begin_stop(staged.handover.clock);
    for_each_index<kBranches>([&](auto at) WEIR_INLINE_LAMBDA {
      if (staged.branch != at) return;
      if (staged.kind == StagedKind::late) return take_late<at>(staged.template late<at>(), staged.handover);
      take<at>(staged.template row<at>(), staged.handover);
    });
  }

  void begin(Time start) {
    each_chain([&](auto& chain) { chain.begin(start); });
    find_next_due();
  }

  /// Every row that comes before `clock` must have been taken.
  WEIR_INLINE void advance(Time clock) {
    if constexpr (((Branches::kStages > 1) || ...)) {
      if (next_due_ <= clock) [[unlikely]] {
        fire_timers(clock);
      }
    }
  }

  void begin_stop(Time clock) {
    advance(clock);
    running_->arena.unseal();
  }
  void flush(Time clock) {
    each_chain([&](auto& chain) { chain.flush(clock); });
  }
  void close() noexcept {
    if (running_) each_chain([](auto& chain) { chain.close(); });
  }

  void save(Saver& saver) {
    for (const StageCounts& counts : running_->op.delivered) counts.save(saver);
    each_chain([&](auto& chain) { chain.save(saver); });
  }
  void load(std::span<Loader> parts, Share share, Time clock, const auto& job) {
    running_->load(parts, share, clock, job);
    find_next_due();
  }

  [[nodiscard]] Time next_due() const noexcept { return next_due_; }

  /// The rows and late events that the host's functions have been given.
  [[nodiscard]] std::uint64_t delivered() const noexcept {
    std::uint64_t count = 0;
    if (!running_) return 0;
    for_each_index<kBranches>([&](auto at) {
      count += running_->op.delivered[at].late.get() + std::get<at>(running_->op.chains).delivered();
    });
    return count;
  }

  /// What they hold counts as that worker's.
  void add_to(Report& report, WorkerReport& worker) const noexcept {
    if (!running_) return;
    report.grown += running_->arena.grown();
    worker.bytes += running_->arena.bytes();
    std::size_t place = 0;
    for_each_index<kBranches>([&](auto at) {
      running_->op.delivered[at].add_to(report.stages[place]);
      std::get<at>(running_->op.chains).add_to(report, place + 1);
      worker.keys += std::get<at>(running_->op.chains).keys();
      place += std::tuple_element_t<at, std::tuple<Branches...>>::kStages;
    });
  }

  // The first stages' late events come as rows, and no stage keeps events for a snapshot.
  static void late(const auto& /*event*/, Time /*clock*/) noexcept { WEIR_ASSERT(false); }
  static constexpr bool shows_held() noexcept { return false; }
  static void held(const Byte* /*event*/, Time /*clock*/) noexcept {}

 private:
  struct Chains {
    Chains(Arena& arena, const Capacity& capacity, Branches&... branches)
        : chains(ChainParts<decltype(branches.plan)>{branches.plan, arena, capacity}...) {}

    void load(const Resuming& from, const auto& job) {
      for (StageCounts& counts : delivered) counts.load(from);
      for_each_index<kBranches>(
          [&](auto at) { std::get<at>(chains).load(from.with(job.share_of(at, from.share))); });
    }

    std::tuple<typename Branches::Running...> chains;
    std::array<StageCounts, kBranches> delivered;
  };

  /// As much of a Job as a Partition needs.
  struct Maker {
    using Operator = Chains;
    Chains make_operator(Arena& arena, const Capacity& capacity) const {
      return std::apply([&](Branches&... all) { return Chains(arena, capacity, all...); }, owner.branches_);
    }

    LaterStages& owner;
  };
  using Running = Partition<Maker>;

  void each_chain(auto use) {
    std::apply([&](auto&... chain) { (use(chain), ...); }, running_->op.chains);
  }

  void find_next_due() noexcept {
    next_due_ = kNever;
    each_chain([&](const auto& chain) { next_due_ = std::min(next_due_, chain.next_due()); });
  }

  [[gnu::noinline]] void fire_timers(Time clock) {
    for (find_next_due(); next_due_ <= clock; find_next_due())
      each_chain([due = next_due_](auto& chain) { chain.advance(due); });
  }

  std::tuple<Branches...> branches_;
  std::unique_ptr<Running> running_;
  Time next_due_ = kNever;
};

}  // namespace weir::detail
