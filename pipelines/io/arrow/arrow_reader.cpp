#include "io/arrow/arrow_reader.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "io/arrow/column_decoder.hpp"
#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/output/numbers.hpp"
#include "io/time/epoch.hpp"
#include "io/time/zones.hpp"

namespace weir::detail {
namespace {

class ArrowReader final : public TypedReader {
 public:
  ArrowReader(std::unique_ptr<ArrowBatches> batches, std::string name, SourceInfo info,
              const SourceOptions& options)
      : batches_(std::move(batches)),
        name_(std::move(name)),
        info_(std::move(info)),
        zone_(options.time.zone.empty() ? nullptr : find_zone(options.time.zone)) {
    const std::vector<ArrowField>& fields = batches_->fields();
    for (std::size_t i = 0; i < fields.size(); ++i) add_column(fields[i], static_cast<int>(i), options);
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const SourceInfo& info() const override { return info_; }

  std::optional<std::string> first_value(std::size_t column) override {
    const bool can_go_back = batches_->start_again({&origins_[column].field, 1});
    std::optional<std::string> value;
    for (std::size_t seen = 0; !value; ++seen) {
      if (seen == peeked_.size()) {
        ArrowBatch batch;
        if (batches_->next(batch, kForever) != Flow::data) break;
        peeked_.push_back(std::move(batch));
      }
      value = first_value_in(peeked_[seen], column);
      if (can_go_back) peeked_[seen] = {};
    }
    if (batches_->start_again({})) peeked_.clear();
    return value;
  }

  void bind(const InputLayout& layout) override {
    width_ = layout.width;
    rows_at_once_ = std::clamp<std::size_t>(kWordsAtOnce / width_, 16, 512);
    rows_.resize(rows_at_once_ * width_);
    std::vector<int> fields;
    for (std::size_t i = 0; i < origins_.size(); ++i) {
      if (layout.columns[i] == kNoSlot) continue;
      bound_.push_back({i, layout.columns[i]});
      fields.push_back(origins_[i].field);
    }
    batches_->start_again(fields);
  }

  Batch read(Deadline deadline) override {
    position_ += std::exchange(given_, 0);
    const Flow flow = await_rows(deadline);
    if (flow != Flow::data)
      return {flow == Flow::end ? Step::end : flow == Flow::idle ? Step::idle : Step::interrupted};
    if (next_ == 0) {
      decoders_.clear();
      for (const Bound& bound : bound_) decoders_.emplace_back(slice_of(bound.column));
    }
    const std::size_t good = decode(std::min(rows_at_once_, batch_.rows - next_));
    given_ = std::max<std::size_t>(good, 1);
    next_ += given_;
    return {good == 0 ? Step::bad_row : Step::rows, rows_.data(), given_};
  }

  [[nodiscard]] Fault fault() const override { return fault_; }
  [[nodiscard]] Progress progress() const override { return batches_->progress(); }
  [[nodiscard]] std::uint64_t position() const override { return position_; }
  [[nodiscard]] bool shows(std::size_t column) const override { return slice_of(column).array != nullptr; }

  [[nodiscard]] std::vector<Word> whole_row(std::size_t index) const override {
    const InputLayout layout = whole_layout(origins_.size(), false);
    std::vector<Word> row(layout.width);
    shown_text_.clear();
    for (std::size_t i = 0; i < origins_.size(); ++i) {
      const SlotOfRows to{row.data(), layout.width, layout.columns[i], 1};
      std::optional<ColumnDecoder> decoder;
      if (shows(i)) decoder.emplace(slice_of(i));
      if (!decoder || decoder->decode(next_ - given_ + index, to, shown_text_) == 0 ||
          (origins_[i].is_local && place_in_zone(to) == 0))
        set_null(row.data(), to.slot);
      // A dictionary's text goes with its decoder.
      if (Word& word = row[to.slot]; info_.columns[i].type.may_point() && is_long_text(word))
        word = shown_text_.add(text_of(word));
    }
    return row;
  }

 private:
  static constexpr std::size_t kWordsAtOnce = 2048;  // So that the rows stay in the first cache.

  struct ColumnOrigin {
    int field;
    bool is_local;  ///< Its times name no zone, and the options do.
  };
  struct Bound {
    std::size_t column;
    Slot slot;
  };

  void add_column(const ArrowField& field, int place, const SourceOptions& options) {
    const std::optional<ArrowLayout> layout = layout_of(field.form.format);
    if (!layout) return leave_out(field, options);
    if (std::ranges::count(info_.columns, field.name, &Column::name) > 0) {
      if (options.uses(field.name)) throw InputError(name_ + " has two columns called " + cite(field.name));
      return;
    }
    Column column{field.name, layout->type, true, std::make_shared<ArrowForm>(field.form)};
    const auto is_it = [&](const std::string& name) { return same_but_for_case(name, field.name); };
    if (layout->kind == ArrowLayout::Kind::nulls && options.amounts &&
        std::ranges::any_of(*options.amounts, is_it))
      column = {field.name, Type::real};
    const bool is_local = zone_ && zone_of(field.form.format) == "" && !field.form.format.starts_with("tt");
    if (is_local)
      column.form = std::make_shared<ArrowForm>(usual_form(column.type, arrow_zone(options.time.zone)));
    info_.columns.push_back(std::move(column));
    origins_.push_back({place, is_local});
  }

  void leave_out(const ArrowField& field, const SourceOptions& options) {
    const std::string fault = name_ + ": the column " + cite(field.name) + " holds " +
                              name_of_foreign(field.form.format) + ", which weir cannot read";
    if (options.uses(field.name))
      throw OptionError(fault + (options.every_column ? "; select the others by name" : ""));
    if (options.query.empty()) info_.notes.push_back(fault);
  }

  [[nodiscard]] const ArrowSlice& slice_of(std::size_t column) const {
    return batch_.columns[origins_[column].field];
  }

  std::optional<std::string> first_value_in(const ArrowBatch& batch, std::size_t column) {
    ColumnDecoder decoder(batch.columns[origins_[column].field]);
    for (std::size_t i = 0; i < batch.rows; ++i) {
      Word row[2] = {};
      if (decoder.decode(i, {row, 2, 1, 1}, text_) == 1 && !is_null(row, 1))
        return value_text(info_.columns[column].type, row[1], {});
    }
    return std::nullopt;
  }

  Flow await_rows(Deadline deadline) {
    while (next_ == batch_.rows) {
      ArrowBatch batch;
      if (!peeked_.empty()) {
        batch = std::move(peeked_.front());
        peeked_.pop_front();
      } else if (const Flow flow = batches_->next(batch, deadline); flow != Flow::data) {
        return flow;
      }
      batch_ = std::move(batch);
      next_ = 0;
    }
    return Flow::data;
  }

  /// Returns how many rows came before a bad one.
  std::size_t decode(std::size_t count) {
    text_.clear();
    const std::size_t width = width_;
    Word* const rows = rows_.data();
    for (std::size_t flags = 0; flags < width; flags += kFlagsEvery) {
      for (std::size_t i = 0; i < count; ++i) rows[i * width + flags] = 0;
    }
    for (std::size_t i = 0; i < bound_.size(); ++i) {
      const auto [column, slot] = bound_[i];
      std::size_t good = decoders_[i].decode(next_, {rows, width, slot, count}, text_);
      if (origins_[column].is_local) good = place_in_zone({rows, width, slot, good});
      if (good < count) fault_ = {info_.columns[column].name, decoders_[i].objection(), {}};
      count = good;
    }
    return count;
  }

  [[nodiscard]] std::size_t place_in_zone(const SlotOfRows& times) const {
    for (std::size_t i = 0; i < times.count; ++i) {
      Word* const row = times.rows + i * times.width;
      if (is_null(row, times.slot)) continue;
      const Int128 time = zone_->time_of(integer_of(row[times.slot]));
      if (!is_event_time(time)) return i;
      row[times.slot] = word_of(static_cast<Time>(time));
    }
    return times.count;
  }

  std::unique_ptr<ArrowBatches> batches_;
  std::string name_;
  SourceInfo info_;
  std::shared_ptr<const Zone> zone_;
  std::vector<ColumnOrigin> origins_;  // By column.

  std::vector<Bound> bound_;
  std::size_t width_ = 0;
  std::size_t rows_at_once_ = 0;

  std::deque<ArrowBatch> peeked_;  // Taken by `first_value`, and yet to be read.
  ArrowBatch batch_;
  std::vector<ColumnDecoder> decoders_;  // For `batch_`, by `bound_`.
  std::size_t next_ = 0;
  std::size_t given_ = 0;
  std::uint64_t position_ = 0;
  std::vector<Word> rows_;
  TextBuffer text_;
  mutable TextBuffer shown_text_;
  Fault fault_;
};

}  // namespace

std::unique_ptr<TypedReader> read_arrow(std::unique_ptr<ArrowBatches> batches, std::string name,
                                        SourceInfo info, const SourceOptions& options) {
  return std::make_unique<ArrowReader>(std::move(batches), std::move(name), std::move(info), options);
}

}  // namespace weir::detail
