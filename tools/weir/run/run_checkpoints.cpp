// What a run puts into a checkpoint, and when.
#include "run/run.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

void save_time(Saver& saver, std::optional<Time> time) { saver.put(time.has_value(), time.value_or(0)); }

std::optional<Time> load_time(Loader& saved) {
  const bool is_known = saved.get<bool>();
  const auto time = saved.get<Time>();
  return is_known ? std::optional(time) : std::nullopt;
}

}  // namespace

void Run::save_progress(Saver& saver) {
  stream_.drain();
  // Types that were settled with no row to go by should not bind the next run.
  if (stream_.pushed() + stream_.bad_rows().count() + files_.rows.rows() == 0) return;
  stream_.save(saver);
  saver.put_record([&] { bound_.input.source->save(saver, unread_); });
  save_time(saver, unrecorded_clock_);
  save_time(saver, until_reached_);
  saver.put_record([&] {
    if (capture_) capture_->save(saver);
  });
}

/// The stream has read its part. Returns the capture's.
Loader Run::load_progress(Loader& saved) {
  Loader source = saved.record();
  bound_.input.source->load(source);
  unrecorded_clock_ = load_time(saved);
  until_reached_ = load_time(saved);
  const Loader capture = saved.record();
  saved.finish();
  return capture;
}

void Run::collect_checkpoint() {
  state_->collect(
      bound_.input, bound_.query, [this](Saver& saver) { save_progress(saver); },
      [this](Saver& saver) { files_.save(saver); }, has_input_ended_);
}

void Run::checkpoint_if_due() {
  // Such a file is whole only once it is closed, so no later run could go on from the middle of it.
  if (bound_.input.settings.has_arrow_output() && files_.rows.has_begun_file()) return;
  if (!state_->is_due() || !has_unsaved_) return;
  collect_checkpoint();
  state_->write(Ending::ran_on);
  has_unsaved_ = false;
}

void Run::write_last_checkpoint(std::optional<Incomplete> mode, bool has_stop_failed) {
  // A file is cut back by the next run. A topic gets the stop's rows from this checkpoint, whatever has
  // failed, so it must have all of them or none.
  const bool is_topic = writes_to_topic(bound_.input.arguments);
  if (is_topic && mode && has_stop_failed) return;
  if (!mode || (failures_.any() && !is_topic)) return state_->write(Ending::saved);
  state_->write(mode == Incomplete::emit ? Ending::emitted : Ending::discarded);
}

void Run::prepare_to_start_again() {
  if (state_ != nullptr)
    state_->start_again(bound_.input, bound_.query, [this](Saver& saver) { files_.save(saver); });
}

/// After a failure the last checkpoint stands, so that a file can be mended and read again. A pipe cannot.
bool Run::is_worth_saving() const {
  return state_ != nullptr && (!failures_.any() || (was_row_refused_ && state_->inputs().has_pipe()));
}

/// A job that has ended, and has had no input since, ends as it did.
std::optional<Incomplete> Run::stop_to_repeat() const {
  if (state_ == nullptr || has_read_) return std::nullopt;
  if (state_->last_ending() == Ending::emitted) return Incomplete::emit;
  if (state_->last_ending() != Ending::discarded || bound_.input.settings.on_stop == Incomplete::emit)
    return std::nullopt;
  return Incomplete::discard;
}

}  // namespace weir::cli
