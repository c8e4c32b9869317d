#include "latency/findings.hpp"

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>
#include <ranges>
#include <string_view>

#include "console.hpp"
#include "io/output/escape.hpp"

namespace weir::cli {
namespace {

struct Percentile {
  std::string_view title;
  std::string_view key;
  double fraction;
};

constexpr Percentile kPercentiles[] = {{"p50", "p50", 0.5},         {"p90", "p90", 0.9},
                                       {"p99", "p99", 0.99},        {"p99.9", "p999", 0.999},
                                       {"p99.99", "p9999", 0.9999}, {"max", "max", 1}};

/// Three significant digits, in the largest of `units` that fits. Each is 1000 times the one before.
std::string scaled(double value, std::initializer_list<std::string_view> units) {
  const std::string_view* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  return value >= 999.5 ? fmt::format("{:.0f}{}", value, *unit) : fmt::format("{:.3g}{}", value, *unit);
}

std::string cell(const Histogram& latencies, double fraction) {
  const bool is_known = fraction == 1 || latencies.resolves(fraction);
  return fmt::format("{:>10}", is_known ? latency_text(static_cast<double>(latencies.at(fraction))) : "-");
}

std::string cells(const Histogram& latencies) {
  std::string line = fmt::format("{:>10}", latency_text(static_cast<double>(latencies.min())));
  for (const Percentile& each : kPercentiles) line += cell(latencies, each.fraction);
  return line;
}

std::string titles() {
  std::string line = fmt::format("{:>10}", "min");
  for (const Percentile& each : kPercentiles) line += fmt::format("{:>10}", each.title);
  return line;
}

std::string heading(const Findings& findings) {
  const Experiment& experiment = findings.experiment;
  const Placement& cpus = experiment.placement;
  const std::string workers = cpus.workers.empty() ? "" : ", workers on " + cpu_list(cpus.workers);
  return fmt::format(
      "query   {}\n"
      "input   {}; {}, each after {} of warm-up\n"
      "timed   {}, from when each event was due{}\n"
      "host    {}; feeder on CPU {}{}; {} clock\n\n",
      printable_lines(findings.query), printable(experiment.tape.origin), counted(experiment.rounds, "round"),
      counted(experiment.warmup, "event"), route_text(experiment),
      findings.rates.front().load.speed ? " by its recorded time" : "", printable(cpu_model()), cpus.feeder,
      workers, experiment.watch.name());
}

std::string ratio_text(const Measurement& measured) {
  if (!measured.kept_rate) return "The rate could not be kept up, so there is no ratio to the bare ring.";
  return fmt::format("weir's p50 is {:.2f} times the bare ring's in the median round ({:.2f} to {:.2f}).",
                     measured.median_ratio(), measured.ratios.front(), measured.ratios.back());
}

std::string one_rate(const Measurement& measured) {
  const auto line = [](std::string_view name, const Histogram& latencies) {
    return fmt::format("{:<14}{}{:>11}\n", name, cells(latencies), latencies.count());
  };
  const Load& load = measured.load;
  const std::string pace = load.speed ? fmt::format("{}x speed", *load.speed) : load_text(load);
  return fmt::format("{:<14}{}{:>11}\n", pace, titles(), "samples") + line("weir", measured.engine) +
         line("bare ring", measured.ring) + line("jitter", measured.jitter) + "\n" + ratio_text(measured) +
         "\n";
}

std::string sweep(const Findings& findings) {
  std::string table = findings.rates.front().load.speed ? fmt::format("{:>9} ", "speed") : "";
  table +=
      fmt::format("{:>8}{:>8}{}{:>10}{:>12}\n", "events/s", "pushed", titles(), "ring p50", "jitter p99");
  for (const Measurement& each : findings.rates) {
    if (each.load.speed) table += fmt::format("{:>8}x ", *each.load.speed);
    table += fmt::format("{:>8}{:>8}{}{}{:>12}\n", rate_text(each.load.rate), rate_text(each.pushed_rate),
                         cells(each.engine), cell(each.ring, 0.5), cell(each.jitter, 0.99));
  }
  const auto takeoff = findings.takeoff();
  if (!takeoff) return table + "\nLatency was not seen to take off at these rates.\n";
  return table + fmt::format("\nLatency takes off by {} events/s: p50 is over ten times its best.\n",
                             rate_text(*takeoff));
}

std::string json_of(std::string_view prefix, const Histogram& latencies) {
  std::string json =
      fmt::format(R"("{0}samples":{1},"{0}min_ns":{2})", prefix, latencies.count(), latencies.min());
  for (const Percentile& each : kPercentiles)
    json += fmt::format(R"(,"{}{}_ns":{})", prefix, each.key, latencies.at(each.fraction));
  return json;
}

std::string json_of(const Measurement& measured) {
  const Load& load = measured.load;
  return fmt::format(
      R"("rate":{},"speed":{},"pushed_rate":{:.0f},"kept_rate":{},"events":{},{},{},{},"p50_ratio":{},"grown":{})",
      load.rate, load.speed ? fmt::format("{}", *load.speed) : "null", measured.pushed_rate,
      measured.kept_rate, measured.ring.count(), json_of("", measured.engine),
      json_of("floor_", measured.ring), json_of("jitter_", measured.jitter),
      measured.kept_rate ? fmt::format("{:.3f}", measured.median_ratio()) : "null", measured.grown);
}

}  // namespace

std::string latency_text(double nanoseconds) { return scaled(nanoseconds, {" ns", " us", " ms", " s"}); }

std::string rate_text(double rate) { return scaled(rate, {"", "k", "M", "G"}); }

std::string load_text(const Load& load) {
  const std::string rate = rate_text(load.rate) + " events/s";
  return load.speed ? fmt::format("{}x the recorded pace, a mean of {}", *load.speed, rate) : rate;
}

std::string route_text(const Experiment& experiment) {
  if (experiment.route == Route::no_workers) return "push to a sink on the same thread";
  const std::string worker = experiment.engine.wait == Wait::spin ? "spinning worker" : "sleeping worker";
  if (experiment.route == Route::to_worker) return "push to a sink on a " + worker;
  return "push through " + counted(experiment.placement.workers.size(), worker) + " to a sink on the feeder";
}

std::string as_table(const Findings& findings) {
  return heading(findings) +
         (findings.rates.size() == 1 ? one_rate(findings.rates.front()) : sweep(findings));
}

std::string as_json(const Findings& findings) {
  const Experiment& experiment = findings.experiment;
  const auto rates = findings.rates |
                     std::views::transform([](const Measurement& each) { return "{" + json_of(each) + "}"; });
  const auto warnings = findings.warnings | std::views::transform(json_string);
  const auto takeoff = findings.takeoff();
  return fmt::format(
      R"({{{},"query":{},"input":{},"rounds":{},"warmup":{},"sink":"{}","wait":"{}",)"
      R"("cpu_model":{},"feeder_cpu":{},"worker_cpus":[{}],"clock":"{}","warnings":[{}],)"
      R"("takeoff_rate":{},"rates":[{}]}})"
      "\n",
      json_of(findings.rates.front()), json_string(findings.query), json_string(experiment.tape.origin),
      experiment.rounds, experiment.warmup, experiment.route == Route::to_worker ? "worker" : "feeder",
      experiment.engine.wait == Wait::spin ? "spin" : "sleep", json_string(cpu_model()),
      experiment.placement.feeder, cpu_list(experiment.placement.workers), experiment.watch.name(),
      fmt::join(warnings, ","), takeoff ? fmt::format("{}", *takeoff) : "null", fmt::join(rates, ","));
}

std::string as_hgrm(const Histogram& latencies) {
  constexpr int kLinesPerHalving = 5;
  const auto microseconds = [](auto nanoseconds) { return static_cast<double>(nanoseconds) / 1000; };
  std::string text =
      fmt::format("{:>12} {:>14} {:>10} {:>14}\n\n", "Value", "Percentile", "TotalCount", "1/(1-Percentile)");
  for (int line = 0;; ++line) {
    const double tail =
        std::ldexp(1 - 0.5 * (line % kLinesPerHalving) / kLinesPerHalving, -line / kLinesPerHalving);
    const Histogram::Point point = latencies.point_at(1 - tail);
    text += fmt::format("{:12.3f} {:14.12f} {:10} {:14.2f}\n", microseconds(point.value), 1 - tail,
                        point.count, 1 / tail);
    if (point.count == latencies.count()) break;
  }
  return text + fmt::format(
                    "{0:12.3f} {1:14.12f} {2:10}\n"
                    "#[Mean    = {3:12.3f}, StdDeviation   = {4:12.3f}]\n"
                    "#[Max     = {0:12.3f}, Total count    = {2:12}]\n"
                    "#[Buckets = {5:12}, SubBuckets     = {6:12}]\n",
                    microseconds(latencies.max()), 1.0, latencies.count(), microseconds(latencies.mean()),
                    microseconds(latencies.deviation()), Histogram::kBuckets, Histogram::kSubBuckets);
}

}  // namespace weir::cli
