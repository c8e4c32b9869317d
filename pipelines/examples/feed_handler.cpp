// A feed handler: one-second bars with VWAP, made on two pinned workers. It records its input, then
// replays the capture on one thread, and gets the same bars.
//
// usage: feed_handler CAPTURE
#include <array>
#include <iostream>
#include <random>
#include <vector>
#include <weir/query.hpp>

using namespace std::chrono_literals;

namespace {

struct Trade {
  std::int64_t ts;  // Nanoseconds since the epoch.
  weir::Symbol sym;
  double px;
  std::int64_t qty;
};

struct Bar {
  weir::Symbol sym;
  std::int64_t start;
  double open, high, low, close, vwap;
  std::int64_t volume;
  bool partial;

  bool operator==(const Bar&) const = default;
};

weir::Engine<Trade> start_bars(std::vector<Bar>& bars, const weir::Options& options) {
  return weir::pipeline<Trade>()
      .key_by(&Trade::sym)
      .time_by(&Trade::ts)
      .lateness(5ms)
      .window(weir::tumble(1s))
      .aggregate(weir::first(&Trade::px), weir::max(&Trade::px), weir::min(&Trade::px),
                 weir::last(&Trade::px), weir::vwap(&Trade::px, &Trade::qty), weir::sum(&Trade::qty))
      .sink([&bars](const auto& row) {
        const auto [open, high, low, close, vwap, volume] = row.values;
        bars.push_back({row.key, row.start, open, high, low, close, vwap, volume, row.partial});
      })
      .start(options);
}

/// Stands in for the exchange: 2.5 seconds of trades, each up to 2 ms out of order, and heartbeats.
void receive_trades(weir::Engine<Trade>& engine) {
  constexpr std::int64_t kOpen = 1'711'377'000'000'000'000;
  const std::array<weir::Symbol, 3> symbols{"ACME", "BOLT", "CRUX"};
  std::array<std::int64_t, 3> cents{5000, 10000, 15000};
  std::mt19937 random(1);
  const auto below = [&](unsigned bound) { return static_cast<std::int64_t>(random() % bound); };

  for (std::int64_t i = 1; i <= 25'000; ++i) {
    const std::int64_t now = kOpen + 2'000'000 + i * 100'000;
    const std::int64_t which = below(3);
    cents[which] += below(3) - 1;
    const Trade trade{now - below(2'000'000), symbols[which], static_cast<double>(cents[which]) / 100,
                      1 + below(500)};
    if (engine.push(trade) == weir::Push::closed) return;  // `stop` will say why.
    if (i % 1000 == 0) engine.advance_to(now);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: feed_handler CAPTURE\n";
    return 2;
  }
  const auto fields = weir::fields<Trade>()
                          .time("ts", &Trade::ts)
                          .add("sym", &Trade::sym)
                          .add("px", &Trade::px)
                          .add("qty", &Trade::qty);

  std::vector<Bar> live;
  weir::Engine<Trade> engine = start_bars(live, {.workers = 2});
  weir::record(engine, fields, argv[1]);
  receive_trades(engine);
  const weir::Report report = engine.stop();

  for (const Bar& bar : live) {
    std::cout << bar.start / 1'000'000'000 << ' ' << bar.sym << " open " << bar.open << " high " << bar.high
              << " low " << bar.low << " close " << bar.close << " vwap " << bar.vwap << " volume "
              << bar.volume << (bar.partial ? " (partial)\n" : "\n");
  }
  std::cout << report.accepted << " trades, " << report.late << " late, " << report.rows << " bars\n";

  std::vector<Bar> replayed;
  engine = start_bars(replayed, {});
  weir::replay(engine, fields, argv[1]);
  const bool same = !live.empty() && replayed == live;
  std::cout << (same ? "The replay gave the same bars.\n" : "The replay differs.\n");
  return same ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "feed_handler: " << error.what() << '\n';
  return 1;
}
