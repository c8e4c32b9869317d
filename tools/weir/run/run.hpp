// One pass of a query's input through the engine, and the ending that accounts for every event.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "failure.hpp"
#include "input/recorder.hpp"
#include "input/rejects.hpp"
#include "outputs.hpp"
#include "run/bound_query.hpp"
#include "run/destination.hpp"
#include "run/stop_limit.hpp"
#include "stream/row_stream.hpp"

namespace weir::cli {

/// What outlives a run that has to start again.
struct RunFiles {
  RunFiles(Outputs& outputs, const BoundQuery& bound);

  Destination rows;
  Rejects rejects;
  std::unique_ptr<OutputFile> held;
  std::unique_ptr<OutputFile> stats;
  std::vector<Column> first_columns;  ///< The input's, as the first run took them.
  std::string misfit;                 ///< Where the last run found a type too narrow.
};

class Run {
 public:
  /// Opens `files` unless an earlier run did, but only once the engine has started.
  Run(BoundQuery bound, std::optional<RunFiles>& files);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  /// Reads until the input ends, a signal comes or something fails. If it returns a column, that needs a
  /// wider type: the run is over, and another should start with the same `files`. Otherwise call `finish`.
  std::optional<Column> feed();

  /// Inside a catch block, if that other run cannot start. Call `finish` after all.
  void fail_to_start_again();

  /// Runs the stop barrier, closes the files and tells what happened. Returns the exit status.
  int finish();

 private:
  StreamSinks sinks();
  RunFiles& open(std::optional<RunFiles>& files);
  void start_capture(std::unique_ptr<OutputFile> file);

  template <class Step>
  void attempt(Step step);

  std::optional<Column> read_input();
  void advance_to(Time time);
  void catch_up();
  void record(const Batch& batch, std::size_t first, std::size_t count);
  void record_clock();
  void write_held();
  void tell_of_late_rows();
  void summarize();

  BoundQuery bound_;
  bool can_start_again_ = bound_.input.source->info().can_reopen;
  StopLimit stop_limit_;
  RowStream stream_;  // No sink is called before the first push, nor after `stop`, which `~Run` sees to.
  RowEngine& engine_ = stream_.engine();
  std::optional<Recorder> capture_;
  RunFiles& files_;
  std::unique_ptr<RowWriter> held_;
  std::optional<Time> unrecorded_clock_;
  std::uint64_t late_rows_told_ = 0;
  Failures failures_;
};

}  // namespace weir::cli
