// weir's ring beside its peers, under the floor's own measurements.
#include "harness.hpp"

#if defined(__x86_64__)  // The measurements read the time-stamp counter.
#include <readerwriterqueue/readerwriterqueue.h>

#include <boost/lockfree/spsc_queue.hpp>
#include <handoff.hpp>
#include <weir/queue/spsc_ring.hpp>

namespace weir::bench {
namespace {

using weir_floor::kRingSize;

struct WeirRing : detail::SpscRing<Trade> {
  WeirRing() : SpscRing(kRingSize) {}
};

struct MoodycamelRing {
  bool try_push(const Trade& trade) { return queue.try_enqueue(trade); }
  bool try_pop(Trade& trade) { return queue.try_dequeue(trade); }

  moodycamel::ReaderWriterQueue<Trade> queue{kRingSize};
};

struct BoostRing {
  bool try_push(const Trade& trade) { return queue.push(trade); }
  bool try_pop(Trade& trade) { return queue.pop(trade); }

  boost::lockfree::spsc_queue<Trade, boost::lockfree::capacity<kRingSize>> queue;
};

template <class Ring>
void add_ring(const std::string& name) {
  add("ring/" + name, [](benchmark::State& state) {
    double nanoseconds = 0;
    double p50 = 0;
    while (state.KeepRunning()) {
      nanoseconds += weir_floor::throughput<Ring>(512 * kRingSize);
      p50 += weir_floor::one_way<Ring>(20'000).p50;
    }
    const auto runs = static_cast<double>(state.iterations());
    state.counters["items_per_second"] = 1e9 * runs / nanoseconds;
    state.counters["p50_ns"] = p50 / runs;
  });
}

}  // namespace

void add_rings(const Settings& settings) {
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    add_ring<MoodycamelRing>("moodycamel");
    add_ring<WeirRing>("weir");
    add_ring<BoostRing>("boost");
    add_ring<weir_floor::SlotRing>("floor");
  }
}

}  // namespace weir::bench
#else
void weir::bench::add_rings(const Settings& /*settings*/) {}
#endif
