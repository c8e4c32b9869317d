#include "io/arrow/batch_builder.hpp"

#include <algorithm>
#include <utility>

#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kMuchText = std::size_t{64} << 20U;

ArrowForm form_for(Type type, const ArrowForm* copied, const OutputStyle& style, std::string_view zone) {
  if (type == Type::timestamp && !style.time.iso) return usual_form(Type::integer, zone);
  if (copied == nullptr || layout_of(copied->format).value().type != type) return usual_form(type, zone);
  if (!copied->is_dictionary() || type != Type::text || copied->format == "n") return {copied->format};
  ArrowForm form = *copied;
  form.index_format = "i";  // The results of several batches may have more values than any one.
  form.is_ordered &= !form.categories.empty();
  return form;
}

}  // namespace

BatchBuilder::BatchBuilder(std::span<const OutputColumn> columns, const OutputStyle& style,
                           const ResultForms& forms, std::size_t most_rows, Deliver deliver)
    : sources_(fields_of(columns, style.meta)), most_rows_(most_rows), deliver_(std::move(deliver)) {
  WEIR_ASSERT(most_rows % kBlockRows == 0);
  blocks_.reserve(sources_.size());  // So that none moves.
  for (const OutputField& source : sources_) {
    const auto column = std::ranges::find(columns, source.slot, &OutputColumn::slot) - columns.begin();
    const ArrowForm* copied = column < std::ssize(forms.copied) ? forms.copied[column].get() : nullptr;
    fields_.push_back({source.name, form_for(source.type, copied, style, forms.zone)});
    encoders_.emplace_back(fields_.back(), source.type);
    Block& block = blocks_.emplace_back(Block{source.slot});
    if (source.type.may_point()) may_point_.push_back(block.words.data());
    are_in_first_slots_ &= source.origin == OutputField::Origin::slot && source.slot < kFlagsEvery;
    null_flags_ |= Word{1} << source.slot % kFlagsEvery;
  }
}

void BatchBuilder::write(const OutputRow& row) {
  const Word* const words = row.words;
  const std::size_t place = staged_;
  if (!are_in_first_slots_ || (words[0] & null_flags_) != 0) [[unlikely]] {
    for (std::size_t column = 0; column < blocks_.size(); ++column) stage(column, row);
  } else {
    for (Block& block : blocks_) block.words[place] = words[block.slot];
    for (Word* const column : may_point_) {
      if (is_long_text(column[place])) column[place] = text_.add(text_of(column[place]));
    }
  }
  staged_ = place + 1;
  if (place + 1 == kBlockRows) end_block();
}

[[gnu::noinline]] void BatchBuilder::end_block() {
  encode_blocks();
  const auto has_much_text = [](const ColumnEncoder& encoder) { return encoder.text_bytes() >= kMuchText; };
  if (encoded_ == most_rows_ || std::ranges::any_of(encoders_, has_much_text)) end_batch(true);
}

[[gnu::noinline]] void BatchBuilder::stage(std::size_t column, const OutputRow& row) {
  Block& block = blocks_[column];
  const std::optional<Word> value = sources_[column].read(row);
  const Word word = value.value_or(0);
  if (!value) block.nulls[staged_ / 64] |= Word{1} << staged_ % 64;
  block.words[staged_] =
      sources_[column].type.may_point() && is_long_text(word) ? text_.add(text_of(word)) : word;
}

void BatchBuilder::encode_blocks() {
  const std::size_t rows = std::exchange(staged_, 0);
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    Block& block = blocks_[i];
    encoders_[i].add(std::span(block.words).first(rows), std::span(block.nulls).first((rows + 63) / 64));
    block.nulls = {};
  }
  encoded_ += rows;
  text_.clear();
}

void BatchBuilder::flush() {
  if (staged_ > 0) encode_blocks();
  if (encoded_ > 0) end_batch(false);
}

void BatchBuilder::end_batch(bool has_sequel) {
  const auto batch = std::make_shared<ArrayData>();
  batch->length = std::exchange(encoded_, 0);
  batch->buffers = {nullptr};
  for (ColumnEncoder& encoder : encoders_) batch->children.push_back(encoder.take(has_sequel));
  deliver_(batch);
}

}  // namespace weir::detail
