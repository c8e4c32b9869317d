// Where weir's threads run, and what they leave alone.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <optional>

#include "core/threads/confined.hpp"
#include "support/rig.hpp"
#include "weir/queue/cpu_set.hpp"
#include "weir/queue/thread.hpp"
#include "weir/runtime/cpu_lease.hpp"

namespace weir::test {
namespace {

using detail::CpuLease;
using detail::CpuSet;
using detail::Thread;
using Cpus = std::vector<int>;

Cpus own_cpus() { return CpuSet::of_caller().list(); }

Cpus cpus_of_a_helper() {
  Cpus cpus;
  std::optional<Thread>(std::in_place, "helper", [&] { cpus = own_cpus(); }).reset();
  return cpus;
}

/// The CPU that the report gives an engine's one worker, after checking it against the kernel's word.
int cpu_of_worker(const Options& options) {
  Cpus pinned;
  const Hooks hooks{.sink = [&](const Bar& /*row*/) { pinned = own_cpus(); }};
  Engine<Tick> engine = with_length_on_workers(1)(hooks, options);
  engine.push(Tick{});
  const int reported = engine.stop().workers.at(0).cpu;
  EXPECT_EQ(pinned, Cpus{reported});
  return reported;
}

TEST(Placement, AnInlineEngineHasNoCpu) {
  EXPECT_EQ(Rig(with_length(1), {}).engine.report().workers.at(0).cpu, -1);
}

TEST(Placement, ASleepingWorkerStaysOnTheCallersCpus) {
  const Confined confined(1);
  EXPECT_EQ(cpu_of_worker({.workers = 1}), confined.cpus().front());
}

TEST(Placement, NamedCpusNeedNotBeTheCallers) {
  const Cpus all = own_cpus();
  const Confined confined(1);
  for (const int cpu : {all.front(), all.back()})
    EXPECT_EQ(cpu_of_worker({.workers = 1, .cpus = {cpu}}), cpu);
  EXPECT_EQ(own_cpus(), confined.cpus()) << "the caller's affinity is its own";
}

TEST(Placement, NamedCpusAreUsedInTurn) {
  const int low = own_cpus().front();
  const int high = own_cpus().back();
  const Rig rig(with_length(1), {.workers = 3, .cpus = {high, low}});
  Cpus reported;
  for (const WorkerReport& worker : rig.engine.report().workers) reported.push_back(worker.cpu);
  EXPECT_EQ(reported, (Cpus{high, low, high}));
}

TEST(Placement, ASpinningWorkerKeepsOffThePinnedFeeder) {
  if (own_cpus().size() < 2) GTEST_SKIP() << "needs two CPUs";
  const Confined confined(1);
  const int feeder = confined.cpus().front();
  EXPECT_NE(cpu_of_worker({.workers = 1, .wait = Wait::spin}), feeder);
  const CpuLease crowd({.workers = 1024, .wait = Wait::spin});
  EXPECT_EQ(std::ranges::count(crowd.cpus(), feeder), 0);
  EXPECT_EQ(crowd.wait(), Wait::spin);
}

TEST(Placement, NobodySpinsUnaskedInAProcessThatHasOneCpu) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // The child runs this program anew, on the one CPU.
  const Confined confined(1);
  const auto waits_as_it_should = [&] {
    const CpuLease chosen({.workers = 1, .wait = Wait::spin});
    const CpuLease named({.workers = 1, .cpus = confined.cpus(), .wait = Wait::spin});
    return chosen.cpus() == confined.cpus() && chosen.wait() == Wait::sleep && named.wait() == Wait::spin &&
           cpus_of_a_helper() == confined.cpus();
  };
  EXPECT_EXIT(_exit(waits_as_it_should() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(Placement, EnginesSpreadOutAndAStoppedOneMakesRoom) {
  const Confined confined(2);
  if (confined.cpus().size() < 2) GTEST_SKIP() << "needs two CPUs";
  for (const Wait wait : {Wait::sleep, Wait::spin}) {
    const Options options{.workers = 1, .wait = wait};
    const Rig first(with_length(1), options);
    Rig second(with_length(1), options);
    const int freed = second.engine.stop().workers.at(0).cpu;
    EXPECT_NE(first.engine.report().workers.at(0).cpu, freed);
    for (int again = 0; again < 3; ++again) EXPECT_EQ(cpu_of_worker(options), freed);
  }
}

TEST(Helper, ItHasTheCallersCpusButNotItsPin) {
  Cpus all = own_cpus();
  EXPECT_EQ(cpus_of_a_helper(), all);
  if (all.size() < 2) GTEST_SKIP() << "needs two CPUs";
  const Confined confined(1);
  std::erase(all, confined.cpus().front());
  EXPECT_EQ(cpus_of_a_helper(), all);
}

TEST(Helper, ItIsNamedAndHearsOnlyFaults) {
  std::array<char, 16> name{};
  sigset_t blocked;
  {
    const Thread helper("weir-helper", [&] {
      pthread_getname_np(pthread_self(), name.data(), name.size());
      pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    });
  }
  EXPECT_STREQ(name.data(), "weir-helper");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGCHLD, SIGXFSZ, SIGRTMIN})
    EXPECT_EQ(sigismember(&blocked, signal), 1) << signal;
  EXPECT_EQ(sigismember(&blocked, SIGSEGV), 0);
}

TEST(Helper, ItsWriteToAClosedPipeOnlyFails) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  int error = 0;
  {
    const Thread helper("writer", [&] { error = write(ends[1], "x", 1) < 0 ? errno : 0; });
  }
  close(ends[1]);
  EXPECT_EQ(error, EPIPE);
}

}  // namespace
}  // namespace weir::test
