#include "io/source/text_input.hpp"

#include <algorithm>
#include <optional>

#include "io/bytes/file_stream.hpp"
#include "io/bytes/limits.hpp"
#include "io/csv/csv_format.hpp"
#include "io/infer/pipe_sampling.hpp"
#include "io/json/json_format.hpp"
#include "io/source/chunk_reader.hpp"

namespace weir::detail {

TextInput::TextInput(StoredInput stored, Content content, const SourceOptions& options, SourceInfo& info)
    : stored_(std::move(stored)),
      kind_(content.format),
      bytes_(std::move(content.bytes)),
      stored_bytes_(bytes_->progress().total) {
  std::vector<std::string>& traits = content.traits;
  if (kind_ == InputFormat::csv) {
    CsvDialect dialect = detect_csv_dialect(*bytes_, name(), options);
    traits.insert(traits.end(), dialect.traits.begin(), dialect.traits.end());
    info.notes.insert(info.notes.end(), dialect.notes.begin(), dialect.notes.end());
    data_offset_ = dialect.data_offset;
    format_ = make_csv_format(std::move(dialect));
  } else {
    if (!options.columns.empty()) throw OptionError("--columns: " + name() + " is JSON, which names its own");
    const JsonFraming framing = detect_json_framing(bytes_->seen());
    traits.emplace_back(framing == JsonFraming::lines ? "one object a line" : "an array or a run of objects");
    format_ = make_json_format(framing);
  }
  first_line_ += std::ranges::count(bytes_->seen().substr(0, data_offset_), '\n');
  bytes_->skip(data_offset_);

  if (!info.dialect.empty()) return;
  info.format = kind_;
  for (const std::string& trait : traits) info.dialect += (info.dialect.empty() ? "" : ", ") + trait;
}

Survey TextInput::take_survey(const SourceOptions& options) {
  Survey survey = format_->make_survey(options);
  const bool scan_whole = options.scan_whole || (options.every_column && kind_ == InputFormat::jsonl);
  if (is_live()) bytes_->mark();
  try {
    sample(survey, scan_whole, options.interrupt_fd);
  } catch (const InputError&) {
    // The rows before the damage are still to be delivered, and reading them meets it again.
    if (survey.records() == 0) throw;
  }
  if (is_live()) {
    bytes_->rewind();
  } else {
    close();
  }
  if (scan_whole) survey.require_every_key(name());
  return survey;
}

void TextInput::sample(Survey& survey, bool scan_whole, int interrupt_fd) {
  ChunkReader reader(*bytes_, format_->make_cutter(), name());
  Chunk chunk;
  PipeSampling pipe;
  for (std::size_t sampled = 0;; sampled += chunk.size) {
    std::optional<Deadline> deadline = kForever;
    if (is_live()) {
      deadline = pipe.patience(survey, sampled);
    } else if (sampled >= kSampleBytes && !scan_whole) {
      if (survey.records() > 0 && !survey.lacks_any()) deadline.reset();
      survey.narrow();
    }
    const Flow flow = deadline ? reader.next(chunk, *deadline) : Flow::idle;
    if (flow == Flow::end) survey.complete();
    if (flow != Flow::data) return;
    format_->sample(chunk, survey);
    interrupted_ = !is_live() && is_interrupted(interrupt_fd);
    if (interrupted_) return;
  }
}

ByteStream& TextInput::rows() {
  if (!bytes_) {
    bytes_ = open_content(stored_.open(), name(), kind_).bytes;
    if (!bytes_->look_at(data_offset_)) {
      bytes_->throw_damage();
      throw InputError(name() + " changed while it was being read");
    }
    bytes_->skip(data_offset_);
  }
  return *bytes_;
}

}  // namespace weir::detail
