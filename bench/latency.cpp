// From push to a sink on a spinning worker, through the typed API, in turn with the floor's bare ring.
#include "typed.hpp"

#if defined(__x86_64__)  // The measurements read the time-stamp counter.
#include <handoff.hpp>
#include <map>

namespace weir::bench {
namespace {

constexpr std::size_t kKeys = 1000;
constexpr std::size_t kLength = 100;
constexpr std::size_t kWarmup = 150'000;  // Enough to fill every window.
constexpr std::size_t kTimed = 50'000;

/// `run_pinned` runs its second function on this CPU.
int second_cpu() {
  int cpu = 0;
  weir_floor::run_pinned([] {}, [&cpu] { cpu = sched_getcpu(); });
  return cpu;
}

/// As `weir_floor::one_way`: open loop at 1M events/s, from when each event was due. `moving` gives one
/// row for each event, so the nth row is the nth event's.
weir_floor::Latency typed_one_way(Trades trades, const Result& expected) {
  struct alignas(weir_floor::kApart) {
    std::vector<std::int64_t> arrivals = std::vector<std::int64_t>(kWarmup + kTimed);
    Result result;
  } worker;
  const auto sink = [&worker](const auto& row) {
    std::apply([](auto... values) { (weir_floor::keep(values), ...); }, row.values);
    worker.arrivals[worker.result.rows] = weir_floor::ticks_ordered();
    KeepColumns{&worker.result}(row);
  };
  Engine<Trade> engine =
      moving_pipeline(kLength).sink_on_workers(sink).start({.workers = 1,
                                                            .cpus = {second_cpu()},
                                                            .wait = Wait::spin,
                                                            .reserve_keys = kKeys,
                                                            .reserve_events = kKeys * kLength});

  const auto interval = static_cast<std::int64_t>(1000 * weir_floor::ticks_per_ns());
  std::int64_t start = 0;
  const auto feed = [&] {
    engine.push(trades.first(kWarmup));
    engine.drain();
    std::int64_t due = start = weir_floor::ticks();
    for (const Trade trade : trades.subspan(kWarmup)) {
      for (due += interval; weir_floor::ticks() < due;) continue;
      engine.push(trade);
    }
  };
  weir_floor::run_pinned(feed, [] {});
  engine.stop();
  expect_result(worker.result, expected);

  std::vector<std::int64_t> samples(worker.arrivals.begin() + kWarmup, worker.arrivals.end());
  for (std::int64_t due = start; std::int64_t & sample : samples) sample -= due += interval;
  return weir_floor::percentiles(std::move(samples));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

void add_latency(const Settings& settings) {
  add("latency/moving", [settings](benchmark::State& state) {
    constexpr std::size_t kTurns = 10;
    const Trades trades = trades_of({kWarmup + kTimed, kKeys, settings.scramble});
    const Result expected = weir_floor::moving(trades, kKeys);
    std::map<std::string, std::vector<double>> figures;
    while (state.KeepRunning()) {
      for (std::size_t turn = 0; turn < kTurns * settings.rounds; ++turn) {
        const auto ring = weir_floor::one_way<weir_floor::SlotRing>(kTimed);
        const auto typed = typed_one_way(trades, expected);
        figures["p50_ns"].push_back(typed.p50);
        figures["p99_ns"].push_back(typed.p99);
        figures["floor_p50_ns"].push_back(ring.p50);
        figures["floor_p99_ns"].push_back(ring.p99);
        figures["p50_ratio"].push_back(typed.p50 / ring.p50);
      }
    }
    for (const auto& [name, values] : figures) state.counters[name] = median(values);
  });
}

}  // namespace weir::bench
#else
void weir::bench::add_latency(const Settings& /*settings*/) {}
#endif
