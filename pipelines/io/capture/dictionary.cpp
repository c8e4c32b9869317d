#include "io/capture/dictionary.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

constexpr Word kGoldenRatio = 0x9E3779B97F4A7C15;

static_assert(kMostBlockEvents < std::numeric_limits<std::uint16_t>::max(),
              "a dictionary's table holds these");

/// `short_text` without its loop. There must be a whole word to read at `bytes`.
Word load_short_text(const char* bytes, std::size_t size) noexcept {
  return (load<Word>(bytes) & ((Word{1} << 8 * size) - 1)) << 8U | size << 1U | 1U;
}

}  // namespace

Dictionary::Dictionary(std::size_t capacity) : table_(std::bit_ceil(4 * capacity)) {
  keys_.reserve(capacity);
  ends_.reserve(capacity);
}

Word Dictionary::index_of(const Word& text) {
  return is_long_text(text) ? index_of(text_of(text)) : find_or_add(text, text_of(text));
}

Word Dictionary::index_of(std::string_view text) {
  return find_or_add(text.size() > kShortText ? hash_bytes(text) << 1U : short_text(text), text);
}

Word Dictionary::find_or_add(Word key, std::string_view text) {
  const auto matches = [&](std::size_t index) {
    if (keys_[index] != key) return false;
    if (text.size() <= kShortText) return true;
    const Word start = index == 0 ? 0 : ends_[index - 1];
    return std::string_view{bytes_}.substr(start, ends_[index] - start) == text;
  };
  std::size_t place = key * kGoldenRatio >> (64 - std::countr_zero(table_.size()));
  for (; table_[place] != 0; place = (place + 1) & (table_.size() - 1)) {
    if (matches(table_[place] - 1U)) return table_[place] - 1U;
  }
  WEIR_ASSERT(4 * keys_.size() < table_.size());
  bytes_ += text;
  keys_.push_back(key);
  ends_.push_back(bytes_.size());
  table_[place] = static_cast<std::uint16_t>(keys_.size());
  return keys_.size() - 1;
}

void Dictionary::encode(std::string& payload) {
  append<std::uint32_t>(payload, ends_.size());
  append_packed(payload, ends_);
  append_string(payload, bytes_);
  if (!keys_.empty()) std::ranges::fill(table_, 0);
  keys_.clear();
  ends_.clear();
  bytes_.clear();
}

void Dictionary::save(Saver& saver) const {
  saver.put(ends_.size());
  Word start = 0;
  for (const Word end : ends_) {
    saver.put_text(std::string_view(bytes_).substr(start, end - start));
    start = end;
  }
}

void Dictionary::load(Loader& saved, std::size_t most) {
  const std::size_t count = saved.count();
  Loader::require(count <= most && 4 * count <= table_.size());
  for (std::size_t i = 0; i < count; ++i) Loader::require(index_of(saved.text()) == i);
}

DictionaryView::DictionaryView(ByteCursor& cursor)
    : size_(take_count(cursor)), ends_(cursor, size_), bytes_(cursor.take_string()) {
  Word start = 0;
  ends_.for_each(0, size_, [&](std::size_t /*entry*/, Word end) {
    if (end < start || end > bytes_.size()) throw Damage("a text runs past its dictionary");
    start = end;
  });
}

std::string_view DictionaryView::at(Word index) const {
  if (index >= size_) return "";
  const Word start = index == 0 ? 0 : ends_.at(index - 1);
  return bytes_.substr(start, ends_.at(index) - start);
}

void DictionaryView::load(std::vector<Word>& words, TextBuffer& long_text) const {
  words.assign(std::bit_ceil(size_), short_text({}));
  Word start = 0;
  ends_.for_each(0, size_, [&](std::size_t entry, Word end) {
    const std::size_t size = end - start;
    const bool loadable = size <= kShortText && start + sizeof(Word) <= bytes_.size();
    words[entry] =
        loadable ? load_short_text(&bytes_[start], size) : long_text.add(bytes_.substr(start, size));
    start = end;
  });
}

}  // namespace weir::detail
