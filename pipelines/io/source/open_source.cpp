#include "io/table/source.hpp"

#include <algorithm>
#include <mutex>

#include "io/bytes/ascii.hpp"
#include "io/bytes/limits.hpp"
#include "io/bytes/pipe_set.hpp"
#include "io/bytes/zip.hpp"
#include "io/infer/survey.hpp"
#include "io/source/combined_source.hpp"
#include "io/source/element_source.hpp"
#include "io/source/keyed_input.hpp"
#include "io/source/message_stream.hpp"
#include "io/source/stored_input.hpp"
#include "io/source/text_source.hpp"

namespace weir::detail {
namespace {

/// Gives their bookmarks a first line and a sample, unless an earlier run did.
void start_partitions(std::span<const StoredInput> inputs, const SourceOptions& options) {
  std::vector<MessageStream*> partitions;
  for (const StoredInput& input : inputs) {
    if (!input.messages) continue;
    if (options.format.value_or(InputFormat::jsonl) != InputFormat::jsonl)
      throw OptionError("--input-format: the messages of " + input.name + " are JSON");
    std::uint64_t& line = input.bookmark->anchor.line;
    line = input.messages->start(line == 0 ? std::nullopt : std::optional(line));
    partitions.push_back(input.messages.get());
  }
  if (partitions.empty() || options.earlier.is_known()) return;
  find_samples(partitions, options);
  for (const StoredInput& input : inputs) {
    if (input.messages) input.bookmark->opening = input.messages->sample().value_or("");
  }
}

Content content_of(const StoredInput& stored, std::optional<InputFormat> format, SkippedLines skipped) {
  if (stored.read_memory) return {nullptr, InputFormat::arrow, {}};
  if (!stored.messages && !stored.has_opening())
    return open_content(stored.open(), stored.name, format, skipped);
  auto opening = std::make_unique<TextInMemory>(stored.bookmark->opening);
  if (!stored.messages) return open_content(std::move(opening), stored.name, format);
  Content content;
  content.bytes = std::make_unique<Lookahead>(std::move(opening));
  content.format = InputFormat::jsonl;
  return content;
}

/// Takes the inputs one at a time, and then makes one source of them.
class SourceBuilder {
 public:
  SourceBuilder(const SourceOptions& options, std::size_t inputs) : options_(options), inputs_(inputs) {
    [[maybe_unused]] const TimeParser checks_zone_and_format(options.time);
    info_.heading = options.earlier.heading;
  }

  void add(const StoredInput& stored) {
    Content content = content_of(stored, options_.format, options_.skipped);
    if (!stored.live && std::ranges::count(content.traits, "zip") > 0)
      require_one_zipped_file(stored.open(), stored.name);
    const bool is_capture = content.format == InputFormat::capture;
    bookmarks_.push_back(stored.bookmark);
    if (is_binary(content.format) ? binaries_.size() + 1 < bookmarks_.size() : !binaries_.empty()) {
      throw InputError(stored.name + " is " + std::string(name_of(content.format)) +
                       ", and cannot be read as one input with the files before it");
    }
    if (is_binary(content.format)) {
      if (!options_.open_binary)
        throw InputError(stored.name + " is " + std::string(name_of(content.format)) +
                         ", which cannot be read here");
      binaries_.push_back({stored, std::move(content)});
      return;
    }
    if (is_capture ? !texts_.empty() : !captures_.empty()) {
      throw InputError(stored.name + ": captures and text cannot be read together; record the text first");
    }
    if (is_capture) {
      if (!options_.open_capture) throw InputError(stored.name + " is a capture, which cannot be read here");
      captures_.push_back({stored, std::move(content.bytes)});
      return;
    }
    info_.live = info_.live || stored.live;
    texts_.emplace_back(stored, std::move(content), options_, info_);
    surveys_.push_back({stored.name, texts_.back().take_survey(options_, sample_bytes())});
    info_.interrupted = info_.interrupted || texts_.back().was_interrupted();
  }

  std::unique_ptr<Source> build() {
    std::vector<std::unique_ptr<Source>> sources =
        !captures_.empty()   ? options_.open_capture(std::move(captures_), options_)
        : !binaries_.empty() ? options_.open_binary(std::move(binaries_), options_)
                             : text_sources();
    for (std::size_t i = 0; i < sources.size(); ++i)
      sources[i] = with_bookmark(std::move(sources[i]), bookmarks_[i]);
    return combine_sources(std::move(sources), options_.merge);
  }

 private:
  static constexpr std::size_t kMostParsedAhead = 4;

  /// After the first, many files share one allowance, so that a run on them starts soon.
  [[nodiscard]] std::size_t sample_bytes() const noexcept {
    constexpr std::size_t kAllowance = 16 * kSampleBytes;
    constexpr std::size_t kLeast = std::size_t{8} << 10U;
    return surveys_.empty() ? kSampleBytes : std::clamp(kAllowance / inputs_, kLeast, kSampleBytes);
  }

  std::vector<std::unique_ptr<Source>> text_sources() {
    info_.can_reopen = !info_.live;
    SourceOptions options = options_;
    for (std::size_t i = 0; i < texts_.size(); ++i)
      add_types_of_format(texts_[i].kind(), surveys_[i].survey, options);
    const auto table = std::make_shared<InputTable>(info_, surveys_, options);
    // Inputs that are merged are all open at once, and each would have threads of its own.
    const bool are_many = table->info().has_clock && texts_.size() > kMostParsedAhead;
    const unsigned threads = options_.parse_threads.value_or(are_many ? 0 : ParsePool::spare_threads());
    std::vector<std::unique_ptr<Source>> sources(texts_.size());
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      sources[i] =
          with_elements(std::make_unique<TextSource>(std::move(texts_[i]), table, i, threads), table, i);
    }
    return sources;
  }

  const SourceOptions& options_;
  std::size_t inputs_;
  SourceInfo info_;
  std::vector<TextInput> texts_;
  std::vector<SurveyedInput> surveys_;
  std::vector<OpenedCapture> captures_;
  std::vector<OpenedBinary> binaries_;
  std::vector<std::shared_ptr<Bookmark>> bookmarks_;
};

}  // namespace

bool SourceOptions::uses(std::string_view column) const {
  const auto is_it = [column](std::string_view name) { return same_but_for_case(name, column); };
  return every_column || std::ranges::any_of(wanted_names(*this), is_it);
}

std::unique_ptr<Source> open_stored(std::span<const StoredInput> inputs, const SourceOptions& options) {
  if (inputs.empty()) throw OptionError("there is no input");
  SourceBuilder builder(options, inputs.size());
  start_partitions(inputs, options);
  for (const StoredInput& input : inputs) builder.add(input);
  return builder.build();
}

StoredFiles find_files(std::span<const std::string> paths, int interrupt_fd) {
  if (std::ranges::count(paths, "-") > 1) throw OptionError("standard input is named twice");
  struct SizeSeen {
    std::mutex mutex;
    std::uint64_t bytes = 0;
  };
  StoredFiles files;
  for (const std::string& path : paths) {
    // The inputs of one capture each open it again, on threads of their own.
    const auto open = [path, interrupt_fd, seen = std::make_shared<SizeSeen>()] {
      const std::lock_guard lock(seen->mutex);
      auto file = std::make_unique<FileStream>(path, interrupt_fd, seen->bytes);
      seen->bytes = std::max(seen->bytes, file->progress().total);
      return file;
    };
    files.inputs.push_back({FileStream::name_of(path), open, !FileStream::is_regular(path)});
    if (!files.inputs.back().live && path != "-") files.inputs.back().path = path;
  }
  if (std::ranges::count(files.inputs, true, &StoredInput::live) < 2) return files;
  files.pipes = std::make_shared<PipeSet>(interrupt_fd);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (files.inputs[i].live) files.inputs[i].give(files.pipes->open(paths[i]));
  }
  return files;
}

std::unique_ptr<Source> open_source(std::span<const std::string> paths, const SourceOptions& options) {
  const std::string standard_input = "-";
  if (paths.empty()) paths = {&standard_input, 1};
  const StoredFiles files = find_files(paths, options.interrupt_fd);
  SourceOptions with_pipes = options;
  with_pipes.merge.pipes = files.pipes;
  return open_stored(files.inputs, with_pipes);
}

}  // namespace weir::detail
