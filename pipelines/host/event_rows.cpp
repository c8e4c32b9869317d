#include "host/event_rows.hpp"

#include <algorithm>

#include "host/host_inputs.hpp"
#include "io/table/row_spread.hpp"
#include "weir/query/inputs.hpp"

namespace weir::detail {

void EventFields::add(HostField field, bool is_time) {
  const std::string& name = field.column.name;
  if (name.empty() || name.starts_with('\0')) throw std::invalid_argument("fields: a name cannot be empty");
  if (std::ranges::any_of(all, [&](const HostField& other) { return other.column.name == name; })) {
    throw std::invalid_argument("fields: two are named '" + name + "'");
  }
  if (is_time && time)
    throw std::invalid_argument("fields: '" + name + "' is a second time; only one can be the clock");
  if (is_time) time = all.size();
  all.push_back(std::move(field));
}

std::vector<Column> EventFields::columns() const {
  std::vector<Column> columns(all.size());
  std::ranges::transform(all, columns.begin(), &HostField::column);
  return columns;
}

FieldReads::FieldReads(const EventFields& fields, const InputLayout& layout, std::size_t first_column) {
  for (std::size_t i = 0; i < fields.all.size(); ++i)
    plan_read(fields.all[i], layout.columns[first_column + i], fields.event_bytes);
  if (fields.time) plan_read(fields.all[*fields.time], layout.time, fields.event_bytes);
}

bool FieldReads::has_nulls() const noexcept {
  return std::ranges::any_of(reads_, [](const Read& one) { return one.field->column.nullable; });
}

bool FieldReads::has_text() const noexcept {
  return std::ranges::any_of(reads_, [](const Read& one) { return one.field->column.type.may_point(); });
}

void FieldReads::plan_read(const HostField& field, Slot slot, std::size_t event_bytes) {
  if (slot == kNoSlot) return;
  if (!field.plain) {
    reads_.insert(reads_.begin() + static_cast<std::ptrdiff_t>(first_plain_++), {&field, slot});
    return;
  }
  reads_.push_back({&field, slot});
  const auto [offset, bytes, is_signed] = *field.plain;
  if (bytes == sizeof(Word)) return wholes_.push_back({offset, slot});
  const std::size_t from = std::min(offset, event_bytes - sizeof(Word));
  const auto spare_bits = static_cast<std::uint8_t>(8 * (sizeof(Word) - bytes));
  narrows_.push_back({from, ~Word{0} >> (is_signed ? 0 : spare_bits), slot,
                      static_cast<std::uint8_t>(spare_bits - 8 * (offset - from)), spare_bits});
}

EventRows::EventRows(HostFields fields, InputLayout layout, const TextReserve& text)
    : fields_(std::move(fields)),
      layout_(std::move(layout)),
      reads_(fields_.inputs.empty() ? FieldReads(fields_, layout_, 0) : FieldReads()),
      rows_(kBatch * layout_.width) {
  bool has_text = reads_.has_text();
  const NamedInputs named = named_inputs_of(fields_);
  for (std::size_t i = 0; i < named.all.size(); ++i) {
    inputs_.push_back(
        {{fields_.inputs[i].fields, layout_, named.all[i].first_column}, blank_row(named, i, layout_)});
    has_text |= inputs_.back().reads.has_text();
  }
  has_nulls_ =
      reads_.has_nulls() || layout_.width > 1 + reads_.size();  // The engine computes the other slots.
  calls_ = reads_.calls() != 0 || layout_.width > kFlagsEvery || !inputs_.empty();
  if (has_text) text_.reserve(text);
}

void EventRows::read(std::size_t reads, const Byte* events, std::size_t count) {
  const std::size_t width = layout_.width;
  text_.clear();
  if (!inputs_.empty()) return read_tagged(events, count);
  if (has_nulls_) {
    for (std::size_t i = 0; i < count; ++i) clear_nulls(&rows_[i * width], width);
  }
  reads_.call(reads, events, {rows_.data(), width, count, kNoSlot}, text_);
}

[[gnu::noinline]] void EventRows::read_tagged(const Byte* events, std::size_t count) {
  const std::size_t width = layout_.width;
  for (std::size_t i = 0; i < count; ++i) {
    const auto tagged = load<TaggedEvent>(events + i * sizeof(TaggedEvent));
    const auto* event = static_cast<const Byte*>(tagged.event);
    const auto& [reads, blank] = inputs_[tagged.input];
    Word* const row = &rows_[i * width];
    std::copy_n(blank.data(), width, row);
    reads.copy_plain(*event, row);
    reads.call(reads.calls(), event, {row, width, 1, kNoSlot}, text_);
  }
}

Time EventRows::time_of(const Byte& event) const {
  const auto read_time = [](const EventFields& fields, const void* from) {
    const HostField& field = fields.all[*fields.time];
    if (field.plain && field.plain->bytes == sizeof(Time))
      return load<Time>(static_cast<const Byte*>(from) + field.plain->offset);
    std::array<Word, 2> row{};
    TextBuffer unused;
    field.read(from, {row.data(), row.size(), 1, 1}, unused);
    return integer_of(row[1]);
  };
  if (inputs_.empty()) return read_time(fields_, &event);
  const auto tagged = load<TaggedEvent>(&event);
  return read_time(fields_.inputs[tagged.input].fields, tagged.event);
}

Word* EventRows::convert(const Byte* events, std::size_t count) {
  WEIR_ASSERT(count <= kBatch);
  read(reads_.size(), events, count);
  return rows_.data();
}

}  // namespace weir::detail
