// One pass of a job's input through the engine, and the ending that accounts for every event.
#pragma once

#include <memory>
#include <optional>

#include "failure.hpp"
#include "io/capture/capture_writer.hpp"
#include "query/row_engine.hpp"
#include "run/destination.hpp"
#include "run/job.hpp"
#include "run/late_rows.hpp"

namespace weir::cli {

/// They are opened before any event is read, so that a long run does not end on a path that cannot be
/// written.
struct RunFiles {
  explicit RunFiles(const Arguments& arguments);

  Destination rows;
  Rejects rejects;
  std::unique_ptr<OutputFile> held;
  std::unique_ptr<OutputFile> stats;
};

class Run {
 public:
  /// Opens `files` unless an earlier run did, but only once the engine has started.
  Run(Job job, std::optional<RunFiles>& files);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  /// Reads until the input ends, a signal comes or something fails. If it returns a column, that needs a
  /// wider type: the run is over, and another should start with the same `files`. Otherwise call `finish`.
  std::optional<Column> feed();

  /// Runs the stop barrier, closes the files and tells what happened. Returns the exit status.
  int finish();

 private:
  RowSinks sinks();
  RunFiles& open(std::optional<RunFiles>& files);

  std::optional<Column> read_input();
  void push(const Batch& batch);
  void advance_to(Time time);
  void reject(std::size_t index, const Fault& fault);
  void drain();
  void catch_up();
  void record(const Word* rows, std::size_t count);
  void record_clock();
  void write_held();
  void summarize();

  Job job_;
  RowEngine engine_;  // No sink is called before the first push, nor after `stop`, which `~Run` sees to.
  RunFiles& files_;
  LateRows late_;
  std::unique_ptr<RowWriter> held_;
  std::optional<CaptureWriter> capture_;
  std::optional<Time> unrecorded_clock_;
  bool engine_open_ = true;
  bool warned_of_late_ = false;
  Failures failures_;
};

}  // namespace weir::cli
