#include "kafka/partition_run.hpp"

#include <filesystem>

#include "console.hpp"
#include "failure.hpp"
#include "io/source/message_stream.hpp"
#include "state/inputs.hpp"
#include "topics.hpp"

namespace weir::cli {

Keying require_key(const BoundQuery& bound) {
  Keying keying = keying_of(bound.query, bound.input.source->info().columns);
  if (keying.obstacle.empty()) return keying;
  throw OptionError("--group cannot share a query that does not split by key: " + keying.obstacle +
                    "\n  (without --group, one process merges all the partitions, and can run any query)");
}

PartitionRun::PartitionRun(const Arguments& arguments, InputNeeds needs, StoredInput partition,
                           PartitionClaim claim, GroupFiles& files)
    : arguments_(arguments),
      needs_(std::move(needs)),
      claim_(std::move(claim)),
      files_(files),
      has_topic_output_(writes_to_topic(arguments)),
      schedule_(Settings(arguments).checkpoint_every) {
  const std::string name = partition.name + ", partition " + std::to_string(partition.messages->partition());
  partition.messages->is_awaited = false;
  needs_.only_partition = std::move(partition);
  needs_.prepare_file = [this](std::size_t index, StoredInput& file) { lookups_.prepare(index, file); };

  const std::string in_kafka = claim_.ledger ? claim_.ledger->take_checkpoint() : "";
  if (!claim_.path.empty() && std::filesystem::exists(claim_.path)) {
    read_checkpoint(claim_.path, Maker::kafka_partition, [this](Loader& body) { resume(body); });
  } else if (claim_.path.empty() && !in_kafka.empty()) {
    read_checkpoint_bytes(in_kafka, name, Maker::kafka_partition, [this](Loader& body) { resume(body); });
  } else if (!in_kafka.empty() || (claim_.ledger && claim_.ledger->rows() > 0)) {
    throw CheckpointError(name + ": the group has read it, and its checkpoint is not in " +
                          (claim_.path.empty() ? "Kafka" : claim_.path) +
                          "\n  (every member needs the same --state, or none; a new --group starts afresh)");
  } else {
    lookups_.choose(arguments_);
    position_.prepare("", *needs_.only_partition);
    try_to_start();
  }
}

PartitionRun::~PartitionRun() {
  if (stream_) Failures().attempt([this] { stream_->engine().abandon(); });
}

void PartitionRun::resume(Loader& body) {
  const Terms options = load_terms(body);
  const Terms results = load_terms(body);
  load_readings(body, needs_);
  lookups_.load(body);
  position_.load(body);
  Loader progress = body.record();
  body.read(ending_);
  Loader::require(ending_ <= Ending::discarded);
  Loader unsent = body.record();

  lookups_.choose(arguments_);
  position_.prepare("", *needs_.only_partition);
  if (offset() < 0) throw CheckpointError("the checkpoint is of another topic or partition");
  bind();
  require_same(options, terms_of_options(bound_->input));
  start(&progress);
  require_same(results, terms_of_results(bound_->input, bound_->query));
  Loader source = progress.record();
  bound_->input.source->load(source);
  progress.finish();
  if (has_topic_output_) claim_.topic->load_unsent(unsent);
  unsent.finish();
  saved_offset_ = offset();
}

/// The types are not known until the right message has come.
bool PartitionRun::try_to_start() {
  bind();
  if (needs_.only_partition->messages->sample()) start(nullptr);
  return stream_.has_value();
}

void PartitionRun::bind() { bound_.emplace(bind_query(arguments_, needs_.query_text, needs_)); }

void PartitionRun::start(Loader* progress) {
  const Input& input = bound_->input;
  const Keying keying = require_key(*bound_);
  StreamSinks sinks{.results = {}, .time_style = input.time_style()};
  sinks.results.row = [this](const OutputRow& row) {
    stop_limit_.before_row(rows_++, stream_->engine());
    writer_->write(row);
  };
  sinks.results.unseen_rows = [this] { stop_limit_.spend(stream_->engine()); };
  if (bound_->rules.lists_late_rows) sinks.reject = [this](const Reject& row) { files_.rejects().add(row); };
  try {
    stream_.emplace(*input.source, *bound_, input.settings.engine, std::move(sinks), progress);
  } catch (const std::invalid_argument& error) {
    throw OptionError(error.what());
  }
  if (!has_topic_output_) {
    file_writer_ = files_.make_writer(*bound_);
    writer_ = file_writer_.get();
    return;
  }
  writer_ = claim_.topic.get();
  claim_.topic->begin(bound_->query.output, keying.output_key,
                      {.time = input.time_style(), .meta = input.settings.meta});
  // Rows can be given again only from a checkpoint, which fixes the first offset, the types and the query.
  claim_.topic->hold(progress == nullptr || input.first_stream().settings.system_time);
}

bool PartitionRun::step() {
  constexpr int kBatchesInTurn = 16;
  if (!stream_) {
    const Flow flow = needs_.only_partition->messages->look_further(kNoWait);
    if (flow == Flow::idle || !try_to_start()) return flow == Flow::data;
  }
  for (int batches = 0; batches < kBatchesInTurn; ++batches) {
    const Batch batch = has_ended_ ? Batch{Step::idle} : bound_->input.source->read(kNoWait);
    switch (batch.step) {
      case Step::rows:
        if (stream_->push(batch) == Push::closed) stream_->engine().abandon();  // Which throws the cause.
        break;
      case Step::bad_row: stream_->reject(); break;
      case Step::clock: stream_->advance_to(batch.clock); break;
      case Step::end: has_ended_ = true; [[fallthrough]];
      case Step::idle:
      case Step::interrupted: return batches > 0;
    }
    has_unsaved_ = true;
    ending_ = Ending::ran_on;
  }
  if (has_topic_output_ && claim_.topic->held_bytes() > CheckpointSchedule::kMostHeldBytes) {
    await_checkpoint();
    catch_up();
  }
  return true;
}

void PartitionRun::catch_up() {
  if (!stream_) return;
  stream_->drain();
  if (!stream_->engine().is_open()) stream_->engine().abandon();
  if (file_writer_) file_writer_->flush();
  if (claim_.topic) claim_.topic->flush();
  bound_->input.warn_of_late_key();
  if (stream_->late_rows().count() > 0 && !std::exchange(was_late_told_, true)) warn_of(stream_->late_rows());

  if (checkpoints_.is_writing()) return;
  await_checkpoint();
  if (!has_unsaved() || !schedule_.is_due(claim_.topic ? claim_.topic->held_bytes() : 0)) return;
  collect_checkpoint();
  write_checkpoint();
}

void PartitionRun::stop(Ending ending, bool is_last) {
  if (!stream_) return;
  RowEngine& engine = stream_->engine();
  stream_->drain();
  await_checkpoint();
  const bool moves_clock = is_last && has_ended_ && bound_->until;
  // Partial rows go out once, and not for windows that an earlier owner has gone on with.
  const bool stops = ending != Ending::saved && ending_ != Ending::emitted &&
                     !(claim_.topic && claim_.topic->is_retracing());
  if (has_topic_output_) claim_.topic->hold(true);
  if (moves_clock) stream_->advance_to(*bound_->until);
  if (has_unsaved() || stops || moves_clock) collect_checkpoint();
  if (stops) {
    engine.stop(ending == Ending::emitted ? Incomplete::emit : Incomplete::discard);
  } else {
    stream_->keep_report();
    engine.abandon();
  }
  if (file_writer_) file_writer_->finish();
  if (ending_ != Ending::emitted) ending_ = stops ? ending : Ending::saved;
  write_checkpoint();
}

void PartitionRun::finish() {
  await_checkpoint();
  if (claim_.topic) claim_.topic->finish();
}

void PartitionRun::abandon() {
  if (!stream_) return;
  stream_->engine().abandon();
  if (file_writer_) file_writer_->finish();
  if (claim_.topic) claim_.topic->finish();
}

void PartitionRun::collect_checkpoint() {
  // With no sample it has had only bad messages, and its types should not bind the next run.
  if (needs_.only_partition->bookmark->opening.empty()) return;
  Saver source;
  bound_->input.source->save(source, 0);  // Which brings the bookmarks up to date.
  Saver& saver = checkpoints_.begin();
  save_terms(saver, terms_of_options(bound_->input));
  save_terms(saver, terms_of_results(bound_->input, bound_->query));
  save_readings(saver, bound_->input);
  lookups_.save(saver, false);
  position_.save(saver);
  saver.put_record([&] {
    stream_->save(saver);
    saver.put_text(source.bytes());
  });
  body_ = &saver;
}

void PartitionRun::write_checkpoint() {
  has_unsaved_ = false;
  saved_offset_ = offset();
  if (body_ == nullptr) return;
  files_.sync();
  schedule_.restart(body_->size());
  body_->put(ending_);
  body_->put_record([this] {
    if (has_topic_output_) claim_.topic->save_unsent(*body_);
  });
  if (!claim_.path.empty()) return checkpoints_.write(claim_.path, Maker::kafka_partition);
  claim_.topic->release_with(
      checkpoint_header(Maker::kafka_partition, body_->bytes()).append(body_->bytes()));
}

void PartitionRun::await_checkpoint() {
  if (std::exchange(body_, nullptr) == nullptr) return;
  checkpoints_.finish();
  if (!has_topic_output_) return;
  claim_.topic->hold(bound_->input.first_stream().settings.system_time);
  claim_.topic->release();
}

std::optional<Summary> PartitionRun::summary() {
  if (!stream_) return std::nullopt;
  files_.rejects().warn(stream_->bad_rows(), /*is_job=*/true);
  if (stream_->late_rows().count() > 0) warn_of(stream_->late_rows());
  Summary summary;
  summary.report = stream_->report();
  summary.skipped = stream_->bad_rows().count();
  summary.rows_written = has_topic_output_ ? claim_.topic->rows_sent() : summary.report.rows;
  summary.window_name = bound_->query.window_name;
  return summary;
}

}  // namespace weir::cli
