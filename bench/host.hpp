// Starts an engine and feeds it, as a host would.
#pragma once

#include <weir/weir.hpp>

#include "harness.hpp"

namespace weir::bench {

enum class Pushes : std::uint8_t {
  each,  ///< One push for each event.
  span,  ///< One push for them all.
};

enum class SinkOn : std::uint8_t { feeder, workers };

/// Starts an engine whose sink adds each row to the result.
using Start = std::function<Engine<Trade>(Result& result, const Options& options, SinkOn sink_on)>;

/// A result on cache lines of its own, since a worker may be the one that writes it.
struct alignas(128) ResultApart : Result {};

/// `Sink` is made from a pointer to the result. The builder is a typed pipeline or a query.
template <class Sink>
Start start_of(auto builder) {
  return [builder](Result& result, const Options& options, SinkOn sink_on) -> Engine<Trade> {
    return sink_on == SinkOn::workers ? builder.sink_on_workers(Sink{&result}).start(options)
                                      : builder.sink(Sink{&result}).start(options);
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
  ResultApart result;
  Engine<Trade> engine = start(result, options, sink_on);
  feed(engine, trades, pushes);
  engine.stop();
  return result;
}

inline Options with_spinning_worker(Options options) {
  options.workers = 1;
  options.wait = Wait::spin;
  return options;
}

}  // namespace weir::bench
