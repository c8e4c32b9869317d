#include "input/recorder.hpp"

#include <utility>

namespace weir::cli {
namespace {

CaptureOptions options_for(const Input& input) {
  CaptureOptions options;
  if (!input.is_live()) options.flush_after.reset();
  return options;
}

}  // namespace

Recorder::Recorder(std::unique_ptr<OutputFile> file, const Input& input, const InputLayout& layout)
    : input_(input),
      width_(layout.width),
      time_slot_(layout.time),
      writer_(std::move(file), input.capture_header(), layout, options_for(input)) {}

void Recorder::add(const Batch& batch, std::size_t first, std::size_t count) {
  const Source& source = *input_.source;
  if (!source.info().spelling) return writer_.append(batch.rows + first * width_, count);
  for (std::size_t i = first; i < first + count; ++i)
    writer_.append_spelled(source.spelled(i).value(), integer_of(batch.rows[i * width_ + time_slot_]));
}

void Recorder::add_bad_row() {
  const Source& source = *input_.source;
  // The limit on jumps has not judged a bad row's time.
  if (!source.info().spelling || input_.settings.max_jump) return;
  const std::optional<std::string_view> row = source.spelled(0);
  const std::optional<Time> time = source.info().has_clock ? source.fault().time : 0;
  if (row && time) writer_.append_spelled(*row, *time);
}

}  // namespace weir::cli
