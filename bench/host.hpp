// Starts an engine and feeds it, as a host would.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <weir/weir.hpp>

#include "harness.hpp"

namespace weir::bench {

enum class Pushes : std::uint8_t {
  each,  ///< One push for each event.
  span,  ///< One push for them all.
};

enum class SinkOn : std::uint8_t { feeder, workers };

/// The most events that a window holds at once.
struct Held {
  std::size_t for_each_key = 0;
  std::size_t in_all = 0;  ///< Besides those.

  /// What a host that knows its load would reserve.
  [[nodiscard]] Options reserve_for(const Input& input) const {
    return {.reserve_keys = input.keys,
            .reserve_events = std::min(input.events, for_each_key * input.keys + in_all)};
  }
};

inline constexpr Held kHundredEach{.for_each_key = 101};
inline constexpr Held kOneSecond{.in_all = 100'100};

/// A result for each thread that calls the sink, on cache lines of its own.
class Results {
 public:
  Result* claim() { return &parts_.at(claimed_++); }

  /// While no worker is writing.
  [[nodiscard]] Result total() const {
    return {parts_[0].rows + parts_[1].rows, parts_[0].checksum + parts_[1].checksum};
  }

 private:
  struct alignas(128) Part : Result {};

  std::array<Part, 2> parts_{};
  std::atomic<std::size_t> claimed_ = 0;
};

/// Each worker has a copy, which claims a result with its first row.
template <class Sink>
struct OnWorkers {
  void operator()(const auto& row) {
    if (sink.result == nullptr) [[unlikely]] {
      sink.result = results->claim();
    }
    sink(row);
  }

  Results* results;
  Sink sink{};
};

/// Starts an engine whose sink adds each row to the results.
using Start = std::function<Engine<Trade>(Results& results, const Options& options, SinkOn sink_on)>;

/// `Sink` is made from a pointer to a result. The builder is a typed pipeline or a query.
template <class Sink>
Start start_of(auto builder) {
  return [builder](Results& results, const Options& options, SinkOn sink_on) -> Engine<Trade> {
    return sink_on == SinkOn::workers ? builder.sink_on_workers(OnWorkers<Sink>{&results}).start(options)
                                      : builder.sink(Sink{results.claim()}).start(options);
  };
}

/// Out of line, so that it knows no more of the engine than a host that keeps one as a member.
template <class Event>
[[gnu::noinline]] void feed(Engine<Event>& engine, std::span<const Event> events, Pushes pushes) {
  if (pushes == Pushes::each) {
    for (const Event& event : events) engine.push(event);
  } else {
    engine.push(events);
  }
}

inline Result run_engine(const Start& start, Trades trades, Pushes pushes, const Options& options,
                         SinkOn sink_on = SinkOn::feeder) {
  Results results;
  Engine<Trade> engine = start(results, options, sink_on);
  feed(engine, trades, pushes);
  engine.stop();
  return results.total();
}

inline Options with_spinning_worker(Options options) {
  options.workers = 1;
  options.wait = Wait::spin;
  return options;
}

}  // namespace weir::bench
