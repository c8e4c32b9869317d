#include "io/capture/event_encoder.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

#include "io/capture/block.hpp"
#include "io/capture/packed.hpp"

namespace weir::detail {
namespace {

/// A block ends near this size, so that it stays in cache and damage to it costs little.
constexpr std::size_t kBlockBytes = std::size_t{1} << 20U;
constexpr Word kGoldenRatio = 0x9E3779B97F4A7C15;

static_assert(kMostBlockEvents < std::numeric_limits<std::uint16_t>::max(),
              "a dictionary's table holds these");

}  // namespace

EventEncoder::Dictionary::Dictionary(std::size_t capacity) : table_(std::bit_ceil(4 * capacity)) {
  keys_.reserve(capacity);
  ends_.reserve(capacity);
}

Word EventEncoder::Dictionary::index_of(const Word& text) {
  const bool is_long = is_long_text(text);
  const Word key = is_long ? hash_bytes(text_of(text)) << 1U : text;
  const auto matches = [&](std::size_t index) {
    if (keys_[index] != key) return false;
    if (!is_long) return true;
    const Word start = index == 0 ? 0 : ends_[index - 1];
    return std::string_view{bytes_}.substr(start, ends_[index] - start) == text_of(text);
  };
  std::size_t place = key * kGoldenRatio >> (64 - std::countr_zero(table_.size()));
  for (; table_[place] != 0; place = (place + 1) & (table_.size() - 1)) {
    if (matches(table_[place] - 1U)) return table_[place] - 1U;
  }
  bytes_ += text_of(text);
  keys_.push_back(key);
  ends_.push_back(bytes_.size());
  table_[place] = static_cast<std::uint16_t>(keys_.size());
  return keys_.size() - 1;
}

void EventEncoder::Dictionary::encode(std::string& payload) {
  append<std::uint32_t>(payload, ends_.size());
  append_packed(payload, ends_);
  append_string(payload, bytes_);
  std::ranges::fill(table_, 0);
  keys_.clear();
  ends_.clear();
  bytes_.clear();
}

EventEncoder::EventEncoder(const CaptureHeader& header, const InputLayout& layout)
    : capacity_(std::min(kMostBlockEvents, kBlockBytes / sizeof(Word) / (header.columns.size() + 1))),
      time_slot_(header.has_clock ? layout.time : kNoSlot),
      times_(capacity_) {
  for (std::size_t i = 0; i < header.columns.size(); ++i) {
    const bool is_text = header.columns[i].type == Type::text;
    columns_.push_back({layout.columns[i], is_text, std::vector<Word>(capacity_),
                        std::string((capacity_ + 7) / 8, '\0'), false, Dictionary(is_text ? capacity_ : 0)});
  }
}

bool EventEncoder::full() const noexcept {
  return events_ == capacity_ || moves_ == kMostBlockEvents || text_bytes_ >= kBlockBytes;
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
}

}  // namespace weir::detail
