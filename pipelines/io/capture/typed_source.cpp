#include "io/capture/typed_source.hpp"

#include <cmath>
#include <utility>

#include "io/output/escape.hpp"
#include "io/output/numbers.hpp"
#include "io/time/epoch.hpp"
#include "io/time/time_parser.hpp"

namespace weir::detail {
namespace {

class TypedSource final : public Source {
 public:
  TypedSource(CaptureReader reader, bool live, const SourceOptions& options) : reader_(std::move(reader)) {
    const CaptureHeader& header = reader_.header();
    info_.format = InputFormat::capture;
    info_.dialect = "version " + std::to_string(reader_.version());
    info_.columns = header.columns;
    info_.has_clock = header.has_clock;
    info_.time_column = header.time_column;
    info_.time_unit = header.time_unit;
    info_.live = live;
    info_.can_reopen = !live;

    if (options.time_column) choose_clock(*options.time_column, options.time);
    if (!info_.time_unit) info_.time_unit = options.time.unit;
    if (!info_.time_unit && options.time_hint) {
      if (const auto hint = find_column(info_.columns, *options.time_hint))
        info_.time_unit = infer_unit(*hint);
    }
    for (const Column& column : options.schema) declare(column);
  }

  [[nodiscard]] const SourceInfo& info() const override { return info_; }

  void bind(const InputLayout& layout) override {
    layout_ = layout;
    InputLayout recorded = layout;
    if (parser_ && layout.time != kNoSlot) {
      Slot& slot = recorded.columns[*info_.time_column];
      if (slot == kNoSlot) slot = layout.time;  // It is converted in place.
      clock_slot_ = slot;
      recorded.time = kNoSlot;
    } else if (parser_) {
      clock_slot_ = layout.columns[*info_.time_column];
    }
    for (std::size_t i = 0; i < layout.columns.size(); ++i) {
      const bool widened = info_.columns[i].type == Type::real && recorded_type(i) == Type::integer;
      if (widened && layout.columns[i] != kNoSlot) widened_slots_.push_back(layout.columns[i]);
    }
    reader_.bind(recorded);
  }

  Batch read(Deadline deadline) override {
    while (next_ == batch_.count) {
      batch_ = reader_.read(deadline);
      next_ = 0;
      if (batch_.step != Step::rows && !(batch_.step == Step::clock && parser_)) return batch_;
    }
    first_ = next_;
    if (clock_slot_ == kNoSlot) next_ = batch_.count;
    while (next_ < batch_.count && retime(row(next_))) ++next_;
    if (next_ == first_) return {Step::bad_row, row(next_++), 1};
    for (const Slot slot : widened_slots_) {
      for (std::size_t i = first_; i < next_; ++i)
        row(i)[slot] = word_of(static_cast<double>(integer_of(row(i)[slot])));
    }
    return {Step::rows, row(first_), next_ - first_};
  }

  [[nodiscard]] Origin origin(std::size_t index) const override {
    return {reader_.name(), reader_.position() + first_ + index + 1, true};
  }

  [[nodiscard]] std::string raw(std::size_t index) const override {
    const std::vector<Column>& columns = reader_.header().columns;
    const InputLayout layout = whole_layout(columns.size(), false);
    const std::vector<Word> words = reader_.whole_row(first_ + index);
    std::string json;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Slot slot = layout.columns[i];
      json += (i == 0 ? "" : ",") + json_string(columns[i].name) + ":";
      json += is_null(words.data(), slot) ? "null" : json_value(columns[i].type, words[slot]);
    }
    return "{" + json + "}";
  }

  [[nodiscard]] const Fault& fault() const override { return fault_; }
  [[nodiscard]] Progress progress() const override { return reader_.progress(); }
  [[nodiscard]] std::optional<Incomplete> stop_mode() const override { return reader_.stop_mode(); }

 private:
  static std::string json_value(Type type, Word word) {
    const std::string text = value_text(type, word, {});
    const bool bare = type == Type::integer || type == Type::boolean || type.is_decimal() ||
                      (type == Type::real && std::isfinite(real_of(word)));
    return bare ? text : json_string(text);
  }

  [[nodiscard]] Type recorded_type(std::size_t column) const { return reader_.header().columns[column].type; }
  [[nodiscard]] Word* row(std::size_t index) const noexcept { return batch_.rows + index * layout_.width; }

  void declare(const Column& declared) {
    const auto index = find_column(info_.columns, declared.name);
    if (!index) return;
    Column& column = info_.columns[*index];
    if (column.type == Type::integer && declared.type == Type::real) column.type = Type::real;
    if (column.type == declared.type) return;
    throw OptionError(reader_.name() + " holds " + printable(column.name) + " as " + name_of(column.type) +
                      ", not " + name_of(declared.type) + ": use CAST, or record it again with --schema");
  }

  void choose_clock(const std::string& name, TimeOptions time) {
    const auto column = find_column(info_.columns, name);
    if (column && column == info_.time_column) return;
    // A unit that was recorded with another clock may not be this column's.
    const std::optional<Time> others_unit =
        info_.time_column ? std::exchange(info_.time_unit, {}) : std::nullopt;
    info_.time_column = column;
    info_.has_clock = column.has_value();
    if (!column) return;

    const Type type = recorded_type(*column);
    if (type == Type::real) {
      info_.notes.push_back(
          printable(name) +
          " was recorded as a double, which keeps 15 digits; for exact times, record with --time " +
          printable(name));
    }
    if (!time.unit) time.unit = info_.time_unit;
    if (!time.unit && time.format.empty()) time.unit = infer_unit(*column);
    const bool numeric = time.format.empty() && type.is_number();
    if (!time.unit && numeric) time.unit = others_unit;
    info_.time_unit = time.unit;
    if (!numeric) info_.columns[*column].type = Type::timestamp;
    if (numeric && type == Type::integer) integer_unit_ = time.unit.value_or(0);
    parser_.emplace(time);
  }

  /// From the first value. Nothing is consumed, since `bind` goes back to the start of the block.
  std::optional<Time> infer_unit(std::size_t column) {
    const InputLayout layout = whole_layout(info_.columns.size(), false);
    const Slot slot = layout.columns[column];
    reader_.bind(layout);
    Batch batch = reader_.read(kForever);
    while (batch.step == Step::clock && reader_.block_has_more()) batch = reader_.read(kForever);
    for (const Word* row = batch.rows; batch.count > 0; --batch.count, row += layout.width) {
      if (is_null(row, slot)) continue;
      const auto unit = evident_unit(value_text(recorded_type(column), row[slot], {}));
      if (unit) {
        info_.notes.push_back("reading '" + printable(info_.columns[column].name) + "' as " +
                              std::string(name_of_time_unit(*unit)) +
                              " since 1970; --time-unit overrides this");
      }
      return unit;
    }
    return std::nullopt;
  }

  /// False, with the fault set and the row unchanged, if the row has no usable time.
  bool retime(Word* row) {
    const Column& column = info_.columns[*info_.time_column];
    const std::optional<Time> time = is_null(row, clock_slot_) ? std::nullopt : time_in(row[clock_slot_]);
    if (!time) {
      const std::string text = value_text(recorded_type(*info_.time_column), row[clock_slot_], {});
      fault_ = {column.name,
                is_null(row, clock_slot_) ? "the time is missing"
                                          : "'" + printable(text) + "' " + parser_->objection(text),
                {}};
      return false;
    }
    if (column.type == Type::timestamp) row[clock_slot_] = word_of(*time);
    if (layout_.time != kNoSlot) row[layout_.time] = word_of(*time);
    return true;
  }

  [[nodiscard]] std::optional<Time> time_in(const Word& word) const {
    const Type type = recorded_type(*info_.time_column);
    if (type == Type::timestamp && is_event_time(integer_of(word))) return integer_of(word);
    if (type == Type::text) return parser_->parse(text_of(word));
    if (const Int128 time = Int128{integer_of(word)} * integer_unit_;
        integer_unit_ != 0 && is_event_time(time)) {
      return static_cast<Time>(time);
    }
    // By way of its digits: multiplying a double would not give the decimal that was written.
    return parser_->parse(value_text(type, word, {}));
  }

  CaptureReader reader_;
  SourceInfo info_;
  InputLayout layout_;
  std::vector<Slot> widened_slots_;

  std::optional<TimeParser> parser_;  // Set if times come from a column, and not from the recorded clock.
  Slot clock_slot_ = kNoSlot;
  Time integer_unit_ = 0;
  Fault fault_;

  Batch batch_;  // A bad row splits it: rows `first_` to `next_` are the part that was last given out.
  std::size_t first_ = 0;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_typed(CaptureReader reader, bool live, const SourceOptions& options) {
  return std::make_unique<TypedSource>(std::move(reader), live, options);
}

}  // namespace weir::detail
