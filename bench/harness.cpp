#include "harness.hpp"

#include <malloc.h>

#include <chrono>
#include <fstream>
#include <stdexcept>
#include <vector>

#include <desk.hpp>

namespace weir::bench {
namespace {

bool failed = false;

double status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return 1024 * std::stod(line.substr(field.size()));
  }
  throw std::runtime_error("/proc/self/status has no " + field);
}

/// So that what it took to prepare the input neither counts in the peak nor is there to be reused.
void forget_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
}

std::string describe(const Result& result) {
  return std::to_string(result.rows) + " rows with checksum " + std::to_string(result.checksum);
}

// Out of line, so that callgrind can be told to count only what happens in here.
[[gnu::noinline]] void measured_run(const std::function<void()>& run) {
  run();
  benchmark::ClobberMemory();
}

}  // namespace

Trades trades_of(const Input& input) {
  static Input made{};
  static std::vector<Trade> trades;
  if (made != input) {
    trades = weir_floor::generate(input.events, static_cast<std::uint32_t>(input.keys));
    if (input.scrambled) weir_floor::scramble(trades);
    if (input.spaced_out) weir_floor::space_out(trades);
    made = input;
  }
  return trades;
}

void add(const std::string& name, std::function<void(benchmark::State&)> body) {
  const auto guarded = [body = std::move(body)](benchmark::State& state) {
    try {
      body(state);
    } catch (const std::exception& error) {
      failed = true;
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), guarded)->Unit(benchmark::kMillisecond);
}

void add_in_turns(const Settings& settings, const std::vector<Turn>& turns) {
  for (std::size_t round = 0; round < settings.rounds; ++round) {
    for (const Turn& turn : turns) add(turn.name, turn.body);
  }
}

void time_runs(benchmark::State& state, std::size_t events, const std::function<void()>& run) {
  // Allocators keep what they are given back, so a peak means something only for a process's first run.
  static bool has_run = false;
  const bool first = !std::exchange(has_run, true);
  if (first) forget_peak_memory();
  const double resident = status_bytes("VmRSS:");
  const auto start = std::chrono::steady_clock::now();
  while (state.KeepRunning()) measured_run(run);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  state.counters["items_per_second"] =
      static_cast<double>(events) * static_cast<double>(state.iterations()) / elapsed.count();
  if (first) state.counters["peak_bytes"] = status_bytes("VmHWM:") - resident;
}

void expect_result(const Result& actual, const Result& expected) {
  if (actual != expected) throw std::runtime_error(describe(actual) + ", not " + describe(expected));
}

bool any_failed() { return failed; }

}  // namespace weir::bench
