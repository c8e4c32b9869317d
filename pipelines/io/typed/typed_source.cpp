#include "io/typed/typed_source.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/infer/inference.hpp"
#include "io/output/escape.hpp"
#include "io/output/numbers.hpp"
#include "io/time/civil.hpp"
#include "io/time/epoch.hpp"
#include "io/time/format_advice.hpp"
#include "io/typed/retyper.hpp"
#include "io/typed/shared_columns.hpp"

namespace weir::detail {
namespace {

std::string json_value(Type type, Word word) {
  const std::string text = value_text(type, word, {});
  const bool bare = type == Type::integer || type == Type::boolean || type.is_decimal() ||
                    (type == Type::real && std::isfinite(real_of(word)));
  return bare ? text : json_string(text);
}

class TypedSource final : public Source {
 public:
  /// The reader's values are changed to the types of `columns`, and the rest of those are null.
  TypedSource(std::unique_ptr<TypedReader> reader, std::vector<Column> columns, const SourceOptions& options)
      : reader_(std::move(reader)), info_(reader_->info()), given_(std::move(columns)), time_(options.time) {
    info_.columns = given_;
    info_.time_zone = time_.zone;
    if (options.time_column) {
      choose_clock(*options.time_column);
    } else if (options.guess_time_column && !is_capture()) {
      guess_clock();
    }
    if (!info_.time_unit) info_.time_unit = options.time.unit;
    if (!info_.time_unit && options.time_hint) {
      if (const auto hint = find_column(info_.columns, *options.time_hint))
        info_.time_unit = infer_unit(*hint);
    }
    if (is_capture()) {
      for (const Column& column : options.schema) declare_of_capture(column);
    } else {
      add_cautions(options);
    }
  }

  [[nodiscard]] const SourceInfo& info() const override { return info_; }

  /// For the note of another reader among several.
  void share_note(std::string note) { info_.notes.push_back(std::move(note)); }

  void bind(const InputLayout& layout) override {
    layout_ = layout;
    const std::vector<Column>& columns = reader_->info().columns;
    InputLayout own{layout.width, std::vector<Slot>(columns.size(), kNoSlot),
                    parser_ ? kNoSlot : layout.time};
    retyper_.emplace(time_);
    for (std::size_t i = 0; i < given_.size(); ++i) {
      Slot slot = layout.columns[i];
      if (parser_ && i == info_.time_column) {
        if (slot == kNoSlot) slot = layout.time;  // It is converted in place.
        clock_slot_ = slot;
      }
      if (slot == kNoSlot) continue;
      const auto column = find_column(columns, given_[i].name);
      if (!column) {
        always_null_.push_back(slot);
        continue;
      }
      own.columns[*column] = slot;
      if (columns[*column].type != given_[i].type) retyper_->add(slot, columns[*column].type, given_[i]);
      const bool is_widened = given_[i].type == Type::integer && info_.columns[i].type == Type::real;
      if (is_widened && slot != layout.time) widened_slots_.push_back(slot);
    }
    reader_->bind(own);
  }

  Batch read(Deadline deadline) override {
    while (next_ == batch_.count) {
      batch_ = reader_->read(deadline);
      first_ = next_ = 0;
      if (batch_.step == Step::bad_row) {
        fault_ = reader_->fault();
        return std::exchange(batch_, {});
      }
      if (batch_.step != Step::rows && !(batch_.step == Step::clock && parser_)) return batch_;
      retyper_->clear();
    }
    first_ = next_;
    if (!is_next_bad_) next_ = end_of_good_rows();
    is_next_bad_ = next_ > first_ && next_ < batch_.count;
    if (next_ == first_) return {Step::bad_row, row(next_++), 1};
    for (const Slot slot : always_null_) {
      for (std::size_t i = first_; i < next_; ++i) set_null(row(i), slot);
    }
    for (const Slot slot : widened_slots_) {
      for (std::size_t i = first_; i < next_; ++i)
        row(i)[slot] = word_of(static_cast<double>(integer_of(row(i)[slot])));
    }
    return {Step::rows, row(first_), next_ - first_};
  }

  [[nodiscard]] Origin origin(std::size_t index) const override {
    return {reader_->name(), reader_->position() + first_ + index + 1, true};
  }

  [[nodiscard]] std::string raw(std::size_t index) const override {
    const std::vector<Column>& columns = reader_->info().columns;
    const InputLayout layout = whole_layout(columns.size(), false);
    const std::vector<Word> words = reader_->whole_row(first_ + index);
    std::string json;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Slot slot = layout.columns[i];
      if (!reader_->shows(i)) continue;
      json += (json.empty() ? "" : ",") + json_string(columns[i].name) + ":";
      json += is_null(words.data(), slot) ? "null" : json_value(columns[i].type, words[slot]);
    }
    return "{" + json + "}";
  }

  [[nodiscard]] const Fault& fault() const override { return fault_; }
  [[nodiscard]] Progress progress() const override { return reader_->progress(); }
  [[nodiscard]] Omissions omissions() const override { return reader_->omissions(); }
  [[nodiscard]] std::optional<Incomplete> stop_mode() const override { return reader_->stop_mode(); }

 private:
  [[nodiscard]] bool is_capture() const noexcept { return info_.format == InputFormat::capture; }
  [[nodiscard]] Word* row(std::size_t index) const noexcept { return batch_.rows + index * layout_.width; }

  void add_cautions(const SourceOptions& options) {
    for (const auto& [option, is_given] : {std::pair{"--null", !options.nulls.empty()},
                                           {"--pattern", options.pattern.has_value()},
                                           {"--skip-lines", options.skipped.top > 0},
                                           {"--skip-footer", options.skipped.footer > 0}}) {
      if (is_given)
        info_.notes.push_back(option + (" is for text, and leaves " + std::string(name_of(info_.format))) +
                              " as it is");
    }
    for (const auto& [name, literal] : options.column_uses.compared) {
      const auto column = find_column(info_.columns, name);
      const auto time = parse_usual_time(trimmed(literal));
      if (!column || info_.columns[*column].type != Type::timestamp || !time || time->has_date) continue;
      const std::optional<std::string> value = info_.live ? std::nullopt : first_value(given_[*column]);
      const auto first = value ? parse_usual_time(*value) : std::nullopt;
      if (info_.format != InputFormat::dbn && (!first || first->year == CivilTime{}.year)) continue;
      info_.note_once(caution_on_time_of_day(name, time_.zone));
    }
  }

  void declare_of_capture(const Column& declared) {
    const auto index = find_column(info_.columns, declared.name);
    if (!index) return;
    Column& column = info_.columns[*index];
    if (column.type == Type::integer && declared.type == Type::real) column.type = Type::real;
    if (column.type == declared.type) return;
    throw OptionError(reader_->name() + " holds " + printable(column.name) + " as " + name_of(column.type) +
                      ", not " + name_of(declared.type) + ": use CAST, or record it again with --schema");
  }

  void guess_clock() {
    auto found = std::ranges::find(given_, Type::timestamp, &Column::type);
    if (found == given_.end()) {
      found = std::ranges::find_if(given_, [this](const Column& column) {
        return column.type == Type::integer && evident_unit(first_value(column).value_or(""));
      });
    }
    if (found != given_.end()) choose_clock(found->name);
  }

  void choose_clock(const std::string& name) {
    const auto column = find_column(info_.columns, name);
    if (column && column == info_.time_column) return;
    // A unit that was recorded with another clock may not be this column's.
    const std::optional<Time> others_unit =
        info_.time_column ? std::exchange(info_.time_unit, {}) : std::nullopt;
    info_.time_column = column;
    info_.has_clock = column.has_value();
    if (!column) return;
    if (!find_column(reader_->info().columns, given_[*column].name))
      throw InputError(reader_->name() + " has no column " + cite(name) + " to take its times from");

    const Type type = given_[*column].type;
    if (type == Type::real && is_capture()) {
      info_.notes.push_back(
          printable(name) +
          " was recorded as a double, which keeps 15 digits; for exact times, record with --time " +
          printable(name));
    }
    TimeOptions time = time_;
    if (!time.unit) time.unit = info_.time_unit;
    if (!time.unit && time.format.empty()) time.unit = infer_unit(*column);
    const bool numeric = time.format.empty() && type.is_number();
    if (!time.unit && numeric) time.unit = is_capture() ? others_unit : unit_of_no_time(given_[*column]);
    info_.time_unit = time.unit;
    if (!numeric && type != Type::timestamp)
      info_.columns[*column] = {given_[*column].name, Type::timestamp, given_[*column].nullable};
    if (numeric && type == Type::integer) whole_unit_ = time.unit.value_or(0);
    if (type == Type::timestamp) whole_unit_ = 1;
    parser_.emplace(time);
  }

  std::optional<std::string> first_value(const Column& column) {
    const auto own = find_column(reader_->info().columns, column.name);
    return own ? reader_->first_value(*own) : std::nullopt;
  }

  std::optional<Time> infer_unit(std::size_t column) {
    if (given_[column].type == Type::timestamp) return std::nullopt;
    const auto unit = evident_unit(first_value(given_[column]).value_or(""));
    if (unit) {
      info_.notes.push_back("reading '" + printable(given_[column].name) + "' as " +
                            std::string(name_of_time_unit(*unit)) +
                            " since 1970; --time-unit overrides this");
    }
    return unit;
  }

  /// If no row has a time, any unit will do.
  Time unit_of_no_time(const Column& clock) {
    const std::optional<std::string> value = first_value(clock);
    if (!value) return 1;
    throw OptionError("the unit of time column " + cite(clock.name) + " is not evident from " + cite(*value) +
                      "; " + advice_on_digits(*value));
  }

  /// Gives the rows from `first_` their types and times, up to one that cannot have them.
  std::size_t end_of_good_rows() {
    if (retyper_->is_idle() && clock_slot_ == kNoSlot) return batch_.count;
    std::size_t index = retyper_->is_idle() && whole_unit_ != 0 ? end_of_whole_times() : first_;
    for (; index < batch_.count; ++index) {
      if (auto fault = retyper_->change(row(index))) {
        fault_ = std::move(*fault);
        break;
      }
      if (clock_slot_ != kNoSlot && !retime(row(index))) break;
    }
    return index;
  }

  /// What `retime` does, for the usual clock.
  std::size_t end_of_whole_times() {
    const Slot clock = clock_slot_;
    const Slot time = layout_.time;
    if (time == kNoSlot || (time == clock && info_.columns[*info_.time_column].type == Type::real))
      return first_;
    const std::size_t width = layout_.width;
    const Time unit = whole_unit_;
    const Word least = word_of((kDawn + 1) / unit);
    const Word span = word_of(kLastTime / unit) - least;
    const std::size_t flags = clock - clock % kFlagsEvery;
    const Word null_flag = Word{1} << clock % kFlagsEvery;
    Word* words = row(first_);
    for (const Word* const end = row(batch_.count); words != end; words += width) {
      if (words[clock] - least > span || (words[flags] & null_flag) != 0) break;
      words[time] = words[clock] * word_of(unit);
    }
    return static_cast<std::size_t>(words - batch_.rows) / width;
  }

  /// False, with the fault set, if the row has no usable time.
  bool retime(Word* row) {
    const Column& column = info_.columns[*info_.time_column];
    const std::optional<Time> time = is_null(row, clock_slot_) ? std::nullopt : time_in(row[clock_slot_]);
    if (!time) {
      const std::string text = value_text(given_[*info_.time_column].type, row[clock_slot_], {});
      fault_ = {column.name,
                is_null(row, clock_slot_) ? "the time is missing"
                                          : "'" + printable(text) + "' " + parser_->objection(text),
                {}};
      if (is_null(row, clock_slot_) && layout_.time != kNoSlot && always_null_.empty() &&
          widened_slots_.empty()) {
        fault_.timeless_row.assign(row, row + layout_.width);
        fault_.timeless_row[layout_.time] = word_of(kDawn);
        fault_.timeless_row[layout_.time - layout_.time % kFlagsEvery] &=
            ~(Word{1} << layout_.time % kFlagsEvery);
      }
      return false;
    }
    if (column.type == Type::timestamp) row[clock_slot_] = word_of(*time);
    if (layout_.time != kNoSlot) row[layout_.time] = word_of(*time);
    return true;
  }

  [[nodiscard]] std::optional<Time> time_in(const Word& word) const {
    const Type type = given_[*info_.time_column].type;
    if (type == Type::text) return parser_->parse(text_of(word));
    if (const Int128 time = Int128{integer_of(word)} * whole_unit_; whole_unit_ != 0 && is_event_time(time))
      return static_cast<Time>(time);
    // By way of its digits: multiplying a double would not give the decimal that was written.
    return parser_->parse(value_text(type, word, {}));
  }

  std::unique_ptr<TypedReader> reader_;
  SourceInfo info_;
  std::vector<Column> given_;  // As `info_.columns`, before the clock is read and a capture's are widened.
  TimeOptions time_;
  InputLayout layout_;
  std::optional<Retyper> retyper_;
  std::vector<Slot> always_null_;
  std::vector<Slot> widened_slots_;

  std::optional<TimeParser> parser_;  // Set if times come from a column, and not from the recorded clock.
  Slot clock_slot_ = kNoSlot;
  Time whole_unit_ = 0;  // If the clock's words are whole numbers of it.
  Fault fault_;

  Batch batch_;  // A bad row splits it: rows `first_` to `next_` are the part that was last given out.
  std::size_t first_ = 0;
  std::size_t next_ = 0;
  bool is_next_bad_ = false;
};

}  // namespace

std::unique_ptr<Source> open_typed(std::unique_ptr<TypedReader> reader, const SourceOptions& options) {
  std::vector<Column> columns = reader->info().columns;
  return std::make_unique<TypedSource>(std::move(reader), std::move(columns), options);
}

std::vector<std::unique_ptr<Source>> open_typed(std::vector<std::unique_ptr<TypedReader>> readers,
                                                const SourceOptions& options) {
  const std::vector<Column> columns = shared_columns(readers, options);
  std::vector<std::unique_ptr<Source>> sources;
  TypedSource* first = nullptr;
  std::optional<Time> unit = options.earlier.time_unit;
  SourceOptions own = options;
  for (std::unique_ptr<TypedReader>& reader : readers) {
    const std::string name = reader->name();
    std::vector<std::string> lacks;
    for (const std::string& wanted : options.named) {
      if (find_column(columns, wanted) && !find_column(reader->info().columns, wanted))
        lacks.push_back(name + " has no column " + cite(wanted) + "; it is null there");
    }
    const auto clock = own.time_column ? find_column(reader->info().columns, *own.time_column) : std::nullopt;
    const bool has_times =
        !clock || !reader->info().columns[*clock].type.is_number() || reader->first_value(*clock);
    own.time.unit = has_times || options.time.unit ? options.time.unit : unit;
    auto source = std::make_unique<TypedSource>(std::move(reader), columns, own);
    const SourceInfo& info = source->info();
    if (unit && info.time_column && info.time_unit.value_or(*unit) != *unit) {
      throw InputError(name + ": its times are not in " + std::string(name_of_time_unit(*unit)) +
                       ", as those before them are; --schema can make timestamps of them all");
    }
    if (has_times) unit = info.time_unit;
    if (info.time_column) own.time_column = info.columns[*info.time_column].name;
    own.guess_time_column = false;
    if (first == nullptr) first = source.get();
    for (std::string& lack : lacks) first->share_note(std::move(lack));
    sources.push_back(std::move(source));
  }
  return sources;
}

}  // namespace weir::detail
