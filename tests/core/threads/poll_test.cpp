// Bounds on a poll, sleeping in one, and producers under the system clock. A lost wake-up shows as a hang.
#include <gtest/gtest.h>

#include <ctime>
#include <thread>

#include "core/threads/confined.hpp"
#include "support/rig.hpp"
#include "weir/weir.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

class Polls : public testing::TestWithParam<int> {
 protected:
  const Options options_{.workers = GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Workers, Polls, testing::Values(0, 2));

/// Notes the time at which each event comes, and that at which it leaves.
Engine<Tick> on_system_clock(std::chrono::nanoseconds span, std::vector<std::int64_t>& times,
                             const Options& options) {
  return pipeline<Tick>()
      .key_by(&Tick::key)
      .window(time_window(span))
      .aggregate(count())
      .sink([&times](const auto& row) { times.push_back(row.time); })
      .start(options);
}

/// Each of `keys` is owed a row once the clock reaches 10.
void open_windows(Rig& rig, std::uint64_t keys) {
  for (std::uint64_t key = 0; key < keys; ++key) rig.engine.push({0, key});
  rig.engine.drain();
}

std::chrono::nanoseconds cpu_time_of_this_thread() {
  timespec spent{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
  return std::chrono::seconds(spent.tv_sec) + std::chrono::nanoseconds(spent.tv_nsec);
}

TEST(Bounds, ATryDeliversAFewRowsAndLosesNone) {
  Rig rig(with_tumble(10), {.workers = 2});
  open_windows(rig, 1000);
  while (rig.rows.size() < 1000) {
    const std::size_t before = rig.rows.size();
    ASSERT_NE(rig.engine.try_push({10}), Push::closed);
    ASSERT_LE(rig.rows.size() - before, 16U);
    if (rig.rows.empty()) std::this_thread::sleep_for(5ms);  // For the rows to pile up.
  }
  for (std::uint64_t key = 0; key < 1000; ++key) ASSERT_EQ(rig.rows[key].key, key);
}

TEST(Bounds, APollKeepsToItsOwnEvenWhenTheRingsAreFull) {
  for (const std::size_t ring_size : {8U, 4096U}) {
    Rig rig(with_tumble(10), {.workers = 2, .ring_size = ring_size});
    open_windows(rig, 300);
    Producer<Tick> producer = rig.engine.producer();
    for (int i = 0; i < 200; ++i) producer.push({10});
    for (Report before = rig.engine.report(); before.rows < 300 || before.accepted < 500;) {
      ASSERT_TRUE(rig.engine.poll(1h, 5));
      const Report after = rig.engine.report();
      ASSERT_LE(after.rows - before.rows, 5U);
      ASSERT_LE(after.accepted - before.accepted, 5U);
      before = after;
    }
    EXPECT_FALSE(rig.engine.poll(5));
    EXPECT_EQ(rig.engine.stop().rows, 301U);
  }
}

TEST(Bounds, TheyLastForOneCall) {
  Rig rig(with_tumble(10), {.workers = 2});
  open_windows(rig, 300);
  rig.engine.try_push({10});
  rig.engine.poll(1);
  rig.engine.drain();
  EXPECT_EQ(rig.rows.size(), 300U);
}

TEST_P(Polls, WithNoWorkItSleepsForTheWholeTimeout) {
  Rig rig(with_tumble(10), options_);
  open_windows(rig, 1);  // A timer, but not on the system clock.
  const Producer<Tick> idle = rig.engine.producer();
  const auto began = std::chrono::steady_clock::now();
  const auto spent = cpu_time_of_this_thread();
  EXPECT_FALSE(rig.engine.poll(100ms));
  EXPECT_GE(std::chrono::steady_clock::now() - began, 100ms);
  EXPECT_LT(cpu_time_of_this_thread() - spent, 20ms);
  EXPECT_FALSE(rig.engine.poll(0s));
  EXPECT_FALSE(rig.engine.poll(-1s));
}

TEST_P(Polls, EachEventAndEachRowWakesTheOwner) {
  constexpr std::size_t kEvents = 200;
  for (const std::size_t cpus : {1U, 2U}) {
    const Confined confined(cpus);
    Rig rig(with_length(1), options_);
    std::atomic<std::size_t> rows = 0;
    rig.before_row = [&](const Bar& /*row*/) {
      ++rows;
      rows.notify_one();
    };
    const std::jthread thread([&] {
      std::this_thread::sleep_for(5ms);  // The first handle is made while the owner sleeps.
      Producer<Tick> producer = rig.engine.producer();
      for (std::size_t sent = 0; sent < kEvents; rows.wait(sent++)) {
        std::this_thread::sleep_for(std::chrono::microseconds(sent % 8 * 20));
        producer.push({0, sent});
      }
    });
    while (rows < kEvents) ASSERT_TRUE(rig.engine.poll(std::chrono::hours::max()));
  }
}

TEST_P(Polls, ATimerOnTheSystemClockWakesTheOwner) {
  for (const Wait wait : {Wait::sleep, Wait::spin}) {
    std::vector<std::int64_t> times;
    Engine<Tick> engine = on_system_clock(20ms, times, {.workers = GetParam(), .wait = wait});
    engine.push(Tick{});
    while (times.size() < 2) ASSERT_TRUE(engine.poll(1h));
    EXPECT_EQ(times[1] - times[0], 20'000'000);
  }
}

TEST_P(Polls, AFailureEndsTheSleep) {
  Rig rig(with_length(2), options_);
  rig.engine.push({.qty = INT64_MAX});
  rig.engine.drain();
  EXPECT_FALSE(rig.engine.poll(1ms));
  rig.engine.push({.qty = 1});
  EXPECT_FALSE(rig.engine.poll(1h));
  EXPECT_TRUE(rig.engine.error());
  EXPECT_FALSE(Engine<Tick>().poll(1h));
}

TEST_P(Polls, ProducersEventsHaveTheTimeOfTheirPush) {
  constexpr std::size_t kEvents = 10;
  for (const std::size_t most : {std::size_t{3}, SIZE_MAX}) {
    std::vector<std::int64_t> times;
    Engine<Tick> engine = on_system_clock(1h, times, options_);
    std::array producers{engine.producer(), engine.producer()};
    std::vector<std::int64_t> edges{detail::system_time()};
    for (std::size_t i = 0; i < kEvents; ++i) {
      producers[i % 3 % 2].push({0, i});
      edges.push_back(detail::system_time());
    }
    while (times.size() < kEvents) engine.poll(1h, most);
    for (std::size_t i = 0; i < kEvents; ++i) {
      EXPECT_GE(times[i], edges[i]);
      EXPECT_LE(times[i], edges[i + 1]);
    }

    // The owner's own events have the real time again.
    const std::int64_t now = detail::system_time();
    engine.push(Tick{});
    engine.drain();
    EXPECT_GE(times.back(), now);
  }
}

}  // namespace
}  // namespace weir::test
