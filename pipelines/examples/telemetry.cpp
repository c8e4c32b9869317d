// A telemetry service: request threads report their latencies without ever waiting, and the main
// thread prints each endpoint's percentiles for every 100 ms of the system clock.
#include <atomic>
#include <iostream>
#include <random>
#include <thread>
#include <vector>
#include <weir/weir.hpp>

using namespace std::chrono_literals;

namespace {

enum class Endpoint : std::uint8_t { search, checkout };

struct Request {
  Endpoint endpoint;
  double millis;
};

constexpr int kThreads = 4;
constexpr int kRequestsEach = 2000;

/// Stands in for a request thread. Returns how many samples it shed because the queue was full.
std::uint64_t serve_requests(weir::Producer<Request>& telemetry, unsigned seed) {
  std::mt19937 random(seed);
  std::lognormal_distribution<double> latency(1.0, 0.6);
  std::uint64_t shed = 0;
  for (int i = 0; i < kRequestsEach; ++i) {
    std::this_thread::sleep_for(100us);
    const Request request = i % 4 == 0 ? Request{Endpoint::checkout, 5 * latency(random)}
                                       : Request{Endpoint::search, latency(random)};
    if (telemetry.try_push(request) != weir::Push::accepted) ++shed;
  }
  return shed;
}

}  // namespace

int main() try {
  std::uint64_t reported = 0;
  weir::Engine<Request> engine =
      weir::pipeline<Request>()
          .key_by(&Request::endpoint)
          .window(weir::tumble(100ms))
          .aggregate(weir::median(&Request::millis), weir::percentile(&Request::millis, 0.99))
          .sink([&reported](const auto& row) {
            const auto [p50, p99] = row.values;
            std::cout << row.start / 1'000'000
                      << (row.key == Endpoint::search ? " /search   " : " /checkout ") << row.size
                      << " requests, p50 " << p50 << " ms, p99 " << p99 << " ms\n";
            reported += row.size;
          })
          .start({.workers = 1, .producers = kThreads, .memory_limit = 64 << 20});

  std::atomic<int> serving = kThreads;
  std::atomic<std::uint64_t> shed = 0;
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < kThreads; ++seed) {
    threads.emplace_back([&, seed, telemetry = engine.producer()]() mutable {
      shed += serve_requests(telemetry, seed);
      --serving;
    });
  }
  // Sleeps until there is work, then takes in the samples, moves the clock, and calls the sink.
  while (serving > 0 && !engine.error()) engine.poll(10ms);
  const weir::Report report = engine.stop();

  std::cout << report.accepted << " samples accepted, " << shed << " shed, " << reported << " reported\n";
  return reported == report.accepted && reported + shed == std::uint64_t{kThreads} * kRequestsEach ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "telemetry: " << error.what() << '\n';
  return 1;
}
