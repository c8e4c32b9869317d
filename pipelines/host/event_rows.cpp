#include "host/event_rows.hpp"

#include <algorithm>

namespace weir::detail {

void HostFields::add(HostField field, bool is_time) {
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

std::vector<Column> HostFields::columns() const {
  std::vector<Column> columns(all.size());
  std::ranges::transform(all, columns.begin(), &HostField::column);
  return columns;
}

EventRows::EventRows(HostFields fields, InputLayout layout, const TextReserve& text)
    : fields_(std::move(fields)), layout_(std::move(layout)), rows_(kBatch * layout_.width) {
  for (std::size_t column = 0; column < fields_.all.size(); ++column)
    plan_read(fields_.all[column], layout_.columns[column]);
  if (fields_.time) plan_read(fields_.all[*fields_.time], layout_.time);
  has_nulls_ |= layout_.width > 1 + reads_.size();  // The engine computes the other slots.
  calls_ = first_plain_ != 0 || layout_.width > kFlagsEvery;
  const auto is_text = [](const Read& one) { return one.field->column.type == Type::text; };
  if (std::ranges::any_of(reads_, is_text)) text_.reserve(text);
}

void EventRows::plan_read(const HostField& field, Slot slot) {
  if (slot == kNoSlot) return;
  has_nulls_ |= field.column.nullable;
  if (!field.plain) {
    reads_.insert(reads_.begin() + static_cast<std::ptrdiff_t>(first_plain_++), {&field, slot});
    return;
  }
  reads_.push_back({&field, slot});
  const auto [offset, bytes, is_signed] = *field.plain;
  if (bytes == sizeof(Word)) return wholes_.push_back({offset, slot});
  const std::size_t from = std::min(offset, fields_.event_bytes - sizeof(Word));
  const auto spare_bits = static_cast<std::uint8_t>(8 * (sizeof(Word) - bytes));
  narrows_.push_back({from, ~Word{0} >> (is_signed ? 0 : spare_bits), slot,
                      static_cast<std::uint8_t>(spare_bits - 8 * (offset - from)), spare_bits});
}

void EventRows::read(std::size_t reads, const Byte* events, std::size_t count) {
  const std::size_t width = layout_.width;
  text_.clear();
  if (has_nulls_) {
    for (std::size_t i = 0; i < count; ++i) clear_nulls(&rows_[i * width], width);
  }
  for (const Read& one : std::span(reads_).first(reads))
    one.field->read(events, {rows_.data(), width, count, one.slot}, text_);
}

Word* EventRows::convert(const Byte* events, std::size_t count) {
  WEIR_ASSERT(count <= kBatch);
  read(reads_.size(), events, count);
  return rows_.data();
}

}  // namespace weir::detail
