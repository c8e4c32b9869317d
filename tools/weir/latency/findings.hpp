// All that a run of `weir latency` learned, and the forms in which it is told.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "latency/measure.hpp"

namespace weir::cli {

struct Findings {
  const Experiment& experiment;
  std::string query;
  std::vector<std::string> warnings;
  std::vector<Measurement> rates{};  ///< From the lowest up.

  /// The first rate at which the engine's p50 is over ten times its best at any lower rate, and the
  /// machine is not to blame.
  [[nodiscard]] std::optional<double> takeoff() const {
    constexpr std::uint64_t kFactor = 10;
    std::uint64_t best = rates.front().engine.at(0.5);
    for (const Measurement& each : rates) {
      const std::uint64_t p50 = each.engine.at(0.5);
      if (p50 > kFactor * best && !each.is_disturbed()) return each.load.rate;
      best = std::min(best, p50);
    }
    return std::nullopt;
  }
};

/// "250 ns", "1.25 ms".
std::string latency_text(double nanoseconds);
/// "250k", "1.5M".
std::string rate_text(double rate);
/// "1M events/s", "10x the recorded pace, a mean of 250k events/s".
std::string load_text(const Load& load);
/// What is timed, such as "push to a sink on a spinning worker".
std::string route_text(const Experiment& experiment);

std::string as_table(const Findings& findings);
std::string as_json(const Findings& findings);
/// HdrHistogram's percentile distribution, in microseconds.
std::string as_hgrm(const Histogram& latencies);
/// Latency by percentile for one rate, and by rate for several.
std::string as_svg(const Findings& findings);

}  // namespace weir::cli
