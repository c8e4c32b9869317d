#include "run/run.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "console.hpp"
#include "input/feed.hpp"
#include "paths.hpp"
#include "run/summary.hpp"

namespace weir::cli {
namespace {

RowEngine start_engine(const Job& job, RowSinks sinks) {
  try {
    return {job.query, job.input.settings.engine, std::move(sinks)};
  } catch (const std::invalid_argument& error) {
    throw OptionError(error.what());
  }
}

}  // namespace

RunFiles::RunFiles(const Arguments& arguments)
    : rows(arguments),
      rejects(arguments),
      held(open_output(arguments, "held")),
      stats(open_output(arguments, "stats")) {}

Run::Run(Job job, std::optional<RunFiles>& files)
    : job_(std::move(job)),
      engine_(start_engine(job_, sinks())),
      files_(open(files)),
      late_(job_, files_.rejects) {
  if (const auto path = job_.input.arguments.find("record")) {
    capture_.emplace(open_capture_output(*path), job_.input.capture_header(), job_.layout,
                     job_.input.capture_options());
  }
}

Run::~Run() {
  failures_.attempt([this] { engine_.stop(Incomplete::discard); });
}

RowSinks Run::sinks() {
  RowSinks sinks;
  sinks.row = [this](const OutputRow& row) { files_.rows.write(row); };
  sinks.held = [this](const OutputRow& row) { held_->write(row); };
  if (job_.can_be_late) sinks.late = [this](const Word* row, Time clock) { late_.on_late(row, clock); };
  return sinks;
}

RunFiles& Run::open(std::optional<RunFiles>& files) {
  if (files) {
    files->rejects.start_again();
  } else {
    files.emplace(job_.input.arguments);
  }
  files->rows.begin(job_);
  return *files;
}

std::optional<Column> Run::feed() {
  std::optional<Column> wider;
  failures_.attempt([&] { wider = read_input(); });
  return wider;
}

std::optional<Column> Run::read_input() {
  Source& source = *job_.input.source;
  Feed feed(job_.input, [this] { catch_up(); });
  while (engine_open_) {
    const Batch batch = feed.next();
    switch (batch.step) {
      case Step::rows: push(batch); break;
      case Step::clock: advance_to(batch.clock); break;
      case Step::bad_row:
        if (const Fault& fault = source.fault(); fault.wider && source.info().can_reopen) {
          engine_.stop(Incomplete::discard);  // So the rows so far are the same for any number of workers.
          console::note(job_.input.place(source.origin(0)) + ": " + fault.wider->name +
                        " turns out to be a " + std::string(name_of(fault.wider->type)) +
                        ", so the run starts again; --schema saves that time");
          return fault.wider;
        }
        reject(0, source.fault());
        break;
      case Step::end:
        if (job_.until) advance_to(*job_.until);
        return std::nullopt;
      case Step::idle:
      case Step::interrupted: return std::nullopt;
    }
  }
  return std::nullopt;
}

void Run::push(const Batch& batch) {
  for (std::size_t first = 0; first < batch.count && engine_open_;) {
    Word* const rows = batch.rows + first * job_.layout.width;
    late_.watch(batch, first, batch.count);
    try {
      engine_open_ = engine_.push(rows, batch.count - first) == Push::accepted;
      record(rows, batch.count - first);
      first = batch.count;
    } catch (const BadRow& bad) {
      // The row is bad for this query only, so a capture keeps it.
      record(rows, bad.index() + 1);
      late_.take_back(batch, first, first + bad.index());
      reject(first + bad.index(), {"", bad.what(), {}});
      first += bad.index() + 1;
    }
  }
  if (late_.has_many_notes()) drain();
}

void Run::advance_to(Time time) {
  const std::uint64_t rows_before = files_.rows.rows();
  engine_.advance_to(time);
  late_.clock_moved(time);
  if (!capture_) return;
  // A move that gave no rows is covered by the next, so a quiet stream does not fill the capture with ticks.
  drain();
  unrecorded_clock_ = std::max(time, unrecorded_clock_.value_or(kDawn));
  if (files_.rows.rows() != rows_before) record_clock();
}

void Run::reject(std::size_t index, const Fault& fault) {
  if (files_.rejects.keeps_rows() && late_.has_notes()) drain();  // Keeps the file in the order of the input.
  files_.rejects.add_bad(job_.input, index, fault);
}

void Run::drain() {
  engine_.drain();
  late_.forget_notes();
}

void Run::catch_up() {
  drain();
  files_.rows.flush();
  files_.rejects.flush();
  if (capture_) capture_->check();
  if (late_.count() > 0 && !std::exchange(warned_of_late_, true)) late_.warn();  // A live run may never end.
  // Pushing nothing asks whether a worker has failed.
  if (engine_.push(nullptr, 0) == Push::closed) engine_.stop(Incomplete::discard);
}

void Run::record(const Word* rows, std::size_t count) {
  if (!capture_) return;
  record_clock();
  capture_->append(rows, count);
}

void Run::record_clock() {
  if (const auto time = std::exchange(unrecorded_clock_, std::nullopt)) capture_->advance_to(*time);
}

int Run::finish() {
  const Incomplete on_stop = job_.input.stop_mode();
  if (files_.held) failures_.attempt([&] { write_held(); });
  failures_.attempt([&] { engine_.stop(on_stop); });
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
  held_ = make_row_writer(*files_.held, job_.query.held, {OutputFormat::jsonl, job_.input.time_style()});
  engine_.snapshot();
  files_.held->close();
}

void Run::summarize() {
  const Summary summary{engine_.report(), files_.rejects.skipped(), job_.query.window_name,
                        files_.rows.name()};
  if (!failures_.reader_left()) {
    job_.input.show_notes();
    if (console::is_terminal()) {
      show_stages(summary);
    } else if (summary.report.discarded > 0) {
      console::note("discarded " + counted(summary.report.discarded, "event") +
                    " whose rows were not released");
    }
  }
  files_.rejects.warn();
  late_.warn();
  if (files_.stats) {
    write_stats(*files_.stats, summary);
    files_.stats->close();
  }
}

}  // namespace weir::cli
