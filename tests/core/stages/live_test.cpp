// `max_jump`, `on_error` and a poll that sleeps, on pipelines of several stages.
#include "core/stages/market.hpp"

namespace weir::test {
namespace {

constexpr auto volume_as_trade = [](const auto& row) { return Trade{0, row.key, std::get<0>(row.values)}; };

TEST(LiveStages, GuardsHoldForTheEngineWhereverTheyAreGiven) {
  const auto make = [](Log& log) {
    return trades()
        .max_jump(Ns(100), [&log](const Trade& trade) { log.push_back(words("jump", trade.ts)); })
        .window(tumble(Ns(10)))
        .aggregate(sum(&Trade::qty))
        .then(volume_as_trade)
        .on_error([&log](const std::exception_ptr& /*error*/) { log.emplace_back("error"); })
        .aggregate(sum(&Trade::qty))
        .sink([&log](const auto& row) { log.push_back(words(std::get<0>(row.values))); });
  };
  for (const int workers : {0, 2}) {
    Log log;
    Engine<Trade> engine = make(log).start({.workers = workers});
    engine.push(std::vector<Trade>{{1, 0, 1}, {500, 0, 1}, {2, 0, 2}, {11, 0, INT64_MAX}, {20, 0, 1}});
    while (engine.poll(std::chrono::hours(1))) continue;
    EXPECT_EQ(log, (Log{"jump 500 ", "3 ", "error"}));
    EXPECT_EQ(engine.report().jumped, 1U);
  }
}

TEST(LiveStages, AFanOutJudgesEachTypeOfEventByItsOwnTime) {
  const auto ignore = [](const auto& /*row*/) {};
  std::vector<std::size_t> kinds;
  auto engine = fan_out(trades().aggregate(count()).sink(ignore),
                        pipeline<Quote>().time_by(&Quote::ts).aggregate(count()).sink(ignore))
                    .max_jump(Ns(100), [&](const auto& event) { kinds.push_back(event.index()); })
                    .local();
  engine.push(Trade{0, 0, 1});
  engine.push(Quote{101, 0, 1});
  engine.push(Quote{100, 0, 1});
  engine.push(Trade{201, 0, 1});
  EXPECT_EQ(kinds, (std::vector<std::size_t>{1, 0}));
  EXPECT_EQ(engine.stop().rows, 2U);
}

TEST(LiveStages, ALaterStagesTimerEndsTheSleep) {
  for (const int workers : {0, 2}) {
    int rows = 0;
    Engine<Trade> engine = pipeline<Trade>()
                               .key_by(&Trade::sym)
                               .aggregate(sum(&Trade::qty))
                               .then(volume_as_trade)
                               .window(time_window(std::chrono::milliseconds(10)))
                               .aggregate(count())
                               .sink([&](const auto& /*row*/) { ++rows; })
                               .start({.workers = workers});
    engine.push(Trade{0, 0, 1});
    while (rows < 2) ASSERT_TRUE(engine.poll(std::chrono::hours(1)));
  }
}

}  // namespace
}  // namespace weir::test
