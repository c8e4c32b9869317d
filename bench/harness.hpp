// What every benchmark shares: its input, its clock and its check.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <floor.hpp>

namespace weir::bench {

using weir_floor::kMillisecond;
using weir_floor::kSecond;
using weir_floor::Result;
using weir_floor::Trade;
using weir_floor::Trades;

/// From the command line.
struct Settings {
  bool scramble = false;
  bool write_csv = false;
  std::size_t rounds = 1;
  std::optional<std::size_t> events;  ///< In place of each workload's own number,
  std::optional<std::size_t> keys;    ///< and likewise.
};

struct Input {
  std::size_t events;
  std::size_t keys;
  bool scrambled = false;
  bool spaced_out = false;  ///< No two events share a time.

  [[nodiscard]] Input with(const Settings& settings) const {
    return {settings.events.value_or(events), settings.keys.value_or(keys), scrambled || settings.scramble,
            spaced_out};
  }
  bool operator==(const Input&) const = default;
};

inline constexpr Input kDense{10'000'000, 1'000};
inline constexpr Input kSparse{2'000'000, 1'000'000};
inline constexpr Input kDesk{2'000'000, 1'000, true};

/// Valid until it is called with another input.
Trades trades_of(const Input& input);

struct Turn {
  std::string name;
  std::function<void(benchmark::State&)> body;
};

/// Registers a benchmark. An exception from `body` fails it, and the program.
void add(const std::string& name, std::function<void(benchmark::State&)> body);
/// Registers them all once for each round, so that they take turns.
void add_in_turns(const Settings& settings, const std::vector<Turn>& turns);
/// Repeats `run`, which handles `events` and starts and stops its own engine, and reports its speed
/// by the wall clock and the memory that it took.
void time_runs(benchmark::State& state, std::size_t events, const std::function<void()>& run);
void expect_result(const Result& actual, const Result& expected);
bool any_failed();

void add_workloads(const Settings& settings);
void add_notional(const Settings& settings);
void add_staged(const Settings& settings);
void add_prices(const Settings& settings);
void add_windows(const Settings& settings);
void add_force_update(const Settings& settings);
void add_percentiles(const Settings& settings);
void add_sketches(const Settings& settings);
void add_long_window(const Settings& settings);
void add_worst_pushes(const Settings& settings);
void add_feeder(const Settings& settings);
void add_lengths(const Settings& settings);
void add_rings(const Settings& settings);
void add_latency(const Settings& settings);

}  // namespace weir::bench
