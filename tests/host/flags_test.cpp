// This file is compiled as a host might compile it: optimised, for this CPU, and free to fuse multiplies.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <weir/query.hpp>

namespace {

struct Trade {
  double px;
  double qty;
};

using Bits = std::vector<std::array<std::uint64_t, 5>>;

std::array<std::uint64_t, 5> bits_of(auto... values) {
  return {(std::isnan(values) ? 0 : std::bit_cast<std::uint64_t>(values))...};
}

void feed(weir::Engine<Trade> engine) {
  std::mt19937_64 random(1);
  const auto next = [&] { return static_cast<double>(1 + random() % 100'000) / 777; };
  for (int i = 0; i < 2000; ++i) engine.push({next(), next()});
  engine.stop();
}

TEST(HostFlags, ChangeNoBitOfAResult) {
  Bits wanted;
  const auto fields = weir::fields<Trade>().add("px", &Trade::px).add("qty", &Trade::qty);
  const auto note_query_row = [&](const weir::QueryRow& row) {
    const auto at = [&](std::size_t column) { return row.get<double>(column); };
    wanted.push_back(bits_of(at(0), at(1), at(2), at(3), at(4)));
  };
  const char* text =
      "select vwap(px, qty), stddev(px), ema(px, 0.3), percentile(px, 0.37), sum(px * qty) from T#length(20)";
  feed(weir::query(text, fields).sink(note_query_row).start());
  ASSERT_EQ(wanted.size(), 2000U);

  Bits got;
  const auto typed = weir::pipeline<Trade>()
                         .window(weir::length(20))
                         .aggregate(weir::vwap(&Trade::px, &Trade::qty), weir::stddev(&Trade::px),
                                    weir::ema(&Trade::px, 0.3), weir::percentile(&Trade::px, 0.37),
                                    weir::sum([](const Trade& trade) { return trade.px * trade.qty; }))
                         .sink([&](const auto& row) {
                           got.push_back(std::apply([](auto... all) { return bits_of(all...); }, row.values));
                         });
  for (const int workers : {0, 1}) {
    got.clear();
    feed(typed.start({.workers = workers}));
    EXPECT_TRUE(got == wanted) << workers << " workers";
  }
}

}  // namespace
