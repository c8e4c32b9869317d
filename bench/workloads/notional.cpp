// A text key, a filter and a product. Its events are not trades, so it is no `Workload`.
#include <desk.hpp>

#include "query.hpp"

namespace weir::bench {
namespace {

/// The floor's print, with its key in the type that a host would choose.
struct Print {
  std::int64_t ts;
  Symbol isin;
  double px;
  std::int64_t qty;
};

constexpr std::string_view kNotionalQuery =
    "SELECT SUM(qty), isin, window_end, COUNT(*), SUM(px * qty) "
    "FROM TABLE(TUMBLE(TABLE Print, DESCRIPTOR(ts), INTERVAL '1' SECOND)) "
    "WHERE qty >= 100 AND px < 190 GROUP BY isin, window_start, window_end";

/// Valid until it is called with another input.
std::span<const weir_floor::Print> prints_of(const Input& input) {
  static Input made{};
  static std::vector<weir_floor::Print> prints;
  if (std::exchange(made, input) != input) prints = weir_floor::with_isins(trades_of(input));
  return prints;
}

Result expected_notional(const Input& input) {
  return input == kDesk ? Result{20'000, 897'819'950} : weir_floor::notional(prints_of(input), input.keys);
}

void time_notional_floor(benchmark::State& state, const Input& input) {
  const auto prints = prints_of(input);
  Result result;
  time_runs(state, prints.size(), [&] { result = weir_floor::notional(prints, input.keys); });
  expect_result(result, expected_notional(input));
}

void time_notional_query(benchmark::State& state, const Input& input, Pushes pushes) {
  std::vector<Print> prints;
  prints.reserve(input.events);
  for (const auto& print : prints_of(input))
    prints.push_back({print.ts, print.isin.data(), print.px, print.qty});
  const auto columns = fields<Print>()
                           .time("ts", &Print::ts)
                           .add("isin", &Print::isin)
                           .add("px", &Print::px)
                           .add("qty", &Print::qty);
  Result result;
  time_runs(state, prints.size(), [&] {
    result = {};
    Engine<Print> engine =
        query(kNotionalQuery, columns)
            .sink(ReadColumns<std::string_view, std::int64_t, std::int64_t, double>{&result})
            .start({.reserve_keys = input.keys, .reserve_events = 0});
    feed<Print>(engine, prints, pushes);
    engine.stop();
  });
  expect_result(result, expected_notional(input));
}

}  // namespace

void add_notional(const Settings& settings) {
  const Input input = kDesk.with(settings);
  add_in_turns(
      settings,
      {{"query/notional", [=](benchmark::State& state) { time_notional_query(state, input, Pushes::span); }},
       {"floor/notional", [=](benchmark::State& state) { time_notional_floor(state, input); }},
       {"query_push/notional",
        [=](benchmark::State& state) { time_notional_query(state, input, Pushes::each); }}});
}

}  // namespace weir::bench
