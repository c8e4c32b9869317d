// SIGINT, SIGTERM and SIGHUP ask for an orderly stop. A second one ends the process at once.
#pragma once

#include "io/bytes/byte_stream.hpp"

namespace weir::cli {

/// Without this, a closed pipe or a limit on file size kills the process before it can say anything.
void report_failed_writes_as_errors();

/// Until this is called, the signals have their usual effect. One that was inherited as ignored stays so.
void catch_stop_signals();

/// The first signal's number, or 0.
[[nodiscard]] int caught_signal() noexcept;

/// When that signal came; `kForever` before it has.
[[nodiscard]] detail::Deadline caught_at() noexcept;

/// Readable once a signal was caught; -1 before `catch_stop_signals`.
[[nodiscard]] int signal_descriptor() noexcept;

/// A caught signal ends the sleep early.
void sleep_until(detail::Deadline deadline) noexcept;

/// Returns only if none was caught. A shell ends a loop for a child that died of SIGINT, but not for one
/// that exited.
void die_of_caught_signal() noexcept;

}  // namespace weir::cli
