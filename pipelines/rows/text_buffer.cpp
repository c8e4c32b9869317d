#include <algorithm>
#include <array>
#include <limits>
#include <new>
#include <stdexcept>

#include "weir/query/word.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kSmallestBlock = 16;

constexpr std::size_t words_for(std::size_t bytes) { return (bytes + sizeof(Word) - 1) / sizeof(Word); }

}  // namespace

Word TextBuffer::join(std::string_view left, std::string_view right) {
  if (left.size() + right.size() > kShortText) return add_long(left, right);
  std::array<char, kShortText> both{};
  std::ranges::copy(right, std::ranges::copy(left, both.begin()).out);
  return short_text({both.data(), left.size() + right.size()});
}

void TextBuffer::reserve(const TextReserve& room) {
  const std::size_t words = words_for(room.bytes);
  if (blocks_.empty() || blocks_.back().size() < words) blocks_.emplace_back(words);
  grown_ = room.grown;
}

Word TextBuffer::add_long(std::string_view left, std::string_view right) {
  const std::size_t size = left.size() + right.size();
  if (size > std::numeric_limits<std::uint32_t>::max()) throw std::length_error("a string is over 4 GiB");
  const std::size_t words = words_for(sizeof(LongText) + size);
  while (block_ < blocks_.size() && blocks_[block_].size() - used_ < words) {
    ++block_;
    used_ = 0;
  }
  if (block_ == blocks_.size()) {
    blocks_.emplace_back(std::max(words, blocks_.empty() ? kSmallestBlock : 2 * blocks_.back().size()));
    if (grown_ != nullptr) grown_->fetch_add(1, std::memory_order::relaxed);
  }
  auto* header = new (&blocks_[block_][used_]) LongText{static_cast<std::uint32_t>(size), 0};
  used_ += words;
  std::ranges::copy(right, std::ranges::copy(left, reinterpret_cast<char*>(header + 1)).out);
  return reinterpret_cast<Word>(header);
}

}  // namespace weir::detail
