#include <map>
#include <mutex>

#include "core/stages/market.hpp"

namespace weir::test {
namespace {

struct Bar {
  int sym;
  std::int64_t volume;
};

constexpr auto to_bar = [](const auto& row) { return Bar{row.key, std::get<0>(row.values)}; };

auto bars(Ns lateness = Ns(0)) {
  return trades().lateness(lateness).window(tumble(Ns(10))).aggregate(sum(&Trade::qty)).then(to_bar);
}

TEST(Then, ARowInheritsTheTimeAndPartialOfItsCause) {
  const auto make = [](Log& log) {
    return bars().key_by(&Bar::sym).window(length(2)).aggregate(sum(&Bar::volume)).sink(Writes{&log, "s"});
  };
  const std::vector<Trade> events{{1, 7, 1}, {9, 7, 2}, {10, 7, 10}, {25, 7, 100}};
  const Ran ran = run_everywhere(make, events);
  EXPECT_EQ(ran.log, (Log{"s 7 3 10 0 ", "s 7 13 20 0 ", "s 7 110 25 1 "}));
  EXPECT_EQ(counts_in(ran.report), "4 0 0 0 3 1 | 4 0 0 0 3 | 3 0 0 0 3 ");
  EXPECT_EQ(ran.report.stages[1].name, "length");
  EXPECT_EQ(counts_in(run_everywhere(make, events, Incomplete::discard).report),
            "4 0 0 1 2 0 | 4 0 0 1 2 | 2 0 0 0 2 ");
}

TEST(Then, BarsOfBarsAreTheLongerBarsAndComeNoLater) {
  for (const std::int64_t lateness : {0, 13}) {
    const auto events = random_trades(1, lateness);
    const auto direct = [&](Log& log) {
      return trades()
          .lateness(Ns(lateness))
          .window(tumble(Ns(50)))
          .aggregate(sum(&Trade::qty))
          .sink(Writes{&log});
    };
    const auto staged = [&](Log& log) {
      return bars(Ns(lateness))
          .key_by(&Bar::sym)
          .window(tumble(Ns(50)))
          .aggregate(sum(&Bar::volume))
          .sink(Writes{&log});
    };
    Log expected = run_everywhere(direct, events).log;
    Ran ran = run_everywhere(staged, events);
    std::ranges::sort(expected);
    std::ranges::sort(ran.log);
    EXPECT_GT(expected.size(), 100U);
    EXPECT_EQ(ran.log, expected);
    EXPECT_EQ(ran.report.late, 0U);
    EXPECT_EQ(ran.report.grown, 0U);
  }
}

TEST(Then, ALaterStageMayHaveAnyKeyAndTimersOfItsOwn) {
  const auto events = random_trades(2, 20);
  const auto make = [](Log& log) {
    return trades()
        .lateness(Ns(5))
        .window(session(Ns(6)))
        .aggregate(sum(&Trade::qty))
        .on_late([&log](const Trade& trade) { log.push_back(words("late", trade.ts)); })
        .then([](const auto& row) {
          return std::get<0>(row.values) % 5 == 0 ? std::nullopt : std::optional(to_bar(row));
        })
        .key_by([](const Bar& bar) { return bar.sym % 2; })
        .window(time_window(Ns(17)))
        .aggregate(sum(&Bar::volume))
        .then(to_bar)
        .window(time_batch(Ns(40)).start_eager())
        .aggregate(max(&Bar::volume))
        .sink(Writes{&log, "top"});
  };
  const Ran ran = run_everywhere(make, events);
  const auto& stages = ran.report.stages;
  ASSERT_EQ(stages.size(), 3U);
  EXPECT_GT(stages[1].filtered, 0U);
  EXPECT_GT(ran.report.late, 0U);
  EXPECT_EQ(tagged(ran.log, "late").size(), ran.report.late);
  EXPECT_EQ(stages[1].accepted, stages[0].rows);
  EXPECT_EQ(stages[2].accepted, stages[1].rows);
  EXPECT_EQ(ran.report.discarded, 0U);
  // The eager timer starts with the clock, long before the first row reaches its stage.
  EXPECT_TRUE(tagged(ran.log, "top").at(0).ends_with(words(events[0].ts + 40, false)));
}

TEST(Then, ASessionInALaterStageIsExtendedAtItsEnd) {
  const auto make = [](Log& log) {
    return trades()
        .then([](const Trade& trade) {
          return Bar{trade.sym, trade.qty};
        })
        .key_by(&Bar::sym)
        .window(session(Ns(10)))
        .aggregate(sum(&Bar::volume))
        .sink(Writes{&log, "s"});
  };
  const std::vector<Trade> events{{0, 1, 1}, {10, 1, 2}, {21, 1, 4}};
  EXPECT_EQ(run_everywhere(make, events).log, (Log{"s 1 3 21 0 ", "s 1 4 21 1 "}));
}

TEST(Then, AHeartbeatReachesEveryStage) {
  for (const int workers : {0, 2}) {
    Log log;
    auto engine = bars()
                      .window(tumble(Ns(100)))
                      .aggregate(sum(&Bar::volume))
                      .sink(Writes{&log, "s"})
                      .start({.workers = workers});
    engine.push({5, 1, 3});
    engine.push({6, 2, 4});
    engine.advance_to(99);
    engine.drain();
    EXPECT_EQ(log, Log{});
    engine.advance_to(100);
    engine.drain();
    EXPECT_EQ(log, Log{"s  7 100 0 "});
  }
}

TEST(Then, AFailureInAnyStageKeepsTheRowsBeforeIt) {
  const auto events = random_trades(3);
  const auto run = [&](int workers, std::int64_t bad_volume) {
    Log log;
    auto engine = bars()
                      .key_by(&Bar::sym)
                      .window(time_window(Ns(25)))
                      .aggregate(sum([=](const Bar& bar) {
                        if (bar.volume == bad_volume) throw std::runtime_error("bad bar");
                        return bar.volume;
                      }))
                      .sink(Writes{&log})
                      .start({.workers = workers, .ring_size = 8});
    engine.push(std::span<const Trade>(events));
    try {
      engine.stop();
    } catch (const std::runtime_error& error) {
      log.emplace_back(error.what());
      EXPECT_EQ(engine.report().stages[1].discarded, 1U);
      EXPECT_GT(engine.report().stages[0].discarded, 0U);
    }
    return log;
  };
  const Log whole = run(0, -1);
  const Log cut = run(0, 25);
  ASSERT_EQ(cut.back(), "bad bar");
  ASSERT_GT(cut.size(), 10U);
  EXPECT_TRUE(std::equal(cut.begin(), cut.end() - 1, whole.begin()));
  EXPECT_EQ(run(3, 25), cut);
}

TEST(Then, StagesOfOneKeyCanStayOnTheWorkers) {
  const auto events = random_trades(4);
  const auto signals = bars().key_by(&Bar::sym).window(time_window(Ns(30))).aggregate(sum(&Bar::volume));
  Log expected;
  signals.sink(Writes{&expected}).start().push(std::span<const Trade>(events));

  Log log;
  std::mutex mutex;
  auto engine = signals
                    .sink_on_workers([&](const auto& row) {
                      const std::lock_guard lock(mutex);
                      Writes{&log}(row);
                    })
                    .start({.workers = 3});
  engine.push(std::span<const Trade>(events));
  EXPECT_EQ(engine.stop().rows, expected.size());
  for (int sym = 0; sym < 7; ++sym)
    EXPECT_EQ(tagged(log, ' ' + std::to_string(sym)), tagged(expected, ' ' + std::to_string(sym)));
}

TEST(Then, OnTheWorkersAnotherKeyIsAFailure) {
  auto engine = bars()
                    .key_by([](const Bar& bar) { return bar.sym + 1; })
                    .aggregate(count())
                    .sink_on_workers([](const auto& /*row*/) {})
                    .start({.workers = 2});
  engine.push({1, 1, 1});
  EXPECT_THROW(engine.stop(), std::logic_error);
}

TEST(Then, StepsThatCanOnlyBeMovedAreMoved) {
  std::int64_t total = 0;
  auto engine =
      pipeline<Trade>()
          .then([scale = std::make_unique<int>(2)](const Trade& trade) { return trade.qty * *scale; })
          .sink([&total, unused = std::make_unique<int>()](std::int64_t qty) { total += qty; })
          .local();
  engine.push({0, 0, 21});
  EXPECT_EQ(total, 42);
}

}  // namespace
}  // namespace weir::test
