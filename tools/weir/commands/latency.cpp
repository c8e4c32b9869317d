#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "command.hpp"
#include "console.hpp"
#include "failure.hpp"
#include "latency/findings.hpp"
#include "latency/loads.hpp"
#include "outputs.hpp"
#include "paths.hpp"
#include "run/bound_query.hpp"

namespace weir::cli {
namespace {

constexpr const char* kMoving =
    "select sym, avg(px), max(px), sum(qty) from Trade#groupwin(sym)#length(100) group by sym";

constexpr OptionSpec kLoad[] = {
    {"rate", "1M", "events a second; several, as in 100k,1M,5M, are measured in turn (1M)"},
    {"speed", "1x", "instead, replay the events' own times, bursts and all; several as for --rate"},
    {"sweep", "", "double the speed, or the rate from --rate or 125k, until latency takes off"},
    {"rounds", "N", "turns each for engine, bare ring and machine (10; 3 in a sweep; 1 in a replay)"},
    {"events", "N", "timed in each round (0.1 s of them, or 10 s of a replay; up to a million)"},
    {"warmup", "N", "pushed first, and not timed (150000, or half of a short input; 0 in a replay)"},
};

constexpr OptionSpec kLatencyEngine[] = {
    {"workers", "N", "pinned threads; with 0, push calls the sink (1)"},
    {"sink", "worker|feeder", "the thread that gets the rows (the worker, if there is just one)"},
    {"wait", "spin|sleep", "what an idle worker does (spin)"},
    {"cpus", "2,4-7", "one CPU for each worker"},
    {"feeder-cpu", "CPU", "for the thread that pushes"},
    {"lateness", "5s", "how long window functions wait for stragglers (0s)"},
    {"memory-limit", "2G", "fail if window state grows past this"},
};

constexpr OptionSpec kResults[] = {
    {"stats", "FILE", "write the percentiles and the conditions, as JSON"},
    {"hgrm", "FILE", "write the distribution in HdrHistogram's format, in microseconds"},
    {"plot", "FILE.svg", "draw latency by percentile, or by rate if there are several"},
    {"clock", "tsc|steady", "what measures time (the time-stamp counter, where it can be trusted)"},
};

constexpr std::string_view kLatencyFooter =
    R"help(Events are pushed on a fixed schedule, and each row is timed from when the event that caused it was due.
The bare ring and the machine's own jitter are measured in turn with the engine, on the same CPUs.
Generated trades have the columns ts, sym, px and qty. The default query is a moving window over them.

Examples:
  weir latency --plot latency.svg
  weir latency --sweep
  weir latency bars.sql trades.csv --speed 1x
  weir latency bars.sql trades.csv --rate 200k --feeder-cpu 2 --cpus 3 --stats latency.json)help";

std::optional<std::string> either(const Arguments& arguments, std::string_view option, std::string_view one,
                                  std::string_view other) {
  auto text = arguments.find(option);
  if (text && text != one && text != other)
    throw OptionError(fmt::format("--{} takes {} or {}, not '{}'", option, one, other, *text));
  return text;
}

Stopwatch stopwatch_of(const Arguments& arguments) {
  const auto clock = either(arguments, "clock", "tsc", "steady");
  if (clock != "steady" && has_steady_tsc()) return Stopwatch::tsc();
  if (clock == "tsc")
    throw OptionError("--clock tsc: this machine has no time-stamp counter that can be trusted");
  return {};
}

/// Everything but the events, whose reading should not keep a bad option from being reported.
Experiment design(Arguments arguments, const LoadPlan& plan, std::vector<std::string>& warnings) {
  arguments.options.erase("speed");  // Here it may be a list.
  const Settings settings(arguments);
  if (settings.system_time)
    throw OptionError("--time system would give other rows in each round; name a column of times");
  Options engine = settings.engine;
  if (!arguments.find("wait")) engine.wait = Wait::spin;
  const int wanted = arguments.find("workers") || !engine.cpus.empty() ? engine.workers : 1;
  const auto sink = either(arguments, "sink", "worker", "feeder");
  if (sink == "worker" && wanted != 1)
    throw OptionError("--sink worker needs exactly one worker, whose rows come in a known order");

  std::optional<int> feeder_cpu;
  if (const auto text = arguments.find("feeder-cpu"))
    feeder_cpu = parse_count(*text, "feeder-cpu", 0, CPU_SETSIZE - 1);
  const Placement placement = place_threads(wanted, engine.cpus, feeder_cpu);
  engine.cpus = placement.workers;
  engine.workers = static_cast<int>(engine.cpus.size());
  warnings = host_warnings(placement);
  if (engine.workers == 0 && wanted > 0) {
    warnings.emplace_back("there is only one CPU to use, so the query runs with no worker and no hand-off");
  } else if (engine.workers < wanted) {
    warnings.push_back("the feeder needs a CPU too, which leaves room for " +
                       counted(engine.workers, "worker"));
  }
  const Route route = engine.workers == 0               ? Route::no_workers
                      : wanted == 1 && sink != "feeder" ? Route::to_worker
                                                        : Route::and_back;
  return {.tape = {},
          .rehearsal = {},
          .placement = placement,
          .route = route,
          .engine = engine,
          .watch = stopwatch_of(arguments),
          .warmup = 0,
          .rounds = plan.rounds()};
}

void prepare(Experiment& experiment) {
  experiment.rehearsal = rehearse(experiment.tape, experiment.engine.memory_limit);
  Options& engine = experiment.engine;
  if (engine.workers > 1 && !experiment.tape.query.splits_by_key) {
    console::note("this query cannot be split by key, so it runs on one worker");
    engine.workers = 1;
    engine.cpus.resize(1);
    experiment.placement.workers = engine.cpus;
  }
  // As a host that minds its latency would, reserve enough never to grow.
  engine.reserve_keys = std::max(engine.reserve_keys, experiment.rehearsal.most_keys * 5 / 4);
  engine.reserve_events = std::max(engine.reserve_events, experiment.tape.size());
}

void warn_of_results(Findings& findings) {
  const auto warn = [&](const std::string& text) { console::warning(findings.warnings.emplace_back(text)); };
  const Measurement& first = findings.rates.front();
  if (std::ranges::any_of(findings.rates, &Measurement::is_disturbed))
    warn("other work held the CPUs for over a tenth of the time, so the figures say little about weir");
  if (!first.kept_rate) {
    warn(fmt::format("weir fell behind at {}, having pushed {} a second, so the figures show a backlog",
                     load_text(first.load), rate_text(first.pushed_rate)));
  }
  if (std::ranges::any_of(findings.rates, [](const Measurement& each) { return each.grown > 0; }))
    warn("the engine outgrew its reserve while it was timed, so the tail includes allocation");
}

int latency(const Arguments& arguments) {
  const std::string query = arguments.query ? load_query(*arguments.query) : kMoving;
  const LoadPlan plan(arguments);
  std::vector<std::string> warnings;
  Experiment experiment = design(arguments, plan, warnings);
  refuse_overwrites(arguments);
  const int to_standard_output =
      (arguments.find("stats") == "-") + (arguments.find("hgrm") == "-") + (arguments.find("plot") == "-");
  if (to_standard_output > 1) throw OptionError("only one of --stats, --hgrm and --plot can be -");

  experiment.tape = load_tape(arguments, query, plan.events_to_read());
  experiment.warmup = plan.warmup(experiment.tape);
  const std::vector<Load> loads = plan.loads(experiment.tape);
  experiment.tape.shorten(experiment.warmup + loads.back().events);
  prepare(experiment);
  Outputs outputs(arguments);

  for (const std::string& warning : warnings) console::warning(warning);
  Findings findings{experiment, query.substr(0, query.find_last_not_of(" \t\r\n") + 1), std::move(warnings)};
  for (const Load& load : loads) {
    if (console::is_terminal()) console::show_status("measuring at " + load_text(load));
    findings.rates.push_back(measure(experiment, load));
    if (plan.sweeps() && findings.takeoff()) break;
  }
  console::clear_status();
  warn_of_results(findings);

  outputs.keep();
  const auto save = [&](std::string_view option, auto make_text) {
    if (const auto file = outputs.take(option)) {
      file->write(make_text());
      file->close();
    }
  };
  Failures failures;
  failures.attempt([&] { save("stats", [&] { return as_json(findings); }); });
  failures.attempt([&] { save("hgrm", [&] { return as_hgrm(findings.rates.front().engine); }); });
  failures.attempt([&] { save("plot", [&] { return as_svg(findings); }); });
  if (to_standard_output == 0) {
    failures.attempt([&] { print(as_table(findings)); });
  } else {
    console::write(as_table(findings));
  }
  return failures.report();
}

}  // namespace

Command latency_command() {
  return {"latency",
          "measure a query's latency on this machine",
          QueryUse::optional,
          {{"Load", kLoad},
           {"Engine", kLatencyEngine},
           {"Results", kResults},
           kInputOptions,
           kTimeOptions,
           kNamedInputOptions},
          kLatencyFooter,
          latency,
          "any input of 'weir run'; - is standard input; generated trades if none"};
}

}  // namespace weir::cli
