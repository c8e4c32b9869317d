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
      writer_(std::move(file), input.capture_header(), layout, options_for(input)) {
  for (const InputPart& part : input.parts) is_spelled_.push_back(part.source->info().spelling.has_value());
}

void Recorder::add(const Batch& batch, std::size_t first, std::size_t count) {
  const Source& source = *input_.source;
  if (is_spelled_.size() == 1 && !is_spelled_.front())
    return writer_.append(batch.rows + first * width_, count);
  for (std::size_t i = first; i < first + count; ++i) {
    const std::size_t input = is_spelled_.size() == 1 ? 0 : source.input_of(i);
    const Word* const row = batch.rows + i * width_;
    if (is_spelled_[input]) {
      writer_.append_spelled(source.spelled(i).value(), integer_of(row[time_slot_]), input);
    } else {
      writer_.append(row, 1, input);
    }
  }
}

void Recorder::add_bad_row() {
  const Source& source = *input_.source;
  const std::size_t input = source.input_of(0);
  // The limit on jumps has not judged a bad row's time.
  if (!is_spelled_[input] || input_.settings.max_jump) return;
  const std::optional<std::string_view> row = source.spelled(0);
  const bool has_time = source.info().has_clock && !input_.parts[input].is_lookup;
  const std::optional<Time> time = has_time ? source.fault().time : 0;
  if (row && time) writer_.append_spelled(*row, *time, input);
}

}  // namespace weir::cli
