#include "io/capture/spelled_encoder.hpp"

#include <algorithm>
#include <stdexcept>

#include "io/capture/saved_words.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kMostValues = kUsualBlockBytes / sizeof(Word);

}  // namespace

SpelledEncoder::SpelledEncoder(const CaptureHeader& header) {
  for (const SpelledColumn& column : header.spelling->columns) {
    by_name_.emplace(column.name, columns_.size());
    columns_.push_back({column.is_object});
  }
  if (header.time_column && header.columns[*header.time_column].type == Type::timestamp &&
      !header.is_of_elements(*header.time_column))
    clock_column_ = column_named(header.columns[*header.time_column].name, false);
}

bool SpelledEncoder::full() const noexcept {
  return events_ * width_ >= kMostValues || text_bytes_ >= kUsualBlockBytes;
}

void SpelledEncoder::add_event(std::string_view row, Time time) {
  values_.clear();
  while (!row.empty()) {
    SpelledValue& value = values_.emplace_back(SpelledValue::take_from(row));
    const bool is_object = value.style.kind == ValueStyle::object;
    if (value.column == SpelledValue::kByName) {
      value.column = column_named(value.name, is_object);
    } else if (!renumbered_.empty()) {
      value.column = renumber(value.column, is_object);
    }
    gather(value.column);
  }
  if (clock_column_ != kNone) put(gather(clock_column_), {Form(Form::kTime), word_of(time)});
  // Backwards, since of two values for one key the last is the one that counts.
  for (auto value = values_.rbegin(); value != values_.rend(); ++value) add_value(*value);
  ++events_;
}

std::uint32_t SpelledEncoder::column_named(std::string_view name, bool is_object) {
  auto known = by_name_.find(name);
  if (known == by_name_.end()) {
    if (columns_.size() == kMostCaptureColumns) {
      throw std::length_error("a capture cannot have more than " + std::to_string(kMostCaptureColumns) +
                              " keys");
    }
    known = by_name_.emplace(name, columns_.size()).first;
    columns_.emplace_back();
  } else if (is_object || !columns_[known->second].is_object) {
    return known->second;
  }
  columns_[known->second].is_object = is_object;
  append<std::uint16_t>(new_columns_, known->second);
  append_spelled_column(new_columns_, {known->first, is_object});
  return known->second;
}

std::uint32_t SpelledEncoder::renumber(std::uint32_t column, bool is_object) {
  HeaderColumn& known = renumbered_[column];
  if (known.number == kNone || columns_[known.number].is_object)
    known.number = column_named(known.name, is_object);
  return known.number;
}

SpelledEncoder::Gathered& SpelledEncoder::gather(std::uint32_t column) {
  WEIR_ASSERT(column < columns_.size());
  std::uint32_t& place = columns_[column].place;
  if (place != kNone) [[likely]]
    return gathered_[place];
  place = static_cast<std::uint32_t>(width_++);
  // A block that is this wide is full after so many events.
  if (place == gathered_.size())
    gathered_.push_back({column, Dictionary(std::min(kMostBlockEvents, kMostValues / width_ + 1))});
  gathered_[place].column = column;
  return gathered_[place];
}

void SpelledEncoder::add_value(const SpelledValue& value) {
  Gathered& gathered = gather(value.column);
  if (gathered.forms.size() > events_) return;
  if (value.style.kind == ValueStyle::null) return pad(gathered, events_ + 1);
  if (const auto number = store_number(value.text, value.style)) return put(gathered, *number);
  text_bytes_ += value.text.size();
  const Word shape = value.style.kind == ValueStyle::object ? Form::kObject : Form::kText;
  put(gathered, {{shape, value.style}, gathered.dictionary.index_of(value.text)});
}

void SpelledEncoder::put(Gathered& gathered, StoredValue value) const {
  if (gathered.forms.size() < events_) pad(gathered, events_);
  gathered.forms.push_back(value.form.bits());
  gathered.words.push_back(value.word);
}

/// With nulls. Repeating a neighbour's word keeps the range, and so the width, small.
void SpelledEncoder::pad(Gathered& gathered, std::size_t events) {
  gathered.forms.resize(events, Form::kNull);
  gathered.words.resize(events, gathered.words.empty() ? 0 : Word{gathered.words.back()});
}

void SpelledEncoder::encode(std::span<const Word> times, std::string& payload) {
  append<std::uint16_t>(payload, width_);
  for (Gathered& gathered : std::span(gathered_).first(width_)) {
    pad(gathered, events_);
    const bool same_as_times = std::ranges::equal(gathered.words, times);
    append<std::uint16_t>(payload, gathered.column);
    append<std::uint8_t>(payload, same_as_times ? kSameAsTimes : 0);
    append_packed(payload, gathered.forms);
    gathered.dictionary.encode(payload);
    if (!same_as_times) append_packed(payload, gathered.words);
    gathered.forms.clear();
    gathered.words.clear();
    columns_[gathered.column].place = kNone;
  }
  new_columns_.clear();
  width_ = events_ = text_bytes_ = 0;
}

std::vector<std::string_view> SpelledEncoder::names() const {
  std::vector<std::string_view> names(columns_.size());
  for (const auto& [name, number] : by_name_) names[number] = name;
  return names;
}

void SpelledEncoder::save(Saver& saver) const {
  saver.put(columns_.size());
  const std::vector<std::string_view> all = names();
  for (std::size_t i = 0; i < all.size(); ++i) {
    saver.put_text(all[i]);
    saver.put(columns_[i].is_object);
  }
  saver.put_text(new_columns_);
  saver.put(clock_column_, events_, text_bytes_, width_);
  for (const Gathered& gathered : std::span(gathered_).first(width_)) {
    saver.put(gathered.column, gathered.forms.size());
    save_words(saver, gathered.forms);
    save_words(saver, gathered.words);
    gathered.dictionary.save(saver);
  }
}

void SpelledEncoder::load(Loader& saved) {
  for (const std::string_view name : names()) renumbered_.push_back({std::string(name)});
  by_name_.clear();
  columns_.assign(saved.count(), {});
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    by_name_.emplace(saved.text(), i);
    saved.read(columns_[i].is_object);
  }
  new_columns_ = saved.text();
  saved.read(clock_column_, events_, text_bytes_);
  Loader::require(events_ < kMostBlockEvents && (clock_column_ == kNone || clock_column_ < columns_.size()));
  for (std::size_t left = saved.count(); left > 0; --left) {
    const auto column = saved.get<std::uint32_t>();
    const auto values = saved.get<std::size_t>();
    Loader::require(column < columns_.size() && columns_[column].place == kNone && values <= events_);
    Gathered& gathered = gather(column);
    gathered.forms.resize(values);
    gathered.words.resize(values);
    load_words(saved, gathered.forms);
    load_words(saved, gathered.words);
    gathered.dictionary.load(saved, values);
  }
  Loader::require(!full());
}

}  // namespace weir::detail
