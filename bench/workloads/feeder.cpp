// What an event costs the thread that pushes it, when workers run the window and the sink.
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include "workloads/workload.hpp"

namespace weir::bench {
namespace {

/// Three quarters of a ring. The rings are drained after each burst, so that no push waits for room.
constexpr std::size_t kBurst = 3'072;
/// Few, because two workers that must share a CPU take milliseconds to drain.
constexpr std::size_t kBursts = 15;

/// Keeps this thread on the first of its CPUs for a while, and leaves the others to the workers.
class PinnedFeeder {
 public:
  PinnedFeeder() {
    if (sched_getaffinity(0, sizeof allowed_, &allowed_) != 0 || CPU_COUNT(&allowed_) < 2)
      throw std::runtime_error("the feeder's measurements need two CPUs");
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed_)) cpus_.push_back(cpu);
    }
    cpu_set_t first{};
    CPU_SET(cpus_.front(), &first);
    if (sched_setaffinity(0, sizeof first, &first) != 0) throw std::runtime_error("cannot pin the feeder");
  }
  PinnedFeeder(const PinnedFeeder&) = delete;
  PinnedFeeder& operator=(const PinnedFeeder&) = delete;
  ~PinnedFeeder() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

  [[nodiscard]] std::vector<int> other_cpus() const { return {cpus_.begin() + 1, cpus_.end()}; }

 private:
  cpu_set_t allowed_{};
  std::vector<int> cpus_;
};

double nanoseconds_each(Trades trades, const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(trades.size());
}

/// The time inside `push`, in the median burst. A feeder that never waits is on its CPU throughout.
double time_bursts(Engine<Trade>& engine, Trades trades, Pushes pushes) {
  std::vector<double> times;
  while (!trades.empty()) {
    const Trades burst = trades.first(std::min(trades.size(), kBurst));
    times.push_back(nanoseconds_each(burst, [&] { feed(engine, burst, pushes); }));
    engine.drain();
    trades = trades.subspan(burst.size());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// The time that a worker takes when fed as fast as can be. If the feeder is the slower, it is the feeder's.
double time_flat_out(Engine<Trade>& engine, Trades trades) {
  return nanoseconds_each(trades, [&] {
    feed(engine, trades, Pushes::span);
    engine.drain();
  });
}

// With one worker the feeder need not hash keys, and with two it must. So both are measured.
void time_feeder(benchmark::State& state, const Workload& workload, const Start& start, const Input& input) {
  const PinnedFeeder pinned;
  const auto measure = [&](const std::string& counter, int workers, Trades trades, const auto& time) {
    Options options = with_spinning_worker(workload.held.reserve_for(input));
    options.workers = workers;
    options.cpus = pinned.other_cpus();
    Results results;
    Engine<Trade> engine = start(results, options, SinkOn::workers);
    engine.drain();
    state.counters[counter].value += time(engine, trades);
    state.counters[counter].flags = benchmark::Counter::kAvgIterations;
    engine.stop();
    expect_result(results.total(), workload.floor(trades, input.keys));
  };
  const Trades all = trades_of(input);
  const Trades few = all.first(std::min(all.size(), kBursts * kBurst));
  while (state.KeepRunning()) {
    measure("worker_ns", 1, all, time_flat_out);
    for (const int workers : {1, 2}) {
      for (const Pushes pushes : {Pushes::each, Pushes::span}) {
        measure(
            (pushes == Pushes::each ? "each_ns_" : "span_ns_") + std::to_string(workers), workers, few,
            [pushes](Engine<Trade>& engine, Trades trades) { return time_bursts(engine, trades, pushes); });
      }
    }
  }
}

}  // namespace

void add_feeder(const Settings& settings) {
  for (const Workload& workload : all_workloads()) {
    const Input input =
        Input{1'000'000, workload.input.keys, workload.input.scrambled, workload.input.spaced_out}.with(
            settings);
    std::vector<Turn> turns;
    const auto add_path = [&](const std::string& path, const Start& start) {
      if (!start) return;
      turns.push_back({path + "/" + workload.name,
                       [=](benchmark::State& state) { time_feeder(state, workload, start, input); }});
    };
    add_path("feeder_typed", workload.typed);
    add_path("feeder_query", workload.query);
    add_in_turns(settings, turns);
  }
}

}  // namespace weir::bench
