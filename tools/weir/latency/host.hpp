// The machine under a measurement: which CPUs to use, and what about it would spoil the figures.
#pragma once

#include <sched.h>

#include <optional>
#include <string>
#include <vector>

namespace weir::cli {

/// Each thread has a CPU to itself.
struct Placement {
  int feeder = 0;
  std::vector<int> workers;
};

/// Chooses the CPUs that are not given. With too few CPUs there are fewer `workers`, or none.
/// Throws OptionError.
Placement place_threads(int workers, std::vector<int> worker_cpus, std::optional<int> feeder_cpu);

/// Keeps the calling thread on one CPU for as long as it lives.
class Pin {
 public:
  explicit Pin(int cpu);
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin();

 private:
  cpu_set_t before_;
};

/// Whether the time-stamp counter runs at one rate, and the kernel finds it in step between CPUs.
bool has_steady_tsc();

std::string cpu_model();

/// One line each.
std::vector<std::string> host_warnings(const Placement& placement);

/// "2,3".
std::string cpu_list(const std::vector<int>& cpus);

}  // namespace weir::cli
