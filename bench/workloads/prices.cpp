// `bars` with each type of price. The events differ in nothing else.
#include <cmath>
#include <map>
#include <weir/query.hpp>

#include "host.hpp"

namespace weir::bench {
namespace {

using Cents = Decimal<2>;

template <class Price>
struct Priced {
  std::int64_t ts;
  std::uint32_t sym;
  Price px;
  std::int64_t qty;
};

std::int64_t cents_of(double px) { return std::llround(px * 100); }

/// Adds up every bar's four prices, in their own type.
struct PriceTotals {
  void add(double px) { reals += px; }
  void add(Cents px) { result.checksum += px.units; }
  void add_bar(std::int64_t volume, std::int64_t count, auto... prices) {
    result.emit(volume + count);
    (add(prices), ...);
  }
  [[nodiscard]] Result total() const { return {result.rows, result.checksum + cents_of(reals)}; }

  Result result;
  double reals = 0;
};

Result bars_by_hand(Trades trades) {
  std::map<std::pair<std::int64_t, std::uint32_t>, std::array<double, 4>> bars;
  Result result;
  for (const Trade& trade : trades) {
    const double px = trade.px;
    auto& bar = bars.try_emplace({trade.ts / kSecond, trade.sym}, std::array{px, px, px, px}).first->second;
    bar = {bar[0], std::max(bar[1], px), std::min(bar[2], px), px};
    result.checksum += trade.qty + 1;
  }
  for (const auto& [key, bar] : bars) result.emit(cents_of(bar[0] + bar[1] + bar[2] + bar[3]));
  return result;
}

template <class Price>
Engine<Priced<Price>> typed_bars(PriceTotals& totals) {
  using Event = Priced<Price>;
  return pipeline<Event>()
      .key_by(&Event::sym)
      .time_by(&Event::ts)
      .window(tumble(std::chrono::seconds(1)))
      .aggregate(sum(&Event::qty), count(), first(&Event::px), max(&Event::px), min(&Event::px),
                 last(&Event::px))
      .sink([&](const auto& row) {
        std::apply([&](auto... values) { totals.add_bar(values...); }, row.values);
      })
      .start();
}

template <class Price>
Engine<Priced<Price>> query_bars(PriceTotals& totals) {
  using Event = Priced<Price>;
  return query(
             "SELECT SUM(qty), COUNT(*), FIRST_VALUE(px), MAX(px), MIN(px), LAST_VALUE(px), sym, window_end "
             "FROM TUMBLE(TABLE Trade, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY sym, window_start, "
             "window_end",
             fields<Event>()
                 .time("ts", &Event::ts)
                 .add("sym", &Event::sym)
                 .add("px", &Event::px)
                 .add("qty", &Event::qty))
      .sink([&](const QueryRow& row) {
        totals.add_bar(row.get<std::int64_t>(0), row.get<std::int64_t>(1), row.get<Price>(2),
                       row.get<Price>(3), row.get<Price>(4), row.get<Price>(5));
      })
      .start();
}

template <class Price>
Turn priced_turn(const std::string& name, const Input& input, Engine<Priced<Price>> (*start)(PriceTotals&),
                 Pushes pushes) {
  return {"prices/" + name, [=](benchmark::State& state) {
            const Trades trades = trades_of(input);
            std::vector<Priced<Price>> events;
            events.reserve(trades.size());
            for (const auto [ts, sym, px, qty] : trades) {
              if constexpr (std::is_same_v<Price, Cents>) {
                events.push_back({ts, sym, {cents_of(px)}, qty});
              } else {
                events.push_back({ts, sym, px, qty});
              }
            }
            PriceTotals totals;
            time_runs(state, events.size(), [&] {
              Engine<Priced<Price>> engine = start(totals = {});
              feed<Priced<Price>>(engine, events, pushes);
              engine.stop();
            });
            expect_result(totals.total(), bars_by_hand(trades));
          }};
}

}  // namespace

void add_prices(const Settings& settings) {
  const Input input = kDense.with(settings);
  add_in_turns(settings, {priced_turn("typed_double", input, typed_bars<double>, Pushes::each),
                          priced_turn("typed_decimal", input, typed_bars<Cents>, Pushes::each),
                          priced_turn("query_double", input, query_bars<double>, Pushes::span),
                          priced_turn("query_decimal", input, query_bars<Cents>, Pushes::span),
                          priced_turn("query_push_double", input, query_bars<double>, Pushes::each),
                          priced_turn("query_push_decimal", input, query_bars<Cents>, Pushes::each)});
}

}  // namespace weir::bench
