#include "run/run.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "command.hpp"
#include "console.hpp"
#include "input/reading.hpp"
#include "run/summary.hpp"
#include "signals.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

/// LIMIT got its last row while the input was being waited for.
struct Satisfied {};

}  // namespace

Run::Run(BoundQuery bound, std::optional<RunFiles>& files, State* state, SavedRun* saved,
         Collector* collector)
    : bound_(std::move(bound)),
      state_(state),
      collector_(collector),
      is_resumed_(saved != nullptr && saved->progress),
      stream_(start_stream(saved)),
      files_(open_or_abandon(files, saved)) {}

Run::~Run() {
  failures_.attempt([this] { engine_.abandon(); });
}

StreamSinks Run::sinks() {
  StreamSinks sinks{.results = {}, .time_style = bound_.input.time_style()};
  sinks.results.row = [this](const OutputRow& row) {
    stop_limit_.before_row(files_.rows.rows(), engine_);
    files_.rows.write(row);
  };
  sinks.results.unseen_rows = [this] { stop_limit_.spend(engine_); };
  sinks.results.held = [this](const OutputRow& row) { held_->write(row); };
  if (bound_.rules.lists_late_rows) sinks.reject = [this](const Reject& row) { files_.rejects.add(row); };
  // A row that is bad for this query only is offered too, so a capture keeps it.
  sinks.offered = [this](const Batch& batch, std::size_t first, std::size_t count) {
    record(batch, first, count);
  };
  return sinks;
}

RowStream Run::start_stream(SavedRun* saved) {
  if (saved != nullptr) state_->check_options(bound_.input);
  try {
    return {*bound_.input.source, bound_, bound_.input.settings.engine, sinks(),
            is_resumed_ ? &*saved->progress : nullptr};
  } catch (const std::invalid_argument& error) {
    throw OptionError(error.what());
  }
}

/// An engine that has resumed would otherwise give its windows, as it is destroyed, to files that never
/// opened.
RunFiles& Run::open_or_abandon(std::optional<RunFiles>& files, SavedRun* saved) {
  try {
    return open(files, saved);
  } catch (...) {
    engine_.abandon();
    throw;
  }
}

RunFiles& Run::open(std::optional<RunFiles>& files, SavedRun* saved) {
  const Arguments& arguments = bound_.input.arguments;
  if (files) {
    if (const auto path = arguments.find("record")) start_capture(std::make_unique<OutputFile>(*path));
    return *files;
  }
  if (saved != nullptr) state_->check_results(bound_.input, bound_.query);
  Loader saved_capture = is_resumed_ ? load_progress(*saved->progress) : Loader("");
  Outputs outputs(arguments, "record");
  std::shared_ptr<Outbox> outbox;
  if (writes_to_topic(arguments)) {
    outbox = state_ != nullptr ? state_->open_outbox(bound_.input, saved) : open_outbox(bound_.input, "");
    can_start_again_ = false;
  }
  if (state_ != nullptr) state_->outputs().attach(arguments, outputs);
  // The capture is first, since it alone is written at once, and that can still fail.
  if (auto file = outputs.take("record")) {
    const bool goes_on = is_resumed_ && file->sent() > 0;
    start_capture(std::move(file), goes_on ? &saved_capture : nullptr);
  }
  files.emplace(outputs, bound_, outbox, collector_);
  outputs.keep();
  can_start_again_ &= !bound_.input.settings.has_arrow_output() || files->rows.can_take_back();
  if (saved == nullptr) return *files;
  Loader rows = saved->written.record();
  files->rows.load(rows, bound_, state_->outputs().goes_on("output"));
  if (Loader rejects = saved->written.record(); state_->outputs().goes_on("rejects"))
    files->rejects.load(rejects);
  return *files;
}

void Run::start_capture(std::unique_ptr<OutputFile> file, Loader* saved) {
  can_start_again_ = can_start_again_ && file->can_rewind();
  capture_.emplace(std::move(file), bound_.input, bound_.layout, saved);
}

template <class Step>
void Run::attempt(Step step) {
  failures_.attempt([&] {
    try {
      step();
    } catch (const Diverged& gone_out) {
      throw InputError(files_.misfit + ", which would change the " + gone_out.what() +
                       " that had gone out already\n  run again with " +
                       bound_.input.mending_schema(bound_.layout, files_.first_columns) +
                       (state_ != nullptr ? " and a new --state" : ""));
    }
  });
}

std::optional<Misfit> Run::feed() {
  std::optional<Misfit> misfit;
  attempt([&] {
    if (!is_resumed_) {
      files_.rows.begin(bound_);
      files_.rejects.start_again();
    }
    try {
      misfit = read_input();
    } catch (const Satisfied&) {  // The run ends as if its input had.
    } catch (const RefusedRow&) {
      was_row_refused_ = true;
      throw;
    }
  });
  has_input_ended_ |= engine_.is_satisfied();
  return misfit;
}

void Run::fail_to_start_again() {
  failures_.add(files_.misfit + ", and the run cannot start again with that", kExitFailed);
  failures_.add_current();
}

std::optional<Misfit> Run::read_input() {
  if (engine_.is_satisfied()) return std::nullopt;
  if (const std::optional<Column> column = misguessed_column(); column && can_start_again()) {
    give_up_for("with its first values", *column);
    return Misfit{};
  }
  has_unsaved_ = state_ != nullptr && state_->put_inputs_on_record();
  Source& source = *bound_.input.source;
  Reading reading(bound_.input, [this] { catch_up(); });
  for (;;) {
    if (state_ != nullptr) checkpoint_if_due();
    const Batch batch = reading.next();
    has_unsaved_ = true;
    switch (batch.step) {
      case Step::rows:
        if (push(batch) == Push::closed) return std::nullopt;
        break;
      case Step::clock: advance_to(batch.clock); break;
      case Step::bad_row:
        has_read_ = true;
        if (const std::optional<Column> wider = source.fault().wider; wider && can_start_again()) {
          give_up_for(place_of(source.origin(0)), *wider);
          return Misfit{wider};
        }
        if (capture_) {
          record_clock();
          capture_->add_bad_row();
        }
        stream_.reject();
        break;
      case Step::end: reach_end(); return std::nullopt;
      case Step::idle:
      case Step::interrupted: return std::nullopt;
    }
  }
}

Push Run::push(const Batch& batch) {
  has_read_ = true;
  order_.watch(batch);
  const std::uint64_t pushed = stream_.pushed();
  try {
    return stream_.push(batch);
  } catch (const RefusedRow&) {
    unread_ = batch.count - (stream_.pushed() - pushed) - 1;
    throw;
  }
}

bool Run::can_start_again() const {
  return can_start_again_ && (state_ == nullptr || state_->can_start_again());
}

void Run::give_up_for(const std::string& place, const Column& column) {
  engine_.abandon();  // So the rows so far are the same for any number of workers.
  capture_.reset();
  files_.misfit = place + ": " + column.name + " turns out to be a " + name_of(column.type);
  console::note(files_.misfit + ", so the run starts again; --schema saves that time");
}

std::optional<Column> Run::misguessed_column() const {
  for (const InputPart& part : bound_.input.parts) {
    if (part.source->info().misguessed) return part.source->info().misguessed;
  }
  return std::nullopt;
}

void Run::reach_end() {
  has_input_ended_ = true;
  if (!bound_.until || (bound_.until == until_reached_ && !has_read_)) return;
  advance_to(*bound_.until);
  until_reached_ = bound_.until;
}

void Run::advance_to(Time time) {
  const std::uint64_t rows_before = files_.rows.rows();
  stream_.advance_to(time);
  if (!capture_) return;
  // A move that gave no rows is covered by the next, so a quiet stream does not fill the capture with ticks.
  stream_.drain();
  unrecorded_clock_ = std::max(time, unrecorded_clock_.value_or(kDawn));
  if (files_.rows.rows() != rows_before) record_clock();
}

void Run::catch_up() {
  stream_.drain();
  files_.rows.flush();
  files_.rejects.flush();
  if (capture_) capture_->check();
  bound_.input.warn_of_late_key();
  bound_.input.warn_of_repeated_time();
  if (late_rows_told_ == 0) tell_of_late_rows();  // A live run may never end.
  if (!bound_.input.source->info().can_reopen) order_.warn();
  if (engine_.is_satisfied()) throw Satisfied{};
  if (!engine_.is_open()) engine_.abandon();  // Which throws the cause.
  if (state_ != nullptr) checkpoint_if_due();
}

void Run::record(const Batch& batch, std::size_t first, std::size_t count) {
  if (!capture_) return;
  // A signal can cut a batch short, and the rest of it is then no part of the run.
  if (stop_limit_.is_reached()) count = engine_.report().accepted - stream_.pushed();
  record_clock();
  capture_->add(batch, first, count);
}

void Run::record_clock() {
  if (const auto time = std::exchange(unrecorded_clock_, std::nullopt)) capture_->advance_to(*time);
}

int Run::finish() {
  const bool ended_early = failures_.any() || caught_signal() != 0;
  // The checkpoint is from before the stop, so that more input goes on as if there had been none.
  bool has_checkpoint = false;
  if (is_worth_saving()) {
    attempt([&] {
      collect_checkpoint();
      has_checkpoint = true;
    });
  }
  std::optional<Incomplete> mode = stop_to_repeat();
  if (mode) {
    files_.rows.repeat_stop();
  } else if (!bound_.input.settings.saves_on_stop) {
    mode = bound_.input.stop_mode();
  }
  // The rows of a stop cannot be those that went out before it.
  if (ended_early && files_.rows.is_retracing()) mode.reset();
  if (files_.held) attempt([&] { write_held(); });
  const std::size_t earlier_failures = failures_.messages().size();
  stop(mode, ended_early);
  const bool has_stop_failed = failures_.messages().size() > earlier_failures;
  failures_.attempt([&] { files_.rows.close(); });
  failures_.attempt([&] { files_.rejects.close(); });
  if (capture_) {
    failures_.attempt([&] {
      record_clock();
      capture_->finish(mode.value_or(Incomplete::discard));
    });
  }
  if (has_checkpoint) failures_.attempt([&] { write_last_checkpoint(mode, has_stop_failed); });
  failures_.attempt([&] { summarize(); });
  return failures_.report();
}

/// With no mode, it gives no rows but those that are due.
void Run::stop(std::optional<Incomplete> mode, bool ended_early) {
  if (!mode && bound_.input.settings.saves_on_stop) attempt([&] { stream_.keep_report(); });
  attempt([&] {
    mode ? void(engine_.stop(*mode)) : engine_.abandon();
    if (ended_early) return;
    files_.rows.check_complete();
    files_.rejects.check_complete();
  });
}

void Run::write_held() {
  held_ = make_row_writer(*files_.held, bound_.query.held, {OutputFormat::jsonl, bound_.input.time_style()});
  engine_.snapshot();
  files_.held->close();
}

void Run::tell_of_late_rows() {
  const LateRows& late = stream_.late_rows();
  if (std::exchange(late_rows_told_, late.count()) != late.count()) warn_of(late);
}

void Run::summarize() {
  Summary summary{.report = stream_.report(),
                  .skipped = stream_.bad_rows().count(),
                  .rows_written = files_.rows.rows_written(),
                  .window_name = bound_.query.window_name,
                  .destination = files_.rows.name()};
  summary.end_with(failures_);
  if (collector_ != nullptr) collector_->end(summary, failures_.cause());
  if (!failures_.reader_left()) {
    bound_.input.show_notes();
    bound_.input.show_omissions();
    files_.rows.show_blank_rows();
    if (state_ != nullptr) state_->inputs().show_notes();
    if (console::is_terminal()) {
      show_stages(summary);
      if (stream_.has_kept_report() && !failures_.any())
        console::note("unfinished windows are saved for the next run; --on-stop emit gives their rows");
    } else if (summary.report.discarded > 0) {
      console::note("discarded " + counted(summary.report.discarded, "event") +
                    " whose rows were not released");
    }
  }
  files_.rejects.warn(stream_.bad_rows(), state_ != nullptr);
  tell_of_late_rows();
  order_.warn();
  if (files_.stats) {
    files_.stats->write(stats_of(summary));
    files_.stats->close();
  }
}

}  // namespace weir::cli
