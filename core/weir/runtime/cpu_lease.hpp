// Which CPU each worker gets.
#pragma once

#include <optional>
#include <vector>

#include "weir/options.hpp"

namespace weir::detail {

/// An engine's CPUs. Until they are given back, the process's other engines look elsewhere first.
class CpuLease {
 public:
  /// On the feeding thread. Throws std::invalid_argument, naming a CPU that the kernel withholds.
  explicit CpuLease(const Options& options);
  CpuLease(const CpuLease&) = delete;
  CpuLease& operator=(const CpuLease&) = delete;
  ~CpuLease() { give_back(); }

  /// One for each worker.
  [[nodiscard]] const std::vector<int>& cpus() const noexcept { return cpus_; }
  /// As in the options, except that nobody spins if the feeder's CPU is the only one to choose.
  [[nodiscard]] Wait wait() const noexcept { return wait_; }

  void give_back() noexcept;

 private:
  std::vector<int> cpus_;
  std::optional<int> feeder_cpu_;  // If it is pinned.
  Wait wait_;
  bool held_ = true;
};

}  // namespace weir::detail
