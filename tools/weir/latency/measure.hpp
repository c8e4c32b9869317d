// Times the engine, the bare ring and the machine in turns, all on one open-loop schedule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "latency/histogram.hpp"
#include "latency/host.hpp"
#include "latency/rehearsal.hpp"
#include "latency/stopwatch.hpp"

namespace weir::cli {

/// Where a latency ends.
enum class Route : std::uint8_t {
  no_workers,  ///< In a sink that `push` itself calls.
  to_worker,   ///< In a sink on the one worker.
  and_back,    ///< In a sink on the feeding thread, which polls the workers for their rows.
};

/// What is the same at every rate.
struct Experiment {
  Tape tape;
  Rehearsal rehearsal;
  Placement placement;
  Route route;
  Options engine;
  Stopwatch watch;
  std::size_t warmup;  ///< Events at the start of the tape that are pushed but not timed.
  std::size_t rounds;
};

struct Load {
  double rate;         ///< Events a second; in a replay, their mean.
  std::size_t events;  ///< Timed in each round. They follow the warm-up on the tape.
  /// Set for a replay: events are due as the tape has them, this many times as fast.
  std::optional<double> speed{};
};

/// In nanoseconds, from when each event was due.
struct Measurement {
  Load load;
  Histogram engine{};            ///< A sample for each row,
  Histogram ring{};              ///< for each event,
  Histogram jitter{};            ///< and for each event and CPU.
  std::vector<double> ratios{};  ///< The engine's p50 over the ring's in each round, from least to most.
  double pushed_rate = 0;        ///< Less than `load.rate` if `push` could not keep up.
  bool kept_rate = false;   ///< If not, the latencies are a backlog's, and grow with the length of a round.
  std::uint64_t grown = 0;  ///< Allocations by the engine after the warm-up.

  /// Whether threads that only watched the clock were without their CPUs for over a tenth of the time.
  [[nodiscard]] bool is_disturbed() const noexcept {
    constexpr double kEasyRate = 20e6;  // Beyond this, reading the clock is itself enough to fall behind.
    constexpr std::uint64_t kOffTheCpuNs = 100'000;
    return load.rate <= kEasyRate && jitter.at(0.9) > kOffTheCpuNs;
  }

  [[nodiscard]] double median_ratio() const noexcept {
    return (ratios[(ratios.size() - 1) / 2] + ratios[ratios.size() / 2]) / 2;
  }
};

/// Throws if the events give no rows, or other rows than they did in the rehearsal.
Measurement measure(const Experiment& experiment, Load load);

}  // namespace weir::cli
