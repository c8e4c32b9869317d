// Aggregates in each kind of window, against a slow recomputation from the events that the window holds.
#include <gtest/gtest.h>

#include <bitset>
#include <random>

#include "core/typed/run_inline.hpp"
#include "support/message_of.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::size_t kEvents = 512;
constexpr auto kHalfLife = 7ns;

struct Tick {
  std::int64_t ts;
  std::size_t id;
  int side;
  double px;
  int qty;
  Symbol venue;
};
using Ticks = std::vector<Tick>;

/// With ties, stragglers, and gaps of thousands of half-lives.
Ticks ticks_from(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  const std::array<Symbol, 3> venues{"XNAS", "ARCX", "BATS"};
  Ticks ticks;
  std::int64_t clock = -300;
  for (std::size_t id = 0; id < kEvents; ++id) {
    clock += below(150) == 0 ? 50'000 : below(12) == 0 ? 9 : below(2);
    const double px =
        below(120) == 0 ? std::array{kNaN, kInfinity, -kInfinity}[below(3)] : below(40) / 4.0 - 2;
    ticks.push_back({clock - (below(4) == 0 ? below(30) : 0), id, below(2), px, below(9), venues[below(3)]});
  }
  return ticks;
}

struct Members {
  using Ids = std::bitset<kEvents>;

  static Ids lift(const Tick& tick) { return Ids().set(tick.id); }
  static Ids merge(const Ids& a, const Ids& b) { return a | b; }
  static Ids unmerge(const Ids& whole, const Ids& part) { return whole & ~part; }
  static Ids result(const Ids& ids) { return ids; }
};

bool is_large(const Tick& tick) { return tick.qty > 0; }
bool lower(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

Ticks by_time(Ticks held) {
  std::ranges::stable_sort(held, {}, &Tick::ts);
  return held;
}

double slow_twap(const Ticks& held) {
  if (held.front().ts == held.back().ts) return held.back().px;
  double area = 0;
  for (std::size_t i = 1; i < held.size(); ++i) {
    if (held[i].ts != held[i - 1].ts)
      area += held[i - 1].px * static_cast<double>(held[i].ts - held[i - 1].ts);
  }
  return area / static_cast<double>(held.back().ts - held.front().ts);
}

double slow_ema(const Ticks& held) {
  const std::int64_t newest = std::ranges::max(held, {}, &Tick::ts).ts;
  double sum = 0;
  double weights = 0;
  for (const Tick& tick : held) {
    const double weight = std::pow(0.5, static_cast<double>(newest - tick.ts) / kHalfLife.count());
    sum += std::isfinite(tick.px) ? weight * tick.px : tick.px;
    weights += weight;
  }
  return sum / weights;
}

void expect_close(double actual, double expected, const char* what, double slack = 1e-9) {
  if (std::isnan(expected)) {
    EXPECT_TRUE(std::isnan(actual)) << what << " is " << actual;
  } else if (actual != expected) {
    EXPECT_NEAR(actual, expected, slack * std::max(std::fabs(expected), 1.0)) << what;
  }
}

void expect_percentile(double actual, Ticks held, double fraction) {
  std::ranges::sort(held, lower, &Tick::px);
  // These prices have so few bits that a sketch keeps them exactly.
  expect_close(actual, held[static_cast<std::size_t>(fraction * static_cast<double>(held.size() - 1))].px,
               "approx_percentile", 0);
}

void expect_line(const Ticks& held, const std::array<double, 5>& actual) {
  const auto n = static_cast<double>(held.size());
  const auto total = [&](auto term) {
    double sum = 0;
    for (const Tick& tick : held) sum += term(tick);
    return sum;
  };
  const double y = total([](const Tick& tick) { return tick.px; }) / n;
  const double x = total([](const Tick& tick) { return tick.qty; }) / n;
  const double yy = total([&](const Tick& tick) { return (tick.px - y) * (tick.px - y); });
  const double xx = total([&](const Tick& tick) { return (tick.qty - x) * (tick.qty - x); });
  const double xy = total([&](const Tick& tick) { return (tick.px - y) * (tick.qty - x); });
  expect_close(actual[0], xy / std::sqrt(xx * yy), "corr");
  expect_close(actual[1], xy / (n - 1), "covar_samp");
  expect_close(actual[2], xy / n, "covar_pop");
  expect_close(actual[3], xy / xx, "regr_slope");
  expect_close(actual[4], y - xy / xx * x, "regr_intercept");
}

/// Calls `check(row, held)` for each row that has any event. `held` is in order of arrival.
void for_each_row(const auto& builder, const auto& check) {
  std::size_t rows = 0;
  for (unsigned seed = 1; seed <= 3 && !testing::Test::HasFailure(); ++seed) {
    const Ticks ticks = ticks_from(seed);
    const auto sink = [&](const auto& row) {
      if (row.size == 0 || testing::Test::HasFailure()) return;
      Ticks held;
      std::ranges::copy_if(ticks, std::back_inserter(held),
                           [&](const Tick& tick) { return std::get<0>(row.values)[tick.id]; });
      ASSERT_EQ(held.size(), row.size);
      check(row, held);
      ++rows;
    };
    run_inline(builder.sink(sink), ticks);
  }
  EXPECT_GT(rows, 20);
}

auto ticks() { return pipeline<Tick>().key_by(&Tick::side).time_by(&Tick::ts); }

void check_all(const auto& windowed, bool has_window = true) {
  const auto all = windowed.aggregate(
      Members{}, twap(&Tick::px), ema(&Tick::px, kHalfLife), arg_max(&Tick::id, &Tick::px),
      min_by(&Tick::id, &Tick::venue), count_if(is_large), bool_and(is_large), bool_or(is_large),
      approx_percentile(&Tick::px, 0.5), approx_percentile(&Tick::px, 0.9), corr(&Tick::px, &Tick::qty),
      covar_samp(&Tick::px, &Tick::qty), covar_pop(&Tick::px, &Tick::qty), regr_slope(&Tick::px, &Tick::qty),
      regr_intercept(&Tick::px, &Tick::qty));
  for_each_row(all, [&](const auto& row, const Ticks& held) {
    const auto [ids, standing, recent, top, least, large, all_large, any_large, p50, p90, r, of_sample,
                of_all, slope, intercept] = row.values;
    Ticks timed = held;
    for (std::size_t i = 1; !has_window && i < timed.size(); ++i)
      timed[i].ts = std::max(timed[i].ts, timed[i - 1].ts);
    timed = by_time(timed);
    expect_close(standing, slow_twap(timed), "twap");
    expect_close(recent, slow_ema(held), "ema");
    const Ticks& in_order = requires { row.end; } ? timed : held;
    EXPECT_EQ(top, std::ranges::max(in_order, lower, &Tick::px).id);
    EXPECT_EQ(least, std::ranges::min(in_order, {}, &Tick::venue).id);
    EXPECT_EQ(large, std::ranges::count_if(held, is_large));
    EXPECT_EQ(all_large, std::ranges::all_of(held, is_large));
    EXPECT_EQ(any_large, std::ranges::any_of(held, is_large));
    expect_percentile(p50, held, 0.5);
    expect_percentile(p90, held, 0.9);
    expect_line(held, {r, of_sample, of_all, slope, intercept});
  });
}

TEST(TypedAggregates, WithNoWindow) { check_all(ticks(), false); }
TEST(TypedAggregates, InABatch) { check_all(ticks().window(length_batch(40))); }
TEST(TypedAggregates, InALength) {
  for (const int events : {1, 5, 150}) check_all(ticks().window(length(events)));
}
TEST(TypedAggregates, InASpanOfTime) { check_all(ticks().window(time_window(60ns))); }
TEST(TypedAggregates, WhereEventsLeaveInAnyOrder) { check_all(ticks().window(sort(30, &Tick::qty))); }
TEST(TypedAggregates, OnTheLinkedStore) {
  check_all(ticks().window(expr([](const auto& held) { return held.count <= 25; })));
}
TEST(TypedAggregates, InWindowFunctions) {
  for (const auto wait : {0ns, 12ns, 40ns}) {
    check_all(ticks().lateness(wait).window(tumble(100ns)));
    check_all(ticks().lateness(wait).window(hop(20ns, 120ns)));
    check_all(ticks().lateness(wait).window(cumulate(20ns, 120ns)));
    check_all(ticks().lateness(wait).window(session(8ns)));
  }
}

TEST(TypedAggregates, OnTheStoresForThoseThatCommute) {
  const auto check = [](const auto& window) {
    for_each_row(
        ticks().window(window).aggregate(Members{}, twap(&Tick::px), approx_percentile(&Tick::px, 0.25)),
        [](const auto& row, const Ticks& held) {
          expect_close(std::get<1>(row.values), slow_twap(by_time(held)), "twap");
          expect_percentile(std::get<2>(row.values), held, 0.25);
        });
  };
  check(time_window(60ns));
  check(unique(&Tick::qty, &Tick::venue));
}

TEST(TypedAggregates, AConditionSeesTheEventsTimes) {
  std::vector<double> seen;
  const auto full = [&](const auto& held) {
    seen.push_back(std::get<0>(held.values));
    return false;
  };
  run_inline(ticks().window(expr_batch(full, twap(&Tick::px))).aggregate(count()).sink([](const auto&) {}),
             Ticks{{0, 0, 0, 8, 0, ""}, {4, 1, 0, 1, 0, ""}, {1, 2, 0, 4, 0, ""}});
  EXPECT_EQ(seen, (std::vector<double>{8, 8, 5}));
}

TEST(TypedAggregates, AWindowFunctionNeedsNoTimeBy) {
  std::vector<double> seen;
  run_inline(
      pipeline<Tick>()
          .window(session(1000h))
          .aggregate(twap(&Tick::px), ema(&Tick::px, 5s), quantile_cont(&Tick::qty, 0.25))
          .sink([&](const auto& row) { std::apply([&](auto... all) { seen = {all...}; }, row.values); }),
      Ticks{{0, 0, 0, 8, 0, ""}, {0, 1, 0, 8, 4, ""}});
  EXPECT_EQ(seen, (std::vector<double>{8, 8, 1}));
}

TEST(TypedAggregates, BadParametersAreRefused) {
  const auto refusal = [](auto aggregate) {
    return message_of<std::invalid_argument>(
        [&] { (void)detail::BuilderAccess::job(ticks().aggregate(aggregate)); });
  };
  EXPECT_EQ(refusal(ema(&Tick::px, 0s)), "ema: a half-life must be from 1 ns to 292 years");
  EXPECT_EQ(refusal(approx_percentile(&Tick::px, 99)), "approx_percentile: the fraction must be from 0 to 1");
}

}  // namespace
}  // namespace weir::test
