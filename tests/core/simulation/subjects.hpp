// The pipelines that the simulation runs. Each event is one bit and each row sums them, so the
// output says exactly which events were released, whatever the engine's report claims.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "weir/runtime/feed.hpp"

namespace weir::test {

struct Event {
  std::int64_t time;
  std::uint32_t key;
  bool wanted;  ///< By the filter.
  std::uint64_t bit;
};

/// One call of a sink.
struct Line {
  enum class Kind : std::uint8_t { row, late, held };

  Kind kind;
  std::uint32_t key;
  std::uint64_t events;
  std::int64_t time;
  std::int64_t end = 0;
  bool partial = false;

  friend bool operator==(const Line&, const Line&) = default;
};

struct Injected {};

/// The host's side of a run: where its functions throw, and what its sinks have taken.
struct Host {
  std::uint64_t filter_throws_on = 0;
  std::uint64_t getter_throws_on = 0;
  std::size_t sink_throws_at = SIZE_MAX;
  bool threw = false;
  std::vector<Line> lines{};
};

struct Subject {
  const char* name;
  /// Inline with no workers, and otherwise on fibers.
  std::unique_ptr<detail::Feed<Event>> (*start)(Host& host, const Options& options);
  bool ordered = true;
  bool snapshots = false;
};

std::span<const Subject> subjects();

}  // namespace weir::test
