#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <weir/query.hpp>

#include "io/output/scratch_file.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Lot {
  std::int64_t ts;
  weir::Symbol sym;
  std::int32_t qty;
};

struct Fixing {
  std::optional<double> px;
  weir::Symbol sym;
  std::int64_t at;
};

const auto kLots = weir::fields<Lot>().time("ts", &Lot::ts).add("sym", &Lot::sym).add("qty", &Lot::qty);
const auto kFixings =
    weir::fields<Fixing>().add("px", &Fixing::px).add("sym", &Fixing::sym).time("at", &Fixing::at);

TEST(Either, AJoinOfTwoStreamsIsReplayedInItsOrder) {
  const weir::detail::ScratchFile capture;
  std::vector<std::string> rows;
  const auto join =
      weir::query("SELECT f.sym, qty * px FROM lots f ASOF JOIN fixings m ON f.sym = m.sym AND f.ts >= m.at",
                  weir::input("lots", kLots), weir::input("fixings", kFixings))
          .sink([&](const weir::QueryRow& row) {
            rows.push_back(std::string(row.get<std::string_view>(0)) + ' ' +
                           (row.is_null(1) ? "null" : std::to_string(row.get<double>(1))));
          });
  const std::vector<std::variant<Lot, Fixing>> events{Fixing{2.5, "A LONG SYMBOL", 1}, Fixing{{}, "B", 2},
                                                      Lot{3, "B", 1}, Lot{4, "A LONG SYMBOL", -2}};
  auto engine = join.start();
  weir::record(engine, weir::either(kLots, kFixings), capture.path);
  engine.push(std::span(events));
  engine.stop();
  EXPECT_THAT(rows, ElementsAre("B null", "A LONG SYMBOL -5.000000"));

  const auto live = std::exchange(rows, {});
  engine = join.start({.workers = 2});
  EXPECT_EQ(weir::replay(engine, weir::either(kLots, kFixings), capture.path).accepted, 4U);
  EXPECT_EQ(rows, live);
}

TEST(Either, AnEngineThatWasMovedCanBeWarmed) {
  const weir::detail::ScratchFile capture;
  int rows = 0;
  const auto counts =
      weir::query("SELECT count(*) FROM T", weir::either(kLots, kFixings))
          .sink([&](const weir::QueryRow& row) { rows += static_cast<int>(row.get<std::int64_t>(0)); });
  auto engine = counts.start();
  weir::record(engine, weir::either(kLots, kFixings), capture.path);
  engine.push(Lot{1, "A", 1});
  engine = counts.start();
  weir::replay(engine, weir::either(kLots, kFixings), capture.path, weir::ReplayMode::warm_up);
  engine.push(Fixing{1.5, "A", 2});
  EXPECT_EQ(rows, 1 + 2);
}

TEST(Either, FieldsThatCannotShareAColumnAreRefused) {
  EXPECT_THAT([] { (void)weir::either(kLots, kFixings.add("qty", &Fixing::px)); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("'qty' is both a long and a double")));
  EXPECT_THAT([] { (void)weir::either(kLots, weir::fields<Fixing>()); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("must have a time, or none")));
}

}  // namespace
