#include <gmock/gmock.h>

#include "weir/query.hpp"
#include "weir/stream.hpp"

namespace {
namespace unnests {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Texts = std::vector<std::string_view>;

struct Message {
  std::int64_t ts;
  std::string_view data;
};

const auto kFields = weir::fields<Message>().time("ts", &Message::ts).add("data", &Message::data);

TEST(Unnest, TheElementsOfAFieldAreTextAndHaveTheEventsTime) {
  for (const int workers : {0, 2}) {
    std::vector<std::string> rows;
    weir::Engine<Message> engine = weir::query(
                                       "SELECT time_bucket(10 nsec, ts) AS t, d.sym, sum(d.q::long) AS q "
                                       "FROM T, UNNEST(data) d GROUP BY ALL",
                                       kFields)
                                       .sink([&](const weir::QueryRow& row) {
                                         rows.push_back(std::string(row.get<std::string_view>(1)) + " " +
                                                        std::to_string(row.get<std::int64_t>(2)));
                                       })
                                       .start({.workers = workers});
    engine.push({1, R"([{"sym": "a long symbol", "q": 1}, {"sym": "another long one", "q": 2}])"});
    engine.push({2, "[]"});
    engine.push({3, R"([{"SYM": "a long symbol", "q": "4"}])"});
    engine.push({15, "{}"});
    EXPECT_THAT([&] { engine.stop(); },
                ThrowsMessage<std::runtime_error>(HasSubstr("data: UNNEST needs a JSON array")));
    EXPECT_THAT(rows, ElementsAre("a long symbol 5", "another long one 2"));
  }
}

TEST(Unnest, AStreamsSchemaTypesTheElementsAndOneCanBeTheTime) {
  std::vector<std::uint64_t> rejected;
  weir::Stream stream(
      "SELECT time_bucket(10 nsec, d.T) AS t, sum(d.q) AS q, sum(d.px) AS px FROM T, UNNEST(data) d GROUP BY "
      "t",
      "data string, d.q long", {.skip_bad_rows = true, .on_reject = [&](const weir::StreamReject& reject) {
                                  rejected.push_back(reject.row);
                                }});
  const weir::StreamRows rows = stream.push({Texts{
      "[]", R"([{"T": 1, "q": 1, "px": 0.5}, {"T": 2, "q": "x"}, {"T": 3, "q": 2}, {"T": 12, "q": 4}])",
      R"([{"T": 4, "q": 8}])"}});
  ASSERT_EQ(rows.size, 1);
  EXPECT_EQ(rows.columns[1].values<std::int64_t>()[0], 3);
  EXPECT_EQ(rows.columns[2].values<double>()[0], 0.5);
  EXPECT_THAT(rejected, ElementsAre(2, 3));
  stream.push({Texts{R"([{"T": 13, "q": 16}])"}});
  EXPECT_EQ(stream.stop().columns[1].values<std::int64_t>()[0], 20);
}

}  // namespace unnests
}  // namespace
