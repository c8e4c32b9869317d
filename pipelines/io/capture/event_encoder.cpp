#include "io/capture/event_encoder.hpp"

#include <algorithm>
#include <span>

#include "io/capture/block.hpp"
#include "io/capture/packed.hpp"
#include "io/capture/saved_words.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {

EventEncoder::EventEncoder(std::span<const Column> columns, bool has_clock, const InputLayout& layout)
    : capacity_(std::min(kMostBlockEvents, kUsualBlockBytes / sizeof(Word) / (columns.size() + 1))),
      time_slot_(has_clock ? layout.time : kNoSlot),
      times_(capacity_) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool is_text = columns[i].type == Type::text;
    const bool is_wide = columns[i].type.storage() == Storage::wide;
    columns_.push_back({layout.columns[i], is_text, std::vector<Word>(capacity_),
                        std::string((capacity_ + 7) / 8, '\0'), false, Dictionary(is_text ? capacity_ : 0),
                        std::vector<Word>(is_wide ? capacity_ : 0)});
  }
}

bool EventEncoder::full() const noexcept {
  return events_ == capacity_ || moves_ == kMostBlockEvents || text_bytes_ >= kUsualBlockBytes;
}

void EventEncoder::add_event(const Word* row) {
  const std::size_t event = events_++;
  times_[event] = row[time_slot_];
  for (ColumnData& column : columns_) {
    const Word& word = row[column.slot];
    if (is_null(row, column.slot)) [[unlikely]] {
      column.nulls[event / 8] = static_cast<char>(column.nulls[event / 8] | 1 << event % 8);
      column.has_nulls = true;
      // Repeating a neighbour keeps the range, and so the width, small.
      column.words[event] = event > 0 && !column.is_text ? column.words[event - 1] : 0;
      if (!column.highs.empty()) column.highs[event] = 0;
    } else if (!column.highs.empty()) {
      const Int128 units = wide_units_of(word);
      column.words[event] = static_cast<Word>(units);
      column.highs[event] = static_cast<Word>((units - integer_of(column.words[event])) >> 64U);
    } else {
      column.words[event] = column.is_text ? column.dictionary.index_of(word) : word;
    }
    if (column.is_text && is_long_text(word)) text_bytes_ += text_of(word).size();
  }
}

void EventEncoder::add_move(Time time) {
  append<std::uint32_t>(move_bytes_, events_);
  append<Time>(move_bytes_, time);
  ++moves_;
}

void EventEncoder::encode(std::string& payload) {
  append<std::uint32_t>(payload, events_);
  append<std::uint32_t>(payload, moves_);
  payload += move_bytes_;
  if (time_slot_ != kNoSlot) append_packed(payload, std::span{times_}.first(events_));
  for (ColumnData& column : columns_) encode_column(column, payload);
  move_bytes_.clear();
  events_ = moves_ = text_bytes_ = 0;
}

void EventEncoder::save(Saver& saver) const {
  saver.put(columns_.size(), events_, moves_, text_bytes_);
  saver.put_text(move_bytes_);
  save_words(saver, times());
  for (const ColumnData& column : columns_) {
    saver.put(column.has_nulls);
    saver.put_bytes(column.nulls.data(), (events_ + 7) / 8);
    save_words(saver, std::span{column.words}.first(events_));
    if (!column.highs.empty()) save_words(saver, std::span{column.highs}.first(events_));
    column.dictionary.save(saver);
  }
}

void EventEncoder::load(Loader& saved) {
  Loader::require(saved.get<std::size_t>() == columns_.size());
  saved.read(events_, moves_, text_bytes_);
  Loader::require(events_ < capacity_ && moves_ < kMostBlockEvents);
  move_bytes_ = saved.text();
  load_words(saved, std::span{times_}.first(times().size()));
  for (ColumnData& column : columns_) {
    saved.read(column.has_nulls);
    saved.read_bytes(column.nulls.data(), (events_ + 7) / 8);
    load_words(saved, std::span{column.words}.first(events_));
    if (!column.highs.empty()) load_words(saved, std::span{column.highs}.first(events_));
    column.dictionary.load(saved, events_);
  }
}

void EventEncoder::encode_column(ColumnData& column, std::string& payload) const {
  const auto words = std::span{column.words}.first(events_);
  const bool same_as_times =
      time_slot_ != kNoSlot && !column.is_text && std::equal(words.begin(), words.end(), times_.begin());
  append<std::uint8_t>(payload, (column.has_nulls ? kHasNulls : 0) | (same_as_times ? kSameAsTimes : 0));
  if (column.has_nulls) {
    payload.append(column.nulls, 0, (events_ + 7) / 8);
    std::ranges::fill(column.nulls, '\0');
    column.has_nulls = false;
  }
  if (column.is_text) column.dictionary.encode(payload);
  if (!same_as_times) append_packed(payload, words);
  if (!column.highs.empty()) append_packed(payload, std::span{column.highs}.first(events_));
}

}  // namespace weir::detail
