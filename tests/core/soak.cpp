// core_soak [EVENTS]
//
// Pushes events whose keys never come back through four kinds of window, inline and on workers. Memory
// must stay flat, and every event must reach a row.
#include <sys/resource.h>

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "weir/weir.hpp"

namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kRuns = 8;
constexpr std::uint64_t kLiveKeys = 256;
constexpr std::uint64_t kEventsPerKey = 4;
constexpr std::uint64_t kRound = kLiveKeys * kEventsPerKey;
constexpr long kSlackKib = 8192;  // The kernel may back pages with huge ones at any time.

struct Fill {
  std::int64_t time;
  std::uint64_t order;
};

long peak_kib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/// `sightings` is how many times an event counts in the rows' sizes, on average.
bool soak(const char* name, auto window, std::uint64_t sightings, int workers, std::uint64_t rounds) {
  std::uint64_t seen = 0;
  auto engine = weir::pipeline<Fill>()
                    .key_by(&Fill::order)
                    .time_by(&Fill::time)
                    .window(window)
                    .aggregate(weir::max(&Fill::time))
                    .sink([&](const auto& row) { seen += row.size; })
                    .start({.workers = workers, .reserve_keys = 16 * kLiveKeys});
  std::vector<Fill> fills(kRound);
  long settled_kib = 0;
  for (std::uint64_t round = 0; round < rounds; ++round) {
    if (round == rounds / 10) settled_kib = peak_kib();
    for (std::uint64_t i = 0; i < kRound; ++i) {
      fills[i] = {static_cast<std::int64_t>(round * kRound + i), round * kLiveKeys + i % kLiveKeys};
    }
    engine.push(fills);
  }
  engine.advance_to(rounds * kRound + 10 * kRound);
  const weir::Report report = engine.stop(weir::Incomplete::discard);

  std::uint64_t keys = 0;
  for (const weir::WorkerReport& worker : report.workers) keys += worker.keys;
  std::cout << name << ", " << workers << " workers: " << report.accepted << " events, " << report.rows
            << " rows, " << report.discarded << " discarded, " << keys << " keys left, grown " << report.grown
            << " times, peak " << settled_kib << " KiB after a tenth and " << peak_kib() << " KiB at the end"
            << std::endl;
  return report.accepted == rounds * kRound && seen == sightings * report.accepted && report.discarded == 0 &&
         keys == 0 && report.grown == 0 && peak_kib() <= settled_kib + kSlackKib;
}

}  // namespace

int main(int argc, char** argv) {
  const std::uint64_t events = argc > 1 ? std::stoull(argv[1]) : 16'000'000;
  const std::uint64_t rounds = events / kRuns / kRound + 1;
  bool flat = true;
  for (const int workers : {0, 2}) {
    flat &= soak("length_batch", weir::length_batch(kEventsPerKey), 1, workers, rounds);
    // A key's rows have sizes 1, 2, 3, 4, 3, 2, 1 and 0.
    flat &= soak("time_window", weir::time_window(2us), kEventsPerKey, workers, rounds);
    flat &= soak("hop", weir::hop(500ns, 1500ns), 3, workers, rounds);
    flat &= soak("session", weir::session(1us), 1, workers, rounds);
  }
  return flat ? EXIT_SUCCESS : EXIT_FAILURE;
}
