// Each window of the typed API gives the rows of its query, inline and on workers, on seeded streams.
#include <gtest/gtest.h>

#include <random>
#include <weir/query.hpp>

namespace {

using namespace std::chrono_literals;

struct Trade {
  std::int64_t ts;
  std::int64_t sent;
  std::int64_t sym;
  double px;
  std::int64_t qty;
};

using Row = std::tuple<std::int64_t, std::int64_t, bool, std::int64_t, std::int64_t, double, double>;
using Rows = std::vector<Row>;

// For the values of an empty window, which are NaN.
double comparable(double value) { return std::isnan(value) ? -1 : value; }

std::vector<Trade> trades_from(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned bound) { return static_cast<std::int64_t>(random() % bound); };
  std::vector<Trade> trades(1500);
  std::int64_t now = -200;
  for (Trade& trade : trades) {
    now += below(50) == 0 ? below(300) : below(3);
    trade = {now - (below(8) == 0 ? below(40) : 0), now + below(30) - 15, below(1 + seed % 7),
             0.1 * static_cast<double>(below(40)), below(10)};
  }
  return trades;
}

using Starter = std::function<weir::Engine<Trade>(Rows&, const weir::Options&)>;

Starter typed_with(auto window, std::chrono::nanoseconds lateness, auto key, auto... reals) {
  return [=](Rows& rows, const weir::Options& options) {
    return weir::pipeline<Trade>()
        .key_by(key)
        .time_by(&Trade::ts)
        .filter([](const Trade& trade) { return trade.qty > 0; })
        .lateness(lateness)
        .window(window)
        .aggregate(weir::sum(&Trade::qty), reals...)
        .sink([&rows](const auto& row) {
          const auto [volume, one, other] = row.values;
          rows.emplace_back(row.time, row.key, row.partial, row.size, volume, comparable(one),
                            comparable(other));
        })
        .start(options);
  };
}

Starter typed(auto window, std::chrono::nanoseconds lateness = 0ns) {
  return typed_with(window, lateness, &Trade::sym, weir::avg(&Trade::px), weir::first(&Trade::px));
}

/// A snapshot needs the events themselves, and so the linked store.
Starter selecting(const std::string& text, std::chrono::nanoseconds lateness = 0ns, bool linked = false) {
  return [=](Rows& rows, const weir::Options& options) {
    const auto fields = weir::fields<Trade>()
                            .time("ts", &Trade::ts)
                            .add("sent", &Trade::sent)
                            .add("sym", &Trade::sym)
                            .add("px", &Trade::px)
                            .add("qty", &Trade::qty);
    const auto query =
        weir::query("select " + text, fields).lateness(lateness).sink([&rows](const weir::QueryRow& row) {
          rows.emplace_back(row.time, row.get<std::int64_t>(0), row.partial, row.get<std::int64_t>(1),
                            row.get<std::int64_t>(2), comparable(row.get<double>(3)),
                            comparable(row.get<double>(4)));
        });
    return (linked ? query.on_snapshot([](const weir::QueryRow& /*row*/) {}) : query).start(options);
  };
}

Starter queried(const std::string& from, std::chrono::nanoseconds lateness = 0ns, bool linked = false) {
  return selecting("sym, count(*), sum(qty), avg(px), first(px) from " + from, lateness, linked);
}

void expect_alike(const Starter& one, const Starter& other) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const std::vector<Trade> trades = trades_from(seed);
    const auto run = [&](const Starter& start, int workers, bool as_span) {
      Rows rows;
      auto engine =
          start(rows, {.workers = workers, .ring_size = 64, .reserve_keys = 2, .reserve_events = 8});
      if (as_span) {
        engine.push(std::span{trades});
      } else {
        for (const Trade& trade : trades) engine.push(trade);
      }
      const weir::Report report =
          engine.stop(seed % 2 == 0 ? weir::Incomplete::emit : weir::Incomplete::discard);
      return std::tuple(rows, report.filtered, report.late, report.discarded);
    };
    const auto expected = run(one, 0, false);
    ASSERT_FALSE(std::get<Rows>(expected).empty());
    ASSERT_EQ(run(one, 3, seed % 2 == 0), expected);
    ASSERT_EQ(run(other, 0, true), expected);
    ASSERT_EQ(run(other, 3, true), expected);
  }
}

template <class Window>
void expect_data_window(Window window, const std::string& text) {
  SCOPED_TRACE(text);
  expect_alike(typed(window), queried("T(qty > 0)#groupwin(sym)#" + text + " group by sym"));
}

template <class Window>
void expect_function(Window window, const std::string& call) {
  SCOPED_TRACE(call);
  for (const auto lateness : {0ns, 25ns}) {
    expect_alike(typed(window, lateness),
                 queried(call + " where qty > 0 group by window_start, window_end, sym", lateness));
  }
}

TEST(TypedAgainstQuery, SlidingWindows) {
  expect_data_window(weir::keepall(), "keepall");
  expect_data_window(weir::length(300), "length(300)");
  expect_data_window(weir::lastevent(), "lastevent");
  expect_data_window(weir::time_window(40ns), "time(40 nsec)");
  expect_data_window(weir::time_accum(9ns), "time_accum(9 nsec)");
  expect_data_window(weir::ext_timed(&Trade::sent, 40ns), "ext_timed(sent, 40 nsec)");
}

TEST(TypedAgainstQuery, ALengthWindowRoundsAlikeOnEveryStore) {
  for (const int length : {1, 2, 7, 8, 9, 100, 128, 129, 300}) {
    SCOPED_TRACE(length);
    const std::string from = "T(qty > 0)#groupwin(sym)#length(" + std::to_string(length) + ") group by sym";
    expect_alike(typed(weir::length(length)), queried(from));
    expect_alike(typed(weir::length(length)), queried(from, 0ns, true));
  }
}

TEST(TypedAgainstQuery, ATimeWindowWhoseAggregatesCanAllTakeAValueBack) {
  const std::string totals = ", count(*), sum(qty), avg(qty), median(px) from T(qty > 0)#time(40 nsec)";
  const auto by = [](auto key) {
    return typed_with(weir::time_window(40ns), 0ns, key, weir::avg(&Trade::qty), weir::median(&Trade::px));
  };
  const Starter by_symbol = by(&Trade::sym);
  const Starter together = by([](const Trade& /*trade*/) { return std::int64_t{0}; });
  for (const bool linked : {false, true}) {
    expect_alike(by_symbol, selecting("sym" + totals + " group by sym", 0ns, linked));
    expect_alike(together, selecting("0" + totals, 0ns, linked));
  }
}

TEST(TypedAgainstQuery, WindowsThatLookAtTheirEvents) {
  expect_data_window(weir::unique(&Trade::qty), "unique(qty)");
  expect_data_window(weir::sort(5, weir::desc(&Trade::px), &Trade::qty), "sort(5, px desc, qty)");
  expect_data_window(weir::rank(&Trade::qty, 4, &Trade::px), "rank(qty, 4, px)");
  expect_data_window(weir::time_order(&Trade::sent, 10ns), "time_order(sent, 10 nsec)");
  expect_data_window(weir::timetolive(&Trade::sent), "timetolive(sent)");
  const auto under_50 = [](const auto& held) { return std::get<0>(held.values) < 50; };
  expect_data_window(weir::expr(under_50, weir::sum(&Trade::qty)), "expr(sum(qty) < 50)");
  const auto long_enough = [](const auto& held) { return held.newest_time - held.oldest_time > 20; };
  expect_data_window(weir::expr_batch(long_enough), "expr_batch(newest_timestamp - oldest_timestamp > 20)");
}

TEST(TypedAgainstQuery, FirstWindows) {
  expect_data_window(weir::firstlength(9), "firstlength(9)");
  expect_data_window(weir::firstevent(), "firstevent");
  expect_data_window(weir::firsttime(90ns), "firsttime(90 nsec)");
  expect_data_window(weir::firstunique(&Trade::qty), "firstunique(qty)");
}

TEST(TypedAgainstQuery, BatchWindows) {
  expect_data_window(weir::length_batch(7), "length_batch(7)");
  expect_data_window(weir::time_batch(30ns), "time_batch(30 nsec)");
  expect_data_window(weir::time_batch(30ns, 7), "time_batch(30 nsec, 7)");
  expect_data_window(weir::time_length_batch(30ns, 6), "time_length_batch(30 nsec, 6)");
  expect_data_window(weir::ext_timed_batch(&Trade::sent, 30ns), "ext_timed_batch(sent, 30 nsec)");
}

TEST(TypedAgainstQuery, WindowFunctions) {
  expect_function(weir::tumble(20ns, 3ns), "tumble(table T, descriptor(ts), 20 nsec, 3 nsec)");
  expect_function(weir::hop(10ns, 40ns), "hop(table T, descriptor(ts), 10 nsec, 40 nsec)");
  expect_function(weir::cumulate(10ns, 50ns), "cumulate(table T, descriptor(ts), 10 nsec, 50 nsec)");
  expect_function(weir::cumulate(10ns, 50ns).on_update_only(),
                  "cumulate(table T, descriptor(ts), 10 nsec, 50 nsec, 0 nsec, true)");
  expect_function(weir::session(8ns), "session(table T partition by sym, descriptor(ts), 8 nsec)");
}

}  // namespace
