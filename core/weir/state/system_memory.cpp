#include "weir/state/system_memory.hpp"

#include <dlfcn.h>
#include <mimalloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <new>
#include <optional>

// Defined by every sanitizer that watches the heap.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_allocated_size(const volatile void* block);

namespace weir::detail {
namespace {

struct Allocator {
  decltype(&mi_malloc_aligned) allocate;
  decltype(&mi_usable_size) size_of;
  decltype(&mi_free) free;
};

// It gives no sizes, so when its pages go back to the kernel is the host's affair.
constexpr Allocator kHostAllocator{[](std::size_t bytes, std::size_t alignment) noexcept {
                                     void* block = nullptr;
                                     return posix_memalign(&block, alignment, bytes) == 0 ? block : nullptr;
                                   },
                                   [](const void* /*block*/) noexcept { return std::size_t{0}; }, std::free};

std::optional<Allocator> mimalloc_in(void* library) noexcept {
  const Allocator found{reinterpret_cast<decltype(Allocator::allocate)>(dlsym(library, "mi_malloc_aligned")),
                        reinterpret_cast<decltype(Allocator::size_of)>(dlsym(library, "mi_usable_size")),
                        reinterpret_cast<decltype(Allocator::free)>(dlsym(library, "mi_free"))};
  if (found.allocate == nullptr || found.size_of == nullptr || found.free == nullptr) return std::nullopt;
  return found;
}

// libmimalloc also exports malloc and operator new, so linking it would replace the host's.
std::optional<Allocator> load_mimalloc() noexcept {
  // If the host has one, a second would call into it.
  if (const auto hosts = mimalloc_in(RTLD_DEFAULT)) return hosts;
  for (const char* name : {"libmimalloc.so.2", "libmimalloc.so.3"}) {
    // It must outlive a plug-in, since it leaves a destructor to run at every thread's exit.
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) return mimalloc_in(library);
  }
  return std::nullopt;
}

Allocator choose_allocator() noexcept {
  // A sanitizer cannot see into mimalloc's blocks, and takes their reuse for a race.
  if (&__sanitizer_get_allocated_size != nullptr) return kHostAllocator;
  const Allocator chosen = load_mimalloc().value_or(kHostAllocator);
  dlerror();  // Our misses are not the host's errors.
  return chosen;
}

const Allocator& allocator() noexcept {
  static const Allocator chosen = choose_allocator();
  return chosen;
}

// Left to a worker, the choice would wait for the loader's lock, which a plug-in that starts an engine
// in a static constructor holds while it waits for the worker.
[[gnu::constructor(101)]] void choose_at_load() noexcept { allocator(); }

// mimalloc would keep them resident, and the host's malloc could not use them. Its own options for this
// are process-wide.
void return_pages(Byte* block, std::size_t bytes) noexcept {
  const auto page = static_cast<std::size_t>(getpagesize());
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  const std::size_t lead = round_up(address, page) - address;
  if (bytes < lead + page) return;
  const std::size_t whole_pages = (bytes - lead) / page * page;
  madvise(block + lead, whole_pages, MADV_DONTNEED);
}

}  // namespace

Byte* allocate_block(std::size_t bytes) {
  void* block = allocator().allocate(bytes, kCacheLine);
  if (block == nullptr) throw std::bad_alloc();
  return static_cast<Byte*>(block);
}

void free_block(Byte* block) noexcept {
  return_pages(block, allocator().size_of(block));
  allocator().free(block);
}

}  // namespace weir::detail
