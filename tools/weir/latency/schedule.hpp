// When each event is due.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "latency/stopwatch.hpp"
#include "weir/base/bytes.hpp"

namespace weir::cli {

/// Timed events are numbered from 0. Those at the end of the warm-up lead in to them, and are negative: they
/// keep the pace too, so that queues and predictors are in their steady state.
class Pacing {
 public:
  /// Evenly, at `rate` a second.
  Pacing(double rate, std::size_t warmup) noexcept
      : ns_per_step_(1e9 / rate),
        lead_in_(static_cast<std::ptrdiff_t>(std::min(static_cast<double>(warmup), rate * kLeadInNs / 1e9))) {
  }

  /// As `times` has them, which never fall and begin with those of the warm-up. They must outlive this.
  Pacing(std::span<const double> times, std::size_t warmup, double speed) noexcept
      : ns_per_step_(1 / speed),
        times_(&times[warmup]),
        lead_in_(times_ - std::lower_bound(times.data(), times_, *times_ - kLeadInNs * speed)) {}

  [[nodiscard]] std::ptrdiff_t lead_in() const noexcept { return lead_in_; }

  /// In nanoseconds after event 0.
  [[nodiscard]] double due(std::ptrdiff_t event) const noexcept {
    return ns_per_step_ * (times_ == nullptr ? static_cast<double>(event) : times_[event] - times_[0]);
  }

 private:
  static constexpr double kLeadInNs = 10e6;

  double ns_per_step_;
  const double* times_ = nullptr;
  std::ptrdiff_t lead_in_;
};

/// A pacing that starts now. It is fixed before the first event is sent, so a stall counts against every
/// event that it delays.
class Schedule {
 public:
  Schedule(const Stopwatch& watch, const Pacing& pacing) noexcept
      : watch_(watch),
        pacing_(pacing),
        origin_(watch.now() + ticks(kHeadStartNs - pacing.due(-pacing.lead_in()))) {}

  [[nodiscard]] Ticks due(std::ptrdiff_t event) const noexcept { return origin_ + ticks(pacing_.due(event)); }

  /// Returns the time at which the wait ended.
  WEIR_INLINE Ticks await(std::ptrdiff_t event, auto meanwhile) const {
    for (const Ticks until = due(event);; meanwhile()) {
      if (const Ticks now = watch_.now(); now >= until) return now;
    }
  }

  /// In nanoseconds.
  [[nodiscard]] std::uint64_t latency(std::ptrdiff_t event, Ticks arrival) const {
    if (arrival < due(event)) {
      throw std::runtime_error(
          "a result came before its event was due, so the CPUs' clocks disagree; try --clock steady");
    }
    return std::llround(static_cast<double>(arrival - due(event)) / watch_.ticks_per_ns());
  }

 private:
  static constexpr double kHeadStartNs = 10e3;  // So that the first event is not late already.

  [[nodiscard]] Ticks ticks(double ns) const noexcept {
    return static_cast<Ticks>(ns * watch_.ticks_per_ns());
  }

  Stopwatch watch_;
  Pacing pacing_;
  Ticks origin_;
};

}  // namespace weir::cli
