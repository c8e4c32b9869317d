// Typed pipelines with `then`, `with_latest` and `fan_out`, one push for each event.
#include <desk.hpp>
#include <unordered_set>
#include <variant>

#include "typed.hpp"

namespace weir::bench {
namespace {

using namespace std::chrono_literals;

auto bars_of(std::chrono::seconds size) {
  return by_symbol_and_time()
      .window(tumble(size))
      .aggregate(sum(&Trade::qty), first(&Trade::px), max(&Trade::px), min(&Trade::px), last(&Trade::px),
                 count());
}

struct Bar {
  std::uint32_t sym;
  std::int64_t volume;
  double open, high, low, close;
  std::int64_t trades;
};

/// The rows of `bars`, each with the average of its symbol's last 20 closes.
Result bars_then_average(Trades trades, const Options& options) {
  Result result;
  Engine<Trade> engine = bars_of(1s)
                             .then([](const auto& row) {
                               const auto [volume, open, high, low, close, count] = row.values;
                               weir_floor::keep(open + high + low + static_cast<double>(count));
                               return Bar{row.key, volume, open, high, low, close, count};
                             })
                             .key_by(&Bar::sym)
                             .window(length(20))
                             .aggregate(last(&Bar::volume), avg(&Bar::close))
                             .sink(KeepColumns{&result})
                             .start(options);
  feed(engine, trades, Pushes::each);
  engine.stop();
  return result;
}

struct Quote {
  std::int64_t ts;
  std::uint32_t sym;
  double px;
  std::int64_t qty;
};

[[gnu::noinline]] void feed_sides(Engine<std::variant<Trade, Quote>>& engine, Trades events) {
  for (const Trade& event : events) {
    if (weir_floor::is_quote(event)) {
      engine.push(Quote{event.ts, event.sym, event.px, event.qty});
    } else {
      engine.push(event);
    }
  }
}

Result trades_with_latest(Trades events, const Options& options) {
  Result result;
  auto engine = by_symbol_and_time()
                    .with_latest<Quote>(&Quote::sym, &Quote::ts)
                    .sink([&](const Joined<Trade, Quote>& pair) {
                      const auto& [trade, quote] = pair;
                      if (quote) result.emit(quote->qty, trade.sym, trade.ts, trade.px - quote->px);
                    })
                    .start(options);
  feed_sides(engine, events);
  engine.stop();
  return result;
}

/// Gives `use` bars of a second, bars of a minute, and the VWAP of ten seconds for each second.
Result three_windows(auto use) {
  Result result;
  const KeepColumns sink{&result};
  use(bars_of(1s).sink(sink), bars_of(60s).sink(sink),
      by_symbol_and_time()
          .window(hop(1s, 10s))
          .aggregate(sum(&Trade::qty), vwap(&Trade::px, &Trade::qty))
          .sink(sink));
  return result;
}

Result in_one_engine(Trades trades, const Options& options) {
  return three_windows([&](const auto&... pipelines) {
    Engine<Trade> engine = fan_out(pipelines...).start(options);
    feed(engine, trades, Pushes::each);
  });
}

[[gnu::noinline]] void feed_each(std::array<Engine<Trade>, 3>& engines, Trades trades) {
  for (const Trade& trade : trades) {
    for (Engine<Trade>& engine : engines) engine.push(trade);
  }
}

Result in_three_engines(Trades trades, const Options& options) {
  return three_windows([&](const auto&... pipelines) {
    std::array engines{pipelines.start(options)...};
    feed_each(engines, trades);
  });
}

/// A trade is in one bar of each size, and in ten windows of the VWAP.
Result three_by_hand(Trades trades, std::size_t /*keys*/) {
  std::array<std::unordered_set<std::int64_t>, 3> windows;
  Result result;
  for (const Trade& trade : trades) {
    result.checksum += 12 * trade.qty;
    const auto add = [&](int kind, std::int64_t window) {
      return windows[kind].insert(window << 32 | trade.sym).second;
    };
    if (!add(0, trade.ts / kSecond)) continue;
    add(1, trade.ts / (60 * kSecond));
    for (std::int64_t ahead = 0; ahead < 10; ++ahead) add(2, trade.ts / kSecond + ahead);
  }
  for (const auto& some : windows) result.rows += some.size();
  return result;
}

using ByHand = Result (*)(Trades, std::size_t);

Turn turn_of(const std::string& name, const Input& input, ByHand by_hand, auto run) {
  return {"staged/" + name, [=](benchmark::State& state) {
            const Trades trades = trades_of(input);
            const Options options{.reserve_keys = input.keys, .reserve_events = 20 * input.keys};
            Result result;
            time_runs(state, trades.size(), [&] { result = run(trades, options); });
            expect_result(result, by_hand(trades, input.keys));
          }};
}

Turn floor_of(const std::string& name, const Input& input, ByHand floor) {
  return turn_of(name, input, floor,
                 [=](Trades trades, const Options&) { return floor(trades, input.keys); });
}

}  // namespace

void add_staged(const Settings& settings) {
  const Input dense = kDense.with(settings);
  const Input sides = Input{kDesk.events, kDesk.keys, true, true}.with(settings);
  add_in_turns(settings, {floor_of("bars_floor", dense, weir_floor::bars),
                          turn_of("then", dense, weir_floor::bars, bars_then_average),
                          floor_of("spread_floor", sides, weir_floor::spread),
                          turn_of("with_latest", sides, weir_floor::spread, trades_with_latest),
                          turn_of("three_engines", dense, three_by_hand, in_three_engines),
                          turn_of("fan_out", dense, three_by_hand, in_one_engine)});
}

}  // namespace weir::bench
