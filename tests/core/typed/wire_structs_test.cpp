// Events as they come off a wire: packed, and with text in char arrays.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "weir/weir.hpp"

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

#pragma pack(push, 1)
struct Level {
  char side;
  double px;
};
struct Wire {
  char sym[8];
  char type;
  std::int64_t at;
  std::int32_t account;
  std::int64_t qty;
  weir::Decimal<2> fee;
  Level level;
};
#pragma pack(pop)

Wire wire_of(std::string_view sym, std::int64_t at, std::int64_t qty, double px) {
  Wire wire{{}, 'T', at, 7, qty, {qty}, {'B', px}};
  sym.copy(wire.sym, sizeof wire.sym);
  return wire;
}

template <std::size_t kSize>
void expect_text_to_end_anywhere() {
  for (std::size_t length = 0; length <= kSize; ++length) {
    for (const char junk : {'\0', '\1', '\x80', '\xff'}) {
      const std::string text(length, junk == '\0' ? 'A' : junk);
      char array[kSize];
      std::memset(array, junk, kSize);
      std::memcpy(array, text.c_str(), std::min(length + 1, kSize));
      EXPECT_EQ(weir::detail::symbol_of(array), weir::BasicSymbol<kSize>(text)) << length << " of " << kSize;
      EXPECT_EQ(weir::BasicSymbol<kSize>(array).view(), text);
    }
  }
}

TEST(WireStructs, TextEndsAtAZeroByteOrWithItsArray) {
  expect_text_to_end_anywhere<1>();
  expect_text_to_end_anywhere<6>();
  expect_text_to_end_anywhere<8>();
  expect_text_to_end_anywhere<21>();
}

TEST(WireStructs, ACharArrayIsAKeyAndAValue) {
  std::vector<std::string> rows;
  auto engine = weir::pipeline<Wire>()
                    .key_by(&Wire::sym)
                    .time_by(&Wire::at)
                    .window(weir::tumble(10ns))
                    .aggregate(weir::sum(&Wire::qty), weir::count_distinct(&Wire::sym))
                    .sink([&](const auto& row) {
                      const auto [qty, symbols] = row.values;
                      rows.push_back(std::string(row.key.view()) + " " + std::to_string(qty));
                      EXPECT_EQ(symbols, 1);
                    })
                    .start({.workers = 2});
  engine.push(wire_of({"AB\0junk", 7}, 1, 1, 0));
  engine.push(wire_of("ABCDEFGH", 2, 10, 0));
  engine.push(wire_of({"AB\0other", 8}, 3, 100, 0));
  engine.push(wire_of("ABCDEFG", 4, 1000, 0));
  engine.stop();
  EXPECT_THAT(rows, ElementsAre("AB 101", "ABCDEFGH 10", "ABCDEFG 1000"));
}

// A misaligned reference does no harm on x86, so it takes the alignment sanitizer to fail this for one.
TEST(WireStructs, MisalignedMembersAreKeysTimesAndValues) {
  std::vector<std::tuple<double, std::int64_t, double, double, double>> rows;
  auto engine = weir::pipeline<Wire>()
                    .key_by(&Wire::sym, &Wire::account, &Wire::level)
                    .time_by(&Wire::at)
                    .window(weir::sort(2, weir::desc(&Wire::qty)))
                    .aggregate(weir::min(&Wire::qty), weir::sum(&Wire::fee),
                               weir::max(weir::decimal<1>(&Wire::qty)), weir::twap(&Wire::qty))
                    .sink([&](const auto& row) {
                      const auto [least, fees, most, twap] = row.values;
                      rows.emplace_back(+std::get<2>(row.key).px, least, double(fees), double(most), twap);
                    })
                    .local();
  engine.push(wire_of("A", 1, 50, 0.0));
  engine.push(wire_of("A", 2, 25, 1.5));
  engine.push(wire_of("A", 3, 100, -0.0));
  engine.push(wire_of("A", 4, 200, 0.0));
  EXPECT_THAT(rows,
              ElementsAre(std::tuple(0.0, 50, 0.5, 5.0, 50.0), std::tuple(1.5, 25, 0.25, 2.5, 25.0),
                          std::tuple(0.0, 50, 1.5, 10.0, 50.0), std::tuple(0.0, 100, 3.0, 20.0, 100.0)));
}

}  // namespace
