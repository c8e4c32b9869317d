// A priority queue for items that mostly come in order. Those go in a line, and only the rest in a heap.
#pragma once

#include <algorithm>

#include "weir/state/array.hpp"
#include "weir/state/chunk_queue.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// No two items may be equal, so that their order does not depend on what else is held.
template <Plain T>
class MostlySorted {
 public:
  MostlySorted(Arena& arena, std::size_t capacity)
      : chunks_(arena, sizeof(T), kPerChunk), heap_(arena, capacity) {
    if (capacity != 0) chunks_.reserve(capacity, 1);
  }

  [[nodiscard]] bool empty() const noexcept { return line_.empty() && heap_.empty(); }
  [[nodiscard]] const T& first() const noexcept { return is_in_line() ? as<T>(line_.head.cell) : heap_[0]; }

  WEIR_INLINE void push(const T& item) {
    if (line_.empty() || as<T>(chunks_.newest(line_)) < item) [[likely]] {
      new (chunks_.push(line_)) T(item);
    } else {
      heap_.push_back(item);
      std::push_heap(heap_.begin(), heap_.end(), comes_later);
    }
  }

  WEIR_INLINE T pop() noexcept {
    WEIR_ASSERT(!empty());
    T item = first();
    if (is_in_line()) [[likely]] {
      chunks_.pop(line_);
    } else {
      std::pop_heap(heap_.begin(), heap_.end(), comes_later);
      heap_.truncate(heap_.size() - 1);
    }
    return item;
  }

  /// In no particular order.
  void for_each(const auto& visit) const {
    chunks_.for_each(line_, [&](const Byte* cell) { visit(as<T>(cell)); });
    for (const T& item : heap_) visit(item);
  }

 private:
  static constexpr std::size_t kPerChunk = 63;

  static bool comes_later(const T& a, const T& b) noexcept { return b < a; }
  [[nodiscard]] bool is_in_line() const noexcept {
    return heap_.empty() || (!line_.empty() && as<T>(line_.head.cell) < heap_[0]);
  }

  Chunks chunks_;
  ChunkQueue line_;
  Array<T> heap_;
};

/// Something that waits for its turn, which goes by its time and then by its arrival.
template <class T>
struct Waiter {
  Stamp stamp;
  T* item;

  friend bool operator<(const Waiter& a, const Waiter& b) noexcept { return a.stamp < b.stamp; }
};

}  // namespace weir::detail
