#include <gtest/gtest.h>

#include <algorithm>

#include "support/message_of.hpp"
#include "support/rig.hpp"

namespace weir::test {
namespace {

TEST(State, KeysAreFreedOnceTheirWindowsAreEmpty) {
  for (const Pipeline& pipeline : {with_time_window(100), with_tumble(100), with_cumulate(20, 100, 10),
                                   with_hop(50, 100, 10), with_session(100), with_length_batch(1)}) {
    const Hooks hooks;
    Engine<Tick> engine = pipeline(hooks, {.reserve_keys = 256, .reserve_events = 512});
    for (std::int64_t order = 0; order < 50'000; ++order)
      engine.push({order, static_cast<std::uint64_t>(order)});
    EXPECT_EQ(engine.report().grown, 0U);
    engine.advance_to(60'000);
    EXPECT_EQ(engine.report().workers.at(0).keys, 0U);
  }
}

TEST(State, KeysInStridesLoadWorkersEvenly) {
  for (const std::uint64_t stride : {std::uint64_t{1}, std::uint64_t{1024}, std::uint64_t{1} << 40U}) {
    Rig rig(with_length_batch(2), {.workers = 4});
    for (std::uint64_t i = 0; i < 4000; ++i) rig.engine.push({0, i * stride});
    rig.engine.drain();
    for (const WorkerReport& worker : rig.engine.report().workers) {
      EXPECT_NEAR(static_cast<double>(worker.keys), 1000, 150) << "stride " << stride;
    }
  }
}

// A look at every key on every tick would be 10^11 looks.
TEST(State, ATickCostsNothingForKeysThatAreNotDue) {
  constexpr std::int64_t kIdle = 200'000;
  constexpr std::int64_t kTicks = 500'000;
  for (const Pipeline& pipeline :
       {with_time_window(2 * kTicks), with_tumble(2 * kTicks), with_session(2 * kTicks)}) {
    const Hooks hooks;
    Engine<Tick> engine = pipeline(hooks, {});
    for (std::uint64_t key = 0; key < kIdle; ++key) engine.push({0, key});
    for (std::int64_t now = 0; now < kTicks; ++now) {
      engine.advance_to(now);
      if (now % 16 == 0) engine.push({now, 0});
    }
    engine.advance_to(4 * kTicks);
    const Report report = engine.stop(Incomplete::discard);
    EXPECT_GE(report.rows, kIdle);
    EXPECT_EQ(report.discarded, 0U);
  }
}

TEST(State, GrowthPastTheReserveIsCountedAndChangesNoRow) {
  const std::vector<Tick> ticks = busy_stream(4000, 500);
  for (const Pipeline& pipeline : ordered_pipelines()) {
    Rig rig(pipeline, {.reserve_keys = 0, .reserve_events = 0});
    rig.push(ticks);
    EXPECT_GT(rig.engine.stop().grown, 0U);
    EXPECT_TRUE(rig.rows == rows_of(pipeline, ticks));
  }
}

// Inline there are enough keys for events to wait in line for the cache, and on each worker there are not.
TEST(State, ManyKeysGiveTheRowsThatFewDo) {
  const std::vector<Tick> ticks = busy_stream(60'000, 30'000);
  for (const Pipeline& pipeline : {with_cumulate(15'000, 90'000, 20), with_hop(15'000, 45'000, 20)}) {
    Rig alone(pipeline);
    alone.push(ticks);
    EXPECT_GT(alone.engine.report().workers[0].keys, 16'384U);
    alone.engine.stop();
    EXPECT_TRUE(alone.rows == rows_of(pipeline, ticks, {.workers = 2}));
  }
}

TEST(State, PassingTheMemoryLimitNamesTheWindowAndLosesNoEventSilently) {
  constexpr std::size_t kLimit = 1 << 20;
  for (const int workers : {0, 2}) {
    Rig rig(with_length_batch(2), {.workers = workers, .memory_limit = kLimit});
    rig.push({{0, 0}, {0, 0}});
    std::uint64_t accepted = 2;
    while (rig.engine.push({0, accepted}) == Push::accepted) ++accepted;
    EXPECT_EQ(message_of<std::runtime_error>([&] { rig.engine.stop(); }),
              "the window length_batch needs more than the memory limit of 1048576 bytes");

    const Report report = rig.engine.report();
    EXPECT_EQ(report.accepted, accepted);
    EXPECT_EQ(report.rows, 1U);
    EXPECT_EQ(report.discarded, accepted - 2);
    std::uint64_t bytes = 0;
    for (const WorkerReport& worker : report.workers) bytes += worker.bytes;
    EXPECT_LE(bytes, kLimit);
    EXPECT_GT(bytes, kLimit / 4);
  }
}

TEST(State, ALimitWithNoRoomForOneEventFailsAtTheFirst) {
  for (const int workers : {0, 2}) {
    Rig rig(with_length(2), {.workers = workers, .memory_limit = 1});
    rig.push({{}});
    EXPECT_THROW(rig.engine.stop(), std::runtime_error);
    EXPECT_EQ(rig.engine.report().discarded, 1U);
  }
}

}  // namespace
}  // namespace weir::test
