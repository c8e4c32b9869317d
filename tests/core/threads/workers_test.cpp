// A broken promise here is often a hang, which CTest's time limit turns into a failure.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>

#include "core/threads/confined.hpp"
#include "support/message_of.hpp"
#include "support/rig.hpp"

namespace weir::test {
namespace {

Options small(int workers, std::size_t ring_size = 2) {
  return {.workers = workers, .ring_size = ring_size, .reserve_keys = 4, .reserve_events = 4};
}

/// The kernel's letter for the state of each worker in this process. S is asleep.
std::string worker_states() {
  constexpr std::string_view kName = "(weir-worker) ";
  std::string states;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string stat;
    std::getline(std::ifstream(task.path() / "stat"), stat);
    if (const std::size_t at = stat.find(kName); at != std::string::npos) states += stat[at + kName.size()];
  }
  return states;
}

void await_workers(std::string_view states) {
  while (worker_states() != states) std::this_thread::yield();
}

TEST(Workers, StopNeverOutrunsOneThatHasJustStarted) {
  const Confined confined(1);
  for (int run = 0; run < 1000; ++run) ASSERT_EQ(rows_of(with_length_batch(3), {{}}, small(1)).size(), 1U);
}

TEST(Workers, AThrowingSinkClosesTheEngineAndStopRethrows) {
  for (const int workers : {0, 1, 3}) {
    Rig rig(with_length(3), small(workers));
    rig.before_row = [&](const Bar& /*row*/) {
      if (rig.rows.size() == 2) throw 42;
    };
    const std::size_t accepted = rig.push(busy_stream(200, 5));
    EXPECT_LT(accepted, 200U);
    EXPECT_THROW(rig.engine.stop(), int);
    EXPECT_THROW(rig.engine.stop(), int);
    const Report report = rig.engine.report();
    EXPECT_EQ(report.accepted, accepted);
    EXPECT_EQ(report.rows, 2U);
    EXPECT_EQ(report.discarded, accepted - 2);
  }
}

TEST(Workers, AThrowingSinkOnAWorkerDoesNotLetItsRingFill) {
  const Hooks hooks{.sink = [](const Bar& row) {
    if (row.size == 3) throw std::range_error("the third row");
  }};
  Engine<Tick> engine = with_length_on_workers(3)(hooks, small(2));
  std::uint64_t accepted = 0;
  while (engine.push(Tick{}) == Push::accepted) ++accepted;
  EXPECT_EQ(message_of<std::range_error>([&] { engine.stop(); }), "the third row");
  EXPECT_EQ(engine.report().discarded, accepted - 2);
}

TEST(Workers, AThrowDuringTheFinalFlushIsRethrown) {
  for (const int workers : {0, 1, 3}) {
    Rig rig(with_length_batch(3), small(workers));
    rig.before_row = [&](const Bar& /*row*/) {
      if (rig.rows.size() == 4) throw 42;
    };
    for (std::uint64_t key = 0; key < 50; ++key) rig.engine.push({0, key});
    EXPECT_THROW(rig.engine.stop(), int);
    EXPECT_EQ(column(rig.rows, &Bar::key), (std::vector<std::uint64_t>{0, 1, 2, 3}));
    EXPECT_EQ(rig.engine.report().discarded, 46U);
  }
}

TEST(Workers, FullRingsNeverWaitOnEachOther) {
  std::vector<Tick> ticks;
  for (std::uint64_t key = 0; key < 2000; ++key) ticks.push_back({key < 1000 ? 0 : 10, key});
  for (const int workers : {1, 3}) {
    EXPECT_EQ(column(rows_of(with_tumble(10), ticks, small(workers)), &Bar::key), column(ticks, &Tick::key));
  }
}

TEST(Workers, TryPushSaysFullAndLeavesNoTrace) {
  std::atomic<bool> blocked = true;
  std::int64_t last_time = 0;
  const Hooks hooks{.sink = [&](const Bar& row) {
    blocked.wait(true);
    last_time = row.time;
  }};
  Engine<Tick> engine = with_length_on_workers(9)(hooks, small(1));
  EXPECT_EQ(engine.try_push({1}), Push::accepted);
  EXPECT_EQ(engine.try_push({2}), Push::accepted);
  EXPECT_EQ(engine.try_push({1000}), Push::full);
  EXPECT_EQ(engine.report().workers.at(0).ring_depth, 2U);
  blocked = false;
  blocked.notify_one();
  engine.push({3});
  EXPECT_EQ(engine.stop().accepted, 3U);
  EXPECT_EQ(last_time, 3);
}

TEST(Workers, ASinkThatCallsBackGetsAnErrorAndNoDeadlock) {
  using Call = void (*)(Engine<Tick>&);
  for (const Call call : std::initializer_list<Call>{[](Engine<Tick>& engine) { engine.push(Tick{}); },
                                                     [](Engine<Tick>& engine) { engine.try_push({}); },
                                                     [](Engine<Tick>& engine) { engine.advance_to(1); },
                                                     [](Engine<Tick>& engine) { engine.drain(); },
                                                     [](Engine<Tick>& engine) { engine.stop(); }}) {
    for (const Pipeline& pipeline : {with_length(1), with_length_on_workers(1), with_length_batch(2)}) {
      for (const int workers : {0, 1}) {
        Rig rig(pipeline, small(workers));
        rig.before_row = [&](const Bar& /*row*/) { call(rig.engine); };
        rig.push({{}});
        EXPECT_EQ(message_of<std::logic_error>([&] { rig.engine.stop(); }),
                  "a sink may not feed, poll or stop its own engine");
      }
    }
  }
}

TEST(Workers, NoWakeUpIsLost) {
  std::atomic<int> rows = 0;
  const Hooks hooks{.sink = [&](const Bar& /*row*/) {
    ++rows;
    rows.notify_one();
  }};
  Engine<Tick> engine = with_length_on_workers(1)(hooks, small(1));
  for (int pushed = 0; pushed < 500; ++pushed) {
    for (int delay = pushed % 50; delay > 0; --delay)
      std::this_thread::yield();  // To either side of its sleep.
    engine.push(Tick{});
    rows.wait(pushed);
  }
  EXPECT_EQ(engine.stop().rows, 500U);
}

TEST(Workers, ByDefaultTheyShareOneCpuAndSleepWhenIdle) {
  const Confined confined(1);
  Rig rig(with_time_window(1'000'000), {.workers = 4});
  rig.push(busy_stream(5000, 50));
  rig.engine.drain();
  EXPECT_EQ(rig.rows.size(), 5000U);
  await_workers("SSSS");
}

TEST(Workers, ACpuThatCannotBeHadFailsTheStartByName) {
  const int allowed = Confined(1).cpus().front();
  for (const int cpu : {8191, 9999, -1}) {
    const auto start = [&] { const Rig rig(with_length(1), {.workers = 2, .cpus = {allowed, cpu}}); };
    const std::string message = message_of<std::invalid_argument>(start);
    EXPECT_TRUE(message.starts_with("cpus: CPU " + std::to_string(cpu) +
                                    " is not among those that this process may use ("))
        << message;
    await_workers("");
  }
}

}  // namespace
}  // namespace weir::test
