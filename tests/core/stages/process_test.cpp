#include <atomic>
#include <set>
#include <thread>

#include "core/stages/market.hpp"

namespace weir::test {
namespace {

std::atomic<int> alive = 0;

/// It owns memory, points into itself, and wants more alignment than a table has.
struct alignas(64) Book {
  Book() { ++alive; }
  Book(const Book&) = delete;
  Book& operator=(const Book&) = delete;
  ~Book() {
    EXPECT_EQ(self, this);
    --alive;
  }

  const Book* self = this;
  std::multiset<std::int64_t> sizes;
};

struct Top {
  std::int64_t size;
  bool timed_out = false;
};

/// A size of 9 clears the book, and so does a quiet spell.
auto books() {
  return trades()
      .process<Book, Top>([](Book& book, const Trade& trade, Context<Top>& out) {
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&book) % 64, 0U);
        if (trade.qty < 0) throw std::runtime_error("a negative size");
        if (trade.qty == 9) return out.forget();
        book.sizes.insert(trade.qty);
        out.push({*book.sizes.rbegin()});
        out.wake_at(trade.ts + 10);
      })
      .on_timer([](Book& book, Context<Top>& out) {
        out.push({std::ssize(book.sizes), true});
        out.forget();
      });
}

auto written_books(Log& log) {
  return books().sink([&log](const auto& row) {
    log.push_back(
        words(row.key, row.event.timed_out ? "quiet" : "top", row.event.size, row.time, row.partial));
  });
}

TEST(Process, ATimerIsMovedByTheNextEventAndGoesWithTheState) {
  const std::vector<Trade> events{{0, 1, 5}, {4, 1, 2}, {5, 2, 3}, {6, 2, 9}, {14, 1, 1}, {15, 2, 1}};
  Log expected{"1 top 5 0 0 ",  "1 top 5 4 0 ",  "2 top 3 5 0 ",    "1 quiet 2 14 0 ",
               "1 top 1 14 0 ", "2 top 1 15 0 ", "1 quiet 1 15 1 ", "2 quiet 1 15 1 "};
  EXPECT_EQ(run_everywhere(written_books, events).log, expected);
  expected.resize(6);
  EXPECT_EQ(run_everywhere(written_books, events, Incomplete::discard).log, expected);
}

TEST(Process, RowsAreTheSameOnAnyWorkersAndFeedTheNextStage) {
  const auto events = random_trades(10, 15);
  EXPECT_GT(run_everywhere(written_books, events).log.size(), events.size());
  const auto make = [](Log& log) {
    return books()
        .lateness(Ns(15))
        .key_by(&Top::timed_out)
        .window(tumble(Ns(10)))
        .aggregate(count())
        .then([](const auto& row) { return std::get<0>(row.values); })
        .process<std::int64_t, std::int64_t>(
            [](auto& total, auto more, auto& out) { out.push(total += more); })
        .sink([&log](std::int64_t total) { log.push_back(std::to_string(total)); });
  };
  const Ran ran = run_everywhere(make, events);
  EXPECT_EQ(ran.log.back(), std::to_string(ran.report.stages[0].rows));
  EXPECT_EQ(ran.report.grown, 0U);
}

TEST(Process, StateStaysWhereItIsAndIsDestroyedAtAStopOrAFailure) {
  for (const int workers : {0, 3}) {
    for (const std::int64_t last_size : {1, -1}) {
      for (const Incomplete incomplete : {Incomplete::emit, Incomplete::discard}) {
        auto engine = books().sink([](const Top& /*top*/) {}).start({.workers = workers, .reserve_keys = 4});
        for (int sym = 0; sym < 500; ++sym) engine.push({0, sym, 1});
        engine.drain();
        EXPECT_EQ(alive, 500);
        engine.push({1, 0, last_size});
        try {
          engine.stop(incomplete);
          EXPECT_EQ(last_size, 1);
        } catch (const std::runtime_error&) {
          EXPECT_EQ(engine.report().discarded, 1U);
        }
        EXPECT_EQ(alive, 0);
      }
    }
  }
}

TEST(Process, AFailureKeepsTheRowsOfEveryStageBeforeIt) {
  auto events = random_trades(11);
  events[700].qty = -1;
  events[700].ts += 1000;
  const auto run = [&](int workers) {
    Log log;
    auto engine =
        books().window(tumble(Ns(30))).aggregate(count()).sink(Writes{&log}).start({.workers = workers});
    engine.push(std::span<const Trade>(events));
    EXPECT_THROW(engine.stop(), std::runtime_error);
    return log;
  };
  EXPECT_GT(run(0).size(), 10U);
  EXPECT_EQ(run(3), run(0));
}

TEST(Process, ItRunsOnTheWorkersEvenAfterAJoin) {
  const auto owner = std::this_thread::get_id();
  int elsewhere = 0;
  auto engine = trades()
                    .with_latest<Quote>(&Quote::sym, &Quote::ts)
                    .process<Book, bool>([=](Book& /*book*/, const auto& /*pair*/, Context<bool>& out) {
                      out.push(std::this_thread::get_id() != owner);
                    })
                    .sink([&](bool on_worker) { elsewhere += on_worker ? 1 : 0; })
                    .start({.workers = 2});
  engine.push(Trade{1, 1, 1});
  engine.stop();
  EXPECT_EQ(elsewhere, 1);
  EXPECT_EQ(alive, 0);
}

TEST(Process, ATimerMayRepeatButMustMoveOn) {
  const auto run = [](std::int64_t period) {
    std::vector<std::int64_t> ticks;
    auto engine = trades()
                      .process<int, std::int64_t>(
                          [](int&, const Trade& trade, auto& out) { out.wake_at(trade.ts + 5); })
                      .on_timer([=](int&, auto& out) {
                        out.push(out.now());
                        out.wake_at(out.now() + period);
                      })
                      .sink([&](std::int64_t tick) { ticks.push_back(tick); })
                      .local();
    engine.push({0, 1, 1});
    engine.advance_to(26);
    engine.stop();
    return ticks;
  };
  EXPECT_EQ(run(10), (std::vector<std::int64_t>{5, 15, 25, 26}));
  EXPECT_THROW(run(0), std::logic_error);
}

TEST(Process, AWatchdogOnBarsHearsOnlyOfTheOneThatIsMissing) {
  Log log;
  auto engine = trades()
                    .window(tumble(Ns(10)))
                    .aggregate(count())
                    .then([](const auto& row) { return row.key; })
                    .process<int, int>([](int&, int, auto& out) { out.wake_at(out.now() + 10); })
                    .on_timer([&](int&, auto& out) { log.push_back(std::to_string(out.now())); })
                    .local();
  for (const std::int64_t ts : {5, 15, 25}) engine.push({ts, 1, 1});
  engine.advance_to(100);
  EXPECT_EQ(log, Log{"40"});
}

TEST(Process, WakingNeedsOnTimer) {
  auto engine = trades().process<int, int>([](int&, const Trade&, auto& out) { out.wake_at(5); }).local();
  engine.push({0, 1, 1});
  EXPECT_THROW(engine.stop(), std::logic_error);
}

}  // namespace
}  // namespace weir::test
