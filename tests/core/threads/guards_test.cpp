// `max_jump` and `on_error`, on an engine with and without workers, and on a local one.
#include <gtest/gtest.h>

#include <thread>

#include "support/message_of.hpp"
#include "support/rig.hpp"
#include "weir/weir.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using Numbers = std::vector<std::int64_t>;

/// Runs each test on `start` with that many workers, or on `local` for -1.
class GuardedEngines : public testing::TestWithParam<int> {
 protected:
  auto volumes(std::chrono::nanoseconds max_jump = 100ns) {
    return pipeline<Tick>()
        .key_by(&Tick::key)
        .time_by(&Tick::ts)
        .window(tumble(10ns))
        .aggregate(sum(&Tick::qty))
        .max_jump(max_jump,
                  [this](const Tick& tick) {
                    jumps_.push_back(tick.ts);
                    return in_callback_();
                  })
        .on_error([this](const std::exception_ptr& error) {
          EXPECT_EQ(std::this_thread::get_id(), owner_);
          errors_.push_back(error);
          in_callback_();
        })
        .sink([this](const auto& row) { volumes_.push_back(std::get<0>(row.values)); });
  }

  void with_engine(const auto& test) {
    if (GetParam() < 0) return test(volumes().local());
    test(volumes().start({.workers = GetParam()}));
  }

  std::function<bool()> in_callback_ = [] { return false; };
  Numbers volumes_;
  Numbers jumps_;
  std::vector<std::exception_ptr> errors_;
  const std::thread::id owner_ = std::this_thread::get_id();
};
INSTANTIATE_TEST_SUITE_P(Workers, GuardedEngines, testing::Values(-1, 0, 2));
using GuardedProducers = GuardedEngines;

Numbers counts_of(const Report& report) {
  return {static_cast<std::int64_t>(report.accepted), static_cast<std::int64_t>(report.jumped),
          static_cast<std::int64_t>(report.late), static_cast<std::int64_t>(report.discarded)};
}

TEST_P(GuardedEngines, AStampFarAheadMakesNothingLate) {
  // The first sets the clock, and the last is just within the limit.
  const std::vector<Tick> ticks{{5000}, {5001}, {5102}, {INT64_MAX}, {5003}, {5004}, {5104}};
  for (const bool as_span : {false, true}) {
    with_engine([&](auto engine) {
      if (as_span) {
        EXPECT_EQ(engine.push(ticks), Push::accepted);
      } else {
        for (const Tick& tick : ticks) EXPECT_EQ(engine.push(tick), Push::accepted);
      }
      EXPECT_EQ(counts_of(engine.stop()), (Numbers{7, 2, 0, 0}));
    });
    EXPECT_EQ(std::exchange(volumes_, {}), (Numbers{4, 1}));
    EXPECT_EQ(std::exchange(jumps_, {}), (Numbers{5102, INT64_MAX}));
  }
  EXPECT_TRUE(errors_.empty());
}

TEST_P(GuardedEngines, ARealGapIsCrossedOnTheHostsWord) {
  with_engine([&](auto engine) {
    for (const std::int64_t time : {0, 1000, 1001}) engine.push(Tick{time});
    engine.advance_to(1000);
    engine.push({1002});
    in_callback_ = [] { return true; };
    engine.push(std::vector<Tick>{{9000}, {9001}});
    EXPECT_EQ(counts_of(engine.stop()), (Numbers{6, 2, 0, 0}));
  });
  EXPECT_EQ(volumes_, (Numbers{1, 1, 2}));
  EXPECT_EQ(jumps_, (Numbers{1000, 1001, 9000}));
}

TEST_P(GuardedEngines, AFailureIsToldOnceWithoutAStop) {
  in_callback_ = []() -> bool { throw 42; };  // Which changes nothing.
  with_engine([&](auto engine) {
    for (const Tick& tick : {Tick{.qty = INT64_MAX}, Tick{.qty = 1}, Tick{10}}) engine.push(tick);
    if (GetParam() > 0) {
      EXPECT_FALSE(engine.poll(1h));
    }
    ASSERT_EQ(errors_.size(), 1U);
    EXPECT_EQ(errors_.front(), engine.error());
    EXPECT_EQ(engine.push({5000}), Push::closed);
    if constexpr (requires { engine.get(0); }) {
      EXPECT_THROW(static_cast<void>(engine.get(0)), std::overflow_error);
    }
    EXPECT_THROW(engine.stop(), std::overflow_error);
  });
  EXPECT_EQ(errors_.size(), 1U);
  EXPECT_TRUE(jumps_.empty());
}

TEST_P(GuardedEngines, SoIsOneThatADestructorSwallows) {
  with_engine([&](auto engine) { engine.push(std::vector<Tick>{{.qty = INT64_MAX}, {.qty = 1}}); });
  EXPECT_EQ(errors_.size(), 1U);
}

TEST_P(GuardedEngines, ACallbackThatFeedsItsEngineFailsIt) {
  with_engine([&](auto engine) {
    in_callback_ = [&] { return engine.push({1}) == Push::accepted; };
    engine.push({0});
    engine.push({1000});
    EXPECT_EQ(errors_.size(), 1U);
    EXPECT_EQ(engine.push({2}), Push::closed);
    engine.advance_to(20);
    EXPECT_THROW(engine.stop(), std::logic_error);
    EXPECT_EQ(counts_of(engine.report()), (Numbers{2, 1, 0, 1}));
    EXPECT_EQ(engine.report().error, "a sink may not feed, poll or stop its own engine");
  });
  EXPECT_TRUE(volumes_.empty());
}

TEST_P(GuardedEngines, TheLimitMustBeAboveZero) {
  const auto start = [&] {
    GetParam() < 0 ? void(volumes(0s).local()) : void(volumes(0s).start({.workers = GetParam()}));
  };
  EXPECT_EQ(message_of<std::invalid_argument>(start), "max_jump: it must be above 0");
}

TEST_F(GuardedProducers, AProducersBadStampsDoNotMakeItsOtherEventsLate) {
  Engine<Tick> engine = volumes().start();
  std::array producers{engine.producer(), engine.producer()};
  std::int64_t bad = 0;
  for (std::int64_t time = 0; time < 2000; ++time) {
    producers[time % 2].push({time});
    for (int burst = 0; time % 14 == 4 && burst < 3; ++burst, ++bad) producers[0].push({1'000'000 + time});
  }
  EXPECT_EQ(counts_of(engine.stop()), (Numbers{2000 + bad, bad, 0, 0}));
  EXPECT_EQ(volumes_, Numbers(200, 10));
}

TEST(LocalPolls, ItSleepsUntilATimerIsDue) {
  int rows = 0;
  auto engine = pipeline<Tick>()
                    .window(time_window(5ms))
                    .aggregate(count())
                    .sink([&](const auto& /*row*/) { ++rows; })
                    .local();
  EXPECT_FALSE(engine.poll(1ms));
  engine.push(Tick{});
  EXPECT_TRUE(engine.poll(1h));
  EXPECT_EQ(rows, 2);
}

}  // namespace
}  // namespace weir::test
