// What a live host relies on, in queries of one stage and of several: errors, jumps, producers and polls.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>
#include <weir/query.hpp>

#include "io/output/scratch_file.hpp"
#include "support/message_of.hpp"

namespace weir::live_test {
namespace {

using namespace std::chrono_literals;
using test::message_of;
using testing::ElementsAre;
using testing::HasSubstr;

struct Order {
  std::chrono::seconds ts{};
  std::int64_t account = 0;
  std::int64_t qty = 1;
};

Fields<Order> untimed() { return fields<Order>().add("account", &Order::account).add("qty", &Order::qty); }
Fields<Order> timed() { return untimed().time("ts", &Order::ts); }

constexpr const char* kSums =
    "SELECT sum(qty) AS total, account, time_bucket(INTERVAL '10 seconds', ts) AS span FROM orders GROUP BY "
    "ALL";

/// The same first column, after a second stage.
std::string staged(const std::string& sums) {
  return "SELECT sum(total) OVER (PARTITION BY account ORDER BY span ROWS CURRENT ROW) FROM (" + sums + ")";
}

class LiveQueries : public testing::TestWithParam<std::tuple<bool, int>> {
 protected:
  auto sums(const Fields<Order>& given = timed(), const std::string& text = kSums) {
    return query(std::get<0>(GetParam()) ? staged(text) : text, given).sink([this](const QueryRow& row) {
      totals_.push_back(row.get<std::int64_t>(0));
    });
  }
  auto note_error() {
    return [this](const std::exception_ptr& error) { errors_.push_back(error); };
  }

  const Options options_{.workers = std::get<1>(GetParam())};
  std::vector<std::int64_t> totals_;
  std::vector<std::exception_ptr> errors_;
};
INSTANTIATE_TEST_SUITE_P(StagesAndWorkers, LiveQueries,
                         testing::Combine(testing::Bool(), testing::Values(0, 2)));

TEST_P(LiveQueries, AnOverflowIsToldBeforeTheStop) {
  Engine<Order> engine = sums().on_error(note_error()).start(options_);
  for (const Order& order : {Order{1s, 7, INT64_MAX}, Order{2s, 7, 1}, Order{30s}}) engine.push(order);
  while (engine.poll(1h)) continue;
  ASSERT_THAT(errors_, ElementsAre(engine.error()));
  const std::string message = engine.report().error;
  EXPECT_THAT(message, HasSubstr("sum"));
  EXPECT_EQ(message_of<std::exception>([&] { engine.stop(); }), message);
  EXPECT_EQ(errors_.size(), 1U);
}

TEST_P(LiveQueries, SoIsAFieldThatThrows) {
  const auto qty = [](const Order& order) {
    return order.qty < 0 ? throw std::range_error("negative") : order.qty;
  };
  const auto checked = fields<Order>().time("ts", &Order::ts).add("account", &Order::account).add("qty", qty);
  Engine<Order> engine = sums(checked).on_error(note_error()).start(options_);
  EXPECT_EQ(engine.push({1s, 0, -1}), Push::closed);
  EXPECT_EQ(errors_.size(), 1U);
  EXPECT_EQ(engine.report().error, "negative");
  EXPECT_THROW(engine.stop(), std::range_error);
  EXPECT_EQ(engine.report().error, "negative");
}

TEST_P(LiveQueries, AJumpIsKeptFromTheWindowsAndFromTheCapture) {
  const detail::ScratchFile capture;
  std::vector<std::int64_t> jumps;
  const auto note = [&](const Order& order) { jumps.push_back(order.ts.count()); };
  Engine<Order> engine = sums().lateness(1s).max_jump(1min, note).start(options_);
  record(engine, timed(), capture.path);
  engine.push(std::vector<Order>{{100s}, {110s}, {102'000s}, {109s}, {104s}});
  const Report report = engine.stop();
  EXPECT_THAT(totals_, ElementsAre(3, 1));
  EXPECT_THAT(jumps, ElementsAre(102'000));
  EXPECT_THAT((std::array{report.accepted, report.jumped, report.late}), ElementsAre(5, 1, 0));

  totals_.clear();
  engine = sums().lateness(1s).start(options_);
  EXPECT_EQ(replay(engine, timed(), capture.path).accepted, 4U);
  EXPECT_THAT(totals_, ElementsAre(3, 1));
}

TEST_P(LiveQueries, ProducersAreMergedByTime) {
  Engine<Order> engine = sums().start(options_);
  std::array producers{engine.producer(), engine.producer()};
  for (int second = 0; second < 200; ++second) producers[second % 2].push({std::chrono::seconds(second)});
  EXPECT_EQ(engine.stop().late, 0U);
  EXPECT_EQ(totals_, std::vector<std::int64_t>(20, 10));
}

TEST_P(LiveQueries, TriesAndPollsKeepToTheirBounds) {
  Engine<Order> engine = sums().start(options_);
  for (std::int64_t account = 0; account < 500; ++account) engine.push({1s, account});
  engine.drain();
  engine.try_push({30s});
  if (options_.workers == 0) {
    EXPECT_EQ(totals_.size(), 500U);
    return;
  }
  std::this_thread::sleep_for(20ms);  // For the rows to pile up.
  const std::size_t before = totals_.size();
  engine.try_push({30s});
  EXPECT_LE(totals_.size() - before, 16U);
  for (std::size_t seen = totals_.size(); seen < 500; seen = totals_.size()) {
    ASSERT_TRUE(engine.poll(1h, 7));
    ASSERT_LE(totals_.size() - seen, 7U);
  }
}

TEST_P(LiveQueries, UnderTheSystemClockEventsKeepTheirWindowsAndTimersWakeTheOwner) {
  const char* text =
      "SELECT sum(qty) AS total, account, window_start AS span FROM TUMBLE(TABLE orders, "
      "DESCRIPTOR(ts), INTERVAL '0.01' SECOND) GROUP BY account, window_start, window_end";
  Engine<Order> engine = sums(untimed(), text).start(options_);
  Producer<Order> producer = engine.producer();
  for (const std::int64_t qty : {1, 2, 3}) {
    std::this_thread::sleep_for(11ms);
    producer.push({.qty = qty});
  }
  while (totals_.size() < 3) ASSERT_TRUE(engine.poll(1h));
  EXPECT_THAT(totals_, ElementsAre(1, 2, 3));
}

TEST(LiveQuery, JumpsAreJudgedAcrossStreamsAndNeedATime) {
  struct Fill {
    std::int64_t account;
    std::int64_t ts;
  };
  const auto fills = fields<Fill>().add("account", &Fill::account).time("ts", &Fill::ts);
  const auto ignore = [](const QueryRow& /*row*/) {};
  auto engine = query("SELECT qty FROM fills ASOF JOIN orders USING (account, ts)", input("orders", timed()),
                      input("fills", fills))
                    .max_jump(5s)
                    .sink(ignore)
                    .start();
  engine.push(Order{1s});
  engine.push(Fill{0, 6'000'000'001});
  engine.push(Fill{0, 6'000'000'000});
  engine.push(Order{12s});
  const Report report = engine.stop();
  EXPECT_THAT((std::array{report.jumped, report.rows}), ElementsAre(2, 1));

  const auto clockless = query("select qty from orders", untimed()).max_jump(5s).sink(ignore);
  EXPECT_EQ(message_of<std::invalid_argument>([&] { static_cast<void>(clockless.start()); }),
            "max_jump: the events must bring their own times");
}

TEST(LiveQuery, ARecorderThatFailsIsTold) {
  const auto qty = [](const Order& order) {
    return order.qty < 0 ? throw std::range_error("negative") : order.qty;
  };
  const detail::ScratchFile capture;
  int told = 0;
  Engine<Order> engine = query(kSums, timed())
                             .sink([](const QueryRow& /*row*/) {})
                             .on_error([&](const std::exception_ptr& /*error*/) { ++told; })
                             .start();
  record(engine, fields<Order>().time("ts", &Order::ts).add("qty", qty), capture.path);
  engine.push({1s, 0, -1});
  EXPECT_EQ(told, 1);
  EXPECT_EQ(engine.report().error, "negative");
}

}  // namespace
}  // namespace weir::live_test
