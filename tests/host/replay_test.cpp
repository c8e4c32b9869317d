// weir::record and weir::replay: fields that are not plain members, and a recorder that is a good guest.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <mutex>
#include <weir/query.hpp>

#include "io/output/scratch_file.hpp"

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using weir::detail::ScratchFile;

struct Quote {
  std::chrono::milliseconds at{};
  std::int64_t cents = 0;
  weir::Symbol sym{};
  std::int32_t size = -1;  // Negative if unknown.
  std::string_view venue{};
};

double price_of(const Quote& quote) { return static_cast<double>(quote.cents) / 100; }

weir::Fields<Quote> quote_fields() {
  return weir::fields<Quote>()
      .add("px", price_of, [](Quote& quote, double px) { quote.cents = static_cast<std::int64_t>(px * 100); })
      .add(
          "sym", [](const Quote& quote) { return std::string(quote.sym.view()); },
          [](Quote& quote, std::string_view sym) { quote.sym = sym; })
      .add(
          "size",
          [](const Quote& quote) { return quote.size < 0 ? std::nullopt : std::optional(quote.size); },
          [](Quote& quote, std::optional<std::int32_t> size) { quote.size = size.value_or(-1); });
}

class Replay : public testing::Test {
 protected:
  weir::Engine<Quote> start(const weir::Fields<Quote>& fields) {
    return weir::query("select at + 0, px, sym, size from T", fields)
        .sink([this](const weir::QueryRow& row) {
          rows_.push_back(std::to_string(row.get<std::int64_t>(0)) + " " +
                          std::to_string(row.get<double>(1)) + " " +
                          std::string(row.get<std::string_view>(2)) + " " +
                          (row.is_null(3) ? "null" : std::to_string(row.get<std::int64_t>(3))));
        })
        .start();
  }

  void record(const weir::Fields<Quote>& fields) {
    auto engine = start(fields);
    weir::record(engine, fields, capture_.path);
    engine.push({5ms, 1025, "ACME CORP", 7});
    engine.push({6ms, 50, "B"});
    engine.stop();
    rows_.clear();
  }

  ScratchFile capture_;
  std::vector<std::string> rows_;
};

TEST_F(Replay, SettersFillFieldsThatAreCallables) {
  const auto set_time = [](Quote& quote, std::chrono::milliseconds at) { quote.at = at; };
  for (const auto& fields : {quote_fields().time("at", &Quote::at),
                             quote_fields().time(
                                 "at", [](const Quote& quote) { return quote.at; }, set_time)}) {
    record(fields);
    auto engine = start(fields);
    weir::replay(engine, fields, capture_.path);
    EXPECT_THAT(rows_, ElementsAre("5000000 10.250000 ACME CORP 7", "6000000 0.500000 B null"));
  }
}

TEST_F(Replay, AFieldThatCannotBeSetIsNamedBeforeAnythingIsFed) {
  const auto timed = quote_fields().time("at", &Quote::at);
  const std::pair<weir::Fields<Quote>, std::string> cases[] = {
      {timed.add("dollars", price_of), "'dollars'"},
      {timed.add("venue", &Quote::venue), "'venue'"},
      {quote_fields().time("at", [](const Quote& quote) { return quote.at; }), "'at'"}};
  for (const auto& unsettable : cases) {
    const weir::Fields<Quote>& fields = unsettable.first;
    record(fields);
    auto engine = start(fields);
    EXPECT_THAT([&] { weir::replay(engine, fields, capture_.path); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("the field " + unsettable.second)));
    EXPECT_EQ(engine.stop().accepted, 0U);
  }
}

struct [[gnu::packed]] Print {
  char sym[8];
  char type;
  std::int64_t ts;
  std::int32_t qty;
  double px;
};

weir::Fields<Print> print_fields() {
  return weir::fields<Print>()
      .time("ts", &Print::ts)
      .add("sym", &Print::sym)
      .add("qty", &Print::qty)
      .add("lots", weir::decimal<1>(&Print::qty))
      .add("px", &Print::px);
}

/// Volumes of each symbol in windows of 10 ns, by a typed pipeline, by stages and by a query.
class ReplayModes : public testing::TestWithParam<std::tuple<std::string, int>> {
 protected:
  ReplayModes() {
    auto engine = start();
    weir::record(engine, print_fields(), capture_.path);
    engine.push({"AB\0junk", 'T', 1, 1, 0.5});
    engine.push({"AB\0more", 'T', 2, 2, 0.5});
    engine.push({{'A', 'B', 'C', 'D', 'E', 'F', 'G', 'H'}, 'T', 11, 4, 0.5});
    engine.stop();
    rows_.clear();
  }

  weir::Engine<Print> start() {
    const auto& [kind, workers] = GetParam();
    const auto note = [this](std::string_view sym, std::int64_t volume) {
      if (volume == 13) throw std::runtime_error("unlucky");
      const std::lock_guard lock(rows_mutex_);
      rows_.push_back(std::string(sym) + " " + std::to_string(volume));
    };
    const auto sink = [=](const auto& row) { note(row.key.view(), std::get<0>(row.values)); };
    const auto volumes = weir::pipeline<Print>()
                             .key_by(&Print::sym)
                             .time_by(&Print::ts)
                             .window(weir::tumble(10ns))
                             .aggregate(weir::sum(&Print::qty));
    if (kind == "typed") return volumes.sink(sink).start({.workers = workers});
    if (kind == "on_workers") return volumes.sink_on_workers(sink).start({.workers = workers});
    if (kind == "staged") {
      using Volume = weir::Joined<weir::BasicSymbol<8>, std::int64_t>;
      return volumes.then([](const auto& row) {
                      return Volume{row.key, std::get<0>(row.values)};
                    })
          .key_by(&Volume::left)
          .aggregate(weir::sum([](const Volume& volume) { return *volume.right; }))
          .sink(sink)
          .start({.workers = workers});
    }
    return weir::query(
               "select sym, sum(qty) from T#groupwin(sym)#time_batch(0.00001 msec, 0L) where qty > 0 and px "
               "= 0.5 group by sym having sum(qty) > 0",
               print_fields())
        .sink(
            [=](const weir::QueryRow& row) { note(row.get<std::string_view>(0), row.get<std::int64_t>(1)); })
        .start({.workers = workers});
  }

  /// One more event in the window that the capture left open.
  static void go_on(weir::Engine<Print>& engine) {
    EXPECT_EQ(engine.push({{'A', 'B', 'C', 'D', 'E', 'F', 'G', 'H'}, 'T', 12, 8, 0.5}), weir::Push::accepted);
    engine.stop();
  }

  ScratchFile capture_;
  std::mutex rows_mutex_;  // For the sinks on workers.
  std::vector<std::string> rows_;
};

TEST_P(ReplayModes, KeepRunningDeliversWhatIsDue) {
  auto engine = start();
  EXPECT_EQ(weir::replay(engine, print_fields(), capture_.path, weir::ReplayMode::keep_running).accepted, 3U);
  EXPECT_THAT(rows_, ElementsAre("AB 3"));
  go_on(engine);
  EXPECT_THAT(rows_, ElementsAre("AB 3", "ABCDEFGH 12"));
}

TEST_P(ReplayModes, WarmUpFillsTheWindowsAndCallsNoSink) {
  auto warm = start();
  weir::replay(warm, print_fields(), capture_.path, weir::ReplayMode::warm_up);
  weir::Engine<Print> engine;
  engine = std::move(warm);
  go_on(engine);
  EXPECT_THAT(rows_, ElementsAre("ABCDEFGH 12"));
}

TEST_P(ReplayModes, AWarmUpThatThrowsLeavesTheSinkOn) {
  auto engine = start();
  EXPECT_ANY_THROW(weir::replay(engine, print_fields(), capture_.path + ".none", weir::ReplayMode::warm_up));
  go_on(engine);
  EXPECT_THAT(rows_, ElementsAre("ABCDEFGH 8"));
}

TEST_P(ReplayModes, AFailureOfTheEngineIsThrown) {
  auto engine = start();
  engine.push({"AB", 'T', 0, 10, 0.5});
  EXPECT_THAT([&] { weir::replay(engine, print_fields(), capture_.path, weir::ReplayMode::keep_running); },
              ThrowsMessage<std::runtime_error>(HasSubstr("unlucky")));
}

INSTANTIATE_TEST_SUITE_P(, ReplayModes,
                         testing::Combine(testing::Values("typed", "on_workers", "staged", "query"),
                                          testing::Values(0, 2)));

TEST_F(Replay, ACaptureOfTextTakesItsTypesFromTheFields) {
  const auto fields = weir::fields<Quote>().time("at", &Quote::at).add("px", &Quote::sym);
  auto engine =
      weir::query("select px from T", fields)
          .sink([this](const weir::QueryRow& row) { rows_.emplace_back(row.get<std::string_view>(0)); })
          .start();
  weir::replay(engine, fields, WEIR_GOLDEN_FOLDER "/golden-v2.weir");
  EXPECT_THAT(rows_, ElementsAre("9", "-0.50", "1,25"));
}

/// Each runs in a process of its own, with the signals at their defaults, and exits with 0 if all went well.
class RecorderDeathTest : public Replay {
 protected:
  /// `sabotage` comes after the header is written.
  [[noreturn]] void expect_error(std::errc cause, const std::function<void()>& sabotage) {
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_DFL);
    auto engine = start(fields_);
    try {
      weir::record(engine, fields_, capture_.path);
      sabotage();
      for (std::int64_t cents = 0; cents < 10'000; ++cents) engine.push({1ms, cents});
      engine.stop();
    } catch (const std::system_error& error) {
      std::_Exit(error.code() == cause ? 0 : 1);
    }
    std::_Exit(2);
  }

  const weir::Fields<Quote> fields_ = quote_fields().time("at", &Quote::at);
};

TEST_F(RecorderDeathTest, AClosedFifoIsAnError) {
  ASSERT_TRUE(std::filesystem::remove(capture_.path) && ::mkfifo(capture_.path.c_str(), 0600) == 0);
  const auto run = [&] {
    const int reader = ::open(capture_.path.c_str(), O_RDONLY | O_NONBLOCK);
    expect_error(std::errc::broken_pipe, [reader] { ::close(reader); });
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST_F(RecorderDeathTest, ALimitOnFileSizeIsAnErrorEvenInTheHeader) {
  for (const rlim_t bytes : {0, 1'000}) {
    const auto run = [&] {
      const rlimit limit{bytes, bytes};
      ::setrlimit(RLIMIT_FSIZE, &limit);
      expect_error(std::errc::file_too_large, [] {});
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
  }
}

TEST_F(RecorderDeathTest, ASignalThatTheHostWaitsForIsLeftToIt) {
  const auto run = [&] {
    auto engine = start(fields_);
    weir::record(engine, fields_, capture_.path);
    sigset_t awaited;
    ::sigemptyset(&awaited);
    ::sigaddset(&awaited, SIGTERM);
    ::pthread_sigmask(SIG_BLOCK, &awaited, nullptr);  // Only now, so the recorder did not inherit it.
    ::kill(::getpid(), SIGTERM);
    int signal = 0;
    std::_Exit(::sigwait(&awaited, &signal) == 0 && signal == SIGTERM ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace
