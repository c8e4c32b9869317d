// A host for ThreadSanitizer: producers that go round their queues, and engines that reuse memory.
#include <iostream>
#include <thread>
#include <weir/weir.hpp>

struct Reading {
  std::int64_t sensor;
};

int main() {
  constexpr std::int64_t kReadings = 10'000;
  const auto counting = weir::pipeline<Reading>().key_by(&Reading::sensor).aggregate(weir::count());
  std::int64_t rows = 0;
  weir::Engine<Reading> engine = counting.sink([&](const auto& /*row*/) { ++rows; }).start({.workers = 2});

  const auto feed = [&] {
    weir::Producer<Reading> producer = engine.producer();
    for (std::int64_t sensor = 0; sensor < kReadings; ++sensor) producer.push({sensor});
  };
  const std::jthread first(feed);
  const std::jthread second(feed);
  while (rows < 2 * kReadings) {
    engine.poll();
    std::this_thread::yield();
  }
  std::cout << engine.stop().accepted << '\n';
}
