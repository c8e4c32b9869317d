// One partition's engine, from when a member of a group gets it until it gives it up.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/kafka/topic_writer.hpp"
#include "kafka/group_files.hpp"
#include "query/keying.hpp"
#include "run/bound_query.hpp"
#include "run/stop_limit.hpp"
#include "run/summary.hpp"
#include "state/schedule.hpp"
#include "state/state.hpp"
#include "stream/row_stream.hpp"

namespace weir::cli {

/// Throws OptionError if the query cannot be shared.
Keying require_key(const BoundQuery& bound);

/// What shows that a partition is this process's, and where its checkpoint is.
struct PartitionClaim {
  std::optional<StateLock> lock{};
  std::string path{};  ///< Empty if the ledger has the checkpoint.
  /// Null if neither rows nor checkpoint go to Kafka.
  std::shared_ptr<Ledger> ledger{};
  std::unique_ptr<TopicWriter> topic{};
};

/// Once an operation has thrown, only `abandon` and `summary` are left. Any may throw Fenced.
class PartitionRun {
 public:
  /// Goes on from the checkpoint, if there is one. `arguments` and `files` outlive this.
  PartitionRun(const Arguments& arguments, InputNeeds needs, StoredInput partition, PartitionClaim claim,
               GroupFiles& files);
  PartitionRun(const PartitionRun&) = delete;
  PartitionRun& operator=(const PartitionRun&) = delete;
  ~PartitionRun();

  /// Takes some of the messages that have come, and waits for none. False if there were none.
  bool step();
  /// Sends the rows that are due, and makes a checkpoint if that is.
  void catch_up();

  /// Starts to save it as it is, and then ends it so. Unless it `is_last`, the partition is only moving.
  void stop(Ending ending, bool is_last);
  /// After `stop`: waits until the checkpoint and the rows are safe.
  void finish();
  /// After a failure: sends the rows that a later run would give too.
  void abandon();

  [[nodiscard]] bool has_ended() const noexcept { return has_ended_; }
  /// That of the last checkpoint, which may have gone a little past it.
  [[nodiscard]] std::optional<std::int64_t> saved_offset() const noexcept { return saved_offset_; }
  /// Absent if it never started. It also warns of the rows that were left out.
  [[nodiscard]] std::optional<Summary> summary();

 private:
  void resume(Loader& body);
  bool try_to_start();
  void bind();
  void start(Loader* progress);

  [[nodiscard]] std::int64_t offset() const {
    return static_cast<std::int64_t>(needs_.only_partition->bookmark->anchor.line) - 1;
  }
  [[nodiscard]] bool has_unsaved() const { return has_unsaved_ || saved_offset_ != offset(); }
  void collect_checkpoint();
  void write_checkpoint();
  void await_checkpoint();

  const Arguments& arguments_;
  InputNeeds needs_;
  PartitionClaim claim_;
  GroupFiles& files_;
  bool has_topic_output_;
  ReadFiles lookups_;
  ReadPartitions position_;

  std::optional<BoundQuery> bound_;
  std::unique_ptr<RowWriter> file_writer_;
  RowWriter* writer_ = nullptr;  // That, or the topic's.
  std::uint64_t rows_ = 0;
  StopLimit stop_limit_;
  std::optional<RowStream> stream_;
  bool has_ended_ = false;
  bool has_unsaved_ = false;
  bool was_late_told_ = false;
  Ending ending_ = Ending::ran_on;  // Of the last run, until a message comes.

  CheckpointSchedule schedule_;
  std::optional<std::int64_t> saved_offset_;
  Saver* body_ = nullptr;  // From `collect_checkpoint` until that is safe.
  CheckpointWriter checkpoints_;
};

}  // namespace weir::cli
