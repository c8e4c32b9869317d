#include "weir/state/system_memory.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

#ifndef WEIR_PLAIN_NEW
#include <mimalloc.h>
#endif

namespace weir::detail {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;

// A large table is read at random, and most of what that costs on small pages is TLB misses.
void prefer_huge_pages(Byte* block, std::size_t bytes) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  const std::size_t skipped = round_up(address, kHugePage) - address;
  if (bytes < skipped + kHugePage) return;
  madvise(block + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);  // Only advice.
}

}  // namespace

Byte* allocate_block(std::size_t bytes) {
#ifdef WEIR_PLAIN_NEW
  auto* block = static_cast<Byte*>(::operator new(bytes, std::align_val_t{kCacheLine}, std::nothrow));
#else
  auto* block = static_cast<Byte*>(mi_malloc_aligned(bytes, kCacheLine));
#endif
  if (block == nullptr) throw std::bad_alloc();
  prefer_huge_pages(block, bytes);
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
