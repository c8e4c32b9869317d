#include "weir/state/system_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#ifndef WEIR_PLAIN_NEW
#include <mimalloc.h>
#endif

namespace weir::detail {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;

Byte* allocate_aligned(std::size_t bytes, [[maybe_unused]] std::size_t alignment) {
#ifdef WEIR_PLAIN_NEW
  void* block = ::operator new(bytes, std::align_val_t{kCacheLine}, std::nothrow);
#else
  void* block = mi_malloc_aligned(bytes, alignment);
#endif
  if (block == nullptr) throw std::bad_alloc();
  return static_cast<Byte*>(block);
}

}  // namespace

// A large block is read at random, and most of what that costs on small pages is TLB misses.
Byte* allocate_block(std::size_t bytes) {
  if (bytes < kHugePage) return allocate_aligned(bytes, kCacheLine);
  // A last huge page is taken only if more than half of it will be used.
  const std::size_t huge_bytes = round_up(bytes - kHugePage / 2, kHugePage);
  Byte* block = allocate_aligned(std::max(bytes, huge_bytes), kHugePage);
  madvise(block, huge_bytes, MADV_HUGEPAGE);  // Only advice.
  return block;
}

void free_block(Byte* block) noexcept {
#ifdef WEIR_PLAIN_NEW
  ::operator delete(block, std::align_val_t{kCacheLine});
#else
  mi_free(block);
#endif
}

}  // namespace weir::detail
