// From push to a sink on a spinning worker, typed and as a query, in turn with the floor's bare ring.
#include "query.hpp"
#include "typed.hpp"
#include "workloads/workload.hpp"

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

/// What the worker writes.
struct alignas(weir_floor::kApart) Arrivals {
  /// Call it once the row's columns are in hand.
  void note(std::int64_t sum_qty) {
    ticks[result.rows] = weir_floor::ticks_ordered();
    result.emit(sum_qty);
  }

  std::vector<std::int64_t> ticks = std::vector<std::int64_t>(kWarmup + kTimed);
  Result result;
};

Engine<Trade> start_typed(Arrivals& arrivals, const Options& options) {
  const auto sink = [&arrivals](const auto& row) {
    std::apply([](auto... values) { (weir_floor::keep(values), ...); }, row.values);
    weir_floor::keep(row.key);
    arrivals.note(std::get<0>(row.values));
  };
  return moving_pipeline(kLength).sink_on_workers(sink).start(options);
}

Engine<Trade> start_query(Arrivals& arrivals, const Options& options) {
  const auto sink = [&arrivals](const QueryRow& row) {
    Result one_row;
    ReadColumns<Long, double, double>{&one_row}(row);
    arrivals.note(one_row.checksum);
  };
  return trade_query(kMovingQuery).sink_on_workers(sink).start(options);
}

/// As `weir_floor::one_way`: open loop at 1M events/s, from when each event was due. `moving` gives one
/// row for each event, so the nth row is the nth event's.
weir_floor::Latency engine_one_way(decltype(start_typed) start_engine, Trades trades,
                                   const Result& expected) {
  Options options = with_spinning_worker(kHundredEach.reserve_for({trades.size(), kKeys}));
  options.cpus = {second_cpu()};
  Arrivals worker;
  Engine<Trade> engine = start_engine(worker, options);

  const auto interval = static_cast<std::int64_t>(1000 * weir_floor::ticks_per_ns());
  std::int64_t start = 0;
  const auto keep_schedule = [&] {
    engine.push(trades.first(kWarmup));
    engine.drain();
    std::int64_t due = start = weir_floor::ticks();
    for (const Trade trade : trades.subspan(kWarmup)) {
      for (due += interval; weir_floor::ticks() < due;) continue;
      engine.push(trade);
    }
  };
  weir_floor::run_pinned(keep_schedule, [] {});
  engine.stop();
  expect_result(worker.result, expected);

  std::vector<std::int64_t> samples(worker.ticks.begin() + kWarmup, worker.ticks.end());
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
        const auto queried = engine_one_way(start_query, trades, expected);
        const auto ring = weir_floor::one_way<weir_floor::SlotRing>(kTimed);
        const auto typed = engine_one_way(start_typed, trades, expected);
        figures["p50_ns"].push_back(typed.p50);
        figures["p99_ns"].push_back(typed.p99);
        figures["floor_p50_ns"].push_back(ring.p50);
        figures["floor_p99_ns"].push_back(ring.p99);
        figures["p50_ratio"].push_back(typed.p50 / ring.p50);
        figures["query_p50_ns"].push_back(queried.p50);
        figures["query_p99_ns"].push_back(queried.p99);
        figures["query_p50_ratio"].push_back(queried.p50 / ring.p50);
      }
    }
    for (const auto& [name, values] : figures) state.counters[name] = median(values);
  });
}

}  // namespace weir::bench
#else
void weir::bench::add_latency(const Settings& /*settings*/) {}
#endif
