#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/rig.hpp"

namespace weir::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();

/// One a nanosecond.
std::vector<Tick> prices(const std::vector<double>& values) {
  std::vector<Tick> ticks;
  ticks.reserve(values.size());
  for (const double px : values) ticks.push_back({static_cast<std::int64_t>(ticks.size()), 0, px});
  return ticks;
}

/// The row of the last `count` values, from each kind of window that slides.
std::vector<Bar> after_sliding(const std::vector<double>& values, std::int64_t count) {
  const std::vector<Tick> ticks = prices(values);
  return {rows_of(with_length(count), ticks).back(), rows_of(with_time_window(count), ticks).back(),
          rows_of(with_hop(1, count), ticks).at(ticks.size() - 1)};
}

TEST(Numbers, AnExpiredValueLeavesNoResidue) {
  for (const Bar& row : after_sliding({1e17, 1, 1}, 2)) EXPECT_EQ(row.sum, 2);
  EXPECT_EQ(rows_of(with_sort(2), prices({-1e17, 1, 1})).back().sum, 2);
}

TEST(Numbers, VarianceDoesNotCancel) {
  for (const Bar& row : after_sliding({1e9 + 1, 1e9 + 2, 1e9 + 3}, 3)) EXPECT_EQ(row.variance, 1);
  std::vector<double> values(300, 0);
  values[0] = 1000;
  for (const Bar& row : after_sliding(values, 299)) EXPECT_EQ(row.variance, 0);
  for (const Bar& row : rows_of(with_length(7), prices(values))) EXPECT_FALSE(row.variance < 0);
}

TEST(Numbers, NanAndInfinityLeaveWithTheirEvents) {
  for (const double odd : {kInfinity, kNan}) {
    for (const Bar& row : after_sliding({1, odd, 1, 1}, 2)) {
      EXPECT_EQ((std::vector{row.sum, row.max, row.variance, row.vwap, row.median}),
                (std::vector<double>{2, 1, 0, 1, 1}));
    }
  }
  for (const Bar& row : after_sliding({1, kInfinity, 1}, 3)) EXPECT_EQ(row.sum, kInfinity);
}

TEST(Numbers, NanSortsAboveEveryNumberSlidingOrBatched) {
  std::vector<double> values{kNan, 1, 3, 4};
  for (std::size_t place = 0; place < values.size(); ++place) {
    std::ranges::rotate(values, values.begin() + 1);
    std::vector<Bar> rows = after_sliding(values, 4);
    for (const Pipeline& pipeline : {with_length_batch(4), with_tumble(4), with_sort(4)}) {
      rows.push_back(rows_of(pipeline, prices(values)).back());
    }
    for (const Bar& row : rows) {
      EXPECT_EQ(row.min, 1);
      EXPECT_TRUE(std::isnan(row.max));
      EXPECT_EQ(row.median, 3.5);
    }
  }
}

TEST(Numbers, NothingToAggregateHasOneAnswer) {
  Rig rig(with_time_window(5));
  rig.push({{0, 0, 0.1, 3}});
  rig.engine.advance_to(5);
  rig.push({{6, 0, 7, 0}});
  ASSERT_EQ(column(rig.rows, &Bar::size), (std::vector<std::uint64_t>{1, 0, 1}));

  const Bar& empty = rig.rows[1];
  EXPECT_EQ(empty.volume, 0);
  EXPECT_EQ(empty.sum, 0);
  for (const double value :
       {empty.min, empty.max, empty.first, empty.last, empty.variance, empty.vwap, empty.median}) {
    EXPECT_TRUE(std::isnan(value));
  }
  EXPECT_TRUE(std::isnan(rig.rows[2].vwap)) << "no volume";
  EXPECT_TRUE(std::isnan(rig.rows[2].variance)) << "one value";
}

TEST(Numbers, IntegersWidenOrReportButNeverWrap) {
  const Bar wide = rows_of(with_length_batch(3), {{0, 0, 4, kMost}, {0, 0, 4, 1}, {0, 0, 4, -2}}).at(0);
  EXPECT_EQ(wide.volume, kMost - 1);
  EXPECT_EQ(wide.vwap, 4);

  Rig rig(with_length_batch(2));
  rig.push({{0, 0, 1, kMost}, {0, 0, 1, 1}});
  EXPECT_THROW(rig.engine.stop(), std::overflow_error);
  EXPECT_TRUE(rig.rows.empty());
  EXPECT_EQ(rig.engine.report().discarded, 2U);
}

}  // namespace
}  // namespace weir::test
