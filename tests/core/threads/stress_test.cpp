#include <gtest/gtest.h>

#include <thread>

#include "core/threads/confined.hpp"
#include "support/rig.hpp"

namespace weir::test {
namespace {

/// On one CPU, where threads change only when preempted or asleep, and on two.
class Stress : public testing::TestWithParam<std::size_t> {
 protected:
  const Confined confined_{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Cpus, Stress, testing::Values(1, 2));

/// Uses every way of feeding, none of which may change a row.
void feed_unevenly(Engine<Tick>& engine, std::span<const Tick> ticks) {
  for (std::size_t turn = 0; !ticks.empty(); ++turn) {
    const auto some = ticks.first(std::min(ticks.size(), turn % 3 == 0 ? turn % 200 : 1));
    if (turn % 3 == 0) engine.push(some);
    if (turn % 3 == 1) engine.push(some.front());
    if (turn % 3 == 2 && engine.try_push(some.front()) == Push::full) continue;
    if (turn % 7 == 0) engine.poll();
    if (turn % 31 == 0) engine.drain();
    ticks = ticks.subspan(some.size());
  }
}

TEST_P(Stress, RowsDependNeitherOnWorkersNorOnSpeed) {
  const std::vector<Tick> ticks = busy_stream(3000, 12);
  for (const Pipeline& pipeline : ordered_pipelines()) {
    Rig reference(pipeline);
    reference.push(ticks);
    reference.engine.stop();
    // A spinning worker may have to share its CPU, so it gets rings that do not fill.
    for (const Options& options :
         {Options{.workers = 1, .ring_size = 64}, Options{.workers = 3, .ring_size = 32},
          Options{.workers = 2, .wait = Wait::spin}}) {
      Rig rig(pipeline, options);
      rig.before_row = [&](const Bar& /*row*/) {
        if (options.workers == 3 && rig.rows.size() % 500 == 0) std::this_thread::yield();
      };
      feed_unevenly(rig.engine, ticks);
      EXPECT_EQ(rig.engine.stop().discarded, 0U);
      EXPECT_TRUE(rig.rows == reference.rows) << options.workers << " workers";
      EXPECT_EQ(rig.late, reference.late);
    }
  }
}

TEST_P(Stress, SinksOnWorkersKeepEachKeyInOrder) {
  const std::vector<Tick> ticks = busy_stream(10'000, 12);
  std::vector<std::vector<Bar>> expected(12);
  for (const Bar& row : rows_of(with_length(5), ticks)) expected[row.key].push_back(row);

  std::vector<std::vector<Bar>> got(12);  // No lock: a key has one worker.
  const Hooks hooks{.sink = [&](const Bar& row) { got[row.key].push_back(row); }};
  Engine<Tick> engine = with_length_on_workers(5)(hooks, {.workers = 3, .ring_size = 64});
  feed_unevenly(engine, ticks);
  EXPECT_EQ(engine.stop().rows, ticks.size());
  EXPECT_TRUE(got == expected);
}

TEST_P(Stress, SnapshotsAndLiveReportsDoNotRaceTheWorkers) {
  const std::vector<Tick> ticks = busy_stream(4000, 300);
  Rig reference(with_sort(2));
  Rig rig(with_sort(2), {.workers = 2, .ring_size = 64, .reserve_keys = 0, .reserve_events = 0});
  const std::jthread watcher([&](const std::stop_token& done) {
    for (Report last; !done.stop_requested(); std::this_thread::yield()) {
      const Report now = rig.engine.report();
      EXPECT_GE(now.accepted, last.accepted);
      EXPECT_GE(now.rows, last.rows);
      EXPECT_LE(now.workers.at(1).keys, 300U);
      last = now;
    }
  });
  for (std::size_t at = 0; at < ticks.size(); at += 200) {
    for (Rig* one : {&reference, &rig}) {
      one->engine.push(std::span(ticks).subspan(at, 200));
      one->engine.snapshot();
    }
  }
  const Report report = rig.engine.stop();
  EXPECT_EQ(rig.held, reference.held);
  EXPECT_EQ(report.workers.at(0).keys + report.workers.at(1).keys,
            reference.engine.report().workers.at(0).keys);
}

}  // namespace
}  // namespace weir::test
