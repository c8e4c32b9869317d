// Every thread of weir's starts here.
#pragma once

#include <pthread.h>

#include <functional>

namespace weir::detail {

class CpuSet;

/// Deaf to the host's signals, and on its CPUs, from its first instruction. So it never takes a signal
/// that the host waits for, and a write that would raise SIGPIPE or SIGXFSZ only fails.
/// The constructors throw std::system_error, `body` must not throw, and the destructor joins.
class Thread {
 public:
  /// A worker, pinned to `cpu`.
  Thread(int cpu, std::function<void()> body);
  /// A helper, such as a recorder. It keeps off the CPU of a pinned caller if the process has another.
  /// `name` is a literal of up to 15 bytes.
  Thread(const char* name, std::function<void()> body);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();

 private:
  /// With no `cpus`, it has the caller's. Returns an errno, or 0.
  int start(const CpuSet& cpus) noexcept;

  const char* name_;
  std::function<void()> body_;
  pthread_t thread_{};
};

}  // namespace weir::detail
