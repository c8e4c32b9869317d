#include "weir/stream.hpp"

#include <gmock/gmock.h>

#include "weir/query.hpp"

namespace {
namespace streams {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Longs = std::vector<std::int64_t>;
using Reals = std::vector<double>;
using Texts = std::vector<std::string_view>;
using Flags = std::vector<std::uint8_t>;

constexpr std::int64_t kSecond = 1'000'000'000;
constexpr const char* kSums =
    "select sum(n) as total from table(tumble(table T, descriptor(ts), interval '1' second)) "
    "group by window_start, window_end";

template <class T>
std::vector<T> column(const weir::StreamRows& rows, std::size_t index) {
  const auto values = rows.columns[index].values<T>();
  return {values.begin(), values.end()};
}

class StreamTest : public testing::TestWithParam<int> {
 protected:
  [[nodiscard]] weir::StreamOptions listing(bool skips) {
    return {.skip_bad_rows = skips,
            .on_reject =
                [this](const weir::StreamReject& reject) {
                  rejects_.push_back(std::to_string(reject.row) + (reject.is_late ? " late " : " bad ") +
                                     std::string(reject.column) + ": " + std::string(reject.cause));
                },
            .engine = {.workers = GetParam()}};
  }

  std::vector<std::string> rejects_;
};

TEST_P(StreamTest, EachCallGivesTheRowsThatBecameDue) {
  weir::Stream stream(kSums, "ts timestamp, n long", {.engine = {.workers = GetParam()}});
  ASSERT_EQ(stream.schema().size(), 1);
  EXPECT_EQ(stream.schema()[0].name + " " + stream.schema()[0].type, "total long");

  EXPECT_THAT(column<std::int64_t>(stream.push({Longs{1, 2, kSecond}, Longs{3, 4, 5}}), 0), ElementsAre(7));
  EXPECT_EQ(stream.push({Longs{}, Longs{}}).size, 0);
  const weir::StreamRows due = stream.advance_to(2 * kSecond);
  EXPECT_THAT(column<std::int64_t>(due, 0), ElementsAre(5));
  EXPECT_EQ(due.time[0], 2 * kSecond);
  EXPECT_EQ(due.partial[0], 0);

  stream.push({Longs{2 * kSecond}, Longs{9}});
  const weir::StreamRows rest = stream.stop();
  EXPECT_THAT(column<std::int64_t>(rest, 0), ElementsAre(9));
  EXPECT_EQ(rest.partial[0], 1);
  EXPECT_EQ(stream.stop().size, 0);
  EXPECT_EQ(stream.report().accepted, 4);
  EXPECT_THROW(stream.advance_to(0), std::logic_error);
}

TEST_P(StreamTest, EveryTypeAndItsNullsComeBack) {
  weir::Stream stream("select * from T", "n long, x double, s string, b bool, t timestamp", listing(false));
  const Flags second{0, 1, 0};
  const std::string long_text(5000, 'x');
  const weir::StreamRows rows = stream.push({{Longs{-1, 2, 3}, second},
                                             {Reals{0.5, 2, 0}, second},
                                             {Texts{"", "b", long_text}, second},
                                             {Flags{7, 1, 0}, second},
                                             {Longs{4, 5, 6}, second}});
  EXPECT_THAT(column<std::int64_t>(rows, 0), ElementsAre(-1, 0, 3));
  EXPECT_THAT(column<double>(rows, 1), ElementsAre(0.5, testing::IsNan(), 0));
  EXPECT_THAT(column<std::string_view>(rows, 2), ElementsAre("", "", long_text));
  EXPECT_THAT(column<std::uint8_t>(rows, 3), ElementsAre(1, 0, 0));
  EXPECT_THAT(column<std::int64_t>(rows, 4), ElementsAre(4, 0, 6));
  for (const weir::StreamColumn& one : rows.columns)
    EXPECT_EQ(Flags(one.nulls().begin(), one.nulls().end()), second);
}

TEST_P(StreamTest, AgreesWithAQueryOverStructsWhateverTheBatchSize) {
  constexpr const char* kMoving = "select sym, avg(px) from T(px > 1)#groupwin(sym)#length(5) group by sym";
  std::vector<std::string> names;
  Reals prices;
  for (int i = 0; i < 3000; ++i) {
    names.push_back("a long symbol " + std::to_string(i * 7 % 13));
    prices.push_back(i % 11 * 0.3);
  }
  const Texts symbols(names.begin(), names.end());

  std::vector<std::pair<std::string, double>> expected;
  const auto fields = weir::fields<std::size_t>()
                          .add("sym", [&](std::size_t i) { return symbols[i]; })
                          .add("px", [&](std::size_t i) { return prices[i]; });
  auto engine = weir::query(kMoving, fields)
                    .sink([&](const weir::QueryRow& row) {
                      expected.emplace_back(row.get<std::string_view>(0), row.get<double>(1));
                    })
                    .start();
  for (std::size_t i = 0; i < prices.size(); ++i) engine.push(i);
  engine.stop();
  ASSERT_GT(expected.size(), 1000);

  for (const std::size_t size : {1, 300, 3000}) {
    weir::Stream stream(kMoving, "sym string, px double", listing(false));
    std::vector<std::pair<std::string, double>> given;
    for (std::size_t at = 0; at < prices.size(); at += size) {
      const auto rows =
          stream.push({std::span(symbols).subspan(at, size), std::span(prices).subspan(at, size)});
      for (std::size_t i = 0; i < rows.size; ++i)
        given.emplace_back(rows.columns[0].values<std::string_view>()[i],
                           rows.columns[1].values<double>()[i]);
    }
    EXPECT_EQ(given, expected) << size;
  }
}

TEST_P(StreamTest, ListsBadAndLateRowsInOrder) {
  weir::StreamOptions options = listing(true);
  options.max_jump = 1h;
  weir::Stream stream(kSums, "ts timestamp, n long", options);
  stream.push({Longs{0, 3 * kSecond}, Longs{1, 2}});
  stream.push({{Longs{kSecond, 0, 7203 * kSecond, 3 * kSecond}, Flags{0, 1, 0, 0}}, Longs{4, 8, 16, 32}});
  EXPECT_THAT(column<std::int64_t>(stream.stop(), 0), ElementsAre(34));
  EXPECT_THAT(
      rejects_,
      ElementsAre("3 late : it came 2s behind the clock, which was moved to 1970-01-01T00:00:03Z by row 2",
                  "4 bad ts: the time is null",
                  "5 bad ts: it would move the clock by 2h, which is over max_jump 1h"));
  EXPECT_EQ(stream.skipped(), 2);
  EXPECT_EQ(stream.report().late, 1);
}

TEST_P(StreamTest, ABadRowEndsTheInputAndLosesNothingBeforeIt) {
  weir::Stream stream("select n from T(n * n > 0)", "n long", listing(false));
  stream.push({Longs{1}});
  const auto overflow = [&] { stream.push({Longs{2, std::int64_t{1} << 40, 3}}); };
  EXPECT_THAT(overflow, ThrowsMessage<std::runtime_error>(HasSubstr("row 3: ")));
  EXPECT_THROW(stream.push({Longs{4}}), std::logic_error);
  EXPECT_THAT(column<std::int64_t>(stream.stop(), 0), ElementsAre(2));
}

TEST_P(StreamTest, AFailureOfTheEngineIsThrown) {
  weir::Stream stream("select count(*) from T group by n", "n long",
                      {.engine = {.workers = GetParam(), .memory_limit = 8 << 20}});
  Longs keys(1'000'000);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<std::int64_t>(i);
  EXPECT_THAT([&] { stream.push({keys}); }, ThrowsMessage<std::exception>(HasSubstr("memory")));
  EXPECT_GT(stream.stop().size, 0);
}

INSTANTIATE_TEST_SUITE_P(Workers, StreamTest, testing::Values(0, 2));

TEST(StreamMisuse, ABatchThatDoesNotFitIsRefusedWhole) {
  weir::Stream stream("select * from T", "n long, x double");
  const auto refuses = [&](std::initializer_list<weir::StreamColumn> columns, const char* cause) {
    EXPECT_THAT([&] { stream.push(columns); }, ThrowsMessage<std::invalid_argument>(HasSubstr(cause)));
  };
  refuses({Longs{1}}, "columns number 2, and the batch's 1");
  refuses({Longs{1}, Longs{1}}, "'x' is a double, so it takes double");
  refuses({Longs{1}, Reals{1, 2}}, "'x' has size 2, and the first 1");
  refuses({Longs{1}, {Reals{1}, Flags{0, 0}}}, "and its nulls 2");
  EXPECT_EQ(stream.push({Longs{1}, Reals{2}}).size, 1);
  EXPECT_EQ(stream.report().accepted, 1);
}

TEST(StreamMisuse, BadOptionsAreNamed) {
  const auto refuses = [](const char* query, const char* schema, const weir::StreamOptions& options,
                          const char* cause) {
    EXPECT_THAT([&] { const weir::Stream stream(query, schema, options); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(cause)));
  };
  refuses("select * from T", "n lung", {}, "schema: 'lung' is not a type");
  refuses("select * from T", "", {}, "schema: ");
  refuses("select m from T", "n long", {}, "'m'");
  refuses("select * from T#time(1 sec)", "n long", {}, "needs a clock");
  refuses("select * from T", "n long", {.time = "ts"}, "time: there is no column 'ts'");
  refuses("select * from T", "x double", {.time = "x"}, "a clock is a timestamp or a long");
  refuses(kSums, "ts long, n long", {.time = "n"}, "different clocks");
  refuses("select * from T", "n long", {.lateness = 1s}, "wait for stragglers");
  refuses(kSums, "ts long, n long", {.max_jump = -1s}, "max_jump");
}

}  // namespace streams
}  // namespace
