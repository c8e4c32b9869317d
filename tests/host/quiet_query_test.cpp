// Within its reserve a query neither allocates nor makes a system call, and beyond it, it says so.
#include <gtest/gtest.h>

#include <weir/query.hpp>

#include "core/quiet/detector.hpp"

namespace weir::test {
namespace {

struct Log {
  std::int64_t ts;
  std::int64_t size;
  std::string_view host;
  std::string_view text;
};

const Fields<Log> kFields = fields<Log>()
                                .time("ts", &Log::ts)
                                .add("size", &Log::size)
                                .add("host", &Log::host)
                                .add("text", &Log::text);

constexpr std::size_t kEvents = 10'000;

std::string listen_to_query(const std::string& text, int workers) {
  return listen_to([&] {
    std::vector<std::string> texts(50);
    for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = std::string(188, 'x') + std::to_string(10 + i);
    std::vector<Log> logs;
    for (std::int64_t i = 0; i < std::int64_t{kEvents}; ++i)
      logs.push_back({i * 1'000'000, i % 17, std::string_view(texts[i % 50]).substr(178), texts[i % 47]});
    std::uint64_t rows = 0;
    Engine<Log> engine = query(text, kFields)
                             .sink([&](const QueryRow& /*row*/) { ++rows; })
                             .start({.workers = workers, .wait = Wait::spin, .ring_size = 256});
    begin_silence();
    for (const Log& log : std::span(logs).first(kEvents / 2)) engine.push(log);
    engine.push(std::span<const Log>(logs).last(kEvents / 2));
    engine.drain();
    end_silence(rows != 0 && engine.push(logs.back()) == Push::accepted);
  });
}

TEST(QuietQuery, LongTextAndWideRowsInlineAndOnAWorker) {
  std::string wide = "select text";
  for (int i = 0; i < 70; ++i) wide += ", size + " + std::to_string(i);
  const std::vector<std::string> queries{
      "select * from T",
      wide + " from T",
      "select text || host, count(*) from T(text like 'x%')#groupwin(text)#length(5) group by text",
      "select host, max(text) || '!', count(distinct text) from T#time(50 msec) group by host",
      "select irstream text from T#unique(host)",
      "select upper(text), replace(text, 'x', 'yz'), substr(text, 3), len(text) from T where text ilike 'X%'",
      R"(select d.key, d['key'] || d[1] from T, unnest('[{"key": "' || text || '"}, [7]]') as d)",
      "select text from T#expr(current_count < 5 and text || host <> '')",
      ("SELECT host, LAST_VALUE(text), MEDIAN(size) FROM TABLE(TUMBLE(TABLE T, DESCRIPTOR(ts), "
       "INTERVAL '1' SECOND)) WHERE size > 2 GROUP BY window_start, window_end, host")};
  for (const std::string& text : queries) {
    for (const int workers : {0, 1})
      EXPECT_EQ(listen_to_query(text, workers), "quiet") << text << ", " << workers;
  }
}

TEST(QuietQuery, StagesJoinsAndOver) {
  const std::string bars =
      "WITH b AS (SELECT time_bucket(100 msec, ts) AS t, host, max(text) AS text, sum(size) AS size FROM T "
      "GROUP BY ALL FILL) ";
  const std::vector<std::string> queries{
      bars +
          "SELECT t, lag(text, 3) OVER w, lead(text) OVER w FROM b "
          "WINDOW w AS (PARTITION BY host ORDER BY t)",
      bars + "SELECT t, host FROM b QUALIFY rank() OVER (PARTITION BY t ORDER BY size, text) < 3",
      bars + "SELECT a.text, b.text FROM T a ASOF LEFT JOIN b ON a.host = b.host AND a.ts - 1 sec >= b.t",
      ("SELECT max(text) OVER (PARTITION BY host ORDER BY ts "
       "RANGE BETWEEN 1 sec PRECEDING AND 90 msec PRECEDING), "
       "median(size) OVER (ORDER BY ts ROWS BETWEEN 50 PRECEDING AND 2 PRECEDING) FROM T"),
      ("SELECT a.text, b.text FROM T a LEFT JOIN T b "
       "ON a.host = b.host AND b.ts BETWEEN a.ts + 1 msec AND a.ts + 90 msec"),
      ("SELECT time_bucket(1 sec, ts) AS t, host, last(text) "
       "FROM (SELECT * FROM T UNION ALL SELECT * FROM T) GROUP BY ALL EMIT EARLY EVERY 10 msec")};
  for (const std::string& text : queries) {
    for (const int workers : {0, 1})
      EXPECT_EQ(listen_to_query(text, workers), "quiet") << text << ", " << workers;
  }
}

TEST(QuietQuery, SeveralStreamsAndALookup) {
  using Either = std::variant<Log, Log>;
  const auto listen = [](int workers) {
    return listen_to([&] {
      const std::vector<Log> hosts{{0, 7, "a host with a long name", "its rack"}};
      std::vector<Either> events;
      for (std::int64_t i = 0; i < std::int64_t{kEvents}; ++i) {
        const Log log{i * 1'000'000, i % 17, hosts[0].host, "some long text"};
        events.push_back(i % 3 == 0 ? Either(std::in_place_index<0>, log)
                                    : Either(std::in_place_index<1>, log));
      }
      std::uint64_t rows = 0;
      Engine<Either> engine =
          query(
              "SELECT j.text, h.text AS rack FROM (SELECT a.host, b.text FROM a ASOF JOIN b "
              "USING (host, ts)) j JOIN hosts h USING (host)",
              input("a", kFields), input("b", kFields), lookup("hosts", kFields, hosts))
              .sink([&](const QueryRow& /*row*/) { ++rows; })
              .start({.workers = workers, .wait = Wait::spin, .ring_size = 256});
      begin_silence();
      for (const Either& event : std::span(events).first(kEvents / 2)) engine.push(event);
      engine.push(std::span<const Either>(events).last(kEvents / 2));
      engine.drain();
      end_silence(rows != 0 && engine.push(events.back()) == Push::accepted);
    });
  };
  for (const int workers : {0, 1}) EXPECT_EQ(listen(workers), "quiet") << workers;
}

Report pass_through(std::string_view text, const Options& options) {
  std::size_t whole = 0;
  Engine<Log> engine =
      query("select text || '' from T", kFields)
          .sink([&](const QueryRow& row) { whole += row.get<std::string_view>(0) == text ? 1 : 0; })
          .start(options);
  for (std::int64_t i = 0; i < 10; ++i) engine.push({i, 0, "", text});
  Report report = engine.stop();
  EXPECT_EQ(whole, 10U);
  return report;
}

TEST(QuietQuery, TextBeyondTheReserveIsCountedAndTheReserveCanHoldIt) {
  const std::string huge(300'000, 'x');
  const std::uint64_t inline_growth = pass_through(huge, {}).grown;
  EXPECT_GT(inline_growth, 0U);
  EXPECT_GT(pass_through(huge, {.workers = 1}).grown, inline_growth);
  for (const int workers : {0, 1})
    EXPECT_EQ(pass_through(huge, {.workers = workers, .reserve_events = 50'000}).grown, 0U);
}

}  // namespace
}  // namespace weir::test
