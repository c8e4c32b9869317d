// The six workloads, and what every benchmark shares.
#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <floor.hpp>
#include <weir/options.hpp>

namespace weir::bench {

using weir_floor::Result;
using weir_floor::Trade;
using weir_floor::Trades;

/// From the command line.
struct Settings {
  bool scramble = false;
  std::size_t rounds = 1;
  std::optional<std::size_t> events;  ///< In place of each workload's own number,
  std::optional<std::size_t> keys;    ///< and likewise.
};

struct Input {
  std::size_t events;
  std::size_t keys;
  bool scrambled = false;

  [[nodiscard]] Input with(const Settings& settings) const {
    return {settings.events.value_or(events), settings.keys.value_or(keys), settings.scramble};
  }
  bool operator==(const Input&) const = default;
};

/// Valid until it is called with another input.
Trades trades_of(const Input& input);

/// How events get in, and rows out.
enum class Path : std::uint8_t {
  each,        ///< No workers, one push for each event.
  span,        ///< No workers, one push for them all.
  threaded,    ///< One worker, one push, and rows come back in order.
  on_workers,  ///< One worker, one push, and the worker calls the sink.
};

struct Workload {
  const char* name;
  Input input;
  Result expected;  ///< For that input.
  std::size_t (*held_events)(std::size_t keys);
  Result (*floor)(Trades trades, std::size_t keys);
  Result (*typed)(Trades trades, Path path, const Options& options);
  Result (*query)(std::string_view text, Trades trades, const Options& options);
  const char* text;
};

extern const std::array<Workload, 6> kWorkloads;

/// Registers a benchmark. An exception from `body` fails it, and the program.
void add(const std::string& name, std::function<void(benchmark::State&)> body);
/// Repeats `run`, which handles `events` and starts and stops its own engine, and reports its speed
/// by the wall clock and the memory that it took.
void time_runs(benchmark::State& state, std::size_t events, const std::function<void()>& run);
void expect_result(const Result& actual, const Result& expected);
bool any_failed();

void add_workloads(const Settings& settings);
void add_windows(const Settings& settings);
void add_lengths(const Settings& settings);
void add_rings(const Settings& settings);
void add_latency(const Settings& settings);

}  // namespace weir::bench
