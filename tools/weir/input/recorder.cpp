#include "input/recorder.hpp"

#include <utility>

namespace weir::cli {
namespace {

CaptureOptions options_for(const Input& input, const OutputFile& file, Loader* saved) {
  CaptureOptions options{.saved = saved};
  // A checkpoint keeps the block that is not yet full.
  if (!input.is_live() || (input.settings.state && file.can_rewind())) options.flush_after.reset();
  return options;
}

CaptureWriter start_writer(std::unique_ptr<OutputFile> file, const Input& input, const InputLayout& layout,
                           Loader* saved) {
  const CaptureOptions options = options_for(input, *file, saved);
  return {std::move(file), input.capture_header(), layout, options};
}

}  // namespace

Recorder::Recorder(std::unique_ptr<OutputFile> file, const Input& input, const InputLayout& layout,
                   Loader* saved)
    : input_(input),
      width_(layout.width),
      time_slot_(layout.time),
      writer_(start_writer(std::move(file), input, layout, saved)) {
  if (saved != nullptr) saved->read(last_time_);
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
      add_spelled(i, integer_of(row[time_slot_]), input);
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
  const bool has_time = source.info().has_clock && !input_.parts[input].is_lookup;
  const std::optional<Time> time = has_time ? source.fault().time : 0;
  if (time) add_spelled(0, *time, input);
}

void Recorder::save(Saver& saver) {
  writer_.save(saver);
  saver.put(last_time_);
}

void Recorder::add_spelled(std::size_t index, Time time, std::size_t input) {
  // A record whose elements are the clock has no time if it has none of those.
  if (time != kDawn) last_time_ = time;
  if (const auto row = input_.source->spelled(index)) writer_.append_spelled(*row, last_time_, input);
}

}  // namespace weir::cli
