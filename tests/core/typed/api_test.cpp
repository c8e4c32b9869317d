#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <sstream>

#include "core/typed/run_inline.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using testing::DoubleEq;
using testing::FieldsAre;

struct Trade {
  std::int64_t ts;
  std::uint32_t sym;
  double px;
  std::int64_t qty;
};

TEST(Api, BarsFromEveryCallOfTheEngine) {
  using Bar = std::tuple<std::uint32_t, std::int64_t, double, std::int64_t, std::int64_t>;
  std::vector<Bar> bars;
  weir::Engine<Trade> engine = weir::pipeline<Trade>()
                                   .key_by(&Trade::sym)
                                   .time_by(&Trade::ts)
                                   .filter([](const Trade& t) { return t.qty > 0; })
                                   .lateness(5ms)
                                   .window(weir::tumble(1s))
                                   .aggregate(weir::max(&Trade::px), weir::sum(&Trade::qty), weir::count())
                                   .sink([&](const auto& row) {
                                     auto [high, volume, trades] = row.values;
                                     bars.emplace_back(row.key, row.end, high, volume, trades);
                                   })
                                   .start({.workers = 2});
  std::vector<Trade> trades{{2, 8, 5.0, 1}, {3, 7, 9.0, 0}, {1'004'000'000, 7, 1.0, 1}};
  EXPECT_EQ(engine.push({0, 7, 2.5, 10}), Push::accepted);
  EXPECT_EQ(engine.push(std::span{trades}), Push::accepted);
  EXPECT_EQ(engine.try_push({4, 7, 3.5, 20}), Push::accepted);
  engine.advance_to(std::chrono::sys_time<std::chrono::milliseconds>(1005ms));
  engine.producer().push({5, 7, 4.5, 30});
  engine.poll();
  const weir::Report report = engine.stop(weir::Incomplete::discard);
  EXPECT_EQ(bars, (std::vector<Bar>{{7, 1'000'000'000, 3.5, 30, 2}, {8, 1'000'000'000, 5.0, 1, 1}}));
  EXPECT_THAT(report, FieldsAre(6, 1, 1, 1, 2, 0, 0, testing::SizeIs(2), testing::IsEmpty(), "", 0));
}

TEST(Api, WithNoTimeFieldPollReadsTheSystemClock) {
  auto closed_at = std::make_unique<std::int64_t>(0);
  const std::int64_t& seen = *closed_at;
  const std::int64_t before = detail::system_time();
  auto engine =
      pipeline<Trade>()
          .window(time_batch(1ms))
          .aggregate(count())
          .sink([only_movable = std::move(closed_at)](const auto& row) { *only_movable = row.time; })
          .start();
  engine.push(Trade{});
  while (seen == 0) engine.poll();
  EXPECT_GT(seen, before);
  EXPECT_LE(seen, detail::system_time());
}

/// The values of the last row of a window of four, through which two other trades have passed.
template <class... Values>
std::tuple<Values...> of_four(auto... aggregates) {
  std::tuple<Values...> values;
  const auto keep = [&](const auto& row) {
    static_assert(std::is_same_v<decltype(row.values), std::tuple<Values...>>);
    values = row.values;
  };
  run_inline<Trade>(pipeline<Trade>().window(length(4)).aggregate(aggregates...).sink(keep),
                    {{0, 9, 99, 9}, {0, 9, -9, 9}, {0, 3, 4, 1}, {0, 1, 2, 2}, {0, 1, 8, 3}, {0, 2, 6, 4}});
  return values;
}

TEST(Aggregates, SumsAndPicks) {
  using I = std::int64_t;
  const auto name = [](const Trade& trade) { return Symbol(std::string(trade.sym, 'x')); };
  const auto values =
      of_four<I, I, double, double, double, double, double, I, double, std::uint32_t, Symbol, I>(
          count(), sum(&Trade::qty), sum(&Trade::px), avg(&Trade::qty), avg(&Trade::px),
          vwap(&Trade::px, &Trade::qty), min(&Trade::px), max(&Trade::qty), first(&Trade::px),
          last(&Trade::sym), max(name), count_distinct(&Trade::sym));
  EXPECT_THAT(values, FieldsAre(4, 10, 20, 2.5, 5, 5.6, 2, 4, 4, 2, Symbol("xxx"), 3));
}

TEST(Aggregates, Statistics) {
  constexpr auto kPx = &Trade::px;
  const auto values = of_four<double, double, double, double, double, double, double>(
      var_pop(kPx), var_samp(kPx), stddev_pop(kPx), stddev(kPx), ema(kPx, 0.5), median(kPx),
      percentile(kPx, 0.25));
  EXPECT_THAT(values, FieldsAre(DoubleEq(5), DoubleEq(20.0 / 3), DoubleEq(std::sqrt(5)),
                                DoubleEq(std::sqrt(20.0 / 3)), 5.75, 5, 3.5));
}

TEST(Aggregates, ABadArgumentIsRefused) {
  const auto run = [](double alpha, double fraction) {
    return of_four<double, double>(ema(&Trade::px, alpha), percentile(&Trade::px, fraction));
  };
  EXPECT_THAT(run(1, 1), FieldsAre(6, 8));
  EXPECT_THROW(run(0, 1), std::invalid_argument);
  EXPECT_THROW(run(1, 99), std::invalid_argument);
  EXPECT_THROW(run(1, std::nan("")), std::invalid_argument);
}

/// Associative, and not commutative.
struct Digits {
  struct alignas(32) State {
    std::int64_t number;
    std::int64_t scale;
  };
  static State lift(const Trade& trade) { return {trade.qty, 10}; }
  static State merge(State older, State newer) {
    return {older.number * newer.scale + newer.number, older.scale * newer.scale};
  }
  static std::int64_t result(State state) { return state.number; }
};

struct Parity {
  static std::uint32_t lift(const Trade& trade) { return trade.sym; }
  static std::uint32_t merge(std::uint32_t a, std::uint32_t b) { return a ^ b; }
  static std::uint32_t unmerge(std::uint32_t whole, std::uint32_t part) { return whole ^ part; }
  static std::uint32_t result(std::uint32_t state) { return state; }
};

TEST(Aggregates, TheHostsOwn) {
  static_assert(Aggregate<Digits, Trade> && Aggregate<Parity, Trade> && !Aggregate<Trade, Trade>);
  EXPECT_THAT((of_four<std::int64_t, std::uint32_t>(Digits{}, Parity{})), FieldsAre(1234, 1));
}

using Counts = std::vector<std::uint64_t>;

/// How many times each event's key has been seen so far.
template <class Event>
Counts counts_by(const std::vector<Event>& events, auto... key) {
  Counts counts;
  const auto keep = [&](const auto& row) { counts.push_back(row.size); };
  run_inline(pipeline<Event>().key_by(key...).aggregate(count()).sink(keep), events);
  return counts;
}

TEST(Keys, EqualNumbersAreOneKey) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(counts_by<double>({0.0, -0.0, kNan, -kNan, std::nan("7"), 1e-320}, std::identity{}),
            (Counts{1, 2, 1, 2, 3, 1}));
}

TEST(Keys, PartsAreComparedWholeAndOneByOne) {
  enum class Side : std::uint8_t { buy, sell };
  struct Quote {
    Symbol venue;
    Symbol name;
    Side side;
  };
  const std::vector<Quote> quotes{
      {"ab", "c", Side::buy}, {"a", "bc", Side::buy}, {"ab", "c", Side::sell}, {"ab", "c", Side::buy}};
  EXPECT_EQ(counts_by(quotes, &Quote::venue, &Quote::name, &Quote::side), (Counts{1, 1, 1, 2}));
  EXPECT_EQ(counts_by(quotes, &Quote::venue), (Counts{1, 1, 2, 3}));
  EXPECT_EQ(counts_by(quotes, &Quote::side), (Counts{1, 2, 1, 3}));
}

TEST(Keys, PaddingIsIgnored) {
  struct Padded {
    char tier;
    double strike;
  };
  std::vector<Padded> keys(3);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::memset(static_cast<void*>(&keys[i]), static_cast<int>(i), sizeof(Padded));
    keys[i].tier = i == 1 ? 'b' : 'a';
    keys[i].strike = i == 0 ? 0.0 : -0.0;
  }
  EXPECT_EQ(counts_by(keys, std::identity{}), (Counts{1, 1, 2}));
}

TEST(Keys, AStructMayHoldArraysOfText) {
  struct Listing {
    char ticker[6];
    std::array<char, 3> venue;
    std::uint32_t lot;
  };
  EXPECT_EQ(counts_by<Listing>({{"ab", {'x'}, 1}, {"ac", {'x'}, 1}, {"ab", {'y'}, 1}, {"ab", {'x'}, 1}},
                               std::identity{}),
            (Counts{1, 1, 1, 2}));
}

TEST(Symbol, HoldsTextUpToItsCapacityAndRefusesMore) {
  constexpr Symbol kFull = "0123456789abcdef";
  static_assert(kFull.view().size() == 16 && Symbol().view().empty());
  static_assert(Symbol("A") < Symbol("AB") && Symbol("AB") < Symbol("B") && Symbol("z") < Symbol("\xC3\xA9"));
  EXPECT_EQ(Symbol(std::string_view("A\0junk", 6)), Symbol("A"));
  EXPECT_EQ((std::ostringstream() << kFull).str(), "0123456789abcdef");
  EXPECT_THROW(Symbol("0123456789abcdefg"), std::length_error);
}

}  // namespace
}  // namespace weir::test
