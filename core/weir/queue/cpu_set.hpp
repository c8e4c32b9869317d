// Sets of CPUs, as the kernel has them. hardware_concurrency() knows nothing of taskset or cgroups.
#pragma once

#include <sched.h>

#include <array>
#include <vector>

namespace weir::detail {

class CpuSet {
 public:
  /// The most that Linux can be built for.
  static constexpr int kMostCpus = 8192;

  /// Where the calling thread may run.
  static CpuSet of_caller();
  /// Where another thread can run without crowding the caller: the caller's CPUs if it has several,
  /// and otherwise the rest of the process's. Empty if the whole process was given one CPU.
  static CpuSet beside_caller();

  void add(int cpu) noexcept { CPU_SET_S(cpu, sizeof masks_, masks_.data()); }
  [[nodiscard]] bool has(int cpu) const noexcept { return CPU_ISSET_S(cpu, sizeof masks_, masks_.data()); }
  [[nodiscard]] int count() const noexcept { return CPU_COUNT_S(sizeof masks_, masks_.data()); }
  /// In rising order.
  [[nodiscard]] std::vector<int> list() const;

  /// For the system's calls, with `sizeof(CpuSet)`.
  [[nodiscard]] const cpu_set_t* native() const noexcept { return masks_.data(); }

 private:
  /// Empty if the kernel does not say.
  static CpuSet of_thread(pid_t thread) noexcept;

  static const CpuSet kAtLoad;

  std::array<cpu_set_t, kMostCpus / CPU_SETSIZE> masks_{};
};

}  // namespace weir::detail
