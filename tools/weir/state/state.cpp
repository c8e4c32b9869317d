#include "state/state.hpp"

#include <algorithm>
#include <filesystem>
#include <random>
#include <utility>

#include "paths.hpp"
#include "state/inputs.hpp"
#include "state/saved_types.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

constexpr const char* kCheckpointName = "checkpoint";
constexpr const char* kLockName = "lock";

StateLock lock_directory(const Arguments& arguments) {
  const std::string directory = *arguments.find("state");
  for (const std::string_view option : kOptionsThatWrite) {
    for (const char* own : {kCheckpointName, "checkpoint.tmp", kLockName}) {
      if (const auto path = arguments.find(option);
          path && resolved_path(*path) == resolved_path(directory + "/" + own))
        throw OptionError("--" + std::string(option) + " " + *path +
                          " is one of the files of --state, and would destroy it");
    }
  }
  std::optional<StateLock> lock = StateLock::try_take(directory, kLockName);
  if (!lock) throw CheckpointError("--state " + directory + " is in use by another weir process");
  return std::move(*lock);
}

bool is_missing(const std::string& path) {
  std::error_code error;
  return std::filesystem::symlink_status(path, error).type() == std::filesystem::file_type::not_found;
}

std::string new_job_name() {
  std::random_device chance;
  std::string name(32, '0');
  for (char& digit : name) digit = "0123456789abcdef"[chance() % 16];
  return name;
}

}  // namespace

void refuse_other_kind_of_job(const Arguments& arguments) {
  const std::string directory = *arguments.find("state");
  const bool is_group = arguments.has("group");
  std::error_code ignored;  // Taking the lock tells of those.
  for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
    if (is_group ? entry.path().filename() != kCheckpointName : entry.path().extension() != ".checkpoint")
      continue;
    throw CheckpointError(
        "--state " + directory + " is that of a job " + (is_group ? "without" : "with") +
        " --group, and this one would read everything again; name a new directory to start afresh");
  }
}

State::State(const Arguments& arguments, InputNeeds& needs)
    : given_(arguments),
      needs_(needs),
      path_(std::filesystem::path(*arguments.find("state")) / kCheckpointName),
      is_new_(is_missing(*arguments.find("state"))),
      lock_(lock_directory(arguments)),
      schedule_(Settings(arguments).checkpoint_every) {
  needs.prepare_file = [this](std::size_t index, StoredInput& file) {
    file.messages ? partitions_.prepare(named_paths(arguments_)[index].name, file)
                  : inputs_.prepare(index, file);
  };
}

void State::open(const std::function<void(SavedRun*)>& start) {
  has_checkpoint_ = !is_missing(path_);
  if (!has_checkpoint_) {
    try {
      refuse_other_kind_of_job(given_);
      arguments_ = inputs_.choose(given_);
      return start(nullptr);
    } catch (...) {
      if (is_new_) remove_directory();
      throw;
    }
  }
  read_checkpoint(path_, Maker::command, [&](Loader& body) {
    const Loader progress = body.record();
    SavedRun saved{progress.is_done() ? std::nullopt : std::optional(progress), body.record()};
    load_ledger(body.record(), saved.progress.has_value());
    body.read(last_ending_);
    Loader::require(last_ending_ <= Ending::discarded);
    if (!body.is_done()) load_topics(body.record(), saved);
    body.finish();
    arguments_ = inputs_.choose(given_);
    start(&saved);
  });
}

/// A command that cannot start leaves nothing behind.
void State::remove_directory() const {
  const std::filesystem::path directory = std::filesystem::path(path_).parent_path();
  std::error_code ignored;
  std::filesystem::remove(directory / kLockName, ignored);
  std::filesystem::remove(directory, ignored);
}

void State::load_ledger(Loader saved, bool has_progress) {
  options_ = load_terms(saved);
  saved.read(is_repeatable_, needs_.scan_whole);
  needs_.widened = load_columns(saved);
  inputs_.load(saved);
  outputs_.load(saved);
  if (has_progress) {
    results_ = load_terms(saved);
    load_readings(saved, needs_);
  } else {
    inputs_.forget_progress();
  }
  saved.finish();
}

void State::save_topics(Saver& saver) {
  partitions_.save(saver);
  saver.put_text(job_);
  if (outbox_) outbox_->save_unsent(saver);
}

void State::load_topics(Loader saved, SavedRun& run) {
  partitions_.load(saved);
  job_ = saved.text();
  if (job_.empty()) return saved.finish();
  run.unsent = saved;
}

std::shared_ptr<Outbox> State::open_outbox(const Input& input, SavedRun* saved) {
  if (job_.empty()) job_ = new_job_name();
  outbox_ = cli::open_outbox(input, job_);
  if (saved != nullptr && saved->unsent) {
    outbox_->load_unsent(*saved->unsent);
    saved->unsent->finish();
  }
  return outbox_;
}

void State::check_options(const Input& input) const { require_same(options_, terms_of_options(input)); }

void State::check_results(const Input& input, const CompiledQuery& query) {
  if (results_.empty()) return outputs_.start_afresh(given_);
  require_same(results_, terms_of_results(input, query));
  const std::optional<RegularFile> checkpoint = RegularFile::open(path_);
  outputs_.check(given_, checkpoint && last_ending_ != Ending::ran_on ? std::optional(checkpoint->modified())
                                                                      : std::nullopt);
  if (input.settings.has_arrow_output() && outputs_.adds_to_file("output")) {
    throw CheckpointError(
        "--output " + given_.find("output").value_or("") +
        " has the rows so far, and its format cannot be added to; name a new file for this run");
  }
  is_repeatable_ &= outputs_.all_go_on();
}

bool State::put_inputs_on_record() {
  // A log may be rotated away, and after a kill the next run may name only the next day's file.
  const bool must = Settings(given_).follow || (!results_.empty() && inputs_.has_news());
  if (must) schedule_.hasten();
  return must;
}

bool State::is_due() {
  const std::size_t held = outbox_ ? outbox_->held_bytes() : 0;
  const bool is_time = schedule_.is_due(held);
  if (!is_time && body_ == nullptr) return false;
  if (writer_.is_writing() && held <= CheckpointSchedule::kMostHeldBytes) return false;
  await_checkpoint();
  return is_time;
}

void State::await_checkpoint() {
  if (std::exchange(body_, nullptr) == nullptr) return;
  writer_.finish();
  if (outbox_) outbox_->release();
}

void State::collect(const Input& input, const CompiledQuery& query, const Put& progress, const Put& written,
                    bool has_input_ended) {
  Saver& saver = writer_.begin();
  bool has_progress = false;
  saver.put_record([&] {
    const std::size_t start = saver.size();
    progress(saver);
    has_progress = saver.size() > start;
  });
  saver.put_record([&] { written(saver); });
  if (has_progress) is_repeatable_ &= input.source->info().can_reopen;
  saver.put_record([&] {
    save_terms(saver, terms_of_options(input));
    saver.put(is_repeatable_, needs_.scan_whole);
    save_columns(saver, needs_.widened);
    inputs_.save(saver, has_input_ended);
    outputs_.save(saver);
    if (!has_progress) return;
    save_terms(saver, terms_of_results(input, query));
    save_readings(saver, input);
  });
  body_ = &saver;
}

void State::write(Ending ending) {
  body_->put(ending);
  schedule_.restart(body_->size());
  // Only now, so that it has the rows of the stop.
  if (outbox_ || !partitions_.is_empty()) body_->put_record([this] { save_topics(*body_); });
  writer_.write(path_, Maker::command, [this] { outputs_.sync(); });
  has_checkpoint_ = true;
  if (ending == Ending::ran_on) return;
  await_checkpoint();
  if (outbox_) outbox_->finish();
}

void State::start_again(const Input& input, const CompiledQuery& query, const Put& written) {
  inputs_.unfinish();
  needs_.earlier.clear();
  last_ending_ = Ending::ran_on;
  if (has_checkpoint_) {
    collect(
        input, query, [](Saver&) {}, written, false);
    write(Ending::ran_on);
    writer_.finish();
  }
  arguments_ = inputs_.choose(given_);
}

}  // namespace weir::cli
