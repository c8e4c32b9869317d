#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <mutex>
#include <sstream>
#include <thread>
#include <weir/query.hpp>

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

enum class Venue : std::uint8_t { lit = 1, dark = 2 };

struct Order {
  std::int64_t ts = 0;
  weir::BasicSymbol<400> sym{};
  double px = 0;
  std::int64_t qty = 0;
  std::optional<std::int32_t> parent{};
  Venue venue = Venue::lit;
  char side = 'B';
  bool hidden = false;
  char desk[4] = {'e', 'u'};
  std::chrono::sys_seconds placed{};
};

constexpr std::int64_t kSecond = 1'000'000'000;

weir::Fields<Order> untimed_fields() {
  return weir::fields<Order>()
      .add("sym", &Order::sym)
      .add("px", &Order::px)
      .add("qty", &Order::qty)
      .add("parent", &Order::parent)
      .add("venue", &Order::venue)
      .add("side", &Order::side)
      .add("hidden", &Order::hidden)
      .add("desk", &Order::desk)
      .add("placed", &Order::placed);
}
weir::Fields<Order> order_fields() { return untimed_fields().time("ts", &Order::ts); }

using Lines = std::vector<std::string>;

auto into(Lines& lines) {
  return [&lines](const weir::QueryRow& row) {
    std::ostringstream line;
    for (std::size_t i = 0; i < row.columns(); ++i) {
      line << (i == 0 ? "" : ",");
      std::visit(
          [&]<class T>(T value) {
            if constexpr (std::is_same_v<T, std::monostate>) {
              line << "null";
            } else {
              line << value;
            }
          },
          row.value(i));
    }
    lines.push_back(line.str() + (row.partial ? " partial" : ""));
  };
}

constexpr const char* kVolume =
    "SELECT sym, SUM(qty) AS volume FROM TABLE(TUMBLE(TABLE T, DESCRIPTOR(ts), INTERVAL '1' SECOND)) "
    "GROUP BY window_start, window_end, sym";

class HostQuery : public testing::TestWithParam<int> {
 protected:
  ~HostQuery() override { std::filesystem::remove(capture_); }

  [[nodiscard]] static weir::Options options() { return {.workers = GetParam(), .ring_size = 4}; }
  weir::Engine<Order> start(const char* text, const weir::Fields<Order>& fields = order_fields()) {
    return weir::query(text, fields).sink(into(lines_)).start(options());
  }

  Lines lines_;
  std::string capture_ = testing::TempDir() + "weir_host_" + std::to_string(getpid()) + ".weir";
};
INSTANTIATE_TEST_SUITE_P(Workers, HostQuery, testing::Values(0, 2));

TEST_P(HostQuery, SeesEveryKindOfField) {
  auto engine = start("select * from T");
  engine.push(
      {5, "ACME", 1.5, 7, 42, Venue::dark, 'S', true, {'a', 'p', 'a', 'c'}, std::chrono::sys_seconds(2s)});
  engine.push({6});
  engine.stop();
  EXPECT_THAT(lines_, ElementsAre("ACME,1.5,7,42,2,S,1,apac,2000000000,5", ",0,0,null,1,B,0,eu,0,6"));
}

TEST_P(HostQuery, CarriesTextOfAnyLengthThroughTheRings) {
  auto engine = start("select sym, max(sym || '!') from T#groupwin(sym)#length(2) group by sym");
  Lines expected;
  for (std::size_t size = 0; size < 400; size += 7) {
    const std::string name(size, 'x');
    engine.push({0, name});
    expected.push_back(name);
    expected.back().append(",").append(name).append("!");
  }
  engine.stop();
  EXPECT_EQ(lines_, expected);
}

TEST_P(HostQuery, TheReserveHasRoomForTextWhereverItIsKept) {
  constexpr std::int64_t kHeld = 1000;
  const std::string totals = "select max(sym), first(sym), count(distinct sym) from ";
  const std::string by_window = " group by window_start, window_end";
  struct Case {
    std::string text;
    std::size_t keys = 1;
    std::chrono::nanoseconds lateness{};
  };
  const std::vector<Case> cases{
      {totals + "T#length(999)"},
      {totals + "T#time(999 nsec)"},
      {"select count(distinct sym) from T#time(999 nsec)"},
      {totals + "T#length_batch(999)"},
      {totals + "T#sort(999, sym)"},
      {totals + "hop(table T, descriptor(ts), 333 nsec, 999 nsec)" + by_window},
      {"select sym, count(*) from T#time(999 nsec) group by sym", kHeld},
      {"select sym, count(*) from tumble(table T, descriptor(ts), 10 nsec)" + by_window + ", sym", 10, 900ns},
  };
  for (const Case& one : cases) {
    auto engine =
        weir::query(one.text, order_fields())
            .lateness(one.lateness)
            .sink([](const weir::QueryRow& /*row*/) {})
            .start({.workers = std::min(GetParam(), 1), .reserve_keys = one.keys, .reserve_events = kHeld});
    for (std::int64_t i = 0; i < 4 * kHeld; ++i) {
      const std::string name = "a name that is too long for a word " + std::to_string(9999 - i);
      engine.push({.ts = i, .sym = std::string_view(name)});
    }
    EXPECT_EQ(engine.stop().grown, 0U) << one.text;
  }
}

TEST_P(HostQuery, HandsLateEventsToTheCallback) {
  Lines late;
  auto engine = weir::query(kVolume, order_fields())
                    .lateness(1s)
                    .on_late(into(late))
                    .sink(into(lines_))
                    .start(options());
  const Order orders[] = {
      {0, "A", 0, 1}, {kSecond, "A", 0, 2}, {1, "A", 0, 4}, {2 * kSecond, "B", 0, 8}, {2, "A", 0, 16}};
  EXPECT_EQ(engine.push(std::span{orders}), weir::Push::accepted);
  EXPECT_EQ(engine.stop().late, 1U);
  EXPECT_THAT(lines_, ElementsAre("A,5", "A,2 partial", "B,8 partial"));
  EXPECT_THAT(late, ElementsAre("A,0,16,null,1,B,0,eu,0,2"));
}

TEST_P(HostQuery, ShowsWhatIsHeldOldestFirst) {
  Lines held;
  auto engine = weir::query("select sym, qty from T#groupwin(sym)#length(1)", order_fields())
                    .on_snapshot(into(held))
                    .sink(into(lines_))
                    .start(options());
  std::int64_t qty = 0;
  for (const char* sym : {"A", "B", "C", "A"}) engine.push({0, sym, 0, ++qty});
  engine.snapshot();
  EXPECT_THAT(held, ElementsAre("B,2", "C,3", "A,4"));
  EXPECT_EQ(lines_.size(), 4U);
}

TEST_P(HostQuery, TakesEventsFromProducersToSinksOnWorkers) {
  std::atomic<std::int64_t> volume = 0;
  auto engine =
      weir::query("select sum(qty) from T#groupwin(venue)#length_batch(7) group by venue", order_fields())
          .sink_on_workers([&](const weir::QueryRow& row) { volume += row.get<std::int64_t>(0); })
          .start(options());
  std::thread other([producer = engine.producer()]() mutable {
    for (int i = 1; i <= 100; ++i) producer.push({.qty = i, .venue = Venue::dark});
  });
  for (int i = 1; i <= 100; ++i) {
    while (engine.try_push({.qty = i}) == weir::Push::full) std::this_thread::yield();
  }
  other.join();
  EXPECT_EQ(engine.stop().accepted, 200U);
  EXPECT_EQ(volume, 2 * 5050);
}

TEST_P(HostQuery, AnOverflowClosesTheEngineAfterTheEventsBeforeIt) {
  auto engine = start("select qty * qty from T");
  const Order orders[] = {{.qty = 3}, {.qty = INT64_MAX}, {.qty = 4}};
  EXPECT_EQ(engine.push(std::span{orders}), weir::Push::closed);
  EXPECT_EQ(engine.push(orders[2]), weir::Push::closed);
  EXPECT_THAT([&] { engine.stop(); }, ThrowsMessage<std::runtime_error>(HasSubstr("qty * qty overflows")));
  EXPECT_THAT(lines_, ElementsAre("9"));
  EXPECT_EQ(engine.report().accepted, 1U);
}

TEST_P(HostQuery, AThrowingGetterClosesTheEngineAfterTheEventsBeforeIt) {
  const auto id = [](const Order& order) { return static_cast<std::uint64_t>(order.qty); };
  auto engine = start("select id from T#length_batch(2)", weir::fields<Order>().add("id", id));
  const Order orders[] = {{.qty = 1}, {.qty = 2}, {.qty = 3}, {.qty = -1}};
  EXPECT_EQ(engine.push(std::span{orders}), weir::Push::closed);
  EXPECT_THROW(engine.stop(), std::overflow_error);
  EXPECT_THAT(lines_, ElementsAre("1", "2"));
  EXPECT_EQ(engine.report().discarded, 1U);
}

TEST_P(HostQuery, ASinkCannotFeedItsOwnEngine) {
  weir::Engine<Order> engine;
  engine = weir::query("select qty from T", order_fields())
               .sink([&](const auto&) { engine.push(Order{}); })
               .start(options());
  engine.push(Order{});
  EXPECT_THROW(engine.stop(), std::logic_error);
}

TEST_P(HostQuery, UsesTheSystemClockWhenNoFieldIsTheTime) {
  auto engine = start("select rstream qty from T#time(1 day)", untimed_fields());
  engine.push({.qty = 7});
  engine.advance_to(std::chrono::system_clock::now() + 23h);
  engine.drain();
  EXPECT_TRUE(lines_.empty());
  engine.advance_to(std::chrono::system_clock::now() + 25h);
  engine.drain();
  EXPECT_THAT(lines_, ElementsAre("7"));
}

TEST_P(HostQuery, ACaptureReplaysItsEventsClockMovesAndStop) {
  constexpr const char* kQuery = "select * from T#time_batch(1 sec)";
  auto engine = start(kQuery);
  weir::record(engine, order_fields(), capture_);
  engine.push({1,
               "a rather long symbol",
               1.5,
               7,
               42,
               Venue::dark,
               'S',
               true,
               {'u', 's'},
               std::chrono::sys_seconds(2s)});
  engine.push({2});
  engine.advance_to(2s);
  engine.push({3});
  EXPECT_EQ(engine.stop(weir::Incomplete::discard).discarded, 1U);
  const Lines live = std::exchange(lines_, {});
  ASSERT_EQ(live.size(), 2U);

  engine = start(kQuery);
  EXPECT_EQ(weir::replay(engine, order_fields(), capture_).discarded, 1U);
  EXPECT_EQ(lines_, live);
}

TEST_P(HostQuery, ReplayNamesAFieldThatTheCaptureCannotFill) {
  auto engine = start("select qty from T");
  weir::record(engine, order_fields(), capture_);
  engine.push({.qty = 300});
  EXPECT_THROW(weir::record(engine, order_fields(), capture_), std::logic_error);
  engine.stop();

  const auto replay_as = [&](const char* name, auto member) {
    engine = start("select qty from T");
    weir::replay(engine, weir::fields<Order>().add(name, member), capture_);
  };
  EXPECT_THAT([&] { replay_as("size", &Order::qty); },
              ThrowsMessage<std::exception>(HasSubstr("no column 'size'")));
  EXPECT_THAT([&] { replay_as("px", &Order::qty); }, ThrowsMessage<std::exception>(HasSubstr("is a double")));
  EXPECT_THAT([&] { replay_as("qty", &Order::venue); },
              ThrowsMessage<std::exception>(HasSubstr("event 1, column 'qty'")));
}

TEST_P(HostQuery, ARecorderThatCannotStartLeavesTheEngineRunning) {
  auto engine = start("select qty from T");
  EXPECT_THROW(weir::record(engine, order_fields(), capture_ + "/no/such/folder"), std::system_error);
  engine.push({.qty = 1});
  EXPECT_EQ(engine.stop().rows, 1U);
}

TEST_P(HostQuery, MistakesAreNamedBeforeAnythingRuns) {
  EXPECT_THAT([&] { start("select pz from T"); },
              ThrowsMessage<weir::QueryError>(HasSubstr("did you mean 'px'")));
  EXPECT_THAT([&] { start(kVolume, untimed_fields().add("ts", &Order::ts)); },
              ThrowsMessage<weir::QueryError>(HasSubstr("not the input's time")));
  EXPECT_THAT([] { (void)order_fields().add("px", &Order::px); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("'px'")));
  EXPECT_THAT([] { (void)weir::query(kVolume, order_fields()).start(); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("sink")));
  EXPECT_THAT(weir::query(kVolume, order_fields()).explain(), HasSubstr("split by sym"));
}

TEST_P(HostQuery, ARowIsReadByNameOrPlace) {
  const auto check = [](const weir::QueryRow& row) {
    EXPECT_EQ(row.name(1), "n");
    EXPECT_EQ(row.get<std::string_view>("sym"), "A");
    EXPECT_EQ(row.get<double>("n"), 3.0);
    EXPECT_TRUE(row.is_null(2));
    EXPECT_TRUE(std::isnan(row.get<double>(2)));
    EXPECT_THROW((void)row.get<bool>(0), std::invalid_argument);
    EXPECT_THROW((void)row.get<bool>("m"), std::out_of_range);
    EXPECT_THROW((void)row.value(3), std::out_of_range);
  };
  auto engine =
      weir::query("select sym, qty as n, parent from T", order_fields()).sink(check).start(options());
  engine.push({0, "A", 0, 3});
  EXPECT_EQ(engine.stop().rows, 1U);
}

}  // namespace
