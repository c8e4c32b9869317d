// --state: the directory of a job, which goes on from run to run.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "input/input.hpp"
#include "io/output/outbox.hpp"
#include "state/lock.hpp"
#include "state/read_files.hpp"
#include "state/read_partitions.hpp"
#include "state/schedule.hpp"
#include "state/terms.hpp"
#include "state/written_files.hpp"
#include "weir/checkpoint/file.hpp"

namespace weir::cli {

/// What the run did after it made a checkpoint. The format has these numbers.
enum class Ending : std::uint8_t { ran_on = 0, saved = 1, emitted = 2, discarded = 3 };

/// The parts of a checkpoint that are a run's own.
struct SavedRun {
  std::optional<Loader> progress;  ///< Absent if the job is to start from the top of its input.
  Loader written;
  std::optional<Loader> unsent{};  ///< If the rows go to a topic.
};

/// Throws CheckpointError if --state was used with --group and is not now, or the reverse.
void refuse_other_kind_of_job(const Arguments& arguments);

/// The operations throw CheckpointError.
class State {
 public:
  /// Locks the directory. `needs` outlives this, and is what each run's input is opened with.
  State(const Arguments& arguments, InputNeeds& needs);

  /// Reads the checkpoint, if there is one, and has `start` make the first run from it.
  void open(const std::function<void(SavedRun*)>& start);
  /// For binding the query: as given, with any files that the job has not finished.
  [[nodiscard]] const Arguments& arguments() const noexcept { return arguments_; }

  // A run that starts from a checkpoint calls the first before its engine starts and the second after it.
  // They change nothing.
  void check_options(const Input& input) const;
  void check_results(const Input& input, const CompiledQuery& query);

  /// For --output, which is a topic. Its rows are saved from now on, and sent once they have been.
  std::shared_ptr<Outbox> open_outbox(const Input& input, SavedRun* saved);

  [[nodiscard]] WrittenFiles& outputs() noexcept { return outputs_; }
  [[nodiscard]] const ReadFiles& inputs() const noexcept { return inputs_; }
  /// Of the checkpoint that `open` read.
  [[nodiscard]] Ending last_ending() const noexcept { return last_ending_; }

  /// Before a run reads. If its files could be forgotten otherwise, makes a checkpoint due and returns true.
  [[nodiscard]] bool put_inputs_on_record();
  /// Whether it is time for a checkpoint. Also throws the failure of the last one.
  [[nodiscard]] bool is_due();
  /// Begins a checkpoint. `progress` may put nothing. Each puts the part of SavedRun that has its name.
  using Put = std::function<void(Saver&)>;
  void collect(const Input& input, const CompiledQuery& query, const Put& progress, const Put& written,
               bool has_input_ended);
  /// After `collect`. It waits unless the run goes on.
  void write(Ending ending);

  /// Whether all that the job has read can be read again, and all that it has written be taken back or
  /// checked.
  [[nodiscard]] bool can_start_again() const { return is_repeatable_ && inputs_.are_all_there(); }
  /// Before any output is emptied for that.
  void start_again(const Input& input, const CompiledQuery& query, const Put& written);

 private:
  void remove_directory() const;
  void save_topics(Saver& saver);
  void load_topics(Loader saved, SavedRun& run);
  void await_checkpoint();
  void load_ledger(Loader saved, bool has_progress);

  const Arguments& given_;
  InputNeeds& needs_;
  std::string path_;
  bool is_new_;  // The directory.
  StateLock lock_;
  Arguments arguments_;

  Terms options_;
  Terms results_;
  bool is_repeatable_ = true;
  ReadFiles inputs_;
  ReadPartitions partitions_;
  WrittenFiles outputs_;
  std::string job_;  // What Kafka knows the job by, if it has an outbox.
  std::shared_ptr<Outbox> outbox_;
  Ending last_ending_ = Ending::ran_on;
  bool has_checkpoint_ = false;

  CheckpointSchedule schedule_;
  Saver* body_ = nullptr;
  CheckpointWriter writer_;  // Last, since its thread syncs `outputs_`.
};

}  // namespace weir::cli
