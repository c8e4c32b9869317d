#include <gtest/gtest.h>

#include <variant>

#include "core/quiet/detector.hpp"
#include "support/rig.hpp"
#include "weir/weir.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using Key = decltype(Tick::key);

struct Mark {
  std::int64_t ts;
  Key key;
};

Engine<std::variant<Tick, Mark>> start_every_step(int workers) {
  const auto ticks = pipeline<Tick>().key_by(&Tick::key).time_by(&Tick::ts);
  const auto bars_of_bars = ticks.with_latest<Mark>(&Mark::key, &Mark::ts)
                                .window(tumble(250ns))
                                .aggregate(count())
                                .then([](const auto& row) { return row.key; })
                                .key_by(std::identity{})
                                .window(tumble(1000ns))
                                .aggregate(count());
  const auto silences = ticks
                            .process<int, Key>([](int& /*state*/, const Tick& tick, auto& out) {
                              out.push(tick.key);
                              out.wake_at(tick.ts / 100 * 100 + 200);
                            })
                            .on_timer([](int& /*state*/, auto& out) {
                              out.push({});
                              out.forget();
                            })
                            .key_by(std::identity{})
                            .window(tumble(100ns))
                            .aggregate(count());
  const auto ignore = [](const auto& /*row*/) {};
  return fan_out(bars_of_bars.sink(ignore), silences.sink(ignore))
      .start({.workers = workers, .wait = Wait::spin, .reserve_keys = 400});
}

TEST(Quiet, EveryStepThatMakesStages) {
  for (const int workers : {0, 2}) {
    const auto run = [&] {
      const std::vector<Tick> ticks = busy_stream(12'000, 200);
      auto engine = start_every_step(workers);
      begin_silence();
      for (const Tick& tick : ticks) {
        engine.push(Mark{tick.ts, tick.key});
        engine.push(tick);
      }
      engine.advance_to(1s);
      engine.drain();
      end_silence(engine.push(Tick{}) == Push::accepted);
    };
    EXPECT_EQ(test::listen_to(run), "quiet") << workers << " workers";
  }
}

}  // namespace
}  // namespace weir::test
