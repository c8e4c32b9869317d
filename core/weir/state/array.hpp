// Contiguous arrays in an arena. They move when they grow, so others refer to them by index.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "weir/base/mapped_memory.hpp"
#include "weir/state/arena.hpp"

namespace weir::detail {

/// Owns `capacity` elements of `stride` bytes.
class Block {
 public:
  Block(Arena& arena, std::size_t capacity, std::size_t stride);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  [[nodiscard]] Byte* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] std::size_t stride() const noexcept { return stride_; }
  [[nodiscard]] Byte* at(std::size_t index) const noexcept { return data_ + index * stride_; }

  /// Doubles the capacity and keeps the contents.
  [[gnu::cold]] void grow();

  void swap(Block& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    std::swap(stride_, other.stride_);
    std::swap(arena_, other.arena_);
  }

 private:
  Byte* data_;
  std::size_t capacity_;
  std::size_t stride_;
  Arena* arena_;
};

template <Plain T>
class Array {
 public:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
  Array(Arena& arena, std::size_t capacity) : block_(arena, capacity, sizeof(T)) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] T* begin() const noexcept { return reinterpret_cast<T*>(block_.data()); }
  [[nodiscard]] T* end() const noexcept { return begin() + size_; }
  T& operator[](std::size_t index) const noexcept { return begin()[index]; }
  [[nodiscard]] T& back() const noexcept { return end()[-1]; }

  WEIR_INLINE void push_back(T value) { push_back_if(true, value); }

  /// Makes room for `count` more, for a caller that writes past the end.
  WEIR_INLINE void make_room(std::size_t count) {
    while (block_.capacity() - size_ < count) block_.grow();
  }

  /// Has no branch on `wanted`, for callers to whom that is a coin toss.
  WEIR_INLINE void push_back_if(bool wanted, T value) {
    if (size_ == block_.capacity()) [[unlikely]] {
      if (!wanted) return;
      block_.grow();
    }
    new (end()) T(value);
    size_ += static_cast<std::size_t>(wanted);
  }

  void truncate(std::size_t size) noexcept {
    WEIR_ASSERT(size <= size_);
    size_ = size;
  }
  void clear() noexcept { size_ = 0; }

 private:
  Block block_;
  std::size_t size_ = 0;
};

}  // namespace weir::detail
