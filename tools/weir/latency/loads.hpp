// Which events are timed, and how fast they come: evenly at a --rate, or as recorded at a --speed.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "arguments.hpp"
#include "latency/measure.hpp"

namespace weir::cli {

class LoadPlan {
 public:
  /// Throws OptionError.
  explicit LoadPlan(const Arguments& arguments);

  [[nodiscard]] bool sweeps() const noexcept { return sweeps_; }
  [[nodiscard]] std::size_t rounds() const noexcept { return rounds_; }
  [[nodiscard]] std::size_t events_to_read() const noexcept;

  /// Shortened, like the loads, to what the tape has. Throws if that leaves nothing to time.
  [[nodiscard]] std::size_t warmup(const Tape& tape) const;
  /// From the slowest up.
  [[nodiscard]] std::vector<Load> loads(const Tape& tape) const;

 private:
  [[nodiscard]] std::size_t events_at(double pace) const noexcept;
  [[nodiscard]] std::size_t usual_warmup() const noexcept;
  [[nodiscard]] std::size_t events_to_replay(const Tape& tape, std::size_t first) const;

  bool replays_;
  bool sweeps_;
  std::vector<double> paces_;  // Rates or speeds, rising.
  std::optional<std::size_t> events_;
  std::optional<std::size_t> warmup_;
  std::size_t rounds_;
};

}  // namespace weir::cli
