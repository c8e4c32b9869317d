#include "latency/histogram.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <random>

#include "latency/schedule.hpp"

namespace weir::cli {
namespace {

TEST(Histogram, IsExactForSmallValues) {
  Histogram histogram;
  for (std::uint64_t value = 1; value <= 100; ++value) histogram.record(value);
  for (int percent = 1; percent <= 100; ++percent) EXPECT_EQ(histogram.at(percent / 100.0), percent);
  EXPECT_EQ(histogram.at(0), 1U);
  EXPECT_DOUBLE_EQ(histogram.mean(), 50.5);
  EXPECT_NEAR(histogram.deviation(), 28.866, 0.001);
}

TEST(Histogram, NeverFlattersAndIsWithinOnePartIn1024) {
  constexpr std::size_t kSamples = 4096;
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> values{0, 2047, 2048, 4095, 4096, std::numeric_limits<std::uint64_t>::max()};
  while (values.size() < kSamples) {
    const auto shift = random() % 64;
    values.push_back(random() >> shift);
  }
  Histogram histogram;
  Histogram odd_values;
  for (const std::uint64_t value : values) (value % 2 == 0 ? histogram : odd_values).record(value);
  histogram.add(odd_values);

  std::ranges::sort(values);
  EXPECT_EQ(histogram.count(), kSamples);
  EXPECT_EQ(histogram.min(), values.front());
  EXPECT_EQ(histogram.max(), values.back());
  for (std::size_t rank = 1; rank <= kSamples; rank += 3) {
    const std::uint64_t exact = values[rank - 1];
    const std::uint64_t told = histogram.at(static_cast<double>(rank) / kSamples);
    ASSERT_GE(told, exact);
    ASSERT_LE(told - exact, exact / 1024);
  }
}

TEST(Histogram, KnowsWhenItHasTooFewSamples) {
  Histogram histogram;
  EXPECT_FALSE(histogram.resolves(0.5));
  for (int i = 0; i < 999; ++i) histogram.record(7);
  EXPECT_FALSE(histogram.resolves(0.999));
  histogram.record(7);
  EXPECT_TRUE(histogram.resolves(0.999));
}

TEST(Histogram, KeepsItsMinimumExactly) {
  Histogram histogram;
  EXPECT_EQ(histogram.min(), 0U);
  histogram.record(2'000'003);
  Histogram other;
  histogram.add(other);
  EXPECT_EQ(histogram.min(), 2'000'003U);
  other.record(1'000'001);
  histogram.add(other);
  EXPECT_EQ(histogram.min(), 1'000'001U);
}

TEST(Pacing, IsEvenAtARate) {
  const Pacing pacing(1000, 500);
  EXPECT_EQ(pacing.lead_in(), 10);
  EXPECT_EQ(pacing.due(-10), -10e6);
  EXPECT_EQ(pacing.due(3), 3e6);
  EXPECT_EQ(Pacing(1000, 4).lead_in(), 4);
}

TEST(Pacing, KeepsTheBurstsOfARecording) {
  const double times[] = {0, 70e6, 90e6, 100e6, 100e6, 100e6, 900e6};
  const Pacing pacing(times, 3, 4);
  EXPECT_EQ(pacing.lead_in(), 2);
  EXPECT_EQ(pacing.due(-2), -7.5e6);
  EXPECT_EQ(pacing.due(2), 0);
  EXPECT_EQ(pacing.due(3), 200e6);
  EXPECT_EQ(Pacing(times, 0, 4).lead_in(), 0);
}

}  // namespace
}  // namespace weir::cli
