#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <weir/query.hpp>

#include "io/output/scratch_file.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Fill {
  std::int64_t ts;
  weir::Symbol sym;
  std::int32_t qty;
};

struct Mark {
  std::optional<double> px;
  weir::Symbol sym;
  std::int64_t at;
};

const auto kFills = weir::fields<Fill>().time("ts", &Fill::ts).add("sym", &Fill::sym).add("qty", &Fill::qty);
const auto kMarks = weir::fields<Mark>().add("px", &Mark::px).add("sym", &Mark::sym).time("at", &Mark::at);

TEST(Either, AJoinOfTwoStreamsIsReplayedInItsOrder) {
  const weir::detail::ScratchFile capture;
  std::vector<std::string> rows;
  const auto join =
      weir::query("SELECT f.sym, qty * px FROM fills f ASOF JOIN marks m ON f.sym = m.sym AND f.ts >= m.at",
                  weir::input("fills", kFills), weir::input("marks", kMarks))
          .sink([&](const weir::QueryRow& row) {
            rows.push_back(std::string(row.get<std::string_view>(0)) + ' ' +
                           (row.is_null(1) ? "null" : std::to_string(row.get<double>(1))));
          });
  const std::vector<std::variant<Fill, Mark>> events{Mark{2.5, "A LONG SYMBOL", 1}, Mark{{}, "B", 2},
                                                     Fill{3, "B", 1}, Fill{4, "A LONG SYMBOL", -2}};
  auto engine = join.start();
  weir::record(engine, weir::either(kFills, kMarks), capture.path);
  engine.push(std::span(events));
  engine.stop();
  EXPECT_THAT(rows, ElementsAre("B null", "A LONG SYMBOL -5.000000"));

  const auto live = std::exchange(rows, {});
  engine = join.start({.workers = 2});
  EXPECT_EQ(weir::replay(engine, weir::either(kFills, kMarks), capture.path).accepted, 4U);
  EXPECT_EQ(rows, live);
}

TEST(Either, FieldsThatCannotShareAColumnAreRefused) {
  EXPECT_THAT([] { (void)weir::either(kFills, kMarks.add("qty", &Mark::px)); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("'qty' is both a long and a double")));
  EXPECT_THAT([] { (void)weir::either(kFills, weir::fields<Mark>()); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("must have a time, or none")));
}

}  // namespace
