#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "failure.hpp"
#include "input/reading.hpp"
#include "input/recorder.hpp"
#include "input/rejects.hpp"
#include "outputs.hpp"
#include "paths.hpp"
#include "signals.hpp"

namespace weir::cli {
namespace {

constexpr OptionSpec kCaptureOptions[] = {
    {"output", "FILE", "the capture to write, or - for standard output"},
    {"lateness", "5s", "kept as the default of every replay"},
    {"on-stop", "emit|discard", "likewise"},
    {"id", "COL", "likewise", true},
};

constexpr std::string_view kRecordFooter =
    R"help(A capture gives any query the answers of its source, and replays faster than text.

Examples:
  weir record monday.csv.gz --time ts --output monday.weir
  weir record --input trades=t.csv --input quotes=q.csv --time ts --output tuesday.weir
  weir run bars.sql monday.weir)help";

/// Text is recorded as it is spelled, so a column is converted only to report a value that breaks --schema.
InputLayout layout_for(const Input& input) {
  const SourceInfo& info = input.source->info();
  InputLayout layout{1, std::vector<Slot>(info.columns.size(), kNoSlot)};
  auto slot = layout.columns.begin();
  for (const InputPart& part : input.parts) {
    const SourceInfo& own = part.source->info();
    for (std::size_t i = 0; i < own.columns.size(); ++i, ++slot) {
      const auto declares_it = [&](const Column& declared) {
        return find_column(own.columns, declared.name) == i;
      };
      if (!own.spelling || std::ranges::any_of(part.settings.source.schema, declares_it))
        *slot = add_slot(layout.width);
    }
  }
  if (info.has_clock) layout.time = add_slot(layout.width);
  return layout;
}

void copy_events(const Input& input, Recorder& capture, Rejects& rejects, BadRows& bad,
                 std::uint64_t& events) {
  Reading reading(input, [&] {
    capture.check();
    rejects.flush();
  });
  for (;;) {
    const Batch batch = reading.next();
    if (batch.step == Step::rows) {
      capture.add(batch, 0, batch.count);
      events += batch.count;
    } else if (batch.step == Step::clock) {
      capture.advance_to(batch.clock);
    } else if (batch.step == Step::bad_row) {
      bad.add(0, input.source->fault());
      capture.add_bad_row();
    } else {
      return;
    }
  }
}

int record(const Arguments& arguments) {
  const auto path = arguments.find("output");
  if (!path) throw OptionError("record needs --output FILE, such as --output day.weir");
  refuse_overwrites(arguments, "output");
  catch_stop_signals();

  const Input input = open_input(arguments, {.records = true});
  if (input.settings.id) static_cast<void>(require_column(input.source->info(), *input.settings.id, "--id"));
  const InputLayout layout = layout_for(input);
  input.source->bind(layout);
  input.show_notes();

  Outputs outputs(arguments, "output");
  Recorder capture(outputs.take("output"), input, layout);
  Rejects rejects(outputs.take("rejects"));
  outputs.keep();
  const RejectSink list = [&](const Reject& reject) { rejects.add(reject); };
  BadRows bad(*input.source, input.settings.skip_bad_rows, rejects.keeps_rows() ? list : nullptr);
  std::uint64_t events = 0;
  Failures failures;
  failures.attempt([&] { copy_events(input, capture, rejects, bad, events); });
  // After a failure the capture gets no stop, so that nobody takes it for the whole input.
  if (!failures.any()) failures.attempt([&] { capture.finish(input.stop_mode()); });
  failures.attempt([&] { rejects.close(); });

  input.show_notes();
  input.show_omissions();
  rejects.warn(bad);
  if (!failures.any() && (console::is_terminal() || caught_signal() != 0))
    console::note("recorded " + counted(events, "event") + " in " + *path);
  return failures.report();
}

}  // namespace

Command record_command() {
  return {"record",
          "turn files or a live stream into a capture",
          QueryUse::none,
          {{"Capture", kCaptureOptions},
           kInputOptions,
           kTimeOptions,
           kNamedInputOptions,
           kBadRowOptions,
           kKafkaInputOptions},
          kRecordFooter,
          record};
}

}  // namespace weir::cli
