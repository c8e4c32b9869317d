#include "io/capture/capture_source.hpp"

#include <algorithm>
#include <utility>

#include "io/bytes/file_stream.hpp"
#include "io/capture/spelled_source.hpp"
#include "io/capture/spelled_survey.hpp"
#include "io/capture/typed_capture.hpp"
#include "io/source/content.hpp"
#include "io/source/element_source.hpp"
#include "io/source/keyed_input.hpp"
#include "io/source/stored_input.hpp"
#include "io/typed/typed_source.hpp"

namespace weir::detail {
namespace {

/// A capture that can be looked into, and then read from its start.
class Capture {
 public:
  explicit Capture(OpenedCapture opened)
      : stored_(std::move(opened.stored)), bytes_(std::move(opened.bytes)) {
    bytes_->mark();
    header_ = borrow().header();
    bytes_->rewind();
    if (!header_.inputs.empty())
      throw InputError(name() + " is a capture of several inputs, which cannot be read as one input");
  }

  [[nodiscard]] const std::string& name() const noexcept { return stored_.name; }
  [[nodiscard]] bool is_live() const noexcept { return stored_.live; }
  [[nodiscard]] const CaptureHeader& header() const noexcept { return header_; }

  Survey survey(const SourceOptions& options) {
    if (is_live()) bytes_->mark();
    CaptureReader reader = borrow();
    Survey survey = survey_spelled(reader, is_live(), options);
    if (is_live()) {
      bytes_->rewind();
    } else {
      bytes_ = open_content(stored_.open(), name(), InputFormat::capture).bytes;
    }
    return survey;
  }

  /// Last of all.
  CaptureReader reader(const SourceOptions& options) {
    return {std::move(bytes_), name(), !is_live() && options.parse_threads != 0U};
  }

 private:
  CaptureReader borrow() { return {std::make_unique<BorrowedStream>(*bytes_), name()}; }

  StoredInput stored_;
  std::unique_ptr<Lookahead> bytes_;
  CaptureHeader header_;
};

[[noreturn]] void refuse_as_unlike(const Capture& capture) {
  throw InputError(capture.name() + " has other columns or another clock than the first capture");
}

bool are_alike(const SourceInfo& left, const SourceInfo& right) {
  const auto same_column = [](const Column& a, const Column& b) {
    return a.name == b.name && a.type == b.type;
  };
  return std::ranges::equal(left.columns, right.columns, same_column) && left.has_clock == right.has_clock &&
         left.time_column == right.time_column && left.time_unit == right.time_unit;
}

std::optional<std::string> clock_name(const CaptureHeader& header) {
  return header.time_column ? std::optional(header.columns[*header.time_column].name) : std::nullopt;
}

/// Captures of text. They share one table of columns, as the files of text would.
class SpelledCaptures {
 public:
  SpelledCaptures(std::vector<Capture*> captures, const SourceOptions& options)
      : captures_(std::move(captures)),
        header_(captures_.front()->header()),
        options_(options),
        keeps_clock_(!options.time_column ||
                     (header_.time_column &&
                      find_column(header_.columns, *options.time_column) == header_.time_column)) {
    info_.format = InputFormat::capture;
    info_.dialect = "version " + std::to_string(kCaptureVersion);
    info_.live = std::ranges::any_of(captures_, &Capture::is_live);
    info_.can_reopen = !info_.live;
    for (const Capture* capture : captures_) recall_types(capture->header());
    recall_time_options();
    if (keeps_clock_) recall_clock();
  }

  std::vector<std::unique_ptr<Source>> open() && {
    const std::shared_ptr<InputTable> table = is_recorded_run() ? recorded_table() : inferred_table();
    std::vector<std::unique_ptr<Source>> sources(captures_.size());
    for (std::size_t i = 0; i < captures_.size(); ++i) {
      sources[i] = with_elements(
          std::make_unique<SpelledSource>(captures_[i]->reader(options_), table, i, keeps_clock_), table, i);
    }
    return sources;
  }

 private:
  void recall_types(const CaptureHeader& header) {
    for (std::size_t i = 0; i < header.columns.size(); ++i) {
      const Column& column = header.columns[i];
      const bool is_overridden = std::ranges::count(options_.schema, column.name, &Column::name) > 0;
      const bool is_unread =
          header.is_of_elements(i) && owner_of(column.name, options_.unnestings) == nullptr;
      if (header.spelling->readings[i].is_declared && !is_overridden && !is_unread)
        options_.schema.insert(options_.schema.begin() + recalled_++, column);
    }
    // That column holds the times themselves, and not how they were spelled.
    if (header.time_column && header.columns[*header.time_column].type == Type::timestamp)
      options_.widened.push_back(header.columns[*header.time_column]);
  }

  void recall_time_options() {
    TimeOptions& time = options_.time;
    if (time.zone.empty()) time.zone = header_.spelling->time_zone;
    // A format or a unit that was recorded with another clock may not be this column's.
    const bool changes_clock = !keeps_clock_ && header_.time_column;
    const auto clock = changes_clock ? find_column(header_.columns, *options_.time_column) : std::nullopt;
    const bool was_read_as_times = clock && header_.columns[*clock].type == Type::timestamp;
    if (time.format.empty() && (!changes_clock || was_read_as_times))
      time.format = header_.spelling->time_format;
    if (header_.time_unit && !changes_clock && (keeps_clock_ || !time.unit)) time.unit = header_.time_unit;
  }

  void recall_clock() {
    for (const Capture* capture : captures_) {
      const CaptureHeader& other = capture->header();
      if (other.has_clock != header_.has_clock || clock_name(other) != clock_name(header_) ||
          other.time_unit != header_.time_unit)
        refuse_as_unlike(*capture);
    }
    // Times that were numbers stay numbers.
    if (header_.time_column) options_.time.format = header_.spelling->time_format;
    info_.has_clock = header_.has_clock;
    // The column of dates holds the whole times.
    if (const auto joined = header_.settings.find(kTimeOfDaySetting); joined != header_.settings.end()) {
      info_.time_of_day = joined->second;
    } else if (options_.time_of_day) {
      throw OptionError(captures_.front()->name() +
                        " was recorded with just its dates as the clock; record it again " + "with --time " +
                        options_.time_column.value_or("") + "," + *options_.time_of_day);
    }
    options_.time_of_day.reset();
    options_.time_column = clock_name(header_);
    // To a query that does not unnest them, a record has the time of its first element.
    if (header_.time_column && header_.is_of_elements(*header_.time_column) &&
        owner_of(*options_.time_column, options_.unnestings) == nullptr)
      options_.time_column.reset();
    if (header_.has_clock) options_.guess_time_column = false;
    if (options_.guess_time_column) keeps_clock_ = false;
  }

  [[nodiscard]] bool is_recorded_run() const {
    return captures_.size() == 1 && keeps_clock_ && !options_.keeps_spelling && !options_.query.empty() &&
           options_.query == header_.spelling->query;
  }

  /// A run on a pipe had to choose its columns from the first rows, and its replay must give the same bytes.
  std::shared_ptr<InputTable> recorded_table() {
    options_.widened.insert(options_.widened.begin(), header_.columns.begin(), header_.columns.end());
    std::vector<SurveyedInput> inputs{
        {captures_.front()->name(), {options_, Decimals::point, header_.spelling->is_open_ended}}};
    Survey& survey = inputs.front().survey;
    for (const Column& column : header_.columns) survey.add_field(column.name);
    for (const SpelledColumn& column : header_.spelling->columns) {
      const std::optional<std::size_t> field = survey.find_field(column.name);
      for (std::size_t i = 0; field && i < column.specimens.size(); ++i)
        survey.add_mark(*field, column.specimens[i]);
    }
    info_.can_reopen = false;
    auto table = std::make_shared<InputTable>(info_, inputs, options_);
    table->settle_as(header_.spelling->readings);
    return table;
  }

  std::shared_ptr<InputTable> inferred_table() {
    std::vector<SurveyedInput> inputs;
    for (Capture* capture : captures_) {
      inputs.push_back({capture->name(), capture->survey(options_)});
      add_types_of_format(InputFormat::capture, inputs.back().survey, options_);
      info_.interrupted |=
          !capture->is_live() && !inputs.back().survey.is_complete() && is_interrupted(options_.interrupt_fd);
    }
    try {
      return std::make_shared<InputTable>(info_, inputs, options_);
    } catch (const OptionError&) {
      if (options_.time.unit || !header_.time_unit) throw;
      options_.time.unit = header_.time_unit;  // The new clock's own is not evident.
      return std::make_shared<InputTable>(info_, inputs, options_);
    }
  }

  std::vector<Capture*> captures_;
  const CaptureHeader& header_;
  SourceOptions options_;
  bool keeps_clock_;
  std::ptrdiff_t recalled_ = 0;  // Entries of the schema. They come first, so that those given override them.
  SourceInfo info_;
};

std::vector<std::unique_ptr<Source>> open_captures(std::span<Capture> captures, SourceOptions options) {
  std::vector<std::unique_ptr<Source>> sources(captures.size());
  std::vector<Capture*> spelled;
  const Source* typed = nullptr;
  for (std::size_t i = 0; i < captures.size(); ++i) {
    if (captures[i].header().spelling) {
      spelled.push_back(&captures[i]);
    } else {
      sources[i] = open_typed(typed_rows_of(captures[i].reader(options), captures[i].is_live()), options);
      typed = sources[i].get();
    }
  }
  if (!spelled.empty()) {
    if (typed != nullptr) options.schema = typed->info().columns;
    auto place = sources.begin();
    for (std::unique_ptr<Source>& source : SpelledCaptures(std::move(spelled), options).open()) {
      place = std::find(place, sources.end(), nullptr);
      *place = std::move(source);
    }
  }
  for (std::size_t i = 0; i < captures.size(); ++i) {
    if (!are_alike(sources.front()->info(), sources[i]->info())) refuse_as_unlike(captures[i]);
  }
  return sources;
}

}  // namespace

CaptureOpener capture_opener(std::function<void(const CaptureHeader&)> on_header) {
  return [on_header = std::move(on_header)](std::vector<OpenedCapture> opened, const SourceOptions& options) {
    std::vector<Capture> captures;
    for (OpenedCapture& capture : opened) {
      captures.emplace_back(std::move(capture));
      if (on_header) on_header(captures.back().header());
    }
    return open_captures(captures, options);
  };
}

}  // namespace weir::detail
