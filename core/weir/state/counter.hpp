#pragma once

#include <atomic>
#include <cstdint>

namespace weir::detail {

/// Written by one thread and read by any. It costs its writer no more than a plain integer.
class Counter {
 public:
  [[nodiscard]] std::uint64_t get() const noexcept { return value_.load(std::memory_order::relaxed); }
  void set(std::uint64_t value) noexcept { value_.store(value, std::memory_order::relaxed); }

  std::uint64_t add(std::uint64_t amount = 1) noexcept {
    const std::uint64_t sum = get() + amount;
    set(sum);
    return sum;
  }
  void subtract(std::uint64_t amount = 1) noexcept { set(get() - amount); }

 private:
  std::atomic<std::uint64_t> value_{0};
};

}  // namespace weir::detail
