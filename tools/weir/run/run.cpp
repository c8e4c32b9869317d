#include "run/run.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "command.hpp"
#include "console.hpp"
#include "input/reading.hpp"
#include "run/summary.hpp"
#include "signals.hpp"

namespace weir::cli {
namespace {

/// LIMIT got its last row while the input was being waited for.
struct Satisfied {};

RowStream start_stream(const BoundQuery& bound, StreamSinks sinks) {
  try {
    return {*bound.input.source, bound, bound.input.settings.engine, std::move(sinks)};
  } catch (const std::invalid_argument& error) {
    throw OptionError(error.what());
  }
}

std::unique_ptr<OutputFile> rows_file(Outputs& outputs) {
  auto file = outputs.take("output");
  return file ? std::move(file) : standard_output();
}

}  // namespace

RunFiles::RunFiles(Outputs& outputs, const BoundQuery& bound)
    : rows(rows_file(outputs)),
      rejects(outputs.take("rejects")),
      held(outputs.take("held")),
      stats(outputs.take("stats")),
      first_columns(bound.input.qualified_columns()) {}

Run::Run(BoundQuery bound, std::optional<RunFiles>& files)
    : bound_(std::move(bound)), stream_(start_stream(bound_, sinks())), files_(open(files)) {}

Run::~Run() {
  failures_.attempt([this] { engine_.abandon(); });
}

StreamSinks Run::sinks() {
  StreamSinks sinks{.results = {}, .time_style = bound_.input.time_style()};
  sinks.results.row = [this](const OutputRow& row) {
    if (files_.rows.rows() % StopLimit::kRowsAtOnce == 0) stop_limit_.spend(engine_);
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

RunFiles& Run::open(std::optional<RunFiles>& files) {
  const Arguments& arguments = bound_.input.arguments;
  if (files) {
    if (const auto path = arguments.find("record")) start_capture(std::make_unique<OutputFile>(*path));
    return *files;
  }
  Outputs outputs(arguments, "record");
  // The capture is first, since it alone is written at once, and that can still fail.
  if (auto file = outputs.take("record")) start_capture(std::move(file));
  files.emplace(outputs, bound_);
  outputs.keep();
  return *files;
}

void Run::start_capture(std::unique_ptr<OutputFile> file) {
  can_start_again_ = can_start_again_ && file->can_rewind();
  capture_.emplace(std::move(file), bound_.input, bound_.layout);
}

template <class Step>
void Run::attempt(Step step) {
  failures_.attempt([&] {
    try {
      step();
    } catch (const Diverged& gone_out) {
      throw InputError(files_.misfit + ", which would change the " + gone_out.what() +
                       " that had gone out already\n  run again with " +
                       bound_.input.mending_schema(bound_.layout, files_.first_columns));
    }
  });
}

std::optional<Column> Run::feed() {
  std::optional<Column> wider;
  attempt([&] {
    files_.rows.begin(bound_);
    files_.rejects.start_again();
    try {
      wider = read_input();
    } catch (const Satisfied&) {  // The run ends as if its input had.
    }
  });
  return wider;
}

void Run::fail_to_start_again() {
  failures_.add(files_.misfit + ", and the run cannot start again with that", kExitFailed);
  failures_.add_current();
}

std::optional<Column> Run::read_input() {
  Source& source = *bound_.input.source;
  Reading reading(bound_.input, [this] { catch_up(); });
  for (;;) {
    const Batch batch = reading.next();
    switch (batch.step) {
      case Step::rows:
        if (stream_.push(batch) == Push::closed) return std::nullopt;
        break;
      case Step::clock: advance_to(batch.clock); break;
      case Step::bad_row:
        if (const Fault& fault = source.fault(); fault.wider && can_start_again_) {
          engine_.abandon();  // So the rows so far are the same for any number of workers.
          capture_.reset();
          files_.misfit = place_of(source.origin(0)) + ": " + fault.wider->name + " turns out to be a " +
                          name_of(fault.wider->type);
          console::note(files_.misfit + ", so the run starts again; --schema saves that time");
          return fault.wider;
        }
        if (capture_) {
          record_clock();
          capture_->add_bad_row();
        }
        stream_.reject();
        break;
      case Step::end:
        if (bound_.until) advance_to(*bound_.until);
        return std::nullopt;
      case Step::idle:
      case Step::interrupted: return std::nullopt;
    }
  }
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
  if (late_rows_told_ == 0) tell_of_late_rows();  // A live run may never end.
  if (engine_.is_satisfied()) throw Satisfied{};
  if (!engine_.is_open()) engine_.abandon();  // Which throws the cause.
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
  // The rows of a stop cannot be those that went out before it.
  const bool gives_none = ended_early && files_.rows.is_retracing();
  const Incomplete on_stop = gives_none ? Incomplete::discard : bound_.input.stop_mode();
  if (files_.held) attempt([&] { write_held(); });
  attempt([&] {
    gives_none ? engine_.abandon() : void(engine_.stop(on_stop));
    if (ended_early) return;
    files_.rows.check_complete();
    files_.rejects.check_complete();
  });
  failures_.attempt([&] { files_.rows.close(); });
  failures_.attempt([&] { files_.rejects.close(); });
  if (capture_) {
    failures_.attempt([&] {
      record_clock();
      capture_->finish(on_stop);
    });
  }
  failures_.attempt([&] { summarize(); });
  return failures_.report();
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
  const std::vector<std::string>& errors = failures_.messages();
  const Summary summary{.report = engine_.report(),
                        .skipped = stream_.bad_rows().count(),
                        .rows_written = files_.rows.rows_written(),
                        .window_name = bound_.query.window_name,
                        .destination = files_.rows.name(),
                        .error = errors.empty() ? std::nullopt : std::optional{errors.front()},
                        .signal = caught_signal()};
  if (!failures_.reader_left()) {
    bound_.input.show_notes();
    bound_.input.show_omissions();
    files_.rows.show_blank_rows();
    if (console::is_terminal()) {
      show_stages(summary);
    } else if (summary.report.discarded > 0) {
      console::note("discarded " + counted(summary.report.discarded, "event") +
                    " whose rows were not released");
    }
  }
  files_.rejects.warn(stream_.bad_rows());
  tell_of_late_rows();
  if (files_.stats) {
    write_stats(*files_.stats, summary);
    files_.stats->close();
  }
}

}  // namespace weir::cli
