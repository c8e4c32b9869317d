// `moving` with longer windows: the cost of an event, and of the worst one.
#include <unordered_map>
#include <vector>

#include "workloads/workload.hpp"
#include "worst_push.hpp"

namespace weir::bench {
namespace {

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
  add("worst_push/length_100000", [=](benchmark::State& state) {
    constexpr std::int64_t kLong = 100'000;
    const Trades trades = trades_of(few);
    find_worst_push(state, typed_moving(kLong), trades, room_for(few, kLong),
                    moving_by_prefix_sums(trades, kLong));
  });
}

}  // namespace weir::bench
