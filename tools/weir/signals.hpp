// SIGINT, SIGTERM and SIGHUP ask for an orderly stop. A second one ends the process at once.
#pragma once

#include <atomic>

#include "io/bytes/byte_stream.hpp"
#include "io/bytes/descriptor.hpp"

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

/// Takes the place of a signal for a run within a host, whose signals are its own.
class StopRequest {
 public:
  /// While it lives, the functions above tell this thread of the request, as if that were a SIGINT.
  class Heeded {
   public:
    explicit Heeded(const StopRequest& request) noexcept;
    Heeded(const Heeded&) = delete;
    Heeded& operator=(const Heeded&) = delete;
    ~Heeded();
  };

  /// Throws std::system_error.
  StopRequest();

  /// By this thread. Null if there is none.
  static const StopRequest* heeded() noexcept;

  /// From any thread.
  void make() noexcept;
  [[nodiscard]] detail::Deadline made_at() const noexcept {
    return made_at_.load(std::memory_order::relaxed);
  }
  [[nodiscard]] int descriptor() const noexcept { return event_.get(); }

 private:
  std::atomic<detail::Deadline> made_at_{detail::kForever};
  detail::OwnedDescriptor event_;
};

}  // namespace weir::cli
