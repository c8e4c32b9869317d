#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "weir/weir.hpp"

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

struct Order {
  std::int64_t ts;
  int account;
  std::int64_t qty;
};

const auto kVolumes = weir::pipeline<Order>()
                          .key_by(&Order::account)
                          .time_by(&Order::ts)
                          .window(weir::tumble(10ns))
                          .aggregate(weir::sum(&Order::qty));

TEST(Local, HasTheCallsOfAnEngineAndCanBeMoved) {
  std::vector<std::int64_t> volumes;
  const auto pipeline = kVolumes.sink([&](const auto& row) { volumes.push_back(std::get<0>(row.values)); });
  auto first = pipeline.local();
  EXPECT_EQ(first.push({1, 7, 100}), weir::Push::accepted);
  auto engine = std::move(first);
  EXPECT_EQ(engine.push(std::vector<Order>{{2, 7, 20}, {3, 8, 3}}), weir::Push::accepted);
  engine.advance_to(10ns);
  EXPECT_THAT(volumes, ElementsAre(120, 3));
  engine.push({11, 7, 5});
  EXPECT_EQ(engine.stop(weir::Incomplete::discard).discarded, 1U);
  EXPECT_EQ(engine.push({12, 7, 5}), weir::Push::closed);

  engine = pipeline.local();
  engine.push({1, 7, 9});
  engine = pipeline.local();  // The one that was here stops, and emits.
  EXPECT_THAT(volumes, ElementsAre(120, 3, 9));
}

TEST(Local, NeedsNoSinkAndRefusesWorkers) {
  auto engine = kVolumes.local({.reserve_keys = 4});
  engine.push({1, 7, std::numeric_limits<std::int64_t>::max()});
  engine.push({2, 7, 1});
  EXPECT_THROW(engine.stop(), std::overflow_error);
  EXPECT_EQ(engine.report().discarded, 2U);
  EXPECT_THROW(static_cast<void>(kVolumes.local({.workers = 1})), std::invalid_argument);
}

}  // namespace
