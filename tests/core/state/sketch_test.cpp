// The sketch and its bins, against a sorted list.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "weir/aggregates/approx_percentile.hpp"

namespace weir::detail {
namespace {

using Bin = Sketch::Bin;
using Limits = std::numeric_limits<double>;

class Sketches : public testing::Test {
 protected:
  double kept_as(double value) {
    Sketch sketch;
    sketch.add(ApproxPercentile::lift(value), arena_);
    return ApproxPercentile{}.result(sketch, 1).value_or(-1);
  }

  MemoryBudget budget_;
  Arena arena_{budget_};
  std::mt19937_64 random_{1};
};

TEST_F(Sketches, EveryDoubleIsKeptWithinOnePartIn128AndInOrder) {
  std::vector<double> values{Limits::denorm_min(), Limits::min(), std::nextafter(Limits::min(), 0),
                             Limits::max()};
  for (int i = 0; i < 100'000; ++i) {
    const auto value = std::bit_cast<double>(random_() >> (i % 4 == 0 ? 1 + random_() % 63 : 1));
    if (std::isfinite(value) && value != 0) values.push_back(value);
  }
  std::ranges::sort(values);
  Bin before = ApproxPercentile::lift(0.0);
  for (const double value : values) {
    ASSERT_LE(std::fabs(kept_as(value) - value) / value, 1.0 / 128) << value;
    ASSERT_EQ(kept_as(-value), -kept_as(value));
    ASSERT_LE(std::exchange(before, ApproxPercentile::lift(value)), ApproxPercentile::lift(value));
  }
  EXPECT_LT(before, ApproxPercentile::lift(Limits::infinity()));
  EXPECT_LT(ApproxPercentile::lift(Limits::infinity()), ApproxPercentile::lift(-Limits::quiet_NaN()));
  EXPECT_TRUE(std::isnan(kept_as(Limits::quiet_NaN())));
  for (const double exact : {0.0, -0.0, 127.0, -0.375, Limits::infinity(), -Limits::infinity()})
    EXPECT_EQ(kept_as(exact), exact);
}

TEST_F(Sketches, RanksAreRightAsValuesComeAndGo) {
  for (const int width : {3, 200, 3000, 270'000}) {
    Sketch sketch;
    std::vector<Bin> sorted;
    for (int step = 0; step < 20'000; ++step) {
      const std::size_t wanted = std::array<std::size_t, 4>{10, 300, 0, 20}[step / 1000 % 4];
      if (sorted.empty() || random_() % 10 < (sorted.size() < wanted ? 8U : 2U)) {
        const Bin bin = static_cast<Bin>(random_() % width) - width / 2;
        sketch.add(bin, arena_);
        sorted.insert(std::ranges::lower_bound(sorted, bin), bin);
      } else {
        const std::size_t place = random_() % sorted.size();
        sketch.remove(sorted[place], arena_);
        sorted.erase(sorted.begin() + static_cast<std::ptrdiff_t>(place));
      }
      ASSERT_EQ(sketch.size(), sorted.size());
      if (sorted.empty() || step % 7 > 4) continue;
      const std::size_t last = sorted.size() - 1;
      std::size_t reader = 0;
      for (const std::size_t rank :
           {last / 2, last, std::size_t{0}, random_() % sorted.size(), last / 3, last})
        ASSERT_EQ(sketch.at(rank, reader++), sorted[rank]) << width << " at step " << step;
    }
    sketch.clear(arena_);
  }
}

TEST_F(Sketches, CountsPassFourBillionAndComeBack) {
  Sketch one;
  for (const Bin bin : {-70, 5, 5, 6}) one.add(bin, arena_);
  Sketch many;
  many.add_all(one, arena_);
  constexpr unsigned kDoublings = 33;
  Sketch half;
  for (unsigned i = 0; i < kDoublings; ++i) {
    half.clear(arena_);
    half.add_all(many, arena_);
    many.add_all(half, arena_);
  }
  constexpr std::uint64_t kEach = std::uint64_t{1} << kDoublings;
  EXPECT_EQ(many.at(kEach - 1, 0), -70);
  EXPECT_EQ(many.at(kEach, 0), 5);
  many.remove(5, arena_);
  EXPECT_EQ(many.at(3 * kEach - 1, 0), 6);
  many.add(5, arena_);
  EXPECT_EQ(many.at(3 * kEach - 1, 0), 5);

  many.add_all(one, arena_);
  many.remove_all(half, arena_);
  many.remove_all(half, arena_);
  ASSERT_EQ(many.size(), 4);
  EXPECT_EQ((std::vector{many.at(0, 0), many.at(2, 0), many.at(3, 0)}), (std::vector{-70, 5, 6}));
}

TEST_F(Sketches, ACountOutgrowsItsPlaceAndShrinksOneByOne) {
  constexpr std::uint64_t kMost = 150'000;
  Sketch sketch;
  sketch.add(2, arena_);
  for (std::uint64_t step = 1; step < 2 * kMost; ++step) {
    step <= kMost ? sketch.add(1, arena_) : sketch.remove(1, arena_);
    ASSERT_EQ(sketch.at(sketch.size() - 2, 0), 1);
    ASSERT_EQ(sketch.at(sketch.size() - 1, 1), 2);
  }
  sketch.remove(1, arena_);
  EXPECT_EQ(sketch.at(0, 0), 2);
}

TEST_F(Sketches, MemoryFollowsTheRangeAndNotTheCount) {
  constexpr std::size_t kKeys = 200;
  std::vector<Sketch> sketches(kKeys);
  std::uniform_real_distribution<double> decades(3, 7);
  const auto add_to_each = [&](int count) {
    for (Sketch& sketch : sketches) {
      for (int i = 0; i < count; ++i)
        sketch.add(ApproxPercentile::lift(std::pow(10, decades(random_))), arena_);
    }
  };
  add_to_each(16);
  EXPECT_EQ(arena_.bytes(), 0);
  add_to_each(2000);
  const std::uint64_t taken = arena_.bytes();
  EXPECT_LT(taken, kKeys * 3500);
  for (Sketch& sketch : sketches) sketch.clear(arena_);
  add_to_each(2000);
  EXPECT_EQ(arena_.bytes(), taken);
}

}  // namespace
}  // namespace weir::detail
