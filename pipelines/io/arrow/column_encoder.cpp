#include "io/arrow/column_encoder.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <stdexcept>

#include "io/bytes/encoding.hpp"
#include "weir/base/assert.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {
namespace {

using Kind = ArrowLayout::Kind;

constexpr std::size_t kMostTextBytes = std::numeric_limits<std::int32_t>::max();
/// Beyond its categories. A dictionary that has more starts again with the next array.
constexpr std::size_t kMostEntries = std::size_t{1} << 16U;

template <class T>
void put(char* place, T value) noexcept {
  std::memcpy(place, &value, sizeof(T));
}

}  // namespace

ColumnEncoder::ColumnEncoder(ArrowField field, Type type)
    : field_(std::move(field)), type_(type), layout_(layout_of(field_.form.format).value()) {
  WEIR_ASSERT(!field_.form.is_dictionary() || (type == Type::text && field_.form.index_format == "i"));
  reset_dictionary();
}

void ColumnEncoder::add(std::span<const Word> words, std::span<const Word> nulls) {
  WEIR_ASSERT(length_ % 64 == 0 && nulls.size() == (words.size() + 63) / 64);
  add_valid(nulls);
  length_ += words.size();
  if (field_.form.is_dictionary()) return add_indices(words);
  switch (layout_.kind) {
    case Kind::whole:
    case Kind::natural: return add_integers(words);
    case Kind::real:
      if (layout_.bytes == 8) return values_.append(words);
      return add_as<float>(words, [](Word word) { return static_cast<float>(real_of(word)); });
    case Kind::decimal: return add_decimals(words);
    case Kind::bits: return add_bits(words);
    case Kind::offsets:
      return layout_.bytes == 4 ? add_offsets<std::int32_t>(words) : add_offsets<std::int64_t>(words);
    case Kind::views: return add_views(words);
    case Kind::nulls:
      if (null_count_ != length_) refuse_value();
  }
}

void ColumnEncoder::add_valid(std::span<const Word> nulls) {
  for (const Word flags : nulls) {
    put(valid_.extend(sizeof(Word)), ~flags);
    if (flags != 0) null_count_ += std::popcount(flags);
  }
}

template <class T>
void ColumnEncoder::add_as(std::span<const Word> words, auto convert) {
  char* place = values_.extend(words.size() * sizeof(T));
  for (const Word& word : words) put<T>(std::exchange(place, place + sizeof(T)), convert(word));
}

void ColumnEncoder::add_integers(std::span<const Word> words) {
  if (layout_.kind == Kind::whole && layout_.bytes == 8 && layout_.unit == 1) return values_.append(words);
  bool fits = true;
  const auto add_in = [&](auto unit) {
    with_integer_type(layout_, [&]<class T>(T) {
      add_as<T>(words, [&](Word word) {
        const std::int64_t value = integer_of(word) / unit;
        fits &= std::in_range<T>(value) && value * unit == integer_of(word);
        return static_cast<T>(value);
      });
    });
  };
  // The usual unit is a constant, since dividing by a variable is slow.
  layout_.unit == 1000 ? add_in(std::integral_constant<Time, 1000>{}) : add_in(layout_.unit);
  if (!fits) refuse_value();
}

void ColumnEncoder::add_decimals(std::span<const Word> words) {
  const auto bytes = static_cast<std::size_t>(layout_.bytes);
  char* place = values_.extend(words.size() * bytes);
  for (const Word word : words) {
    const Int128 units = units_of(type_, word);
    if (bytes == 4 && units != static_cast<std::int32_t>(units)) refuse_value();
    const Int128 extended[] = {units, units >> 127U};
    std::memcpy(std::exchange(place, place + bytes), static_cast<const Int128*>(extended), bytes);
  }
}

void ColumnEncoder::add_bits(std::span<const Word> words) {
  for (std::size_t first = 0; first < words.size(); first += 64) {
    Word bits = 0;
    for (std::size_t i = first; i < std::min(first + 64, words.size()); ++i)
      bits |= (words[i] & 1U) << i % 64;
    put(values_.extend(sizeof(Word)), bits);
  }
}

template <class Offset>
void ColumnEncoder::add_offsets(std::span<const Word> words) {
  std::size_t bytes = 0;
  for (const Word& word : words) bytes += text_of(word).size();
  std::size_t end = text_.size();
  if (!std::in_range<Offset>(end + bytes)) refuse_value();
  text_.make_room(bytes + sizeof(Word));  // Short text is stored a word at a time.
  char* const start = text_.extend(bytes) - end;
  add_as<Offset>(words, [&](const Word& word) {
    const std::string_view text = text_of(word);
    is_long_text(word) ? void(text.copy(start + end, text.size())) : put(start + end, word >> 8U);
    return static_cast<Offset>(std::exchange(end, end + text.size()));
  });
}

void ColumnEncoder::add_views(std::span<const Word> words) {
  add_as<Uint128>(words, [this](const Word& word) {
    const std::string_view text = text_of(word);
    if (!is_long_text(word)) return Uint128{word >> 8U} << 32U | text.size();
    Uint128 start = 0;
    std::memcpy(&start, text.data(), text.size() <= kLongestInView ? text.size() : 4);
    if (text.size() <= kLongestInView) return start << 32U | text.size();
    const std::size_t place = text_.size();
    if (place + text.size() > kMostTextBytes) refuse_value();
    text_.append<char>(text);
    return Uint128{place} << 96U | start << 32U | text.size();
  });
}

void ColumnEncoder::add_indices(std::span<const Word> words) {
  add_as<std::int32_t>(words, [this](const Word& word) {
    if (word == 0) return 0;
    if (is_long_text(word)) return entry_for(text_of(word));
    const auto known = short_entries_.find(word);
    return known != short_entries_.end() ? known->second : short_entries_[word] = entry_for(text_of(word));
  });
}

void ColumnEncoder::refuse_value() const {
  throw std::runtime_error("the column " + cite(field_.name) + " has a value that its Arrow format, " +
                           field_.form.format + ", cannot hold");
}

void ColumnEncoder::reset_dictionary() {
  short_entries_.clear();
  entry_of_.clear();
  entries_.clear();
  dictionary_.reset();
  for (const std::string& category : field_.form.categories) entry_for(category);
}

std::int32_t ColumnEncoder::entry_for(std::string_view text) {
  const auto [entry, is_new] = entry_of_.try_emplace(std::string(text), entries_.size());
  if (is_new) entries_.emplace_back(entry->first);
  return entry->second;
}

std::shared_ptr<const ArrayData> ColumnEncoder::dictionary() {
  if (dictionary_ && dictionary_->length == entries_.size()) return dictionary_;
  TextBuffer text;
  std::vector<Word> words(entries_.size());
  std::ranges::transform(entries_, words.begin(), [&](std::string_view entry) { return text.add(entry); });
  ColumnEncoder values({field_.name, {field_.form.format}}, type_);
  values.add(words, std::vector<Word>((words.size() + 63) / 64));
  return dictionary_ = values.take(false);
}

std::shared_ptr<const ArrayData> ColumnEncoder::take(bool has_sequel) {
  const auto array = std::make_shared<ArrayData>();
  array->length = std::exchange(length_, 0);
  array->null_count = std::exchange(null_count_, 0);
  const auto hand_over = [&](ArrowBuffer& buffer) {
    if (buffer.size() == 0) buffer.make_room(1);  // Not all readers take a null for an empty buffer.
    array->buffers.push_back(buffer.data());
    buffer.finish();
    array->owned.push_back(std::exchange(buffer, {}));
    if (has_sequel) buffer.make_room(array->owned.back().size());
  };
  const Kind kind = field_.form.is_dictionary() ? Kind::whole : layout_.kind;
  const auto text_bytes = static_cast<std::int64_t>(text_.size());
  if (kind == Kind::offsets) std::memcpy(values_.extend(layout_.bytes), &text_bytes, layout_.bytes);
  hand_over(valid_);
  if (array->null_count == 0) array->buffers.front() = nullptr;
  hand_over(values_);
  if (kind == Kind::offsets || kind == Kind::views) hand_over(text_);
  if (kind == Kind::views) {
    ArrowBuffer sizes;
    put(sizes.extend(sizeof(text_bytes)), text_bytes);
    hand_over(sizes);
  }
  if (kind == Kind::nulls) array->buffers.clear();
  if (field_.form.is_dictionary()) array->dictionary = dictionary();
  if (entries_.size() > field_.form.categories.size() + kMostEntries) reset_dictionary();
  return array;
}

}  // namespace weir::detail
