#include "latency/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>

#include "io/bytes/errors.hpp"

namespace weir::cli {
namespace {

using detail::OptionError;

/// The rest of the first line that starts so; empty if there is none, or no such file.
std::string line_of(const std::string& path, std::string_view start = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(start)) return line.substr(start.size());
  }
  return "";
}

std::string cpu_info(std::string_view name) {
  const std::string rest = line_of("/proc/cpuinfo", name);
  return rest.substr(std::min(rest.find_first_not_of(" \t:"), rest.size()));
}

std::string cpu_setting(int cpu, std::string_view name) {
  return line_of(fmt::format("/sys/devices/system/cpu/cpu{}/{}", cpu, name));
}

bool has_word(const std::string& words, const std::string& word) {
  return (" " + words + " ").find(" " + word + " ") != std::string::npos;
}

/// The kernel's lists look like "0-3,8".
bool is_listed(int cpu, const std::string& list) {
  std::istringstream ranges(list);
  for (int first = 0; ranges >> first; ranges.ignore()) {
    int last = first;
    if (ranges.peek() == '-') ranges.ignore() >> last;
    if (first <= cpu && cpu <= last) return true;
  }
  return false;
}

bool is_isolated(int cpu) { return is_listed(cpu, line_of("/sys/devices/system/cpu/isolated")); }

bool shares_core(int cpu, const std::vector<int>& others) {
  const std::string siblings = cpu_setting(cpu, "topology/thread_siblings_list");
  return std::ranges::any_of(others, [&](int other) { return other != cpu && is_listed(other, siblings); });
}

/// How many CPUs' worth of time the process's control group may use, if that is limited.
std::optional<double> cpu_quota() {
  std::istringstream limit(line_of("/sys/fs/cgroup" + line_of("/proc/self/cgroup", "0::") + "/cpu.max"));
  double quota = 0;
  double period = 0;
  return limit >> quota >> period ? std::optional{quota / period} : std::nullopt;
}

cpu_set_t affinity() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot read the allowed CPUs");
  return cpus;
}

/// An isolated CPU is outside the set that a process starts with, and yet the kernel lets it move there.
bool is_permitted(int cpu) {
  try {
    const Pin trial(cpu);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

/// Hands out each CPU once. It chooses only among those that the process started with.
class CpuPool {
 public:
  CpuPool() {
    const cpu_set_t allowed = affinity();
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed)) free_.push_back(cpu);
    }
    allowed_ = cpu_list(free_);
  }

  [[nodiscard]] std::size_t left() const noexcept { return free_.size(); }

  int take(int cpu) {
    if (std::ranges::count(taken_, cpu) > 0)
      throw OptionError(fmt::format("CPU {} is named twice, and each thread needs its own", cpu));
    if (std::erase(free_, cpu) == 0 && !is_permitted(cpu))
      throw OptionError(
          fmt::format("CPU {} is not among those that weir may use, such as {}", cpu, allowed_));
    return taken_.emplace_back(cpu);
  }

  /// A core of its own comes first, then isolation, then a high number: CPU 0 gets the most interrupts.
  int take_best() {
    const auto merit = [this](int cpu) {
      return std::tuple{!shares_core(cpu, taken_), is_isolated(cpu), cpu};
    };
    return take(std::ranges::max(free_, {}, merit));
  }

 private:
  std::vector<int> free_;
  std::vector<int> taken_;
  std::string allowed_;
};

}  // namespace

Placement place_threads(int workers, std::vector<int> worker_cpus, std::optional<int> feeder_cpu) {
  CpuPool pool;
  if (feeder_cpu) pool.take(*feeder_cpu);
  for (const int cpu : worker_cpus) pool.take(cpu);
  const std::size_t for_feeder = feeder_cpu ? 0 : 1;
  if (pool.left() < for_feeder) {
    feeder_cpu = worker_cpus.back();
    worker_cpus.pop_back();
  }
  while (std::cmp_less(worker_cpus.size(), workers) && pool.left() > for_feeder)
    worker_cpus.push_back(pool.take_best());
  return {feeder_cpu ? *feeder_cpu : pool.take_best(), std::move(worker_cpus)};
}

Pin::Pin(int cpu) : before_(affinity()) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  if (sched_setaffinity(0, sizeof one, &one) != 0)
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot move to CPU {}", cpu));
}

Pin::~Pin() { sched_setaffinity(0, sizeof before_, &before_); }

bool has_steady_tsc() {
#if defined(__x86_64__)
  // The kernel strikes the counter from this list when it catches it drifting.
  const std::string trusted = line_of("/sys/devices/system/clocksource/clocksource0/available_clocksource");
  const std::string flags = cpu_info("flags");
  return has_word(flags, "constant_tsc") && has_word(flags, "nonstop_tsc") && has_word(trusted, "tsc");
#else
  return false;
#endif
}

std::string cpu_model() {
  const std::string model = cpu_info("model name");
  return model.empty() ? "unknown CPU" : model;
}

std::vector<std::string> host_warnings(const Placement& placement) {
  std::vector<int> cpus = placement.workers;
  cpus.push_back(placement.feeder);
  std::ranges::sort(cpus);

  std::vector<std::string> warnings;
  const auto warn_of = [&](auto is_spoiled, std::string_view why) {
    std::vector<int> spoiled = cpus;
    std::erase_if(spoiled, [&](int cpu) { return !is_spoiled(cpu); });
    if (!spoiled.empty()) warnings.push_back(fmt::format("CPU {}: {}", cpu_list(spoiled), why));
  };
  if (has_word(cpu_info("flags"), "hypervisor"))
    warnings.emplace_back("this is a virtual machine, whose host can pause or move its CPUs at any time");
  warn_of([](int cpu) { return !is_isolated(cpu); }, "not isolated, so shared with other tasks");
  warn_of([&](int cpu) { return shares_core(cpu, cpus); },
          "threads of one core, which hand over faster and compute slower than separate cores");
  warn_of(
      [](int cpu) {
        const std::string governor = cpu_setting(cpu, "cpufreq/scaling_governor");
        return !governor.empty() && governor != "performance";
      },
      "the frequency governor is not 'performance', so the speed may change during the run");
  if (const auto quota = cpu_quota(); quota && *quota < static_cast<double>(cpus.size())) {
    warnings.push_back(fmt::format(
        "the control group allows {:.3g} CPUs of time, so spinning threads will be paused", *quota));
  }
  return warnings;
}

std::string cpu_list(const std::vector<int>& cpus) { return fmt::to_string(fmt::join(cpus, ",")); }

}  // namespace weir::cli
