#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <thread>

#include "core/threads/confined.hpp"
#include "support/message_of.hpp"
#include "support/rig.hpp"

namespace weir::test {
namespace {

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
  Rig rig(with_length(1));
  Producer<Tick> producer = rig.engine.producer();
  rig.engine.poll();
  fill(producer);
  EXPECT_THROW(producer.push({}), std::logic_error);
}

}  // namespace
}  // namespace weir::test
