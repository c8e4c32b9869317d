#include "io/market/message_reader.hpp"

namespace weir::detail {

Step step_of(Flow flow) noexcept {
  return flow == Flow::idle ? Step::idle : flow == Flow::interrupted ? Step::interrupted : Step::end;
}

void MessageReader::describe(InputFormat format, std::string dialect, bool is_live) {
  info_.format = format;
  info_.dialect = std::move(dialect);
  info_.columns = table_.columns();
  info_.live = is_live;
  info_.can_reopen = !is_live;
}

void MessageReader::bind(const InputLayout& layout) { layout_ = layout; }

Batch MessageReader::read(Deadline deadline) {
  if (next_ >= gathered_.count) {
    passed_ += next_;
    first_ = next_ = gathered_.count = 0;
    long_text_.clear();
    const Step step = gather(gathered_, deadline);
    if (step == Step::bad_row) {
      fault_ = {{}, gathered_.objection, std::nullopt};
      next_ = 1;
    }
    if (step != Step::rows) return {step};
    rows_.resize(Gathered::kMost * layout_.width);
    all_fit_ = fill(layout_, 0, gathered_.count, rows_.data());
  }
  first_ = next_;
  if (all_fit_) next_ = gathered_.count;
  while (next_ < gathered_.count && !is_too_large(next_)) ++next_;
  if (next_ > first_) return {Step::rows, rows_.data() + first_ * layout_.width, next_ - first_};
  ++next_;
  return {Step::bad_row};
}

bool MessageReader::fill(const InputLayout& layout, std::size_t first, std::size_t count, Word* rows) const {
  const std::size_t width = layout.width;
  for (std::size_t flags = 0; flags < width; flags += kFlagsEvery) {
    for (std::size_t i = 0; i < count; ++i) rows[i * width + flags] = 0;
  }
  const auto messages = std::span(gathered_.messages).subspan(first, count);
  bool all_fit = true;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    const ColumnOfRows into{rows, width, layout.columns[column]};
    if (into.slot == kNoSlot) continue;
    if (table_.kind_of(column) != FieldKind::derived) {
      all_fit &= table_.fill(column, messages, gathered_.are_alike, into, long_text_);
      continue;
    }
    const Word* const values = derived(column, gathered_).data() + first;
    for (std::size_t i = 0; i < count; ++i) into.put(i, values[i], values[i] == kNoValue);
  }
  return all_fit;
}

bool MessageReader::is_too_large(std::size_t index) {
  for (std::size_t column = 0; column < layout_.columns.size(); ++column) {
    const FieldKind kind = table_.kind_of(column);
    if (!is_bound(column) || (kind != FieldKind::count && kind != FieldKind::id && kind != FieldKind::time &&
                              kind != FieldKind::price_8))
      continue;
    const Word value = rows_[index * layout_.width + layout_.columns[column]];
    if (integer_of(value) >= 0) continue;
    const Column& facts = info_.columns[column];
    fault_ = {facts.name, std::to_string(value) + " is too large for a " + name_of(facts.type), std::nullopt};
    if (kind == FieldKind::id)
      fault_.cause += "; to accept it, give --schema '" + facts.name + " decimal(38,0)'";
    return true;
  }
  return false;
}

std::vector<Word> MessageReader::whole_row(std::size_t index) const {
  const InputLayout layout = whole_layout(info_.columns.size(), false);
  std::vector<Word> row(layout.width);
  if (first_ + index < gathered_.count) {
    fill(layout, first_ + index, 1, row.data());
  } else {
    for (const Slot slot : layout.columns) set_null(row.data(), slot);
  }
  return row;
}

}  // namespace weir::detail
