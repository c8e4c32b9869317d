#include "io/capture/spelled_survey.hpp"

#include <algorithm>
#include <vector>

#include "io/bytes/file_stream.hpp"
#include "io/infer/pipe_sampling.hpp"

namespace weir::detail {
namespace {

class Surveyor {
 public:
  Surveyor(CaptureReader& reader, bool live, const SourceOptions& options)
      : reader_(reader),
        spelling_(*reader.header().spelling),
        block_(reader.spelled()),
        live_(live),
        options_(options),
        wants_all_(options.scan_whole || options.every_column),
        survey_(options, Decimals::point, spelling_.is_open_ended) {}

  Survey survey() && {
    add_fields();
    if (spelling_.is_complete) add_specimens();
    if (spelling_.is_complete && !lacks_name()) {
      survey_.complete();
    } else {
      try {
        read_blocks();
      } catch (const InputError&) {
        // The rows before the damage are still to be delivered, and reading them meets it again.
      }
    }
    if (wants_all_) survey_.require_every_key(reader_.name());
    return std::move(survey_);
  }

 private:
  void add_fields() {
    fields_.resize(block_.columns().size());
    for (; announced_ < block_.announced().size(); ++announced_) {
      const std::size_t index = block_.announced()[announced_];
      fields_[index] = survey_.field_for_key(block_.columns()[index].name, block_.columns()[index].is_object);
    }
  }

  void add_specimens() {
    if (!spelling_.columns.empty()) survey_.add_record();
    for (std::size_t i = 0; i < spelling_.columns.size(); ++i) {
      for (const auto& [text, style, count] : spelling_.columns[i].specimens) {
        if (fields_[i]) survey_.add_values(*fields_[i], style.cell(text), style.decimals, count);
      }
    }
  }

  /// A header leaves out JSON objects, the elements of arrays, and the column that the system clock filled.
  [[nodiscard]] bool lacks_name() const {
    if (!options_.unnestings.empty()) return true;
    const CaptureHeader& header = reader_.header();
    if (header.time_column &&
        block_.find_column(header.columns[*header.time_column].name) == SpelledBlock::kNone)
      return true;
    return spelling_.is_open_ended && std::ranges::any_of(wanted_names(options_), [&](std::string_view name) {
             return name != kOpColumn && !survey_.find_field(std::string(name));
           });
  }

  void read_blocks() {
    reader_.bind({});
    PipeSampling pipe;
    for (;;) {
      const std::optional<Deadline> deadline =
          live_ ? pipe.patience(survey_, reader_.bytes_read()) : kForever;
      const bool is_sample = reader_.bytes_read() < kSampleBytes;
      const Flow flow = deadline ? reader_.next_block(*deadline) : Flow::idle;
      if (flow == Flow::end) survey_.complete();
      if (flow != Flow::data) return;
      add_fields();
      if (reader_.block_events() == 0) continue;
      for (std::size_t i = 0; i < reader_.block_events(); ++i) survey_.add_record();
      for (const SpelledValues& values : block_.values()) {
        const bool is_counted = spelling_.is_complete && values.column < spelling_.columns.size();
        if (!fields_[values.column]) count_objects(values);
        if (!fields_[values.column] || (is_counted && options_.unnestings.empty())) continue;
        if (is_sample || wants_all_ || survey_.is_wanted(block_.columns()[values.column].name))
          add_values(values, is_counted);
      }
      if (!live_ && is_interrupted(options_.interrupt_fd)) return;
    }
  }

  void count_objects(const SpelledValues& values) {
    std::uint64_t& objects = survey_.objects_under(block_.columns()[values.column].name);
    values.forms.for_each(0, reader_.block_events(), [&objects](std::size_t /*event*/, Word form) {
      if (Form(form).shape() == Form::kObject) ++objects;
    });
  }

  /// One value stands for all of its sort. If they are counted in the header, only their elements are new.
  void add_values(const SpelledValues& values, bool is_counted) {
    const std::size_t events = reader_.block_events();
    forms_.resize(events);
    places_.resize(2 * kTextSorts);
    values.forms.for_each(0, events, [this](std::size_t event, Word form) { forms_[event] = Form(form); });
    values.words.for_each(0, events, [this](std::size_t event, Word word) {
      const StoredValue value{forms_[event], word};
      std::uint16_t& place = places_[sort_of(value)];
      if (place == 0) [[unlikely]] {
        sorts_.push_back({value});
        place = static_cast<std::uint16_t>(sorts_.size());
      }
      ++sorts_[place - 1].count;
    });
    for (const auto& [value, count] : sorts_) {
      const ValueStyle style = value.form.style();
      const Cell cell = style.cell(values.text_of(value, scratch_));
      if (!is_counted) survey_.add_values(*fields_[values.column], cell, style.decimals, count);
      survey_.add_elements(*fields_[values.column], cell, count);
      places_[sort_of(value)] = 0;
    }
    sorts_.clear();
  }

  /// The same text, or numbers of one form and about one size, which is what tells the unit of a time.
  static std::size_t sort_of(StoredValue value) noexcept {
    if (value.form.is_in_dictionary())
      return value.form.bits() / 64 * kMostBlockEvents + value.word % kMostBlockEvents;
    return kTextSorts + value.form.bits() * 64 + static_cast<std::size_t>(std::bit_width(value.word >> 24U));
  }

  static constexpr std::size_t kTextSorts =
      8 * kMostBlockEvents;  // As many are kept for the 512 forms of others.

  struct Sort {
    StoredValue value;
    std::uint64_t count = 0;
  };

  CaptureReader& reader_;
  const Spelling& spelling_;
  const SpelledBlock& block_;
  bool live_;
  const SourceOptions& options_;
  bool wants_all_;
  Survey survey_;
  std::vector<std::optional<std::size_t>> fields_;  // By column of the capture.
  std::size_t announced_ = 0;

  std::vector<Sort> sorts_;
  std::vector<std::uint16_t> places_;  // In `sorts_`, plus one, by sort; or 0.
  std::vector<Form> forms_;
  std::string scratch_;
};

}  // namespace

Survey survey_spelled(CaptureReader& reader, bool live, const SourceOptions& options) {
  return Surveyor(reader, live, options).survey();
}

}  // namespace weir::detail
