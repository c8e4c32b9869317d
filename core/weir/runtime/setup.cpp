#include "weir/runtime/setup.hpp"

#include <sched.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace weir::detail {
namespace {

constexpr int kMostThreads = 1024;
constexpr std::size_t kLargestRing = std::size_t{1} << 24U;
constexpr std::size_t kLargestReserve = std::size_t{1} << 30U;

template <class Number>
void require(bool holds, const char* option, const std::string& rule, Number given) {
  if (!holds)
    throw std::invalid_argument(std::string(option) + " must be " + rule + ", not " + std::to_string(given));
}

// Not hardware_concurrency(), which knows nothing of taskset or cgroups.
std::vector<int> allowed_cpus() {
  std::vector<cpu_set_t> mask(1);
  while (sched_getaffinity(0, mask.size() * sizeof(cpu_set_t), mask.data()) != 0) {
    if (errno != EINVAL)
      throw std::system_error(errno, std::generic_category(), "cannot read the allowed CPUs");
    mask.resize(2 * mask.size());
  }
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < mask.size() * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, mask.size() * sizeof(cpu_set_t), mask.data())) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

std::size_t partitions(const Options& options) {
  return static_cast<std::size_t>(std::max(options.workers, 1));
}

}  // namespace

void check_options(const Options& options) {
  const std::string thread_range = "from 0 to " + std::to_string(kMostThreads);
  require(options.workers >= 0 && options.workers <= kMostThreads, "workers", thread_range, options.workers);
  require(options.producers >= 0 && options.producers <= kMostThreads, "producers", thread_range,
          options.producers);
  require(options.workers > 0 || options.cpus.empty(), "workers", "at least 1 when cpus are given",
          options.workers);
  require(
      options.ring_size >= 2 && options.ring_size <= kLargestRing && std::has_single_bit(options.ring_size),
      "ring_size", "a power of two from 2 to 2^24", options.ring_size);
  require(options.reserve_keys <= kLargestReserve, "reserve_keys", "at most 2^30", options.reserve_keys);
  require(options.reserve_events <= kLargestReserve, "reserve_events", "at most 2^30",
          options.reserve_events);
}

std::vector<int> choose_cpus(const Options& options) {
  std::vector<int> choices = allowed_cpus();
  for (const int cpu : options.cpus) {
    if (std::ranges::binary_search(choices, cpu)) continue;
    std::string allowed;
    for (const int choice : choices) allowed += (allowed.empty() ? "" : ",") + std::to_string(choice);
    throw std::invalid_argument("cpus: CPU " + std::to_string(cpu) +
                                " is not among those that this thread may use (" + allowed + ")");
  }
  if (options.cpus.empty()) {
    // The caller's own CPU comes last.
    std::ranges::rotate(choices, std::ranges::upper_bound(choices, sched_getcpu()));
  } else {
    choices = options.cpus;
  }
  std::vector<int> cpus(partitions(options));
  for (std::size_t worker = 0; worker < cpus.size(); ++worker)
    cpus[worker] = choices[worker % choices.size()];
  return cpus;
}

Capacity capacity_per_worker(const Options& options) noexcept {
  // The hash spreads keys almost evenly, but one key may have all the events.
  const std::size_t share = options.reserve_keys / partitions(options);
  return {std::min(options.reserve_keys, share + share / 4 + 64), options.reserve_events};
}

std::size_t start_limit_per_worker(const Options& options) noexcept {
  return options.memory_limit == 0 ? 0 : options.memory_limit / 2 / partitions(options) + 1;
}

void throw_called_from_sink() { throw std::logic_error("a sink may not feed, poll or stop its own engine"); }

}  // namespace weir::detail
