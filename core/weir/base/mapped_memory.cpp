#include "weir/base/mapped_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <new>

namespace weir::detail {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;

// A last huge page is taken only if more than half of it will be used.
std::size_t length_for(std::size_t bytes) noexcept {
  const std::size_t in_pages = round_up(bytes, static_cast<std::size_t>(getpagesize()));
  return bytes < kHugePage ? in_pages : std::max(in_pages, round_up(bytes - kHugePage / 2, kHugePage));
}

Byte* map_aligned(std::size_t length) {
  const std::size_t spare = length < kHugePage ? 0 : kHugePage;
  void* mapping = mmap(nullptr, length + spare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  if (spare == 0) return static_cast<Byte*>(mapping);
  const auto address = reinterpret_cast<std::uintptr_t>(mapping);
  const std::size_t lead = round_up(address, kHugePage) - address;
  Byte* block = static_cast<Byte*>(mapping) + lead;
  if (lead != 0) munmap(mapping, lead);
  munmap(block + length, spare - lead);
  return block;
}

// A large block is read at random, and most of what that costs on small pages is TLB misses.
void advise(Byte* block, std::size_t length) noexcept {
  if (length >= kHugePage) madvise(block, length, MADV_HUGEPAGE);
}

}  // namespace

Byte* map_block(std::size_t bytes) {
  WEIR_ASSERT(is_mapped(bytes));
  Byte* block = map_aligned(length_for(bytes));
  advise(block, length_for(bytes));
  return block;
}

Byte* enlarge_mapped_block(Byte* block, std::size_t bytes, std::size_t new_bytes) {
  WEIR_ASSERT(is_mapped(bytes) && new_bytes > bytes);
  const std::size_t length = length_for(new_bytes);
  Byte* larger = map_aligned(length);
  // After a failure the kernel may have unmapped `larger`, and another thread reused it. So it is left alone.
  if (mremap(block, length_for(bytes), length, MREMAP_MAYMOVE | MREMAP_FIXED, larger) == MAP_FAILED)
    throw std::bad_alloc();
  advise(larger, length);
  return larger;
}

void unmap_block(Byte* block, std::size_t bytes) noexcept { munmap(block, length_for(bytes)); }

}  // namespace weir::detail
