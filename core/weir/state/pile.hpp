// Words in no order, in a stack of chunks, so that no push ever copies them.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "weir/state/arena.hpp"

namespace weir::detail {

class Pile {
 public:
  static constexpr std::size_t kChunkWords = 64;
  static constexpr std::size_t kChunkBytes = sizeof(void*) + kChunkWords * sizeof(std::uint64_t);

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] bool has_room() const noexcept { return size_ % kChunkWords != 0; }

  void push(std::uint64_t word, Arena& arena) {
    if (!has_room()) {
      auto* chunk = new (arena.take(sizeof(Chunk))) Chunk;
      chunk->below = std::exchange(top_, chunk);
    }
    push_into_room(word);
  }
  WEIR_INLINE void push_into_room(std::uint64_t word) noexcept {
    std::uint64_t* place = &top_->words[size_++ % kChunkWords];
    *place = word;
    prefetch_past(place, kCacheLine);  // Other keys' events will pass before this one's next.
  }

  /// The words of the top chunk, oldest first. It must not be empty.
  [[nodiscard]] std::span<std::uint64_t> top() const noexcept {
    WEIR_ASSERT(size_ != 0);
    return {top_->words.data(), (size_ - 1) % kChunkWords + 1};
  }
  /// Takes words off the end of `top()`.
  void pop(std::size_t count, Arena& arena) noexcept {
    WEIR_ASSERT(count <= top().size());
    size_ -= count;
    if (count != 0 && !has_room()) drop_chunk(arena);
  }
  void clear(Arena& arena) noexcept {
    while (top_ != nullptr) drop_chunk(arena);
    size_ = 0;
  }

  /// Visits the *front* of the pile: `count` words, from the start of the top chunk on down.
  WEIR_INLINE void for_each(std::uint64_t count, auto visit) const {
    WEIR_ASSERT(count <= size_);
    std::uint64_t run = (size_ - 1) % kChunkWords + 1;
    for (Chunk* chunk = top_; count != 0; chunk = chunk->below, count -= run, run = kChunkWords) {
      run = std::min(run, count);
      if (run != count) {
        for (std::size_t at = 0; at < sizeof(Chunk); at += kCacheLine) prefetch_past(chunk->below, at);
      }
#pragma GCC unroll 4
      for (std::uint64_t& word : std::span(chunk->words.data(), run)) visit(word);
    }
  }

  /// Reorders the front `count` words, of which there must be some, so that those wanted come first.
  WEIR_INLINE void bring_forward(std::uint64_t count, auto is_wanted) {
    Chunk* chunk = top_;
    std::span<std::uint64_t> places = top();
    for_each(count, [&](std::uint64_t& word) {
      if (!is_wanted(word)) [[likely]] {
        return;
      }
      if (places.empty()) places = (chunk = chunk->below)->words;
      std::swap(word, places.front());
      places = places.subspan(1);
    });
  }

 private:
  struct Chunk {
    Chunk* below;
    std::array<std::uint64_t, kChunkWords> words;
  };
  static_assert(sizeof(Chunk) == kChunkBytes);

  void drop_chunk(Arena& arena) noexcept { arena.give(std::exchange(top_, top_->below), sizeof(Chunk)); }

  Chunk* top_ = nullptr;
  std::uint64_t size_ = 0;
};

}  // namespace weir::detail
