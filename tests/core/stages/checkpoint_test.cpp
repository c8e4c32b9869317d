// The typed API's side of checkpoints. tests/host/checkpoint_test.cpp takes every store through them.
#include <gmock/gmock.h>

#include <algorithm>
#include <mutex>

#include "core/stages/market.hpp"
#include "support/scratch_folder.hpp"

namespace weir::test {
namespace {
namespace checkpoints {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Breaks the run every so often, and goes on with another number of workers.
template <class Event>
void expect_as_unbroken(auto make, const std::vector<Event>& events, bool is_ordered = true) {
  const ScratchFolder folder;
  const auto run = [&](bool breaks) {
    Ran ran;
    const auto pipeline = make(ran.log);
    auto engine = pipeline.start({.workers = breaks ? 3 : 0});
    for (std::size_t i = 0; i < events.size(); ++i) {
      if (breaks && i % 97 == 0) {
        EXPECT_EQ(engine.stop_and_save(folder / "state").discarded, 0);
        engine = pipeline.resume(folder / "state", {.workers = static_cast<int>(i % 4), .reserve_keys = 2});
        EXPECT_EQ(engine.report().grown, 0);
      }
      engine.push(events[i]);
    }
    ran.report = engine.stop();
    if (!is_ordered) std::ranges::sort(ran.log);
    return ran;
  };
  const Ran unbroken = run(false);
  const Ran resumed = run(true);
  EXPECT_GT(unbroken.log.size(), 20);
  EXPECT_EQ(resumed.log, unbroken.log);
  EXPECT_EQ(counts_in(resumed.report), counts_in(unbroken.report));
}

struct Widest {
  static std::array<std::int16_t, 3> lift(const Trade& trade) {
    return {static_cast<std::int16_t>(trade.qty)};
  }
  static auto merge(std::array<std::int16_t, 3> a, std::array<std::int16_t, 3> b) { return std::max(a, b); }
  static int result(std::array<std::int16_t, 3> state) { return state[0]; }
};

auto hopping(Log& log, Ns lateness = Ns(4)) {
  const auto price = [](const Trade& trade) { return static_cast<double>(trade.ts) / 7; };
  return pipeline<Trade>()
      .key_by(&Trade::sym, [](const Trade& trade) { return trade.qty > 4; })
      .time_by(&Trade::ts)
      .lateness(lateness)
      .window(hop(Ns(10), Ns(60)))
      .aggregate(sum(price), first(&Trade::sym), median(&Trade::qty), percentile(&Trade::qty, 0.9), Widest{})
      .sink([&log](const auto& row) {
        const auto [total, opener, middle, high, widest] = row.values;
        log.push_back(words(std::get<0>(row.key), std::bit_cast<std::uint64_t>(total), opener, middle, high,
                            widest, row.end));
      });
}

TEST(Checkpoint, KeepsTheHostsOwnKeysAndAggregates) {
  expect_as_unbroken([](Log& log) { return hopping(log); }, random_trades(1, 70));
}

TEST(Checkpoint, ThatOfAnEarlierReleaseStillResumes) {
  const std::string path = WEIR_CHECKPOINT_FOLDER "/typed-v1.ckpt";
  const std::vector<Trade> events = random_trades(1, 70, 400);
  Log wanted;
  Log got;
  auto unbroken = hopping(wanted).start();
  unbroken.push(std::span(events).first(200));
  if (std::getenv("WEIR_WRITE_GOLDEN") != nullptr && !std::filesystem::exists(path)) unbroken.save(path);
  wanted.clear();
  auto resumed = hopping(got).resume(path, {.workers = 2});
  for (auto* engine : {&unbroken, &resumed}) engine->push(std::span(events).subspan(200));
  EXPECT_EQ(counts_in(resumed.stop()), counts_in(unbroken.stop()));
  EXPECT_EQ(got, wanted);
}

TEST(Checkpoint, OfAnotherPipelineIsRefusedAndNoRowComes) {
  const ScratchFolder folder;
  Log log;
  auto engine = hopping(log).start();
  engine.push({1, 1, 1});
  engine.save(folder / "state");
  const auto resume = [&] { return hopping(log, Ns(5)).resume(folder / "state", {.workers = 2}); };
  EXPECT_THAT(resume, ThrowsMessage<CheckpointError>(AllOf(HasSubstr("lateness=4"), HasSubstr("lateness=5"),
                                                           HasSubstr("first int4@8"))));
  EXPECT_TRUE(log.empty());
  engine.stop();
  EXPECT_THROW(engine.save(folder / "state"), std::logic_error);
}

// Past so many keys, events wait in a line for their cache misses.
TEST(Checkpoint, TakesInWhatWaitsAndWhatProducersHold) {
  constexpr int kKeys = 20'000;
  const ScratchFolder folder;
  Log log;
  auto engine = hopping(log).start();
  for (int key = 0; key < kKeys; ++key) engine.push({1, key, 1});
  auto producer = engine.producer();
  producer.push({1, kKeys, 1});
  engine.stop_and_save(folder / "state");
  EXPECT_EQ(producer.push({1, 0, 1}), Push::closed);
  auto local = hopping(log).resume_local(folder / "state");
  local.advance_to(14);
  EXPECT_EQ(log.size(), kKeys + 1);
  EXPECT_EQ(local.stop_and_save(folder / "state").accepted, kKeys + 1);
}

/// It owns memory, and so has hooks.
struct Tape {
  [[nodiscard]] std::string save() const { return sizes; }
  void load(std::string_view saved) { sizes = saved; }

  std::string sizes;
};

TEST(Checkpoint, KeepsEveryBranchAndStageWithItsTimers) {
  const auto make = [](Log& log) {
    const auto bursts = trades()
                            .process<Tape, Trade>([](Tape& tape, const Trade& trade, Context<Trade>& out) {
                              tape.sizes += std::to_string(trade.qty);
                              out.wake_at(trade.ts + 9);
                            })
                            .on_timer([](Tape& tape, Context<Trade>& out) {
                              out.push({0, tape.sizes.front(), static_cast<std::int64_t>(tape.sizes.size())});
                              out.forget();
                            })
                            .window(time_batch(Ns(40)))
                            .aggregate(sum(&Trade::qty))
                            .sink(Writes{&log, "bursts"});
    const auto leavers =
        pipeline<Trade>()
            .time_by(&Trade::ts)
            .filter([](const Trade& trade) { return trade.qty > 2; })
            .window(sort(5, &Trade::qty))
            .sink([&log](const auto& row) { log.push_back(words(row.event.ts, row.op == Op::insert)); });
    return fan_out(bursts, leavers).max_jump(Ns(400));
  };
  expect_as_unbroken(make, random_trades(2));
}

TEST(Checkpoint, SharesOutLaterStagesThatRunOnTheWorkers) {
  std::vector<std::variant<Trade, Quote>> events;
  for (const Trade& trade : random_trades(3))
    trade.qty % 3 == 0 ? events.emplace_back(Quote{trade.ts, trade.sym, trade.ts % 11})
                       : events.emplace_back(trade);
  std::mutex mutex;
  const auto make = [&mutex](Log& log) {
    return trades()
        .with_latest<Quote>(&Quote::sym, &Quote::ts)
        .then([](const auto& row) {
          const auto& [trade, quote] = row.event;
          return Trade{trade.ts, trade.sym, quote ? quote->bid : -1};
        })
        .key_by(&Trade::sym)
        .window(time_window(Ns(30)))
        .aggregate(sum(&Trade::qty))
        .sink_on_workers([&](const auto& row) {
          const std::lock_guard lock(mutex);
          Writes{&log}(row);
        });
  };
  expect_as_unbroken(make, events, false);
}

struct Unsavable {
  std::vector<int> levels;
};

TEST(Checkpoint, NamesAStateThatItCannotSaveAndRunsOn) {
  const ScratchFolder folder;
  auto engine = trades().process<Unsavable, int>([](Unsavable&, const Trade&, Context<int>&) {}).local();
  EXPECT_THAT(
      [&] { engine.save(folder / "state"); },
      ThrowsMessage<CheckpointError>(AllOf(HasSubstr("::Unsavable, is not trivially"), HasSubstr("load("))));
  EXPECT_FALSE(std::filesystem::exists(folder / "state"));
  EXPECT_EQ(engine.push({1, 1, 1}), Push::accepted);
}

TEST(Checkpoint, KeepsAPlainStateAndIsRefusedOnceTheEngineHasFailed) {
  const ScratchFolder folder;
  std::int64_t position = 0;
  const auto positions =
      trades().process<std::int64_t, int>([&](std::int64_t& held, const Trade& trade, Context<int>&) {
        if (trade.qty == 0) throw std::domain_error("no size");
        position = held += trade.qty;
      });
  auto engine = positions.local();
  engine.push({1, 1, 5});
  engine.save(folder / "state");
  engine.push({2, 1, 0});
  EXPECT_THROW(engine.save(folder / "state"), std::domain_error);
  positions.resume_local(folder / "state").push({3, 1, 2});
  EXPECT_EQ(position, 7);
}

}  // namespace checkpoints
}  // namespace
}  // namespace weir::test
