#include "weir/runtime/cpu_lease.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "weir/queue/cpu_set.hpp"
#include "weir/queue/thread.hpp"

namespace weir::detail {
namespace {

/// The threads of running engines that are pinned to one CPU.
struct Tenants {
  int busy = 0;  ///< Spinning workers, and feeders.
  int sleepy = 0;

  int& that(Wait wait) noexcept { return wait == Wait::spin ? busy : sleepy; }
};

constinit std::mutex tenants_mutex;  // Taken only to start and to stop.
constinit std::array<Tenants, CpuSet::kMostCpus> tenants{};

int least_crowded(const std::vector<int>& cpus) {
  return std::ranges::min(cpus, {}, [](int cpu) {
    return std::pair{tenants[cpu].busy, tenants[cpu].sleepy};
  });
}

// A thread that asks for every CPU is left with those that are online and in its control group.
CpuSet permitted_cpus() {
  CpuSet cpus;
  for (int cpu = 0; cpu < CpuSet::kMostCpus; ++cpu) cpus.add(cpu);
  {
    const Thread probe("weir-probe", [&cpus] {
      sched_setaffinity(0, sizeof cpus, cpus.native());
      cpus = CpuSet::of_caller();
    });
  }
  return cpus;
}

void require_permitted(const std::vector<int>& wanted, const CpuSet& own) {
  if (std::ranges::all_of(wanted, [&](int cpu) { return own.has(cpu); })) return;
  const CpuSet permitted = permitted_cpus();
  for (const int cpu : wanted) {
    if (permitted.has(cpu)) continue;
    std::string list;
    for (const int other : permitted.list()) list += (list.empty() ? "" : ",") + std::to_string(other);
    throw std::invalid_argument("cpus: CPU " + std::to_string(cpu) +
                                " is not among those that this process may use (" + list + ")");
  }
}

/// Where a spinning worker may go. The process may have lost CPUs since it began.
std::vector<int> cpus_to_spin_on(const CpuSet& own) {
  std::vector<int> cpus = CpuSet::beside_caller().list();
  if (own.count() == 1 && !cpus.empty())
    std::erase_if(cpus, [permitted = permitted_cpus()](int cpu) { return !permitted.has(cpu); });
  return cpus;
}

}  // namespace

CpuLease::CpuLease(const Options& options)
    : cpus_(static_cast<std::size_t>(options.workers)), wait_(options.wait) {
  const CpuSet own = CpuSet::of_caller();
  if (own.count() == 1) feeder_cpu_ = own.list().front();
  require_permitted(options.cpus, own);

  std::vector<int> choices;
  if (options.cpus.empty()) {
    if (wait_ == Wait::spin) choices = cpus_to_spin_on(own);
    if (choices.empty()) {
      // Two threads that spin on one CPU take turns of milliseconds.
      wait_ = Wait::sleep;
      choices = own.list();
    }
    // Among equals, the CPU that the caller is on comes last.
    std::ranges::rotate(choices, std::ranges::upper_bound(choices, sched_getcpu()));
  }

  const std::lock_guard lock(tenants_mutex);
  if (feeder_cpu_) ++tenants[*feeder_cpu_].busy;
  for (std::size_t worker = 0; worker < cpus_.size(); ++worker) {
    cpus_[worker] = choices.empty() ? options.cpus[worker % options.cpus.size()] : least_crowded(choices);
    ++tenants[cpus_[worker]].that(wait_);
  }
}

void CpuLease::give_back() noexcept {
  if (!std::exchange(held_, false)) return;
  const std::lock_guard lock(tenants_mutex);
  if (feeder_cpu_) --tenants[*feeder_cpu_].busy;
  for (const int cpu : cpus_) --tenants[cpu].that(wait_);
}

}  // namespace weir::detail
