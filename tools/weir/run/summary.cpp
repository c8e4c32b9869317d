#include "run/summary.hpp"

#include <unistd.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "console.hpp"
#include "io/output/escape.hpp"
#include "signals.hpp"
#include "table.hpp"

namespace weir::cli {
namespace {

using Counts = std::initializer_list<std::pair<std::string_view, std::uint64_t>>;

struct StageCounts {
  std::string name;
  std::uint64_t in;
  std::uint64_t out;
  std::string remarks;
  std::string more_members{};
};

/// `first`, then those counts that are not zero.
std::string remarks(std::string first, Counts counts) {
  for (const auto& [what, count] : counts) {
    if (count > 0) first += (first.empty() ? "" : ", ") + std::to_string(count) + " " + std::string(what);
  }
  return first;
}

std::uint64_t unwritten(const Summary& summary) {
  return summary.report.rows - std::min(summary.report.rows, summary.rows_written);
}

std::string json_members(Counts counts) {
  std::string json;
  for (const auto& [name, count] : counts) {
    json += (json.empty() ? "\"" : ",\"") + std::string(name) + "\":" + std::to_string(count);
  }
  return json;
}

std::vector<StageCounts> stages_of(const Summary& summary) {
  const Report& report = summary.report;
  const std::uint64_t passed = report.accepted - report.filtered;
  std::vector<StageCounts> stages{{"source", report.accepted + summary.skipped, report.accepted,
                                   remarks("", {{"skipped", summary.skipped}})}};
  if (report.stages.empty()) {
    stages.push_back({"filter", report.accepted, passed, remarks("", {{"filtered", report.filtered}})});
    stages.push_back({"window", passed, report.rows,
                      remarks(summary.window_name, {{"late", report.late},
                                                    {"partial", report.partial_rows},
                                                    {"discarded", report.discarded}})});
  }
  for (const StageReport& stage : report.stages) {
    const Counts counts{{"filtered", stage.filtered}, {"late", stage.late}, {"discarded", stage.discarded}};
    stages.push_back(
        {stage.name, stage.accepted, stage.rows, remarks("", counts), "," + json_members(counts)});
  }
  const std::uint64_t partial = report.stages.empty() ? 0 : report.partial_rows;
  stages.push_back({"destination", report.rows, summary.rows_written,
                    remarks(summary.destination, {{"partial", partial}, {"unwritten", unwritten(summary)}})});
  return stages;
}

void add_element(std::string& array, const std::string& members) {
  array += (array.empty() ? "{" : ",{") + members + "}";
}

}  // namespace

void Summary::add(const Summary& part) {
  const auto add_counts = [](auto& to, const auto& from) {
    to.accepted += from.accepted;
    to.filtered += from.filtered;
    to.late += from.late;
    to.discarded += from.discarded;
    to.rows += from.rows;
  };
  add_counts(report, part.report);
  report.partial_rows += part.report.partial_rows;
  report.grown += part.report.grown;
  report.workers.insert(report.workers.end(), part.report.workers.begin(), part.report.workers.end());
  report.stages.resize(std::max(report.stages.size(), part.report.stages.size()));
  for (std::size_t i = 0; i < part.report.stages.size(); ++i) {
    report.stages[i].name = part.report.stages[i].name;
    add_counts(report.stages[i], part.report.stages[i]);
  }
  skipped += part.skipped;
  rows_written += part.rows_written;
  window_name = part.window_name;
}

void Summary::end_with(const Failures& failures) {
  if (!failures.messages().empty()) error = failures.messages().front();
  signal = caught_signal();
}

std::string stats_of(const Summary& summary) {
  const Report& report = summary.report;
  std::string stages;
  for (const StageCounts& stage : stages_of(summary)) {
    add_element(stages, "\"name\":" + json_string(stage.name) + "," +
                            json_members({{"in", stage.in}, {"out", stage.out}}) + stage.more_members);
  }
  std::string workers;
  for (const WorkerReport& worker : report.workers) {
    add_element(
        workers,
        json_members({{"ring_depth", worker.ring_depth}, {"keys", worker.keys}, {"bytes", worker.bytes}}) +
            ",\"cpu\":" + (worker.cpu < 0 ? "null" : std::to_string(worker.cpu)));
  }
  // The partial rows come last, so they are the first to go unwritten.
  const std::uint64_t partial_rows = report.partial_rows - std::min(report.partial_rows, unwritten(summary));
  const std::string counts = json_members({{"accepted", report.accepted},
                                           {"filtered", report.filtered},
                                           {"late", report.late},
                                           {"discarded", report.discarded},
                                           {"rows", summary.rows_written},
                                           {"partial_rows", partial_rows},
                                           {"grown", report.grown},
                                           {"skipped", summary.skipped},
                                           {"unwritten", unwritten(summary)}});
  const std::string ending = std::string("\"failed\":") + (summary.error ? "true" : "false") +
                             ",\"error\":" + (summary.error ? json_string(*summary.error) : "null") +
                             ",\"signal\":" + (summary.signal != 0 ? std::to_string(summary.signal) : "null");
  return "{" + counts + "," + ending + ",\"stages\":[" + stages + "],\"workers\":[" + workers + "]}\n";
}

void show_stages(const Summary& summary) {
  std::vector<TableRow> rows;
  for (const StageCounts& stage : stages_of(summary)) {
    rows.push_back({stage.name, std::to_string(stage.in), std::to_string(stage.out), stage.remarks});
  }
  console::write("\n");
  OutputFile errors(STDERR_FILENO, "standard error");
  write_table(errors, {"stage", "in", "out", "remarks"}, rows);
  errors.flush();
}

}  // namespace weir::cli
