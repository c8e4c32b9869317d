#include "io/capture/spelled_source.hpp"

#include <utility>

#include "io/output/escape.hpp"

namespace weir::detail {

SpelledSource::SpelledSource(CaptureReader reader, std::shared_ptr<InputTable> table, std::size_t index,
                             bool keeps_clock)
    : reader_(std::move(reader)), table_(std::move(table)), index_(index), keeps_clock_(keeps_clock) {}

void SpelledSource::bind(const InputLayout& layout) {
  time_slot_ = layout.time;
  InputLayout converted = layout;
  if (keeps_clock_) converted.time = kNoSlot;
  reader_.bind({layout.width, {}, keeps_clock_ ? layout.time : kNoSlot});
  conversion_ = table_->conversion(index_, converted);
  converter_.emplace(*conversion_, reader_.spelled());
}

Batch SpelledSource::read(Deadline deadline) {
  if (info().interrupted) return {Step::interrupted};
  while (next_ == batch_.count) {
    batch_ = reader_.read(deadline);
    next_ = 0;
    if (batch_.step == Step::clock && !keeps_clock_) continue;
    if (batch_.step != Step::rows) return batch_;
    if (std::exchange(block_, reader_.blocks_read()) != reader_.blocks_read()) start_block();
    converter_->convert(reader_.batch_start(), batch_.count, batch_.rows);
  }
  first_ = next_;
  Word* const rows = batch_.rows + first_ * conversion_->width;
  std::vector<std::optional<Fault>>& faults = converter_->faults();
  if (faults.empty()) next_ = batch_.count;
  while (next_ < batch_.count && !faults[next_]) ++next_;
  if (next_ > first_) return {Step::rows, rows, next_ - first_};

  fault_ = std::move(*faults[next_++]);
  fault_.take_from({rows, conversion_->width}, time_slot_);
  return {Step::bad_row};
}

void SpelledSource::start_block() {
  converter_->start_block();
  const SpelledBlock& block = reader_.spelled();
  if (!conversion_->keeps_spelling || spelled_columns_.size() == block.columns().size()) return;
  spelled_columns_.resize(block.columns().size(), SpelledValue::kByName);
  for (std::size_t field = 0; field < conversion_->spelled_columns.size(); ++field) {
    const std::size_t column = block.find_column(conversion_->fields[field]);
    if (column != SpelledBlock::kNone) spelled_columns_[column] = conversion_->spelled_columns[field];
  }
}

std::string SpelledSource::raw(std::size_t index) const {
  const SpelledBlock& block = reader_.spelled();
  std::string json;
  std::string scratch;
  for (const SpelledValues& values : block.values()) {
    const SpelledColumn& column = block.columns()[values.column];
    if (column.is_object) continue;
    const StoredValue value = values.at(reader_.batch_start() + first_ + index);
    const ValueStyle style = value.form.style();
    const std::string_view text = values.text_of(value, scratch);
    const bool is_bare =
        !style.in_string && (value.form.is_number() ? text.find(',') == std::string_view::npos
                                                    : text == "true" || text == "false");
    json += (json.empty() ? "" : ",") + json_string(column.name) + ":";
    json += style.kind == ValueStyle::null ? "null" : is_bare ? std::string(text) : json_string(text);
  }
  return "{" + json + "}";
}

std::optional<std::string_view> SpelledSource::spelled(std::size_t index) const {
  if (!conversion_->keeps_spelling) return std::nullopt;
  const SpelledBlock& block = reader_.spelled();
  spelled_.clear();
  std::string scratch;
  for (const SpelledValues& values : block.values()) {
    const SpelledColumn& column = block.columns()[values.column];
    const StoredValue stored = values.at(reader_.batch_start() + first_ + index);
    SpelledValue value{
        spelled_columns_[values.column], {}, stored.form.style(), values.text_of(stored, scratch)};
    if (value.column == SpelledValue::kByName) value.name = column.name;
    if (value.style.kind != ValueStyle::null || !column.is_object) value.append_to(spelled_);
  }
  return spelled_;
}

Omissions SpelledSource::omissions() const {
  return {.key = converter_ && conversion_->wants_every_key ? converter_->left_out() : std::nullopt,
          .repeated_reading = conversion_ ? conversion_->times.repeated_reading() : std::nullopt};
}

}  // namespace weir::detail
