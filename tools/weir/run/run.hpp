// One pass of a query's input through the engine, and the ending that accounts for every event.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "failure.hpp"
#include "input/recorder.hpp"
#include "run/bound_query.hpp"
#include "run/order_watch.hpp"
#include "run/run_files.hpp"
#include "run/stop_limit.hpp"
#include "state/state.hpp"
#include "stream/row_stream.hpp"

namespace weir::cli {

/// Why a run has to start again.
struct Misfit {
  std::optional<Column> wider;  ///< Absent if inferring the types anew mends it.
};

class Run {
 public:
  /// Opens `files` unless an earlier run did, but only once the engine has started. The pointers may
  /// be null.
  Run(BoundQuery bound, std::optional<RunFiles>& files, State* state, SavedRun* saved, Collector* collector);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  /// Reads until the input ends, a signal comes or something fails. If it returns a misfit, the run is over,
  /// and another should start with the same `files`. Otherwise call `finish`.
  std::optional<Misfit> feed();
  /// Before that other run, once the needs of its input are known.
  void prepare_to_start_again();

  /// Inside a catch block, if that other run cannot start. Call `finish` after all.
  void fail_to_start_again();

  /// Runs the stop barrier, closes the files and tells what happened. Returns the exit status.
  int finish();

 private:
  StreamSinks sinks();
  RowStream start_stream(SavedRun* saved);
  RunFiles& open_or_abandon(std::optional<RunFiles>& files, SavedRun* saved);
  RunFiles& open(std::optional<RunFiles>& files, SavedRun* saved);
  void start_capture(std::unique_ptr<OutputFile> file, Loader* saved = nullptr);

  template <class Step>
  void attempt(Step step);

  std::optional<Misfit> read_input();
  Push push(const Batch& batch);
  [[nodiscard]] bool can_start_again() const;
  void give_up_for(const std::string& place, const Column& column);
  [[nodiscard]] std::optional<Column> misguessed_column() const;
  void reach_end();
  void advance_to(Time time);
  void catch_up();
  void record(const Batch& batch, std::size_t first, std::size_t count);
  void record_clock();
  void write_held();
  void tell_of_late_rows();
  void summarize();
  void stop(std::optional<Incomplete> mode, bool ended_early);

  // In run_checkpoints.cpp.
  Loader load_progress(Loader& saved);
  void save_progress(Saver& saver);
  void collect_checkpoint();
  void checkpoint_if_due();
  void write_last_checkpoint(std::optional<Incomplete> mode, bool has_stop_failed);
  [[nodiscard]] bool is_worth_saving() const;
  [[nodiscard]] std::optional<Incomplete> stop_to_repeat() const;

  BoundQuery bound_;
  State* state_;
  Collector* collector_;
  bool is_resumed_;
  bool has_read_ = false;     // A row, good or bad.
  bool has_unsaved_ = false;  // Any step.
  bool has_input_ended_ = false;
  bool was_row_refused_ = false;
  std::size_t unread_ = 0;  // The rows of the last batch that came after that one.
  std::optional<Time> unrecorded_clock_;
  std::optional<Time> until_reached_;
  bool can_start_again_ = bound_.input.source->info().can_reopen;
  StopLimit stop_limit_;
  OrderWatch order_{bound_};
  RowStream stream_;  // No sink is called before the first push, nor after `stop`, which `~Run` sees to.
  RowEngine& engine_ = stream_.engine();
  std::optional<Recorder> capture_;
  RunFiles& files_;
  std::unique_ptr<RowWriter> held_;
  std::uint64_t late_rows_told_ = 0;
  Failures failures_;
};

}  // namespace weir::cli
