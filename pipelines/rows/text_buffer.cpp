#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>

#include "weir/query/word.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kSmallestBlock = 16;

}  // namespace

TextBuffer::TextBuffer(const TextBuffer& other) {
  reserve({other.blocks_.empty() ? 0 : other.blocks_.front().size() * sizeof(Word), other.grown_});
}

Word TextBuffer::join(std::string_view left, std::string_view right) {
  if (left.size() + right.size() > kShortText) return add_long(left, right);
  std::array<char, kShortText> both{};
  std::ranges::copy(right, std::ranges::copy(left, both.begin()).out);
  return short_text({both.data(), left.size() + right.size()});
}

void TextBuffer::reserve(const TextReserve& room) {
  const std::size_t words = words_for(room.bytes);
  if (words > (blocks_.empty() ? 0 : blocks_.front().size())) blocks_.emplace(blocks_.begin(), words);
  grown_ = room.grown;
  clear();
}

void TextBuffer::move_on(std::size_t words) {
  block_ += free_ == nullptr ? 0 : 1;
  while (block_ < blocks_.size() && blocks_[block_].size() < words) ++block_;
  if (block_ >= blocks_.size()) {
    blocks_.emplace_back(std::max(words, blocks_.empty() ? kSmallestBlock : 2 * blocks_.back().size()));
    block_ = blocks_.size() - 1;
    if (grown_ != nullptr) grown_->fetch_add(1, std::memory_order::relaxed);
  }
  free_ = blocks_[block_].data();
  end_ = free_ + blocks_[block_].size();
}

Word TextBuffer::add_long(std::string_view left, std::string_view right) {
  const std::size_t size = left.size() + right.size();
  if (size > std::numeric_limits<std::uint32_t>::max()) throw std::length_error("a string is over 4 GiB");
  Word* text = room_for(size);
  text[words_for(size)] = 0;
  std::ranges::copy(right, std::ranges::copy(left, reinterpret_cast<char*>(text + 1)).out);
  return finish(size);
}

}  // namespace weir::detail
