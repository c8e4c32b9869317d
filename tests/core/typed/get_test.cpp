// `get` of a local engine, against the events that each window should hold.
#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <thread>

#include "weir/weir.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

struct Request {
  std::int64_t ts;
  int account;
  std::int64_t qty;
};
using Requests = std::vector<Request>;

constexpr int kAccounts = 3;
constexpr Options kSmall{.reserve_keys = 2, .reserve_events = 2};

const auto kByAccount = pipeline<Request>().key_by(&Request::account).time_by(&Request::ts);
// One aggregate that takes values back, one that merges in order, and one with a bag that a read rearranges.
const auto kTotals = kByAccount.aggregate(sum(&Request::qty), last(&Request::qty), median(&Request::qty));

/// From all of a key's events and the clock, gives those that it holds, oldest first.
using Rule = std::function<Requests(Requests, std::int64_t)>;

Requests since(Requests all, std::int64_t start) {
  std::erase_if(all, [&](const Request& one) { return one.ts < start; });
  std::ranges::stable_sort(all, {}, &Request::ts);
  return all;
}

Requests newest(const Requests& all, std::size_t count) {
  return {all.end() - static_cast<std::ptrdiff_t>(std::min(count, all.size())), all.end()};
}

std::int64_t floor_to(std::int64_t time, std::int64_t step) { return time - (time % step + step) % step; }

template <class Row>
void expect_row_of(const Requests& held, const std::optional<Row>& row, std::int64_t clock) {
  ASSERT_EQ(row.has_value(), !held.empty());
  if (!row) return;
  std::vector<std::int64_t> qtys;
  for (const Request& one : held) qtys.push_back(one.qty);
  std::ranges::sort(qtys);
  ASSERT_EQ(row->size, held.size());
  ASSERT_EQ(row->key, held.front().account);
  ASSERT_EQ(row->time, clock);
  ASSERT_EQ(std::get<0>(row->values), std::accumulate(qtys.begin(), qtys.end(), std::int64_t{0}));
  if constexpr (std::tuple_size_v<decltype(row->values)> == 3) {
    ASSERT_EQ(std::get<1>(row->values), held.back().qty);
    ASSERT_EQ(std::get<2>(row->values), double(qtys[qtys.size() / 2] + qtys[(qtys.size() - 1) / 2]) / 2);
  }
}

/// Reads every key after every step, and expects the rows of an engine that was never read.
void check(const auto& steps, const Rule& rule, unsigned most_delay = 0) {
  using Seen = std::tuple<int, std::int64_t, std::uint64_t, std::int64_t>;
  std::array<std::vector<Seen>, 2> rows;
  const auto start = [&](std::vector<Seen>& seen) {
    return steps
        .sink([&seen](const auto& row) {
          seen.emplace_back(row.key, row.time, row.size, std::get<0>(row.values));
        })
        .local(kSmall);
  };
  auto read = start(rows[0]);
  auto unread = start(rows[1]);
  EXPECT_FALSE(read.get(0));

  std::mt19937 random(1);
  std::array<Requests, kAccounts + 1> all;  // The last has no events.
  std::int64_t clock = -100;
  for (int step = 0; step < 400; ++step) {
    if (step % 16 == 0) {
      clock += std::int64_t(random() % 60);
      read.advance_to(clock);
      unread.advance_to(clock);
    } else {
      const Request one{clock + std::int64_t(random() % 3) - std::int64_t(random() % (most_delay + 1)),
                        int(random() % kAccounts), std::int64_t(random() % 1000)};
      clock = std::max(clock, one.ts);
      all.at(one.account).push_back(one);
      read.push(one);
      unread.push(one);
    }
    for (int account = 0; account <= kAccounts; ++account) {
      ASSERT_NO_FATAL_FAILURE(expect_row_of(rule(all.at(account), clock), read.get(account), clock))
          << "step " << step << ", account " << account;
    }
  }
  EXPECT_EQ(read.stop().late, 0U);
  unread.stop();
  EXPECT_FALSE(rows[0].empty());
  EXPECT_EQ(rows[0], rows[1]);
}

TEST(Get, SlidingWindowsOnEachStore) {
  const Rule recent = [](const Requests& all, std::int64_t clock) { return since(all, clock - 39); };
  const Rule last_nine = [](const Requests& all, std::int64_t /*clock*/) { return newest(all, 9); };
  check(kTotals, [](Requests all, std::int64_t /*clock*/) { return all; });
  check(kTotals.window(length(9)), last_nine);
  check(kTotals.window(length(9)).on_snapshot([](const Request&) {}), last_nine);
  check(kTotals.window(time_window(40ns)), recent);
  check(kByAccount.aggregate(sum(&Request::qty)).window(time_window(40ns)), recent);
  check(kTotals.window(time_order(&Request::ts, 40ns)), recent);
}

TEST(Get, ABatchWindowShowsWhatWaits) {
  check(kTotals.window(length_batch(12)),
        [](const Requests& all, std::int64_t /*clock*/) { return newest(all, all.size() % 12); });
  check(kTotals.window(time_batch(50ns, 0)),
        [](const Requests& all, std::int64_t clock) { return since(all, floor_to(clock, 50)); });
}

TEST(Get, AGridShowsTheFirstWindowThatHoldsTheClock) {
  const Rule sixty = [](const Requests& all, std::int64_t clock) { return since(all, floor_to(clock, 60)); };
  const Rule hopping = [](const Requests& all, std::int64_t clock) {
    return since(all, floor_to(clock, 10) - 30);
  };
  for (const unsigned delay : {0, 7, 75}) {
    SCOPED_TRACE(delay);
    const auto patient = kTotals.lateness(std::chrono::nanoseconds(delay));
    check(patient.window(tumble(60ns)), sixty, delay);
    check(patient.window(cumulate(10ns, 60ns)), sixty, delay);
    check(patient.window(cumulate(10ns, 60ns).on_update_only()), sixty, delay);
    check(patient.window(hop(10ns, 40ns)), hopping, delay);
  }
}

TEST(Get, ASessionShowsUntilItsGapHasPassed) {
  check(
      kTotals.lateness(20ns).window(session(6ns)),
      [](const Requests& given, std::int64_t clock) {
        const Requests all = since(given, -1000);
        if (all.empty() || all.back().ts + 6 <= clock) return Requests{};
        std::size_t first = all.size() - 1;
        while (first > 0 && all[first - 1].ts + 6 >= all[first].ts) --first;
        return newest(all, all.size() - first);
      },
      15);
}

TEST(Get, HasTheBoundsOfItsWindowAndSeesEachOfManyKeysAtOnce) {
  auto engine = kTotals.window(tumble(60ns)).local();
  for (int account = 0; account < 17'000; ++account) {
    engine.push({70, account, 5});
    if (account > 16'000) {
      ASSERT_EQ(engine.get(account).value().size, 1U) << account;
    }
  }
  EXPECT_EQ(engine.get(0).value().start, 60);
  EXPECT_EQ(engine.get(0).value().end, 120);
  engine.stop();
  EXPECT_FALSE(engine.get(0));
}

TEST(Get, TakesTextSeveralPartsOrNoKey) {
  struct Tagged {
    char sym[4];
    char side;
  };
  const Tagged full{{'A', 'B', 'C', 'D'}, 'S'};
  const auto counts = pipeline<Tagged>().aggregate(count());
  auto by_text = counts.key_by(&Tagged::sym).local();
  auto by_both = counts.key_by(&Tagged::sym, &Tagged::side).local();
  auto by_none = counts.local();
  EXPECT_FALSE(by_none.get());
  for (const Tagged& one : {full, Tagged{"A", 'B'}, Tagged{"A\0x", 'S'}}) {
    by_text.push(one);
    by_both.push(one);
    EXPECT_EQ(by_none.try_push(one), Push::accepted);
  }
  EXPECT_EQ(by_text.get("A").value().size, 2U);
  EXPECT_EQ(by_text.get(full.sym).value().size, 1U);
  EXPECT_FALSE(by_text.get(std::string("AB")));
  EXPECT_EQ(by_both.get({full.sym, 'S'}).value().size, 1U);
  EXPECT_FALSE(by_both.get({full.sym, 'B'}));
  by_none.stop();
  EXPECT_EQ(std::as_const(by_none).get().value().size, 3U);
}

TEST(Get, ReadsTheSystemClock) {
  auto engine = pipeline<Request>().window(time_window(1ms)).aggregate(count()).local();
  engine.push(Request{});
  std::this_thread::sleep_for(2ms);
  EXPECT_FALSE(engine.get());
}

TEST(Get, ThrowsWhatFailedTheEngineAndFailsNoneItself) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  auto sliding = kTotals.window(length(9)).local();
  auto tumbling = kTotals.window(tumble(60ns)).local();
  for (const Request& one : {Request{1, 0, 5}, Request{2, 1, kMost}, Request{3, 1, 1}}) {
    sliding.push(one);
    tumbling.push(one);
  }
  EXPECT_THROW(static_cast<void>(sliding.get(0)), std::overflow_error);
  EXPECT_THROW(static_cast<void>(sliding.get(2)), std::overflow_error);

  EXPECT_THROW(static_cast<void>(tumbling.get(1)), std::overflow_error);
  tumbling.push({4, 1, -1});
  EXPECT_EQ(std::get<0>(tumbling.get(1).value().values), kMost);
  EXPECT_EQ(tumbling.stop().rows, 2U);
}

TEST(Get, IsNotForASink) {
  std::function<void()> peek;
  auto engine = kTotals.sink([&](const auto& /*row*/) { peek(); }).local();
  peek = [&] { static_cast<void>(engine.get(0)); };
  engine.push(Request{});
  EXPECT_THROW(engine.stop(), std::logic_error);
}

}  // namespace
}  // namespace weir::test
