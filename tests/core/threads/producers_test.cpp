#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <thread>

#include "core/threads/confined.hpp"
#include "support/message_of.hpp"
#include "support/rig.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

std::uint64_t fill(Producer<Tick>& producer, std::uint64_t key = 0) {
  std::uint64_t accepted = 0;
  while (producer.try_push({0, key}) == Push::accepted) ++accepted;
  return accepted;
}

TEST(Producers, APushThatRacesTheStopIsRefusedOrDeliveredInOrder) {
  constexpr std::size_t kThreads = 4;
  for (std::size_t run = 0; run < 8; ++run) {
    const Confined confined(1 + run % 2);
    Rig rig(with_length(1), {.workers = run < 4 ? 0 : 2});
    std::array<std::int64_t, kThreads> accepted{};
    std::vector<std::jthread> threads;
    for (std::size_t key = 0; key < kThreads; ++key) {
      threads.emplace_back([&, key] {
        Producer<Tick> producer = rig.engine.producer();
        while (producer.push({0, key, 1, accepted[key]}) == Push::accepted) {
          if (++accepted[key] % 64 == 0) std::this_thread::yield();
        }
      });
    }
    while (rig.rows.size() < 500) rig.engine.poll();
    const Report report = rig.engine.stop();
    threads.clear();

    std::array<std::int64_t, kThreads> delivered{};
    for (const Bar& row : rig.rows) ASSERT_EQ(row.volume, delivered.at(row.key)++);
    EXPECT_EQ(delivered, accepted);
    EXPECT_EQ(report.accepted, rig.rows.size());
  }
}

TEST(Producers, AWaitingPushIsToldOfTheStop) {
  Rig rig(with_length(1), {.workers = 1, .ring_size = 2});
  Producer<Tick> producer = rig.engine.producer();
  const std::uint64_t queued = fill(producer);
  std::atomic<bool> pushing = false;
  std::jthread thread([&] {
    pushing = true;
    EXPECT_EQ(producer.push({}), Push::closed);
  });
  while (!pushing) std::this_thread::yield();
  EXPECT_EQ(rig.engine.stop().rows, queued);
}

TEST(Producers, OneThatFilledTheQueueLeavesRoomForAnother) {
  Rig rig(with_length(1), {.producers = 2});
  Producer<Tick> first = rig.engine.producer();
  Producer<Tick> second = rig.engine.producer();
  for (Producer<Tick>* producer : {&first, &first, &second, &first}) {
    EXPECT_GE(fill(*producer), 4000U);
    rig.engine.poll();
  }
}

TEST(Producers, AQuietOneIsServedAmongBusyOnes) {
  Rig rig(with_length(1), {.producers = 5});
  std::array<Producer<Tick>, 5> producers;
  for (Producer<Tick>& producer : producers) producer = rig.engine.producer();
  for (std::size_t busy = 0; busy < 4; ++busy) fill(producers[busy]);
  producers[4].push({0, 1});
  rig.engine.poll();
  EXPECT_LT(std::ranges::find(rig.rows, 1U, &Bar::key) - rig.rows.begin(), 1000);
}

TEST(Producers, WhatAFailedEngineCannotTakeIsCountedAsDiscarded) {
  Rig rig(with_length(1));
  rig.before_row = [&](const Bar& /*row*/) {
    if (rig.rows.size() == 100) throw 42;
  };
  Producer<Tick> producer = rig.engine.producer();
  const std::uint64_t accepted = fill(producer);
  rig.engine.poll();
  EXPECT_EQ(producer.try_push({}), Push::closed);
  EXPECT_THROW(rig.engine.stop(), int);
  EXPECT_EQ(rig.engine.report().accepted, accepted);
  EXPECT_EQ(rig.engine.report().discarded, accepted - 100);
}

TEST(Producers, HandlesAreLimitedAndPassBetweenThreads) {
  Rig rig(with_length(1), {.producers = 1});
  const auto push_once = [&] {
    const std::string refusal = "all 1 producer handles are in use; raise Options::producers";
    while (message_of<std::logic_error>([&] { rig.engine.producer().push({}); }) == refusal) {
      std::this_thread::yield();
    }
  };
  {
    const Producer<Tick> only = rig.engine.producer();
    EXPECT_THROW(rig.engine.producer(), std::logic_error);
  }
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) thread = std::jthread(push_once);
  threads.clear();
  EXPECT_EQ(rig.engine.stop().rows, 8U);
}

TEST(Producers, AHandleMayOutliveItsEngine) {
  Producer<Tick> producer = Rig(with_length(1)).engine.producer();
  EXPECT_EQ(producer.push({}), Push::closed);
}

TEST(Producers, TheOwnerCannotWaitForItself) {
  const auto fill_own = [](Engine<Tick>& engine) {
    Producer<Tick> producer = engine.producer();
    const std::uint64_t accepted = fill(producer);
    EXPECT_THROW(producer.push({}), std::logic_error);
    engine.poll();
    EXPECT_EQ(producer.push({}), Push::accepted);
    EXPECT_EQ(engine.stop().rows, accepted + 1);
  };
  // Side by side, since each waits for another thread to take over.
  Rig started(with_length(1));
  Rig polled(with_length(1));
  Rig moved(with_length(1));
  const std::jthread poller([&] {
    polled.engine.poll();
    fill_own(polled.engine);
  });
  const std::jthread mover([&] {
    Engine<Tick> engine = std::move(moved.engine);
    fill_own(engine);
  });
  fill_own(started.engine);
}

TEST(Producers, AnOldOwnerWaitsForTheNewOne) {
  Rig rig(with_length(1));
  Producer<Tick> producer = rig.engine.producer();
  rig.engine.poll();
  const std::uint64_t accepted = fill(producer);
  std::jthread heir([&rig, accepted, engine = std::move(rig.engine)]() mutable {
    std::this_thread::sleep_for(50ms);
    while (rig.rows.size() <= accepted) engine.poll(1h);
  });
  EXPECT_EQ(producer.push({}), Push::accepted);
  heir.join();
  EXPECT_EQ(rig.rows.size(), accepted + 1);
}

TEST(Producers, EachHasTheCapacityThatWasAskedFor) {
  for (const std::size_t capacity : {1U, 100U, 20'000U}) {
    Rig rig(with_length_batch(1000), {.producers = 1, .producer_capacity = capacity});
    Producer<Tick> producer = rig.engine.producer();
    for (int lap = 0; lap < 3; ++lap) {
      const std::uint64_t accepted = fill(producer);
      EXPECT_GE(accepted, capacity);
      EXPECT_LT(accepted, capacity + 64);
      rig.engine.poll();
      producer.push({});  // So that the next lap starts elsewhere in a block.
      rig.engine.poll();
    }
  }
}

TEST(Producers, ABacklogIsMergedByTime) {
  constexpr std::array<std::int64_t, 3> kSteps{3, 21, 150};  // With the offsets, no two times are equal.
  for (const auto& [workers, most] :
       {std::pair<int, std::size_t>{0, SIZE_MAX}, {0, 7}, {2, SIZE_MAX}, {2, 7}}) {
    Rig rig(with_tumble(10), {.workers = workers, .ring_size = 4});
    std::array<Producer<Tick>, kSteps.size()> producers;
    std::vector<Tick> ticks;
    for (std::size_t key = 0; key < kSteps.size(); ++key) {
      producers[key] = rig.engine.producer();
      for (auto time = static_cast<std::int64_t>(key); time < 1500; time += kSteps[key])
        producers[key].push(ticks.emplace_back(Tick{time, key}));
    }
    while (rig.engine.poll(most)) continue;
    EXPECT_EQ(rig.engine.report().accepted, ticks.size());
    EXPECT_EQ(rig.engine.stop().late, 0U);
    std::ranges::sort(ticks, {}, &Tick::ts);
    EXPECT_EQ(rig.rows, rows_of(with_tumble(10), ticks));
  }
}

TEST(Producers, NoneRunsAheadOfOneThatWasFull) {
  Rig rig(with_tumble(10), {.producer_capacity = 64});
  Producer<Tick> dense = rig.engine.producer();
  Producer<Tick> sparse = rig.engine.producer();
  for (std::int64_t time = 0; time < 1000; time += 50) sparse.push({time, 1});
  for (std::int64_t time = 0; time < 1000; rig.engine.poll()) {
    while (time < 1000 && dense.try_push({time}) == Push::accepted) ++time;
  }
  const Report report = rig.engine.stop();
  EXPECT_EQ(report.accepted, 1020U);
  EXPECT_EQ(report.late, 0U);
}

TEST(Producers, WhatIsHeldBackComesWithTheNextPollOrADrain) {
  for (const bool drains : {false, true}) {
    Rig rig(with_tumble(10));
    Producer<Tick> full = rig.engine.producer();
    Producer<Tick> ahead = rig.engine.producer();
    const std::uint64_t accepted = fill(full);
    ahead.push({5});
    if (!drains) {
      rig.engine.poll();
      EXPECT_EQ(rig.engine.report().accepted, accepted);
    }
    drains ? rig.engine.drain() : void(rig.engine.poll());
    EXPECT_EQ(rig.engine.report().accepted, accepted + 1);
  }
}

}  // namespace
}  // namespace weir::test
