// Large blocks are mappings of their own. They start as zeros, and grow with no copy, so that neither
// costs a push time in proportion to the state.
#pragma once

#include <cstddef>

#include "weir/base/bytes.hpp"

namespace weir::detail {

inline constexpr std::size_t kLeastMapped = std::size_t{256} << 10U;
constexpr bool is_mapped(std::size_t bytes) noexcept { return bytes >= kLeastMapped; }

/// These throw std::bad_alloc, and then change nothing.
Byte* map_block(std::size_t bytes);
Byte* enlarge_mapped_block(Byte* block, std::size_t bytes, std::size_t new_bytes);

void unmap_block(Byte* block, std::size_t bytes) noexcept;

}  // namespace weir::detail
