// The one place where window state comes from the allocator. For large blocks, see mapped_memory.hpp.
#pragma once

#include <cstddef>

#include "weir/base/bytes.hpp"

namespace weir::detail {

/// A cache-aligned block from the calling thread's own mimalloc heap. Throws std::bad_alloc.
Byte* allocate_block(std::size_t bytes);

/// Any thread may free a block.
void free_block(Byte* block) noexcept;

}  // namespace weir::detail
