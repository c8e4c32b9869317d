// The adapters that give a source the system's time, a limit on jumps, or a pace.
#pragma once

#include <functional>
#include <memory>

#include "io/table/adapter.hpp"

namespace weir::detail {

struct SystemClockOptions {
  /// Adds a timestamp column of this name that holds the time.
  std::optional<std::string> column;
  /// Moves the clock while no rows come.
  bool ticks = false;
  /// The source is a capture that has its system times already, so only the column is added.
  bool recorded = false;
  /// The clock begins there, and not with the first row or tick.
  std::optional<Time> start{};
};

/// Gives each row the time at which it was read.
std::unique_ptr<Source> with_system_clock(std::unique_ptr<Source> source, SystemClockOptions options);

/// Makes a bad row of each that would move the clock by more than `max_jump`. The source has a clock.
/// `option` is what the user calls the limit.
std::unique_ptr<Source> with_jump_limit(std::unique_ptr<Source> source, Time max_jump, std::string option);

/// Returns false if it was interrupted.
using SleepUntil = std::function<bool(Deadline)>;

/// Holds rows back so that their times pass `speed` times as fast as real time. The source has a clock.
std::unique_ptr<Source> with_pace(std::unique_ptr<Source> source, double speed, SleepUntil sleep_until);

}  // namespace weir::detail
