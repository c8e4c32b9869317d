// Each workload by every path that it has, in turns.
#include "workloads/workload.hpp"

#include <unordered_set>

namespace weir::bench {
namespace {

/// The most keys in any window of `sparse`. In the dense workloads, that is every key.
std::size_t most_live_keys(Trades trades) {
  std::unordered_set<std::uint32_t> keys;
  std::size_t most = 0;
  std::int64_t end = 0;
  for (const Trade& trade : trades) {
    if (trade.ts >= end) {
      keys.clear();
      end += 10 * weir_floor::kSecond;
    }
    keys.insert(trade.sym);
    most = std::max(most, keys.size());
  }
  return most;
}

void add_round(const Workload& workload, const Input& input) {
  const auto add_path = [&](const std::string& path, const std::function<Result(Trades)>& run) {
    add(path + "/" + workload.name, [workload, input, run](benchmark::State& state) {
      const Trades trades = trades_of(input);
      Result result;
      time_runs(state, trades.size(), [&] { result = run(trades); });
      expect_result(result, workload.expected_for(input));
      if (state.counters.contains("peak_bytes"))
        state.counters["live_keys"] = static_cast<double>(most_live_keys(trades));
    });
  };
  const auto add_engine = [&](const std::string& path, const Start& start, Pushes pushes,
                              const Options& options, SinkOn sink_on = SinkOn::feeder) {
    if (start)
      add_path(path, [=](Trades trades) { return run_engine(start, trades, pushes, options, sink_on); });
  };
  const Options alone = workload.held.reserve_for(input);

  add_engine("typed", workload.typed, Pushes::each, alone);
  if (workload.local)
    add_path("local", [local = workload.local, alone](Trades trades) { return local(trades, alone); });
  add_path("floor", [floor = workload.floor, input](Trades trades) { return floor(trades, input.keys); });
  add_engine("query", workload.query, Pushes::span, alone);
  add_engine("query_push", workload.query, Pushes::each, alone);
  add_engine("span", workload.typed, Pushes::span, alone);
  add_engine("threaded", workload.typed, Pushes::span, with_spinning_worker(alone));
  add_engine("on_workers", workload.typed, Pushes::span, with_spinning_worker(alone), SinkOn::workers);
}

}  // namespace

std::vector<Workload> all_workloads() {
  using namespace workloads;
  return {bars(),   batches(), moving(), recent(),  sparse(), sparse_updates(),
          latest(), best(),    p99(),    signals(), spread(), bar_returns()};
}

void add_workloads(const Settings& settings) {
  for (const Workload& workload : all_workloads()) {
    for (std::size_t round = 0; round < settings.rounds; ++round)
      add_round(workload, workload.input.with(settings));
  }
}

}  // namespace weir::bench
