#pragma once

#include <sched.h>

#include <cerrno>
#include <system_error>
#include <vector>

namespace weir::test {

/// For its lifetime, confines the caller and the threads that it starts to the last few of its CPUs.
class Confined {
 public:
  explicit Confined(std::size_t most) {
    check(sched_getaffinity(0, sizeof(before_), &before_));
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int cpu = CPU_SETSIZE - 1; cpu >= 0 && cpus_.size() < most; --cpu) {
      if (!CPU_ISSET(cpu, &before_)) continue;
      CPU_SET(cpu, &set);
      cpus_.push_back(cpu);
    }
    check(sched_setaffinity(0, sizeof(set), &set));
  }
  Confined(const Confined&) = delete;
  Confined& operator=(const Confined&) = delete;
  ~Confined() { sched_setaffinity(0, sizeof(before_), &before_); }

  [[nodiscard]] const std::vector<int>& cpus() const noexcept { return cpus_; }

 private:
  static void check(int result) {
    if (result != 0) throw std::system_error(errno, std::generic_category(), "CPU affinity");
  }

  cpu_set_t before_{};
  std::vector<int> cpus_;
};

}  // namespace weir::test
