#include <map>
#include <variant>

#include "core/stages/market.hpp"

namespace weir::test {
namespace {

using Tick = std::variant<Trade, Quote>;
using Pair = Joined<Trade, Quote>;

std::vector<Tick> random_ticks(unsigned seed) {
  std::vector<Tick> ticks;
  for (const Trade& trade : random_trades(seed, 4))
    ticks.push_back(trade.qty % 3 == 0 ? Tick(Quote{trade.ts, trade.sym, trade.ts % 100}) : Tick(trade));
  return ticks;
}

std::vector<Pair> pairs_in(const std::vector<Tick>& ticks) {
  std::map<int, std::optional<Quote>> latest;
  std::vector<Pair> pairs;
  for (const Tick& tick : ticks) {
    if (const auto* quote = std::get_if<Quote>(&tick)) latest[quote->sym] = *quote;
    if (const auto* trade = std::get_if<Trade>(&tick)) pairs.push_back({*trade, latest[trade->sym]});
  }
  return pairs;
}

constexpr auto bid_of = [](const Pair& pair) { return pair.right ? pair.right->bid : -1; };

TEST(FanOut, EachPipelineGivesTheRowsThatItWouldAlone) {
  const auto bars = [](Log& log) {
    return trades()
        .lateness(Ns(2))
        .window(tumble(Ns(10)))
        .aggregate(sum(&Trade::qty))
        .sink(Writes{&log, "a"});
  };
  const auto bursts = [](Log& log) {
    return trades()
        .window(session(Ns(4)))
        .aggregate(count())
        .on_late([&log](const Trade& trade) { log.push_back(words("b late", trade.ts)); })
        .sink(Writes{&log, "b"});
  };
  const auto by_size = [](Log& log) {
    return pipeline<Trade>()
        .time_by(&Trade::ts)
        .key_by(&Trade::qty)
        .filter([](const Trade& trade) { return trade.sym != 3; })
        .window(time_window(Ns(10)))
        .aggregate(max(&Trade::sym))
        .sink(Writes{&log, "c"});
  };
  const auto eager = [](Log& log) {
    return pipeline<Trade>()
        .time_by(&Trade::ts)
        .window(time_batch(Ns(20)).start_eager())
        .aggregate(count())
        .sink(Writes{&log, "d"});
  };
  const auto all = [&](Log& log) { return fan_out(bars(log), bursts(log), by_size(log), eager(log)); };

  for (const Incomplete incomplete : {Incomplete::emit, Incomplete::discard}) {
    const auto events = random_trades(5, 8);
    const Ran together = run_everywhere(all, events, incomplete);
    std::size_t place = 0;
    const auto expect_as_alone = [&](auto make, const std::string& tag) {
      const Ran alone = run_everywhere(make, events, incomplete);
      EXPECT_GT(alone.log.size(), 50U);
      EXPECT_EQ(tagged(together.log, tag), alone.log);
      const StageReport& stage = together.report.stages.at(place++);
      const Report& own = alone.report;
      EXPECT_EQ(words(stage.accepted, stage.filtered, stage.late, stage.discarded, stage.rows),
                words(own.accepted, own.filtered, own.late, own.discarded, own.rows));
    };
    expect_as_alone(bars, "a");
    expect_as_alone(bursts, "b");
    expect_as_alone(by_size, "c");
    expect_as_alone(eager, "d");
  }
}

TEST(FanOut, RowsOfAllPipelinesComeInOrderOfTime) {
  const auto make = [](Log& log) {
    const auto times = [&log](const auto& row) { log.push_back(std::to_string(1'000'000 + row.time)); };
    const auto staged = [&](Ns span) {
      return trades()
          .window(tumble(Ns(7)))
          .aggregate(count())
          .then([](const auto& row) { return row.key; })
          .window(tumble(span))
          .aggregate(count())
          .sink(times);
    };
    return fan_out(staged(Ns(70)), staged(Ns(21)),
                   trades().window(time_window(Ns(45))).aggregate(count()).sink(times));
  };
  const Ran ran = run_everywhere(make, random_trades(6));
  EXPECT_GT(ran.log.size(), 2000U);
  EXPECT_TRUE(std::ranges::is_sorted(ran.log));
}

TEST(FanOut, PipelinesOfSeveralEventTypesShareAVariant) {
  const auto make = [](Log& log) {
    return fan_out(
        trades().with_latest<Quote>(&Quote::sym, &Quote::ts).aggregate(last(bid_of)).sink(Writes{&log, "a"}),
        pipeline<Quote>().aggregate(sum(&Quote::bid)).sink(Writes{&log, "b"}),
        pipeline<int>().time_by(std::identity{}).aggregate(count()).sink(Writes{&log, "c"}));
  };
  const std::vector<std::variant<Trade, Quote, int>> events{Trade{1, 7, 1}, Quote{2, 7, 50}, 3,
                                                            Trade{4, 7, 1}};
  const Ran ran = run_everywhere(make, events);
  EXPECT_EQ(ran.log, (Log{"a 7 -1 1 0 ", "b  50 2 0 ", "c  1 3 0 ", "a 7 50 4 0 "}));
  EXPECT_EQ(counts_in(ran.report), "4 0 0 0 4 0 | 3 0 0 0 2 | 1 0 0 0 1 | 1 0 0 0 1 ");
}

TEST(FanOut, ARefusedEventReachesNoPipeline) {
  const auto events = random_trades(7);
  std::int64_t by_symbol = 0;
  std::int64_t by_size = 0;
  auto engine =
      fan_out(trades().aggregate(count()).sink([&](const auto& /*row*/) { ++by_symbol; }),
              pipeline<Trade>().key_by(&Trade::qty).sink([&](const Trade& /*trade*/) { ++by_size; }))
          .start({.workers = 3, .ring_size = 2});
  std::int64_t accepted = 0;
  for (const Trade& trade : events) accepted += engine.try_push(trade) == Push::accepted ? 1 : 0;
  EXPECT_EQ(engine.stop().accepted, accepted);
  EXPECT_EQ(by_symbol, accepted);
  EXPECT_EQ(by_size, accepted);
}

TEST(WithLatest, EachTradeHasTheQuoteThatArrivedLast) {
  const auto ticks = random_ticks(8);
  const auto line_of = [](const Pair& pair) { return words(pair.left.ts, pair.left.sym, bid_of(pair)); };
  Log expected;
  for (const Pair& pair : pairs_in(ticks)) {
    if (pair.left.qty != 1) expected.push_back(line_of(pair));
  }
  const Ran ran = run_everywhere(
      [&](Log& log) {
        return trades()
            .filter([](const Trade& trade) { return trade.qty != 1; })
            .with_latest<Quote>(&Quote::sym, &Quote::ts)
            .sink([&](const auto& row) {
              EXPECT_EQ(row.key, row.event.left.sym);
              EXPECT_EQ(row.time, row.event.left.ts);
              log.push_back(line_of(row.event));
            });
      },
      ticks);
  EXPECT_EQ(ran.log, expected);
  EXPECT_EQ(ran.report.filtered, pairs_in(ticks).size() - expected.size());
  EXPECT_EQ(ran.report.discarded, 0U);
}

TEST(WithLatest, AWindowAfterItHasTheTradesKeyAndTimeOrAKeyOfItsOwn) {
  const auto ticks = random_ticks(9);
  const auto joined = trades().lateness(Ns(4)).with_latest<Quote>(&Quote::sym, &Quote::ts);
  const auto by_hand =
      pipeline<Pair>().lateness(Ns(4)).time_by([](const Pair& pair) { return pair.left.ts; });
  const auto sums = [&](const auto& pipeline, const auto& events) {
    const auto make = [&](Log& log) {
      return pipeline.filter([](const Pair& pair) { return pair.right.has_value(); })
          .window(tumble(Ns(20)))
          .aggregate(sum(bid_of))
          .sink([&](const auto& row) { log.push_back(words(row.key, row.end, std::get<0>(row.values))); });
    };
    const Ran ran = run_everywhere(make, events);
    EXPECT_GT(ran.report.filtered, 0U);
    EXPECT_EQ(ran.report.late + ran.report.discarded, 0U);
    return ran.log;
  };
  const auto size_of = [](const Pair& pair) { return pair.left.qty; };
  EXPECT_EQ(sums(joined, ticks),
            sums(by_hand.key_by([](const Pair& pair) { return pair.left.sym; }), pairs_in(ticks)));
  EXPECT_EQ(sums(joined.key_by(size_of), ticks), sums(by_hand.key_by(size_of), pairs_in(ticks)));
}

}  // namespace
}  // namespace weir::test
