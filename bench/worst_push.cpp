// The longest that one push keeps its caller, for each kind of store.
#include "worst_push.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "checked/checked_query.hpp"

namespace weir::bench {
namespace {

struct TimedPush {
  std::chrono::nanoseconds time = std::chrono::nanoseconds::max();  ///< With one reading of the clock.
  std::uint64_t rows = 0;
};

std::vector<TimedPush> time_each_push(const Start& start, Trades trades, const Options& options,
                                      const Result& expected) {
  std::vector<TimedPush> pushes(trades.size());
  Results results;
  Engine<Trade> engine = start(results, options, SinkOn::feeder);
  auto before = std::chrono::steady_clock::now();
  for (std::size_t i = 0; i < trades.size(); ++i) {
    const std::uint64_t rows = results.total().rows;
    engine.push(trades[i]);
    const auto after = std::chrono::steady_clock::now();
    pushes[i] = {after - std::exchange(before, after), results.total().rows - rows};
  }
  engine.stop();
  expect_result(results.total(), expected);
  return pushes;
}

void add_worst_push(const std::string& name, const Input& input, const CheckedQuery& query,
                    const Options& options) {
  add("worst_push/" + name, [=](benchmark::State& state) {
    const Trades trades = trades_of(input);
    find_worst_push(state, query.start, trades, options, reference::rows_of(query.model, trades));
  });
}

/// With one key, each window has 200,000 values. There are only 10,000 prices, which would flatter a store
/// that counts equal values, so here the price is the trade's whole amount.
void find_worst_percentile_close(benchmark::State& state, const Input& input) {
  const Trades given = trades_of(input);
  std::vector<Trade> trades(given.begin(), given.end());
  for (Trade& trade : trades) trade.px *= static_cast<double>(trade.qty);
  const CheckedQuery query =
      percentiles_over("TUMBLE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '2' SECOND)", {0.99},
                       reference::tumbling_percentiles(2 * kSecond, {0.99}), {.in_all = 200'001});
  find_worst_push(state, query.start, trades, query.held.reserve_for(input),
                  reference::rows_of(query.model, trades));
}

}  // namespace

// The engine does the same work for the same push in every run, and the machine interrupts different
// ones. So the least time of each push is the engine's, and `worst_ns` is the greatest of those.
void find_worst_push(benchmark::State& state, const Start& start, Trades trades, const Options& options,
                     const Result& expected) {
  constexpr int kRuns = 5;
  std::vector<TimedPush> least(trades.size());
  std::chrono::nanoseconds worst_seen{};
  while (state.KeepRunning()) {
    for (int run = 0; run < kRuns; ++run) {
      const auto pushes = time_each_push(start, trades, options, expected);
      for (std::size_t i = 0; i < pushes.size(); ++i) {
        worst_seen = std::max(worst_seen, pushes[i].time);
        least[i] = {std::min(least[i].time, pushes[i].time), pushes[i].rows};
      }
    }
  }
  std::ranges::sort(least, std::greater{}, &TimedPush::time);
  // A push that closes many windows may be slow by right, and would hide a stall in one that owes little.
  const auto quiet = std::ranges::find_if(least, [](const TimedPush& push) { return push.rows <= 1; });
  state.counters["median_ns"] = static_cast<double>(least[least.size() / 2].time.count());
  state.counters["worst_ns"] = static_cast<double>(least.front().time.count());
  state.counters["worst_rows"] = static_cast<double>(least.front().rows);
  state.counters["worst_quiet_ns"] = quiet == least.end() ? 0 : static_cast<double>(quiet->time.count());
  state.counters["worst_seen_ns"] = static_cast<double>(worst_seen.count());
}

void add_worst_pushes(const Settings& settings) {
  namespace model = reference;
  const auto add_reserved = [&settings](const std::string& name, const Input& standard,
                                        const CheckedQuery& query) {
    const Input input = standard.with(settings);
    add_worst_push(name, input, query, query.held.reserve_for(input));
  };
  // Stores that keep only totals get many keys. Those that keep events get few, so that each window is long.
  constexpr Input kManyKeys{1'000'000, 1'000};
  constexpr Input kFewKeys{1'000'000, 4};
  constexpr Input kFewKeysBriefly{300'000, 4};
  constexpr model::KeyOf kPrice = [](const Trade& trade) { return std::bit_cast<std::int64_t>(trade.px); };

  add_reserved("fold", kManyKeys, totals_over("time_batch(1 sec)", model::time_batch(kSecond)));
  add_reserved("ring_laps", kFewKeys,
               totals_over("length(100000)", model::length(100'000), {.for_each_key = 100'001}));
  add_reserved("ring_timers", kFewKeys, totals_over("time(1 sec)", model::time(kSecond), kOneSecond));
  add_reserved("grid", kManyKeys,
               totals_over("HOP(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '5' SECOND)",
                           model::hop(kSecond, 5 * kSecond)));
  add_reserved("session", kManyKeys,
               totals_over("SESSION(TABLE Trade PARTITION BY sym, DESCRIPTOR(ts), INTERVAL '0.05' SECOND)",
                           model::session(50 * kMillisecond)));
  add_reserved("unique", kFewKeysBriefly,
               totals_over("unique(px)", model::unique(kPrice), {.for_each_key = 10'001}));
  add_reserved("sort", kFewKeysBriefly,
               totals_over("sort(10000, px desc)", model::sort(10'000), {.for_each_key = 10'001}));
  add_reserved("composition", kFewKeysBriefly,
               totals_over("length(25000)#time(1 sec)", model::length_and_time(25'000, kSecond),
                           {.for_each_key = 25'001}));
  add("worst_push/percentile_close", [input = Input{600'000, 1}.with(settings)](benchmark::State& state) {
    find_worst_percentile_close(state, input);
  });
  // These draws give 1.06M different keys, which is past 2^20 too.
  add_worst_push("growing_keys", Input{1'500'000, 2'000'000}.with(settings),
                 totals_over("keepall", model::keepall()), Options{});
}

}  // namespace weir::bench
