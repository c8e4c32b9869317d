// Aggregates that keep their values, over one window that takes the whole input: a database's home ground.
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "checked/checked_query.hpp"
#include "query.hpp"

namespace weir::bench {
namespace {

/// bench/ratios gives DuckDB the same two columns.
struct Fill {
  std::int64_t ts;
  Symbol isin;
  double amount;
};

using Fills = std::vector<Fill>;
using Answer = std::vector<double>;

Fills fills_of(Trades trades, std::size_t most_isins) {
  Fills fills;
  fills.reserve(trades.size());
  for (const Trade& trade : trades) {
    std::array<char, 32> isin{};
    std::snprintf(isin.data(), isin.size(), "US%010zu", trade.sym % most_isins);
    fills.push_back({trade.ts, isin.data(), trade.px * static_cast<double>(trade.qty)});
  }
  return fills;
}

/// Times `items`, whose columns are all of the type `Column`, and reports them as `answer_0` and so on.
template <class Column>
Answer time_long_window(benchmark::State& state, const Fills& fills, const std::string& items,
                        std::size_t values) {
  const std::string text =
      "SELECT " + items +
      " FROM TABLE(TUMBLE(TABLE Fill, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end";
  const auto columns =
      fields<Fill>().time("ts", &Fill::ts).add("isin", &Fill::isin).add("amount", &Fill::amount);
  Answer answer;
  const auto sink = [&answer](const QueryRow& row) {
    for (std::size_t i = 0; i < row.columns(); ++i) answer.push_back(static_cast<double>(row.get<Column>(i)));
  };
  time_runs(state, fills.size(), [&] {
    answer.clear();
    Engine<Fill> engine =
        query(text, columns).sink(sink).start({.reserve_keys = 1, .reserve_events = values});
    feed<Fill>(engine, fills, Pushes::span);
    engine.stop();
  });
  for (std::size_t i = 0; i < answer.size(); ++i) state.counters["answer_" + std::to_string(i)] = answer[i];
  return answer;
}

void expect_answer(const Answer& actual, const Answer& expected) {
  const auto near = [](double a, double b) { return std::abs(a - b) <= 1e-12 * std::abs(b); };
  if (!std::ranges::equal(actual, expected, near))
    throw std::runtime_error("the answer is not the reference's");
}

void time_distinct(benchmark::State& state, const Input& input, std::size_t most_isins) {
  const Trades trades = trades_of(input);
  const Answer answer =
      time_long_window<std::int64_t>(state, fills_of(trades, most_isins), "COUNT(DISTINCT isin)", most_isins);
  std::vector<bool> seen(most_isins);
  for (const Trade& trade : trades) seen[trade.sym % most_isins] = true;
  expect_answer(answer, {static_cast<double>(std::count(seen.begin(), seen.end(), true))});
}

void time_long_percentiles(benchmark::State& state, const Input& input,
                           const std::vector<double>& fractions) {
  const Fills fills = fills_of(trades_of(input), input.keys);
  const Answer answer =
      time_long_window<double>(state, fills, percentile_items("amount", fractions), fills.size());
  std::vector<double> sorted(fills.size());
  std::ranges::transform(fills, sorted.begin(), &Fill::amount);
  std::ranges::sort(sorted);
  Answer expected;
  for (const double fraction : fractions) expected.push_back(reference::percentile_of(sorted, fraction));
  expect_answer(answer, expected);
}

}  // namespace

void add_long_window(const Settings& settings) {
  const Input input = kSparse.with(settings);
  add_in_turns(settings, {{"long_window/distinct_few",
                           [=](benchmark::State& state) { time_distinct(state, input, 1'000); }},
                          {"long_window/distinct_many",
                           [=](benchmark::State& state) { time_distinct(state, input, input.keys); }},
                          {"long_window/percentiles_1",
                           [=](benchmark::State& state) { time_long_percentiles(state, input, {0.99}); }},
                          {"long_window/percentiles_4", [=](benchmark::State& state) {
                             time_long_percentiles(state, input, {0.5, 0.9, 0.99, 0.999});
                           }}});
}

}  // namespace weir::bench
