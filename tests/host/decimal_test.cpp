// Decimals in the typed API, in a host's queries and captures, and in batches of columns.
#include <gmock/gmock.h>

#include <weir/query.hpp>
#include <weir/stream.hpp>

#include "io/output/scratch_file.hpp"
#include "support/message_of.hpp"

namespace weir {
namespace {

using detail::Int128;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
constexpr Int128 kHuge = detail::kTenToThe[37];

struct alignas(16) OwnPrice {
  OwnPrice& operator+=(const OwnPrice& other) {
    ticks += other.ticks;
    return *this;
  }
  Int128 ticks = 0;
};

struct Booking {
  std::int64_t ts;
  std::int32_t px;  // In hundredths.
  Decimal<8> qty;
  Int128 notional;
  std::optional<Decimal<20, Int128>> fee;
};

auto booking_fields() {
  return fields<Booking>()
      .time("ts", &Booking::ts)
      .add("px", decimal<2>(&Booking::px))
      .add("qty", &Booking::qty)
      .add("notional", decimal<0>(&Booking::notional))
      .add("fee", &Booking::fee);
}

TEST(TypedDecimals, SumsAreExactAndWide) {
  for (const int workers : {0, 2}) {
    std::vector<std::tuple<Decimal<8, Int128>, Int128, Int128, Decimal<2>, double, double>> rows;
    auto engine = pipeline<Booking>()
                      .window(length(2))
                      .aggregate(sum(&Booking::qty), sum(&Booking::notional),
                                 sum([](const Booking& one) { return OwnPrice{one.notional}; }),
                                 max(decimal<2>(&Booking::px)), avg(decimal<2>(&Booking::px)),
                                 median(decimal<2>(&Booking::px)))
                      .sink([&](const auto& row) {
                        const auto& [qty, notional, own, high, mean, middle] = row.values;
                        rows.emplace_back(qty, notional, own.ticks, high, mean, middle);
                      })
                      .start({.workers = workers});
    engine.push({1, 900, {1}, -1, {}});
    engine.push({2, 10, {kMost}, kHuge, {}});
    engine.push({3, 40, {kMost}, kHuge + 1, {}});
    engine.stop();
    EXPECT_TRUE(rows.back() == std::tuple(Decimal<8, Int128>{Int128{kMost} * 2}, 2 * kHuge + 1, 2 * kHuge + 1,
                                          Decimal<2>{40}, 0.25, 0.25));
  }
}

TEST(TypedDecimals, ASumPast128BitsFails) {
  auto engine = pipeline<Booking>().aggregate(sum(&Booking::notional)).sink([](const auto&) {}).start();
  engine.push({1, 0, {}, 9 * kHuge, {}});
  engine.push({2, 0, {}, 9 * kHuge, {}});
  EXPECT_THROW(engine.stop(), std::overflow_error);
}

TEST(HostDecimals, AResultIsReadExactlyOrNotAtAll) {
  int rows = 0;
  const auto check = [&](const QueryRow& row) {
    ++rows;
    EXPECT_EQ(row.get<Decimal<2>>("px").units, -1050);
    EXPECT_EQ(row.get<Decimal<1>>("px").units, -105);
    EXPECT_EQ(row.get<Decimal<10>>("value").units, -31'500'000'000);
    EXPECT_EQ(row.get<Decimal<3>>("n").units, 7000);
    EXPECT_TRUE((row.get<Decimal<0, Int128>>("notional").units == kHuge));
    EXPECT_EQ(row.get<double>("value"), -3.15);
    EXPECT_EQ(std::get<double>(row.value(2)), 1e37);
    EXPECT_TRUE(std::isnan(row.get<double>("fee")));
    EXPECT_THROW((void)row.get<Decimal<0>>("px"), std::range_error);
    EXPECT_THROW((void)row.get<Decimal<0>>("notional"), std::range_error);
    EXPECT_THROW((void)row.get<Decimal<2>>("half"), std::invalid_argument);
    EXPECT_THROW((void)row.get<std::int64_t>("px"), std::invalid_argument);
  };
  auto engine =
      query("select px, px * qty as value, notional, fee, 7 as n, px / 2 as half from T", booking_fields())
          .sink(check)
          .start({.workers = 1});
  engine.push({1, -1050, {30'000'000}, kHuge, {}});
  engine.stop();
  EXPECT_EQ(rows, 1);
}

TEST(HostDecimals, AFieldPast38DigitsFailsTheEngine) {
  auto engine = query("select notional from T", booking_fields()).sink([](const QueryRow&) {}).start();
  engine.push({1, 0, {}, 10 * kHuge, {}});
  EXPECT_THROW(engine.stop(), std::overflow_error);
}

TEST(HostDecimals, ACaptureGivesTheSameEventsBack) {
  const std::vector<Int128> edges{
      0, -1, kMost, Int128{kMost} + 1, -Int128{kMost} - 2, Int128{1} << 62U, 10 * kHuge - 1, 1 - 10 * kHuge};
  using Seen = std::tuple<std::int32_t, std::int64_t, Int128, std::optional<Decimal<20, Int128>>>;
  std::vector<Seen> seen;
  const auto echo = pipeline<Booking>().time_by(&Booking::ts).window(length(100)).sink([&](const auto& row) {
    seen.emplace_back(row.event.px, row.event.qty.units, row.event.notional, row.event.fee);
  });
  const detail::ScratchFile file;
  Engine<Booking> engine = echo.start();
  record(engine, booking_fields(), file.path);
  for (std::int32_t i = 0; const Int128 edge : edges) {
    ++i;
    engine.push(
        {i, -i, {kMost - i}, edge, i % 3 == 0 ? std::nullopt : std::optional(Decimal<20, Int128>{-edge})});
  }
  engine.stop();
  const std::vector<Seen> recorded = std::exchange(seen, {});
  engine = echo.start();
  replay(engine, booking_fields(), file.path);
  EXPECT_EQ(recorded.size(), edges.size());
  EXPECT_TRUE(seen == recorded);
}

TEST(StreamDecimals, ColumnsAreUnits) {
  Stream stream("select max(px) as high, sum(px * qty) as value from T",
                "px decimal(9,2), qty decimal(38,1)");
  EXPECT_EQ(stream.schema()[1].type, "decimal(38,3)");
  const std::vector<std::int64_t> prices{250, 1};
  EXPECT_THAT(test::message_of<std::invalid_argument>([&] {
                stream.push({prices, std::vector<Int128>{1, 10 * kHuge}});
              }),
              HasSubstr("'qty' has more than 38 digits"));
  const StreamRows rows = stream.push({prices, std::vector<Int128>{15, kHuge}});
  const auto highs = rows.columns[0].values<std::int64_t>();
  EXPECT_THAT(std::vector(highs.begin(), highs.end()), ElementsAre(250, 250));
  EXPECT_TRUE(rows.columns[1].values<Int128>()[1] == kHuge + 3750);
}

}  // namespace
}  // namespace weir
