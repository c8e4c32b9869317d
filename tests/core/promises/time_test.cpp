#include <gtest/gtest.h>

#include <array>
#include <limits>

#include "support/message_of.hpp"
#include "support/rig.hpp"

namespace weir::test {
namespace {

constexpr std::int64_t kMillisecond = 1'000'000;
constexpr std::int64_t kYear = kMillisecond * 1000 * 86'400 * 365;
constexpr std::int64_t kLeast = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t kLatest = std::numeric_limits<std::int64_t>::max();

/// Start, end and size.
using Windows = std::vector<std::array<std::int64_t, 3>>;

Windows windows_of(const std::vector<Bar>& rows) {
  Windows windows;
  for (const Bar& row : rows) windows.push_back({row.start, row.end, static_cast<std::int64_t>(row.size)});
  return windows;
}

/// Runs inline, and on two workers.
class Time : public testing::TestWithParam<int> {
 protected:
  const Options options_{.workers = GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Workers, Time, testing::Values(0, 2));

TEST_P(Time, AnIdleKeyDoesNotHoldRowsBack) {
  for (std::uint64_t other = 1; other <= 8; ++other) {  // Some share key 0's worker, and some do not.
    Rig rig(with_tumble(10), options_);
    rig.push({{1, 0}, {25, other}});
    while (rig.rows.empty()) rig.engine.poll();
    EXPECT_EQ(windows_of(rig.rows), (Windows{{0, 10, 1}}));
    EXPECT_EQ(rig.rows[0].key, 0U);
  }
}

TEST_P(Time, AHeartbeatClosesTheLastWindowOfAQuietStream) {
  Rig rig(with_tumble(10), options_);
  rig.push({{1}});
  rig.engine.advance_to(9);
  rig.engine.drain();
  EXPECT_TRUE(rig.rows.empty());
  rig.engine.advance_to(10);
  rig.engine.drain();
  ASSERT_EQ(windows_of(rig.rows), (Windows{{0, 10, 1}}));
  EXPECT_FALSE(rig.rows[0].partial);
}

TEST_P(Time, WhatAFutureTimestampMakesLateIsCountedAndHandedBack) {
  Rig rig(with_tumble(10), options_);
  rig.push({{100}, {101}, {102'000}, {103}, {104}});
  EXPECT_EQ(rig.engine.stop().late, 2U);
  EXPECT_EQ(rig.late, (std::vector<Tick>{{103}, {104}}));
  EXPECT_EQ(windows_of(rig.rows), (Windows{{100, 110, 2}, {102'000, 102'010, 1}}));
}

// A walk over the 10^12 windows between the two would never end.
TEST_P(Time, EmptyWindowsCostNothing) {
  for (const std::int64_t lateness : {std::int64_t{0}, 100 * kYear}) {  // The second leaves it to the stop.
    const auto rows =
        rows_of(with_hop(kMillisecond, 3 * kMillisecond, lateness), {{0}, {50 * kYear}}, options_);
    ASSERT_EQ(rows.size(), 6U);
    EXPECT_EQ(rows[2].start, 0);
    EXPECT_EQ(rows[5].start, 50 * kYear);
  }
}

TEST_P(Time, NegativeTimesRoundDown) {
  EXPECT_EQ(windows_of(rows_of(with_tumble(10), {{-1}}, options_)), (Windows{{-10, 0, 1}}));
  EXPECT_EQ(windows_of(rows_of(with_tumble(10, 3), {{2}}, options_)), (Windows{{-7, 3, 1}}));
}

TEST_P(Time, ArithmeticSaturatesAtBothEndsOfTime) {
  EXPECT_EQ(windows_of(rows_of(with_tumble(10, 0, 5), {{kLeast + 1}, {kLatest - 1}}, options_)),
            (Windows{{kLeast, kLeast + 8, 1}, {kLatest - 7, kLatest, 1}}));
  EXPECT_EQ(windows_of(rows_of(with_session(10, 5), {{kLatest - 1}}, options_)),
            (Windows{{kLatest - 1, kLatest, 1}}));
  for (const Pipeline& pipeline : ordered_pipelines()) {
    Rig rig(pipeline, options_);
    rig.push({{kLeast, 1}, {0, 2}, {kLatest - 1, 3}, {kLatest, 4}});
    rig.engine.advance_to(kLatest);
    const Report report = rig.engine.stop();
    EXPECT_EQ(report.late + report.discarded, 0U);
    for (std::uint64_t key = 1; key <= 4; ++key) EXPECT_GT(std::ranges::count(rig.rows, key, &Bar::key), 0);
  }
}

TEST_P(Time, TheClockStopsShortOfNeverWhicheverPathAnEventTakes) {
  for (const Pipeline& pipeline : {with_length_batch(9), with_length(3)}) {
    EXPECT_EQ(rows_of(pipeline, {{1}, {2}, {3}, {4}, {kLatest}}, options_).back().time, kLatest - 1);
  }
}

TEST_P(Time, AnEventOnAnEdgeBelongsToTheLaterWindow) {
  EXPECT_EQ(windows_of(rows_of(with_tumble(10), {{10}}, options_)), (Windows{{10, 20, 1}}));
  const auto rows = rows_of(with_time_window(5), {{0, 0, 1}, {5, 0, 2}}, options_);
  EXPECT_EQ(column(rows, &Bar::sum), (std::vector<double>{1, 0, 2}));
}

TEST_P(Time, LatenessIsJudgedByWindow) {
  Rig rig(with_hop(5, 10), options_);
  rig.engine.advance_to(12);
  rig.push({{7}});
  EXPECT_EQ(rig.engine.stop().late, 0U);
  EXPECT_EQ(windows_of(rig.rows), (Windows{{5, 15, 1}}));
}

TEST_P(Time, ALateEventNeitherVanishesNorReopensItsWindow) {
  Rig rig(with_tumble(10), options_);
  rig.push({{1}, {25}, {2, 0, 7.5}});
  EXPECT_EQ(rig.engine.stop().late, 1U);
  EXPECT_EQ(windows_of(rig.rows), (Windows{{0, 10, 1}, {20, 30, 1}}));
  EXPECT_EQ(rig.late, (std::vector<Tick>{{2, 0, 7.5}}));
}

TEST_P(Time, SessionsMergeWhenBridgedOrTouching) {
  EXPECT_EQ(windows_of(rows_of(with_session(10, 10), {{0}, {18}, {9}}, options_)), (Windows{{0, 28, 3}}));
  EXPECT_EQ(windows_of(rows_of(with_session(10), {{0}, {10}}, options_)), (Windows{{0, 20, 2}}));
}

TEST_P(Time, FirstAndLastGoByEventTimeThenArrival) {
  const auto rows = rows_of(with_tumble(10), {{5, 0, 1}, {5, 0, 2}, {4, 0, 3}}, options_);
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].first, 3);
  EXPECT_EQ(rows[0].last, 2);
}

TEST_P(Time, AFilteredEventMovesTheClock) {
  Rig rig(with_tumble(10), options_);
  rig.hooks.filter = [](const Tick& tick) { return tick.qty > 0; };
  rig.push({{1}, {12, 0, 1, 0}});
  rig.engine.drain();
  EXPECT_EQ(windows_of(rig.rows), (Windows{{0, 10, 1}}));
  EXPECT_EQ(rig.engine.stop().filtered, 1U);
}

TEST_P(Time, OddSizesAreRefusedOrWork) {
  const auto refusal = [&](const Pipeline& pipeline) {
    return message_of<std::invalid_argument>([&] { const Rig rig(pipeline, options_); });
  };
  EXPECT_EQ(refusal(with_tumble(0)), "tumble: a duration must be from 1 ns to 292 years");
  EXPECT_EQ(refusal(with_hop(-1, 10)), "hop: a duration must be from 1 ns to 292 years");
  EXPECT_EQ(refusal(with_hop(15, 20)), "hop: the size of a hopping window must be a multiple of its slide");
  EXPECT_EQ(refusal(with_length(0)), "length: the length must be at least 1, not 0");
  EXPECT_EQ(refusal(with_session(5, -1)), "lateness: it may not be negative");

  EXPECT_EQ(windows_of(rows_of(with_hop(10, 10), {{1}, {11}}, options_)), (Windows{{0, 10, 1}, {10, 20, 1}}));
  EXPECT_EQ(column(rows_of(with_length_batch(1), {{0, 0, 4}, {0, 0, 5}}, options_), &Bar::sum),
            (std::vector<double>{4, 5}));
}

}  // namespace
}  // namespace weir::test
