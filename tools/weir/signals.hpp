// SIGINT and SIGTERM ask for an orderly stop. A second one ends the process at once.
#pragma once

#include "io/input/byte_stream.hpp"

namespace weir::cli {

/// Without this, a closed pipe or a limit on file size kills the process before it can say anything.
void report_failed_writes_as_errors();

/// Until this is called, the two signals have their usual effect.
void catch_stop_signals();

/// The first signal's number, or 0.
[[nodiscard]] int caught_signal() noexcept;

/// Readable once a signal was caught; -1 before `catch_stop_signals`.
[[nodiscard]] int signal_descriptor() noexcept;

/// A caught signal ends the sleep early.
void sleep_until(detail::Deadline deadline) noexcept;

}  // namespace weir::cli
