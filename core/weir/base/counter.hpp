#pragma once

#include <atomic>
#include <cstdint>

namespace weir::detail {

/// Written by one thread and read by any. It costs its writer no more than a plain integer.
class Counter {
 public:
  [[nodiscard]] std::uint64_t get() const noexcept { return value_.load(std::memory_order::relaxed); }
  void set(std::uint64_t value) noexcept { value_.store(value, std::memory_order::relaxed); }

  void add(std::uint64_t amount = 1) noexcept {
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
    // An unlocked add is all that a single writer needs. Compilers make three instructions of the
    // portable form, and reload everything else after it.
    asm("addq %1, %0" : "+m"(value_) : "er"(amount));
#else
    set(get() + amount);
#endif
  }
  /// Adds one, and returns the new count.
  std::uint64_t next() noexcept {
    const std::uint64_t count = get() + 1;
    set(count);
    return count;
  }
  void subtract(std::uint64_t amount = 1) noexcept { add(-amount); }

 private:
  std::atomic<std::uint64_t> value_{0};
};

}  // namespace weir::detail
