#include <gtest/gtest.h>

#include <utility>

#include "support/message_of.hpp"
#include "support/rig.hpp"

namespace weir::test {
namespace {

using Sizes = std::vector<std::uint64_t>;

class Engines : public testing::TestWithParam<int> {
 protected:
  const Options options_{.workers = GetParam()};
  const std::vector<Tick> eight_calls_ = std::vector<Tick>(8);
};
INSTANTIATE_TEST_SUITE_P(Workers, Engines, testing::Values(0, 2));

TEST_P(Engines, StopEmitsWhatIsIncompleteAsPartial) {
  Rig rig(with_length_batch(3), options_);
  rig.push(eight_calls_);
  const Report report = rig.engine.stop();
  EXPECT_EQ(column(rig.rows, &Bar::size), (Sizes{3, 3, 2}));
  EXPECT_EQ(column(rig.rows, &Bar::partial), (std::vector{false, false, true}));
  EXPECT_EQ((Sizes{report.accepted, report.rows, report.partial_rows, report.discarded}),
            (Sizes{8, 3, 1, 0}));
}

TEST_P(Engines, StopCountsWhatItDiscardsAndIsIdempotent) {
  Rig rig(with_length_batch(3), options_);
  rig.push(eight_calls_);
  EXPECT_EQ(rig.engine.stop(Incomplete::discard).discarded, 2U);
  EXPECT_EQ(rig.engine.push(Tick{}), Push::closed);
  EXPECT_EQ(rig.engine.try_push(Tick{}), Push::closed);
  EXPECT_EQ(rig.engine.push(eight_calls_), Push::closed);
  const Report again = rig.engine.stop(Incomplete::emit);
  EXPECT_EQ((Sizes{again.accepted, again.discarded}), (Sizes{8, 2}));
  EXPECT_EQ(column(rig.rows, &Bar::size), (Sizes{3, 3}));
}

TEST_P(Engines, MovingCarriesOnAndAssigningStops) {
  Rig rig(with_length_batch(3), options_);
  rig.push({{}});
  Engine<Tick> moved = std::move(rig.engine);
  EXPECT_EQ(moved.push(Tick{}), Push::accepted);
  moved = {};
  EXPECT_EQ(column(rig.rows, &Bar::size), (Sizes{2}));
  EXPECT_EQ(moved.push(Tick{}), Push::closed);
  EXPECT_EQ(moved.producer().push({}), Push::closed);
  EXPECT_EQ(moved.stop().accepted, 0U);
}

TEST_P(Engines, AFailureShowsBeforeTheStop) {
  Rig rig(with_length(2), options_);
  rig.engine.push({.qty = INT64_MAX});
  rig.engine.drain();
  EXPECT_FALSE(rig.engine.error());
  EXPECT_EQ(rig.engine.report().error, "");

  rig.engine.push({.qty = 1});
  rig.engine.drain();
  const std::exception_ptr error = rig.engine.error();
  ASSERT_TRUE(error);
  const std::string message = rig.engine.report().error;
  EXPECT_EQ(message_of<std::overflow_error>([&] { std::rethrow_exception(error); }), message);
  EXPECT_EQ(message_of<std::overflow_error>([&] { rig.engine.stop(); }), message);
  EXPECT_EQ(rig.engine.error(), error);
}

TEST_P(Engines, AFailureInTheStopIsReportedWhateverWasThrown) {
  Rig rig(with_length_batch(3), options_);
  rig.before_row = [](const Bar& /*row*/) { throw 42; };
  rig.engine.push(Tick{});
  EXPECT_THROW(rig.engine.stop(), int);
  EXPECT_THROW(std::rethrow_exception(rig.engine.error()), int);
  EXPECT_EQ(rig.engine.report().error, "an exception that is not a std::exception");
}

TEST_P(Engines, TheDestructorEmitsAndSwallowsErrors) {
  int calls = 0;
  const Hooks hooks{.sink = [&](const Bar& /*row*/) { throw ++calls; }};
  with_length_batch(3)(hooks, options_).push(Tick{});
  EXPECT_EQ(calls, 1);
}

TEST_P(Engines, SpansGiveTheRowsOfSinglePushes) {
  // The second has enough keys to leave the cache, which spans handle in their own way.
  for (const std::vector<Tick>& ticks : {busy_stream(2000, 20), busy_stream(30'000, 1'000'000)}) {
    for (const Pipeline& pipeline : {with_length(3), with_session(15, 10), with_tumble(40'000)}) {
      Rig rig(pipeline, options_);
      EXPECT_EQ(rig.engine.push(std::span{ticks}), Push::accepted);
      EXPECT_EQ(rig.engine.stop().accepted, ticks.size());
      EXPECT_TRUE(rig.rows == rows_of(pipeline, ticks));
    }
  }
}

TEST_P(Engines, AFilterThatThrowsEndsASpanAtItsEvent) {
  Rig rig(with_length(3), options_);
  rig.hooks.filter = [](const Tick& tick) { return tick.ts < 2 ? true : throw std::range_error("too late"); };
  EXPECT_EQ(rig.engine.push(std::vector<Tick>{{0}, {1}, {2}, {1}}), Push::closed);
  EXPECT_THROW(rig.engine.stop(), std::range_error);
  EXPECT_EQ(rig.engine.report().accepted, 2U);
  EXPECT_EQ(rig.rows.size(), 2U);
}

TEST_P(Engines, ASnapshotShowsWhatIsHeldOldestFirst) {
  Rig rig(with_sort(2), options_);
  rig.push({{0, 1, 5}, {1, 2, 1}, {2, 1, 3}, {3, 3, 2}, {4, 1, 4}});
  rig.engine.snapshot();
  EXPECT_EQ(column(rig.held, &Tick::ts), (std::vector<std::int64_t>{0, 1, 3, 4}));
  EXPECT_EQ(rig.rows.size(), 5U);

  Rig blind(with_length(2), options_);
  EXPECT_THROW(blind.engine.snapshot(), std::logic_error);
  EXPECT_EQ(blind.engine.push(Tick{}), Push::accepted);
}

TEST(Options, ABadOneIsRefusedByName) {
  const auto refusal = [](const Options& options) {
    return message_of<std::invalid_argument>([&] { const Rig rig(with_length(1), options); });
  };
  EXPECT_EQ(refusal({.workers = -1}), "workers must be from 0 to 1024, not -1");
  EXPECT_EQ(refusal({.cpus = {0}}), "workers must be at least 1 when cpus are given, not 0");
  EXPECT_EQ(refusal({.ring_size = 1}), "ring_size must be a power of two from 2 to 2^24, not 1");
  EXPECT_EQ(refusal({.ring_size = 100}), "ring_size must be a power of two from 2 to 2^24, not 100");
  EXPECT_EQ(refusal({.reserve_keys = 1U << 31U}), "reserve_keys must be at most 2^30, not 2147483648");
  EXPECT_EQ(refusal({.reserve_events = 1U << 31U}), "reserve_events must be at most 2^30, not 2147483648");
  EXPECT_EQ(refusal({.producers = 2000}), "producers must be from 0 to 1024, not 2000");
  EXPECT_EQ(refusal({.producer_capacity = 0}), "producer_capacity must be from 1 to 2^24, not 0");
}

}  // namespace
}  // namespace weir::test
