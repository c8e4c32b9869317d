// What producers know of the thread that polls. They share it, since they may outlive the engine.
#pragma once

#include <atomic>
#include <thread>

#include "weir/queue/doorbell.hpp"

namespace weir::detail {

class Owner {
 public:
  explicit Owner(Wait given) noexcept : wait(given) {}

  void note_this_thread() noexcept {
    if (!was_this_thread()) thread_.store(std::this_thread::get_id(), std::memory_order::relaxed);
  }
  /// It may since have handed the engine to a thread that has yet to show itself.
  [[nodiscard]] bool was_this_thread() const noexcept {
    return thread_.load(std::memory_order::relaxed) == std::this_thread::get_id();
  }

  Doorbell<RealSync> bell;  ///< It sleeps here in `poll(timeout)`.
  const Wait wait;

 private:
  std::atomic<std::thread::id> thread_{std::this_thread::get_id()};
};

}  // namespace weir::detail
