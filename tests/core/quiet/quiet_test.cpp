// Within its reserve a spinning engine neither allocates nor makes a system call. There is no warm-up:
// the silence begins before the first event.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "core/quiet/detector.hpp"
#include "support/rig.hpp"
#include "weir/weir.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kKeys = 200;

Options spinning(int workers) {
  return {.workers = workers, .wait = Wait::spin, .reserve_keys = 2 * kKeys, .reserve_events = 16384};
}

std::string listen_to(const Pipeline& pipeline, const Options& options, const Hooks& hooks = {}) {
  return test::listen_to([&] {
    std::vector<Tick> ticks = busy_stream(24'000, kKeys);
    for (std::size_t i = 0; i < ticks.size(); i += 4) ticks[i].key = 0;  // One is hot.
    const std::size_t part = ticks.size() / 8;
    Engine<Tick> engine = pipeline(hooks, options);
    Producer<Tick> producer = engine.producer();
    begin_silence();
    for (std::span<const Tick> rest = ticks; !rest.empty(); rest = rest.subspan(4 * part)) {
      for (const Tick& tick : rest.first(part)) engine.push(tick);
      engine.push(rest.subspan(part, part));
      for (const Tick& tick : rest.subspan(2 * part, part)) {
        while (engine.try_push(tick) == Push::full) continue;
      }
      for (const Tick& tick : rest.subspan(3 * part, part)) producer.push(tick);
      engine.poll();
    }
    engine.advance_to(1s);
    engine.drain();
    end_silence(engine.push(Tick{}) == Push::accepted);
  });
}

template <class... Aggregates>
Pipeline with(auto window, Aggregates... aggregates) {
  return [=](const Hooks& /*hooks*/, const Options& options) {
    const auto plain =
        pipeline<Tick>().key_by(&Tick::key).time_by(&Tick::ts).window(window).sink([](auto&) {});
    if constexpr (sizeof...(Aggregates) == 0) {
      return plain.start(options);
    } else {
      return plain.aggregate(aggregates...).start(options);
    }
  };
}

struct Case {
  const char* name;
  Pipeline pipeline;
};

TEST(Quiet, EveryStoreAndOperatorInlineAndOnWorkers) {
  const std::vector<Case> cases{
      {"fold store", with_length_batch(7)},
      {"fold store with timers", with(time_batch(500ns), count_distinct(&Tick::px))},
      {"ring store in laps", with_length(20)},
      {"ring store in laps of several chunks", with_length(1000)},
      {"ring store with one queue for all keys",
       with(time_window(6000ns), sum(&Tick::qty), median(&Tick::px))},
      {"ring store with a timer queue", with_time_window(100)},
      {"ring store with long passes", with_time_window(6000)},
      {"fold store with keys", with(firstunique(&Tick::qty), sum(&Tick::px))},
      {"slot store, sorted", with_sort(10)},
      {"slot store with keys and ties", with(rank(&Tick::qty, 70, &Tick::px, &Tick::qty), max(&Tick::px))},
      {"slot store with timers", with(time_order(&Tick::ts, 6000ns), sum(&Tick::px))},
      {"slot store with times out of order",
       with(timetolive([](const Tick& tick) { return tick.ts + tick.qty * 7919 % 6000; }), sum(&Tick::px))},
      {"linked store, indexed, a row for each event", with(unique(&Tick::qty))},
      {"linked store with timers", with(time_order(&Tick::ts, 300ns))},
      {"tumble", with_tumble(1000)},
      {"cumulate with lateness", with_cumulate(250, 1000, 50)},
      {"hop with lateness", with_hop(250, 1000, 50)},
      {"hop, a row for each event", with(hop(250ns, 500ns))},
      {"session", with_session(100)},
      {"session with lateness", with_session(100, 50)},
      {"sinks on workers", with_length_on_workers(20)},
  };
  for (const Case& one : cases) {
    for (const int workers : {0, 2}) {
      EXPECT_EQ(listen_to(one.pipeline, spinning(workers)), "quiet")
          << one.name << ", " << workers << " workers";
    }
  }
}

TEST(Quiet, ReadingAKey) {
  const auto totals =
      pipeline<Tick>().key_by(&Tick::key).time_by(&Tick::ts).aggregate(sum(&Tick::qty), median(&Tick::px));
  const auto listen_to_reads = [](const auto& steps) {
    return test::listen_to([&] {
      const std::vector<Tick> ticks = busy_stream(4000, kKeys);
      auto engine = steps.local(spinning(0));
      std::size_t found = 0;
      begin_silence();
      for (const Tick& tick : ticks) {
        found += engine.get(tick.key).has_value();
        engine.push(tick);
      }
      end_silence(found > ticks.size() / 2);
    });
  };
  EXPECT_EQ(listen_to_reads(totals.window(time_window(6000ns))), "quiet");
  EXPECT_EQ(listen_to_reads(totals.window(hop(500ns, 4000ns)).lateness(50ns)), "quiet");
}

TEST(Quiet, TheDetectorHearsAnyThread) {
  static std::unique_ptr<int> kept;
  const Hooks allocating{.sink = [](const Bar& /*row*/) { kept = std::make_unique<int>(); }};
  const Hooks calling{.sink = [](const Bar& /*row*/) { getppid(); }};
  for (const int workers : {0, 1}) {
    EXPECT_EQ(listen_to(with_length_on_workers(2), spinning(workers), allocating), "an allocation");
    EXPECT_EQ(listen_to(with_length_on_workers(2), spinning(workers), calling), "a system call");
  }
}

TEST(Quiet, TheDetectorHearsGrowthAndSleep) {
  EXPECT_EQ(listen_to(with_length(20), {.reserve_keys = 1}), "an allocation");
  EXPECT_EQ(listen_to(with_length(20), {.workers = 1, .wait = Wait::sleep, .ring_size = 2}), "a system call");
}

// The child has the engine's memory but not its workers, so any hook that stopped it would hang.
TEST(Guest, AForkedChildCanExitWhileAnEngineRuns) {
  Rig rig(with_length(1), {.workers = 2});
  rig.push({{}});
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) std::exit(3);
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(testing::ExitedWithCode(3)(status));
  EXPECT_EQ(rig.engine.stop().rows, 1U);
}

}  // namespace
}  // namespace weir::test
