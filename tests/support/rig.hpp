// Typed pipelines over one event and one set of aggregates. Each is slow to compile, so it is compiled
// once, here, and tests vary it at run time. Times and spans are nanoseconds.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "weir/engine.hpp"

namespace weir::test {

struct Tick {
  std::int64_t ts = 0;
  std::uint64_t key = 0;
  double px = 1;
  std::int64_t qty = 1;

  friend bool operator==(const Tick&, const Tick&) = default;
};

/// A row. All but `volume` are aggregates of `px`.
struct Bar {
  std::uint64_t key;
  std::uint64_t size;
  std::int64_t time;
  bool partial;
  std::int64_t volume;
  double sum, min, max, first, last, variance, vwap, median;
  std::int64_t start = 0;
  std::int64_t end = 0;

  /// Bit for bit, so that NaN equals NaN.
  friend bool operator==(const Bar& a, const Bar& b);
};

/// The host's functions. Any may be empty.
struct Hooks {
  std::function<void(const Bar&)> sink{};
  std::function<bool(const Tick&)> filter{};
  std::function<void(const Tick&)> on_late{};
  std::function<void(const Tick&)> on_snapshot{};
};

/// `hooks` must outlive the engine.
using Pipeline = std::function<Engine<Tick>(const Hooks& hooks, const Options& options)>;

Pipeline with_length(std::int64_t events);
Pipeline with_length_on_workers(std::int64_t events);
Pipeline with_length_batch(std::int64_t events);
Pipeline with_time_window(std::int64_t span);
/// Keeps the highest prices, on the linked store. It is the one that allows `snapshot`.
Pipeline with_sort(std::int64_t events);
Pipeline with_tumble(std::int64_t size, std::int64_t offset = 0, std::int64_t lateness = 0);
Pipeline with_cumulate(std::int64_t step, std::int64_t size, std::int64_t lateness = 0);
Pipeline with_hop(std::int64_t slide, std::int64_t size, std::int64_t lateness = 0);
Pipeline with_session(std::int64_t gap, std::int64_t lateness = 0);

/// One of each operator and store, sized for `busy_stream`.
std::vector<Pipeline> ordered_pipelines();

/// About one tick a nanosecond, with stragglers and quiet spells.
std::vector<Tick> busy_stream(std::size_t ticks, std::uint64_t keys);

/// A running engine that keeps all that it gives.
struct Rig {
  explicit Rig(const Pipeline& pipeline, const Options& options = {});
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  /// Pushes each by itself. Returns how many were accepted.
  std::size_t push(const std::vector<Tick>& ticks);

  std::function<void(const Bar&)> before_row;
  std::vector<Bar> rows;
  std::vector<Tick> late;
  std::vector<Tick> held;
  Hooks hooks;
  Engine<Tick> engine;
};

/// Pushes the ticks, and stops with `emit`.
std::vector<Bar> rows_of(const Pipeline& pipeline, const std::vector<Tick>& ticks,
                         const Options& options = {});

template <class Row, class T>
std::vector<T> column(const std::vector<Row>& rows, T Row::*member) {
  std::vector<T> values;
  values.reserve(rows.size());
  for (const Row& row : rows) values.push_back(row.*member);
  return values;
}

}  // namespace weir::test
