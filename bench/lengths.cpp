// `moving` with longer windows: the cost of an event, and of the worst one.
#include <algorithm>
#include <chrono>
#include <unordered_map>
#include <vector>

#include "workloads/workload.hpp"

namespace weir::bench {
namespace {

using Clock = std::chrono::steady_clock;

/// The rows and checksum of `moving` at any length, from each key's running totals.
Result moving_by_prefix_sums(Trades trades, std::size_t length) {
  std::unordered_map<std::uint32_t, std::vector<std::int64_t>> totals;
  Result result;
  for (const Trade& trade : trades) {
    auto& sums = totals[trade.sym];
    sums.push_back(trade.qty + (sums.empty() ? 0 : sums.back()));
    result.emit(sums.back() - (sums.size() > length ? sums[sums.size() - 1 - length] : 0));
  }
  return result;
}

Options room_for(const Input& input, std::size_t length) {
  return {.reserve_keys = input.keys, .reserve_events = input.keys * (length + 1)};
}

void time_length(benchmark::State& state, const Input& input, std::int64_t length) {
  const Trades trades = trades_of(input);
  const Start start = typed_moving(length);
  Result result;
  time_runs(state, trades.size(),
            [&] { result = run_engine(start, trades, Pushes::each, room_for(input, length)); });
  expect_result(result, moving_by_prefix_sums(trades, length));
}

/// The time of each push, one reading of the clock included.
std::vector<Clock::duration> time_each_push(const Input& input, std::int64_t length) {
  const Trades trades = trades_of(input);
  std::vector<Clock::duration> times(trades.size());
  Result result;
  Engine<Trade> engine = typed_moving(length)(result, room_for(input, length), SinkOn::feeder);
  auto before = Clock::now();
  for (std::size_t i = 0; i < trades.size(); ++i) {
    engine.push(trades[i]);
    const auto after = Clock::now();
    times[i] = after - std::exchange(before, after);
  }
  engine.stop();
  expect_result(result, moving_by_prefix_sums(trades, length));
  return times;
}

// The engine does the same work for the same push in every run, and the machine interrupts different
// ones. So the least time of each push is the engine's, and `worst_ns` is the greatest of those.
void find_worst_push(benchmark::State& state, const Input& input, std::int64_t length) {
  constexpr int kRuns = 5;
  const auto nanoseconds = [](Clock::duration time) {
    return std::chrono::duration<double, std::nano>(time).count();
  };
  std::vector<Clock::duration> least(input.events, Clock::duration::max());
  Clock::duration worst_seen{};
  while (state.KeepRunning()) {
    for (int run = 0; run < kRuns; ++run) {
      const auto times = time_each_push(input, length);
      worst_seen = std::max(worst_seen, std::ranges::max(times));
      std::ranges::transform(least, times, least.begin(), std::ranges::min);
    }
  }
  std::ranges::sort(least);
  state.counters["median_ns"] = nanoseconds(least[least.size() / 2]);
  state.counters["worst_ns"] = nanoseconds(least.back());
  state.counters["worst_seen_ns"] = nanoseconds(worst_seen);
}

}  // namespace

void add_lengths(const Settings& settings) {
  const Input many = kDense.with(settings);
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    for (const std::int64_t length : {100, 1'000}) {
      add("length/" + std::to_string(length),
          [=](benchmark::State& state) { time_length(state, many, length); });
    }
  }
  const Input few = Input{2'000'000, 4}.with(settings);
  add("worst_push/length_100000", [=](benchmark::State& state) { find_worst_push(state, few, 100'000); });
}

}  // namespace weir::bench
