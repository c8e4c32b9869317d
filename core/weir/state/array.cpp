#include "weir/state/array.hpp"

namespace weir::detail {

Block::Block(Arena& arena, std::size_t capacity, std::size_t stride)
    : data_(capacity == 0 ? nullptr : arena.take_array(capacity, stride)),
      capacity_(capacity),
      stride_(stride),
      arena_(&arena) {}

Block::~Block() { arena_->give_array(data_, capacity_ * stride_); }

void Block::grow() {
  const std::size_t larger = std::max<std::size_t>(2 * capacity_, 16);
  data_ = arena_->enlarge_array(data_, capacity_ * stride_, larger, stride_);
  capacity_ = larger;
}

}  // namespace weir::detail
