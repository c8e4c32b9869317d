// The main job as a host would write it.
#include "job.hpp"

#include <iostream>
#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

struct Trade {
  std::int64_t ts;
  std::uint32_t sym;
  double px;
  std::int64_t qty;
};

weir::Engine<Trade> start_bars(int workers) {
  return weir::pipeline<Trade>()
      .key_by(&Trade::sym)
      .time_by(&Trade::ts)
      .window(weir::tumble(1s))
      .aggregate(weir::max(&Trade::px), weir::sum(&Trade::qty))
      .sink([](const auto& row) {
        const auto [high, volume] = row.values;
        std::cout << row.key << ' ' << high << ' ' << volume << '\n';
      })
      .start({.workers = workers});
}

}  // namespace

void print_bars() {
  weir::Engine<Trade> engine = start_bars(2);
  for (std::uint32_t i = 0; i < 8; ++i) engine.push({std::int64_t{i} * 250'000'000, i % 2, 100.0 + i, 10});
  engine.stop();
}

void hold_keys(unsigned keys, int workers, void (*at_peak)()) {
  weir::Engine<Trade> engine = start_bars(workers);
  for (std::uint32_t sym = 0; sym < keys; ++sym) engine.push({0, sym, 100.0, 10});
  engine.drain();
  at_peak();
  engine.stop(weir::Incomplete::discard);
}
