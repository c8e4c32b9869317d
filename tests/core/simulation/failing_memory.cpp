#include "core/simulation/failing_memory.hpp"

#include <cstdlib>
#include <new>
#include <utility>

#include "weir/state/system_memory.hpp"

namespace weir::test {
namespace {

std::int64_t successes_left = -1;
std::int64_t live = 0;
bool failed = false;

void* allocate(std::size_t bytes, std::size_t alignment) {
  if (successes_left >= 0 && successes_left-- == 0) {
    failed = true;
    throw std::bad_alloc();
  }
  void* block = std::aligned_alloc(alignment, detail::round_up(bytes, alignment));
  if (block == nullptr) throw std::bad_alloc();
  ++live;
  return block;
}

void release(void* block) noexcept {
  if (block != nullptr) --live;
  std::free(block);
}

}  // namespace

void fail_allocation_after(unsigned successes) noexcept { successes_left = successes; }

bool stop_failing_allocation() noexcept {
  successes_left = -1;
  return std::exchange(failed, false);
}

std::int64_t live_allocations() noexcept { return live; }

}  // namespace weir::test

// The linker takes these two in place of the library's.
weir::detail::Byte* weir::detail::allocate_block(std::size_t bytes) {
  return static_cast<Byte*>(test::allocate(bytes, kCacheLine));
}
void weir::detail::free_block(Byte* block) noexcept { test::release(block); }

void* operator new(std::size_t bytes) { return weir::test::allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return weir::test::allocate(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { weir::test::release(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { weir::test::release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { weir::test::release(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  weir::test::release(block);
}
