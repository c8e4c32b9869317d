// Presents the first stages of one or more branches to the runtime as one Job.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "weir/base/hash.hpp"
#include "weir/runtime/partition.hpp"
#include "weir/stages/first_stages.hpp"

namespace weir::detail {

/// What the runtime must know of the stages that it does not run.
struct StagedOutline {
  std::vector<std::string> names;         ///< Of all stages, a branch at a time.
  std::vector<std::size_t> first_places;  ///< Of each branch's first among those.
  bool starts_early = false;
  std::string description;
};

template <Timing kTiming, class... Stages>
class StagedJob : public NoCargo {
 public:
  using Event = CommonEvent<typename Stages::Input...>;
  using Row = StagedRow<Stages...>;
  using Operator = FirstStages<StagedJob, Stages...>;
  static constexpr bool kHasStages = true;
  static constexpr std::size_t kBranches = sizeof...(Stages);

  StagedJob(std::tuple<Stages...> stages, StagedOutline outline)
      : stages_(std::move(stages)), outline_(std::move(outline)), routed_(std::make_unique<Routing>()) {}

  Operator make_operator(Arena& arena, const Capacity& capacity) const { return {*this, arena, capacity}; }
  template <std::size_t kAt>
  [[nodiscard]] const auto& stage() const noexcept {
    return std::get<kAt>(stages_);
  }

  [[nodiscard]] std::string name() const {
    std::string all;
    for (const std::string& one : outline_.names) all.append(all.empty() ? "" : " or ").append(one);
    return all;
  }

  [[nodiscard]] const std::string& description() const noexcept { return outline_.description; }

  static constexpr Timing timing() noexcept { return kTiming; }
  [[nodiscard]] bool starts_early() const noexcept { return outline_.starts_early; }
  static constexpr bool clock_moves_last() noexcept { return (Stages::clock_moves_last() || ...); }

  /// The latest that any branch finds in it.
  [[nodiscard]] WEIR_INLINE Time time_of(const Event& event) const {
    Time latest = kDawn;
    each_for(event, [&](auto /*at*/, const auto& stage, const auto& own)
                        WEIR_INLINE_LAMBDA { latest = std::max(latest, stage.time_of(own)); });
    return latest;
  }

  struct Takers {
    BranchSet all = 0;
    BranchSet left = 0;  ///< Those that have yet to take it.
  };

  /// Each branch has its own filter, and its own count of what that refuses.
  [[nodiscard]] WEIR_INLINE BranchSet takers_of(const Event& event) const {
    BranchSet takers = 0;
    each_for(event, [&](auto at, const auto& stage, const auto& own) WEIR_INLINE_LAMBDA {
      if (stage.passes(own)) takers |= BranchSet{1} << at;
    });
    return takers;
  }

  /// An event crosses a worker's ring once, however many of the branches have its key there.
  struct Route {
    std::size_t worker;
    BranchSet branches;
  };
  struct Routes {
    [[nodiscard]] const Route* begin() const noexcept { return all.data(); }
    [[nodiscard]] const Route* end() const noexcept { return all.data() + size; }

    std::array<Route, kBranches> all{};
    std::size_t size = 0;
    BranchSet takers = 0;
  };
  [[nodiscard]] WEIR_INLINE Routes routes_of(const Event& event, std::size_t workers) const {
    Routes routes{.takers = takers_of(event)};
    each_for(event, [&](auto at, const auto& stage, const auto& own) WEIR_INLINE_LAMBDA {
      if ((routes.takers >> at & 1U) == 0) return;
      const std::size_t worker = workers == 1            ? 0
                                 : !stage.kFacts.keyless ? worker_of(stage.hash(own), workers)
                                                         : home_of_keyless(at, workers);
      std::size_t place = 0;
      while (place < routes.size && routes.all[place].worker != worker) ++place;
      routes.all[place] = {worker, routes.all[place].branches | BranchSet{1} << at};
      routes.size = std::max(routes.size, place + 1);
    });
    return routes;
  }
  /// Counts an event that has been accepted, and gives its messages' place in the order of rows.
  WEIR_INLINE Stamp sent(const Event& event, const Routes& routes, Stamp stamp) const noexcept {
    Operator::count_routed(event, routes.takers,
                           [&](auto at) -> StageCounts& { return routed_->counts[at]; });
    return {stamp.time, StagedOrder::of_event(stamp.arrival)};
  }

  /// What a worker has of a branch, given its share of the keys.
  [[nodiscard]] Share share_of(auto at, Share share) const noexcept {
    if (!Row::template Stage<at>::kFacts.keyless) return share;
    return home_of_keyless(at, share.workers) == share.worker ? Share::all() : Share::none();
  }

  void save_counts(Saver& saver) const {
    for (const StageCounts& counts : routed_->counts) saver.put(counts.accepted.get(), counts.filtered.get());
  }
  void load_counts(Loader& loader) const {
    for (StageCounts& counts : routed_->counts) {
      counts.accepted.set(loader.get<std::uint64_t>());
      counts.filtered.set(loader.get<std::uint64_t>());
    }
  }

  using EventParcel = Routed<Event>;
  static void pack_event(EventParcel& parcel, const Event& event, Time time, const Route& route) noexcept {
    parcel.input.assign(event);
    parcel.time = time;
    parcel.branches = route.branches;
  }
  static const EventParcel& unpack_event(const EventParcel& parcel) noexcept { return parcel; }
  static Time unpack_time(const EventParcel& parcel) noexcept { return parcel.time; }

  using RowParcel = Row;
  static void pack_row(Row& parcel, const Row& row, Byte* /*cargo*/) noexcept { parcel = row; }
  static const Row& unpack_row(const Row& parcel) noexcept { return parcel; }

  void list_stages(Report& report) const {
    for (const std::string& one : outline_.names) report.stages.push_back({one});
    for (std::size_t at = 0; at < kBranches; ++at) routed_->counts[at].add_to(report_of(at, report));
  }
  [[nodiscard]] StageReport& report_of(std::size_t branch, Report& report) const noexcept {
    return report.stages[outline_.first_places[branch]];
  }
  void note_stop() const noexcept { routed_->stops.add(); }
  void sum_stages(Report& report) const noexcept {
    for_each_index<kBranches>([&](auto at) {
      if constexpr (std::is_same_v<typename Row::template Stage<at>::Input, Event>) {
        report_of(at, report).accepted += report.accepted;
        report_of(at, report).discarded += report.accepted;
      }
    });
    report.discarded = 0;
    for (StageReport& stage : report.stages) {
      if (routed_->stops.get() == 0) stage.discarded = 0;
      report.filtered += stage.filtered;
      report.late += stage.late;
      report.discarded += stage.discarded;
    }
  }

 private:
  /// The feeding thread writes these, and workers read the job.
  struct alignas(kApart) Routing {
    std::array<StageCounts, kBranches> counts;
    Counter stops;
  };

  /// Only the first worker hears of the start.
  [[nodiscard]] std::size_t home_of_keyless(std::size_t branch, std::size_t workers) const noexcept {
    return starts_early() ? 0 : branch % workers;
  }

  WEIR_INLINE void each_for(const Event& event, auto use) const {
    for_each_index<kBranches>([&](auto at) WEIR_INLINE_LAMBDA {
      as_own_event<typename Row::template Stage<at>::Input>(
          event, [&](const auto& own) WEIR_INLINE_LAMBDA { use(at, std::get<at>(stages_), own); });
    });
  }

  std::tuple<Stages...> stages_;
  StagedOutline outline_;
  std::unique_ptr<Routing> routed_;
};

}  // namespace weir::detail
