#include "io/source/text_input.hpp"

#include <algorithm>
#include <optional>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/file_stream.hpp"
#include "io/bytes/followed_log.hpp"
#include "io/bytes/limits.hpp"
#include "io/csv/csv_format.hpp"
#include "io/csv/csv_syntax.hpp"
#include "io/infer/pipe_sampling.hpp"
#include "io/source/chunk_reader.hpp"
#include "io/source/keyed_input.hpp"
#include "io/source/message_stream.hpp"

namespace weir::detail {

TextInput::TextInput(StoredInput stored, Content content, const SourceOptions& options, SourceInfo& info)
    : stored_(std::move(stored)),
      kind_(content.format),
      bytes_(std::move(content.bytes)),
      skipped_(options.skipped),
      stored_bytes_(bytes_->progress().total),
      is_later_part_(stored_.has_opening() || stored_.messages) {
  const std::string_view opening = trimmed(bytes_->seen());
  if (!options.format && !options.pattern && !stored_.messages &&
      opening.substr(0, opening.find_first_of("\r\n")).find('\0') != std::string_view::npos)
    throw InputError(name() + " holds binary data, in no format that weir reads");
  std::vector<std::string>& traits = content.traits;
  is_compressed_ = std::ranges::any_of(
      traits, [](const std::string& trait) { return trait == "gzip" || trait == "zstd" || trait == "zip"; });
  if (std::optional<KeyedInput> keyed = find_keyed_format(stored_, *bytes_, kind_, options)) {
    kind_ = keyed->kind;
    if (!keyed->trait.empty()) traits.push_back(keyed->trait);
    format_ = std::move(keyed->format);
    heading_ = bytes_->seen().substr(0, keyed->data_offset);
  } else {
    CsvDialect dialect = find_dialect(options);
    traits.insert(traits.end(), dialect.traits.begin(), dialect.traits.end());
    info.notes.insert(info.notes.end(), dialect.notes.begin(), dialect.notes.end());
    heading_ = bytes_->seen().substr(0, dialect.data_offset);
    delimiter_ = dialect.delimiter;
    doubtful_until_ = dialect.doubtful_until;
    header_advice_ = dialect.header_advice;
    if (!dialect.names.empty()) info.heading = {dialect.names, dialect.delimiter};
    format_ = make_csv_format(std::move(dialect));
  }
  first_line_ += skipped_.top + std::ranges::count(heading_, '\n');
  bytes_->skip(heading_.size());

  if (!info.dialect.empty()) return;
  info.format = kind_;
  for (const std::string& trait : traits) info.dialect += (info.dialect.empty() ? "" : ", ") + trait;
}

/// Any text can be taken for a table, so where it looks like none, say what would read it.
CsvDialect TextInput::find_dialect(const SourceOptions& options) {
  const std::optional<std::string> on_text = advice_on_free_text(name(), bytes_->seen(), options);
  const std::optional<std::string> on_json = advice_on_text_above_json(name(), bytes_->seen(), options);
  const std::optional<std::string>& advice = on_json ? on_json : on_text;
  CsvDialect dialect;
  try {
    dialect = detect_csv_dialect(*bytes_, name(), options);
  } catch (const OptionError& error) {
    if (!advice) throw;
    throw OptionError(error.what() + ("\n  " + *advice));
  }
  if (!advice) return dialect;
  const std::vector<std::string_view> wanted = wanted_names(options);
  if (!wanted.empty() && std::ranges::find_first_of(wanted, dialect.names, same_but_for_case) == wanted.end())
    throw OptionError("there is no column " + cite(wanted.front()) + ": " + *advice);
  // Under a real header, JSON is more likely a line of a quoted cell.
  const bool has_header =
      dialect.names.size() > 1 && !dialect.header.empty() && !dialect.header.starts_with('[');
  if (on_text || !has_header) dialect.notes.push_back(*advice);
  return dialect;
}

Survey TextInput::take_survey(const SourceOptions& options, std::size_t sample_bytes) {
  Survey survey = format_->make_survey(options);
  const bool scan_whole = !options.earlier.is_known() &&
                          (options.scan_whole || (options.every_column && has_open_columns(kind_)));
  if (is_live()) bytes_->mark();
  try {
    sample(survey, scan_whole ? std::nullopt : std::optional(sample_bytes), options);
  } catch (const InputError&) {
    // The rows before the damage are still to be delivered, and reading them meets it again.
    if (survey.records() == 0) throw;
  }
  if (is_live() && !is_later_part_) {
    bytes_->rewind();
    if (stored_.log && bookmark() != nullptr) keep_opening();
  } else {
    bytes_.reset();
  }
  if (scan_whole) survey.require_every_key(name());
  return survey;
}

void TextInput::sample(Survey& survey, std::optional<std::size_t> enough, const SourceOptions& options) {
  ChunkReader reader(*bytes_, format_->make_cutter(), name());
  if (may_leave_last_line()) reader.leave_unfinished();
  Chunk chunk;
  PipeSampling pipe;
  for (std::size_t sampled = 0;; sampled += chunk.size) {
    std::optional<Deadline> deadline = kForever;
    if (is_live()) {
      deadline = pipe.patience(survey, sampled);
    } else if (enough && sampled >= *enough) {
      if (survey.records() > 0 && (!survey.lacks_any() || options.earlier.is_known())) deadline.reset();
      survey.narrow();
    }
    const Flow flow = deadline ? reader.next(chunk, *deadline) : Flow::idle;
    if (flow == Flow::end && !stored_.messages) survey.complete();
    if (flow != Flow::data) return;
    format_->sample(chunk, survey);
    interrupted_ = !is_live() && is_interrupted(options.interrupt_fd);
    if (interrupted_) return;
  }
}

Flow TextInput::find_rows(Anchor& start, Deadline deadline) {
  const Anchor saved = bookmark() != nullptr ? bookmark()->anchor : Anchor{};
  if (stored_.messages) {
    bytes_ = std::make_unique<Lookahead>(std::make_unique<BorrowedStream>(*stored_.messages));
    start = {0, saved.line};
    return Flow::data;
  }
  if (!bytes_) reopen();
  if (is_later_part_ && saved.offset == 0) return find_top_of_part(start, deadline);
  start = saved.offset < bytes_->offset() || saved.line == 0 ? Anchor{bytes_->offset(), first_line_} : saved;
  if (!bytes_->pass_over(start.offset - bytes_->offset())) fail_as_changed();
  return Flow::data;
}

void TextInput::reopen() {
  if (is_later_part_) {
    bytes_ = std::make_unique<Lookahead>(stored_.log ? stored_.log->open() : stored_.open());
    lines_to_skip_ = skipped_.top;
    return;
  }
  bytes_ = open_content(stored_.open(), name(), kind_, skipped_).bytes;
  if (!bytes_->look_at(heading_.size())) {
    bytes_->throw_damage();
    fail_as_changed();
  }
  bytes_->skip(heading_.size());
}

Flow TextInput::find_top_of_part(Anchor& start, Deadline deadline) {
  Flow flow = skip_lines(*bytes_, lines_to_skip_, deadline);
  if (flow == Flow::data && bytes_->seen().empty()) flow = bytes_->look_further(deadline);
  if (flow == Flow::idle || flow == Flow::interrupted) return flow;
  if (bytes_->seen().starts_with(kUtf8Mark)) bytes_->skip(kUtf8Mark.size());
  const std::string_view heading = bytes_->seen().starts_with(heading_) ? heading_ : respelled_header();
  const auto lines = static_cast<std::uint64_t>(std::ranges::count(heading, '\n'));
  bytes_->skip(heading.size());
  start = {bytes_->offset(), 1 + skipped_.top + lines};
  return Flow::data;
}

/// The part's first line, if that is the header with other quotes, spaces or line ends. Throws if it is
/// another.
std::string_view TextInput::respelled_header() const {
  const std::string_view above = std::string_view(heading_).substr(0, heading_.find_last_not_of("\r\n") + 1);
  const std::string_view header = above.substr(above.rfind('\n') + 1);
  const std::string_view whole_line = bytes_->seen().substr(0, bytes_->seen().find('\n') + 1);
  const std::string_view line = whole_line.substr(0, whole_line.find_first_of("\r\n"));
  const std::vector<std::string> names = cells_of_line(header, delimiter_);
  const std::vector<std::string> fields = cells_of_line(line, delimiter_);
  if (std::ranges::equal(names, fields, same_but_for_case)) return whole_line;
  const auto is_there = [&](std::string_view name) {
    return !name.empty() && std::ranges::any_of(fields, [&](std::string_view field) {
      return same_but_for_case(name, field);
    });
  };
  // One may be a value that happens to be a name.
  const auto known = static_cast<std::size_t>(std::ranges::count_if(names, is_there));
  if (known < std::min<std::size_t>(2, names.size()) || known * 2 < names.size()) return {};
  throw InputError(name() +
                   " was rotated, and the new part has another header; a followed log must keep its columns" +
                   "\n  then: " + cite(header) + "\n  now:  " + cite(line));
}

bool TextInput::move_on() {
  bytes_.reset();
  if (!stored_.log) return false;
  stored_.log->move_on();
  is_later_part_ = true;
  if (Bookmark* mark = bookmark()) {
    mark->anchor = {};
    mark->steps_given = mark->stored_bytes = 0;
    mark->lacks_line_end = false;
  }
  return true;
}

/// Enough lines to show the same dialect again.
void TextInput::keep_opening() {
  constexpr std::size_t kRowBytes = std::size_t{64} << 10U;
  const std::string_view rows = bytes_->seen();
  const std::size_t end = rows.find('\n', kRowBytes);
  bookmark()->opening = heading_ + std::string(rows.substr(0, end == rows.npos ? end : end + 1));
}

void TextInput::fail_as_changed() const { throw InputError(name() + " changed while it was being read"); }

}  // namespace weir::detail
