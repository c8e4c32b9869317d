#include "latency/measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>

#include "console.hpp"
#include "latency/schedule.hpp"
#include "weir/queue/spsc_ring.hpp"

namespace weir::cli {
namespace {

constexpr auto kJustSpin = [] {};

/// When each result arrived. A timed thread does no more than store a time in memory that is already
/// touched; the histogram is filled when the turn is over.
class alignas(kApart) Arrivals {
 public:
  Arrivals(const Stopwatch& watch, std::size_t untimed, std::size_t timed)
      : watch_(watch), times_(timed), next_(-static_cast<std::ptrdiff_t>(untimed)) {}

  WEIR_INLINE void stamp() noexcept { note(watch_.now_after_work()); }
  WEIR_INLINE void note(Ticks time) noexcept {
    if (next_ >= 0 && !is_complete()) times_[next_] = time;
    ++next_;
  }

  [[nodiscard]] bool is_complete() const noexcept { return next_ >= std::ssize(times_); }
  [[nodiscard]] Ticks operator[](std::size_t result) const noexcept { return times_[result]; }

 private:
  Stopwatch watch_;
  std::vector<Ticks> times_;
  std::ptrdiff_t next_;
};

/// Runs `body` on a worker's CPU. The constructor returns once it has begun, and the destructor joins.
class Partner {
 public:
  Partner(int cpu, auto body)
      : thread_(cpu, [this, body] {
          started_.store(true, std::memory_order::relaxed);
          body();
        }) {
    while (!started_.load(std::memory_order::relaxed)) RealSync::yield();
  }

 private:
  std::atomic<bool> started_{false};
  Thread thread_;
};

/// One turn each for the engine, the ring and the machine.
class Round {
 public:
  Round(const Experiment& experiment, Measurement& total)
      : experiment_(experiment),
        total_(total),
        events_(static_cast<std::ptrdiff_t>(total.load.events)),
        even_(total.load.rate, experiment.warmup),
        pacing_(total.load.speed ? Pacing(experiment.tape.times, experiment.warmup, *total.load.speed)
                                 : even_),
        lead_in_(pacing_.lead_in()) {}

  void run() {
    const Histogram engine = time_engine();
    const Histogram ring = time_ring();
    time_machine();
    total_.engine.add(engine);
    total_.ring.add(ring);
    total_.ratios.push_back(static_cast<double>(engine.at(0.5)) /
                            static_cast<double>(std::max<std::uint64_t>(ring.at(0.5), 1)));
  }

  [[nodiscard]] double seconds_pushing() const noexcept { return seconds_pushing_; }

  /// Whether the engine or the ring ended with a backlog that is more than one event's own latency.
  [[nodiscard]] bool fell_behind() const noexcept {
    constexpr double kShareOfRound = 0.02;
    constexpr double kOneEventNs = 200e3;
    return static_cast<double>(lag_ns_) > kOneEventNs + kShareOfRound * pacing_.due(events_ - 1);
  }

 private:
  /// So large that a slot is one cache line, which is the ring's quickest case.
  struct Parcel {
    std::ptrdiff_t words[5];
  };
  using Ring = SpscRing<Parcel>;

  struct Sink {
    Arrivals arrivals;
    Transcript transcript{};
  };

  [[nodiscard]] Schedule start_schedule() const noexcept { return {experiment_.watch, pacing_}; }

  [[nodiscard]] Arrivals arrivals_of_events(const Pacing& pacing) const {
    return {experiment_.watch, static_cast<std::size_t>(pacing.lead_in()), total_.load.events};
  }

  void record_events(const Schedule& schedule, const Arrivals& arrivals, Histogram& latencies) const {
    for (std::ptrdiff_t i = 0; i < events_; ++i) latencies.record(schedule.latency(i, arrivals[i]));
  }

  // Each round starts its own engine, since a spinning worker would hold the CPU that the ring needs.
  Histogram time_engine() {
    const Transcript* before = &experiment_.rehearsal.before[experiment_.warmup];
    const std::uint64_t untimed = before[0].rows;
    Sink sink{{experiment_.watch, untimed, before[events_].rows - untimed}};
    RowSinks sinks;
    sinks.on_workers = experiment_.route == Route::to_worker;
    sinks.row = [&sink, &columns = experiment_.tape.query.output](const OutputRow& row) {
      sink.arrivals.stamp();
      sink.transcript.add(row, columns);
    };
    RowEngine engine(experiment_.tape.query, experiment_.engine, std::move(sinks));
    const Schedule schedule = feed(engine);
    engine.stop(Incomplete::discard);  // Joins the workers, which hands the sink back to this thread.
    if (sink.transcript != before[events_]) {
      throw std::runtime_error(fmt::format(
          "a timed run gave {} rows that differ from the {} of the rehearsal; this is a bug in weir",
          sink.transcript.rows, before[events_].rows));
    }

    Histogram latencies;
    for (std::ptrdiff_t i = 0; i < events_; ++i) {
      for (std::uint64_t row = before[i].rows; row < before[i + 1].rows; ++row)
        latencies.record(schedule.latency(i, sink.arrivals[row - untimed]));
    }
    return latencies;
  }

  Schedule feed(RowEngine& engine) {
    const Pin pin(experiment_.placement.feeder);  // Only now: workers must be on CPUs that we may use.
    const Tape& tape = experiment_.tape;
    std::vector<Word> event(tape.width());
    for (std::size_t i = 0; i < experiment_.warmup - lead_in_; ++i) {
      tape.copy_event(i, event);
      engine.push(event.data(), 1);
    }
    engine.drain();
    const std::uint64_t grown = engine.report().grown;

    const bool polls = experiment_.route == Route::and_back;
    const Schedule schedule = start_schedule();
    for (std::ptrdiff_t i = -lead_in_; i < events_; ++i) {
      tape.copy_event(experiment_.warmup + i, event);  // In the cache, as if it had just been decoded.
      schedule.await(i, [&] {
        if (polls) engine.poll();
      });
      engine.push(event.data(), 1);
    }
    const Ticks pushed = experiment_.watch.now();
    engine.drain();
    lag_ns_ = schedule.latency(events_ - 1, experiment_.watch.now());
    seconds_pushing_ = std::max(static_cast<double>(schedule.latency(0, pushed)) / 1e9,
                                static_cast<double>(events_) / total_.load.rate);
    total_.grown += engine.report().grown - grown;
    return schedule;
  }

  /// The engine's route with nothing on it but the ring.
  [[nodiscard]] Histogram time_ring() {
    const Route route = experiment_.route;
    Ring out(experiment_.engine.ring_size);
    Ring back(experiment_.engine.ring_size);
    Arrivals arrivals = arrivals_of_events(pacing_);
    const auto receive = [&arrivals](Ring& ring) {
      for (Parcel parcel{}; ring.try_pop(parcel);) arrivals.stamp();
    };
    const auto serve = [&, route, parcels = lead_in_ + events_] {
      Parcel parcel{};
      for (std::ptrdiff_t i = 0; i < parcels; ++i) {
        while (!out.try_pop(parcel)) continue;
        if (route == Route::to_worker) arrivals.stamp();
        while (route == Route::and_back && !back.try_push(parcel)) continue;
      }
    };
    const auto poll = [&, route] {
      if (route == Route::and_back) receive(back);
    };

    const Pin pin(experiment_.placement.feeder);
    std::optional<Partner> partner;
    if (route != Route::no_workers) partner.emplace(experiment_.placement.workers.front(), serve);
    const Schedule schedule = start_schedule();
    for (std::ptrdiff_t i = -lead_in_; i < events_; ++i) {
      schedule.await(i, poll);
      while (!out.try_push({{i}})) poll();
      if (route == Route::no_workers) receive(out);
      poll();
    }
    while (route == Route::and_back && !arrivals.is_complete()) poll();
    partner.reset();
    lag_ns_ = std::max(lag_ns_, schedule.latency(events_ - 1, arrivals[events_ - 1]));

    Histogram latencies;
    record_events(schedule, arrivals, latencies);
    return latencies;
  }

  /// How late threads are that share nothing, and have nothing to do but keep a schedule. It is an even
  /// one, since in a burst even they would queue, through no fault of the machine's.
  void time_machine() {
    struct Keeper {
      Arrivals arrivals;
      std::optional<Schedule> schedule{};
    };
    const auto keep_schedule = [this](Keeper& keeper) {
      const Schedule& schedule = keeper.schedule.emplace(experiment_.watch, even_);
      for (std::ptrdiff_t i = -even_.lead_in(); i < events_; ++i)
        keeper.arrivals.note(schedule.await(i, kJustSpin));
    };

    const std::vector<int>& cpus = experiment_.placement.workers;
    std::vector<Keeper> keepers(cpus.size() + 1, {arrivals_of_events(even_)});
    {
      const Pin pin(experiment_.placement.feeder);
      std::vector<std::optional<Partner>> partners(cpus.size());
      for (std::size_t i = 0; i < cpus.size(); ++i)
        partners[i].emplace(cpus[i], [&, i] { keep_schedule(keepers[i]); });
      keep_schedule(keepers.back());
    }
    for (const Keeper& keeper : keepers) record_events(*keeper.schedule, keeper.arrivals, total_.jitter);
  }

  const Experiment& experiment_;
  Measurement& total_;
  std::ptrdiff_t events_;
  Pacing even_;
  Pacing pacing_;
  std::ptrdiff_t lead_in_;
  std::uint64_t lag_ns_ = 0;  // From when the last event was due, until it was through.
  double seconds_pushing_ = 0;
};

}  // namespace

Measurement measure(const Experiment& experiment, Load load) {
  const Transcript* before = &experiment.rehearsal.before[experiment.warmup];
  if (before[load.events].rows == before[0].rows) {
    throw std::runtime_error("the query gives no rows for the " + counted(load.events, "event") +
                             " after the warm-up, so there is nothing to time; see --events and --warmup");
  }
  Measurement total{load};
  double seconds_pushing = 0;
  std::size_t rounds_behind = 0;
  for (std::size_t i = 0; i < experiment.rounds; ++i) {
    Round round(experiment, total);
    round.run();
    seconds_pushing += round.seconds_pushing();
    rounds_behind += round.fell_behind() ? 1 : 0;
  }
  total.pushed_rate = static_cast<double>(load.events * experiment.rounds) / seconds_pushing;
  // A ring hides a slow worker from `push` until it is full, and one stall can put any one round behind.
  total.kept_rate = total.pushed_rate >= 0.9 * load.rate && 2 * rounds_behind < experiment.rounds;
  std::ranges::sort(total.ratios);
  return total;
}

}  // namespace weir::cli
