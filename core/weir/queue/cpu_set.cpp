#include "weir/queue/cpu_set.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace weir::detail {

// Linux has no affinity for a process. The nearest thing is what it had before the host could pin a thread.
[[gnu::init_priority(101)]] const CpuSet CpuSet::kAtLoad = of_thread(0);

CpuSet CpuSet::of_thread(pid_t thread) noexcept {
  CpuSet cpus;
  sched_getaffinity(thread, sizeof cpus.masks_, cpus.masks_.data());
  return cpus;
}

CpuSet CpuSet::of_caller() {
  const CpuSet cpus = of_thread(0);
  if (cpus.count() == 0)
    throw std::system_error(errno, std::generic_category(), "cannot read the allowed CPUs");
  return cpus;
}

CpuSet CpuSet::beside_caller() {
  const CpuSet own = of_caller();
  if (own.count() > 1) return own;
  CpuSet others;
  // A plug-in may have been loaded by a pinned thread, so the main thread's CPUs count too.
  for (const CpuSet& known : {kAtLoad, of_thread(getpid())}) {
    for (const int cpu : known.list()) {
      if (!own.has(cpu)) others.add(cpu);
    }
  }
  return others;
}

std::vector<int> CpuSet::list() const {
  std::vector<int> cpus;
  const auto all = static_cast<std::size_t>(count());
  for (int cpu = 0; cpus.size() < all; ++cpu) {
    if (has(cpu)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace weir::detail
