// What closed an engine, kept where any thread can set it and see it.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <string>

namespace weir::detail {

class Failure {
 public:
  /// Keeps `error`, unless there is one already.
  void note(const std::exception_ptr& error) noexcept;
  /// For the stop, which knows the first in the order of the rows.
  void replace(const std::exception_ptr& error) noexcept;

  /// Only a hint that spares the lock, which is what orders the error itself.
  [[nodiscard]] bool is_set() const noexcept { return is_set_.load(std::memory_order::relaxed); }
  [[nodiscard]] std::exception_ptr get() const noexcept;

 private:
  std::atomic<bool> is_set_{false};
  mutable std::mutex mutex_;
  std::exception_ptr error_;
};

/// Empty only if there is no error.
std::string describe_failure(const std::exception_ptr& error);

}  // namespace weir::detail
