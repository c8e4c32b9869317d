#include "weir/runtime/setup.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>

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
  require(options.producer_capacity >= 1 && options.producer_capacity <= kLargestRing, "producer_capacity",
          "from 1 to 2^24", options.producer_capacity);
}

Capacity capacity_per_worker(const Options& options) noexcept {
  // The hash spreads keys almost evenly, but one key may have all the events.
  const std::size_t share = options.reserve_keys / partitions(options);
  return {std::min(options.reserve_keys, share + share / 4 + 64), options.reserve_events};
}

std::size_t start_limit_per_worker(const Options& options) noexcept {
  return options.memory_limit == 0 ? 0 : options.memory_limit / 2 / partitions(options) + 1;
}

void add_worker(Report& report, const WorkerReport& worker) { report.workers.push_back(worker); }

void throw_called_from_sink() { throw std::logic_error("a sink may not feed, poll or stop its own engine"); }

}  // namespace weir::detail
