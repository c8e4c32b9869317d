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

EventRows::EventRows(HostFields fields, InputLayout layout)
    : fields_(std::move(fields)), layout_(std::move(layout)), rows_(kBatch * layout_.width) {
  constexpr std::size_t kUsualText = 64;
  const auto texts = std::ranges::count(fields_.columns(), Type::text, &Column::type);
  text_.reserve({static_cast<std::size_t>(texts) * kBatch * kUsualText});
}

Word* EventRows::convert(const Byte* events, std::size_t count) {
  const std::size_t width = layout_.width;
  Word* const rows = rows_.data();
  text_.clear();
  for (std::size_t flags = 0; flags < width; flags += kFlagsEvery) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) rows[i * width + flags] = 0;
  }
  for (std::size_t column = 0; column < fields_.all.size(); ++column) {
    const Slot slot = layout_.columns[column];
    if (slot != kNoSlot) fields_.all[column].read(events, {rows, width, count, slot}, text_);
  }
  if (fields_.time && layout_.time != kNoSlot)
    fields_.all[*fields_.time].read(events, {rows, width, count, layout_.time}, text_);
  return rows;
}

}  // namespace weir::detail
