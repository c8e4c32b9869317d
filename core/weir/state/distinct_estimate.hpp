// Roughly how many different words have been seen: a HyperLogLog of eight registers, which is usually
// within a factor of two, and never says fewer than five.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "weir/base/hash.hpp"

namespace weir::detail {

class DistinctEstimate {
 public:
  void see(std::uint64_t word) noexcept {
    const std::uint64_t hash = mix(mix(word));
    std::uint8_t& most = zeros_[hash % kRegisters];
    most = std::max(most, static_cast<std::uint8_t>(std::countl_zero(hash | kRegisters) + 1));
  }

  [[nodiscard]] double count() const noexcept {
    constexpr double kBias = 0.63;
    double sum = 0;
    for (const std::uint8_t zeros : zeros_) sum += 1 / static_cast<double>(std::int64_t{1} << zeros);
    return kBias * kRegisters * kRegisters / sum;
  }

 private:
  static constexpr std::size_t kRegisters = 8;

  std::array<std::uint8_t, kRegisters> zeros_{};
};

}  // namespace weir::detail
