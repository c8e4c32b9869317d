#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <span>
#include <string_view>

#include "harness.hpp"

namespace {

constexpr const char* kUsage = R"(weir_bench [options]
  --scramble   rename the keys so that they look random
  --rounds=N   run each group of benchmarks N times, taking turns
  --events=N   in place of each workload's own number
  --keys=N     likewise
  --write-csv  print the input of bars, and run nothing
)";

void print_help() {
  std::puts(kUsage);
  benchmark::PrintDefaultHelp();
}

int write_csv(const weir::bench::Settings& settings) {
  constexpr std::int64_t kEpoch = 1'700'000'000'000'000'000;
  std::puts("ts,sym,px,qty");
  for (const auto& trade : weir::bench::trades_of(weir::bench::kDense.with(settings)))
    std::printf("%" PRId64 ",S%" PRIu32 ",%.2f,%" PRId64 "\n", kEpoch + trade.ts, trade.sym, trade.px,
                trade.qty);
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0 : 1;
}

/// The positive number in `--name=N`.
std::optional<std::size_t> number_after(std::string_view prefix, std::string_view argument) {
  if (!argument.starts_with(prefix)) return std::nullopt;
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(argument.begin() + prefix.size(), argument.end(), number);
  if (error != std::errc{} || end != argument.end() || number == 0) return std::nullopt;
  return number;
}

bool apply(std::string_view argument, weir::bench::Settings& settings) {
  if (argument == "--scramble") {
    settings.scramble = true;
  } else if (argument == "--write-csv") {
    settings.write_csv = true;
  } else if (const auto rounds = number_after("--rounds=", argument)) {
    settings.rounds = *rounds;
  } else if (const auto events = number_after("--events=", argument)) {
    settings.events = events;
  } else if (const auto keys = number_after("--keys=", argument)) {
    settings.keys = keys;
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_help);
  weir::bench::Settings settings;
  for (const char* argument : std::span(argv + 1, argv + argc)) {
    if (apply(argument, settings)) continue;
    std::fprintf(stderr, "bad option %s\n%s", argument, kUsage);
    return 2;
  }
  if (settings.write_csv) return write_csv(settings);
  weir::bench::add_workloads(settings);
  weir::bench::add_notional(settings);
  weir::bench::add_windows(settings);
#ifndef WEIR_GUARDED_ONLY
  weir::bench::add_staged(settings);
  weir::bench::add_prices(settings);
  weir::bench::add_lengths(settings);
  weir::bench::add_force_update(settings);
  weir::bench::add_percentiles(settings);
  weir::bench::add_sketches(settings);
  weir::bench::add_long_window(settings);
  weir::bench::add_worst_pushes(settings);
  weir::bench::add_feeder(settings);
  weir::bench::add_rings(settings);
  weir::bench::add_latency(settings);
#endif
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return matched == 0 || weir::bench::any_failed() ? 1 : 0;
}
