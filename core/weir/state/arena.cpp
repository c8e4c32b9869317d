#include "weir/state/arena.hpp"

#include <algorithm>
#include <utility>

#include "weir/base/mapped_memory.hpp"
#include "weir/state/system_memory.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kSmallestPage = 4096;
constexpr std::size_t kSmallestSlab = std::size_t{16} << 10U;
constexpr std::size_t kLargestSlab = std::size_t{8} << 20U;
constexpr std::size_t kImpossible = std::size_t{1} << 46U;

std::size_t product(std::size_t count, std::size_t bytes) {
  if (bytes != 0 && count > kImpossible / bytes) throw std::bad_alloc();
  return count * bytes;
}

// Takes the page faults now.
void touch(volatile Byte* block, std::size_t bytes) noexcept {
  for (std::size_t at = 0; at < bytes; at += kSmallestPage) block[at] = Byte{0};
  if (bytes != 0) block[bytes - 1] = Byte{0};
}

}  // namespace

MemoryBudget MemoryBudget::of(std::size_t limit, std::string_view window) {
  return {limit, std::string(window)};
}

MemoryBudget::~MemoryBudget() = default;

std::shared_ptr<std::atomic<std::size_t>> MemoryBudget::nothing_used() {
  return std::make_shared<std::atomic<std::size_t>>();
}

Arena::~Arena() {
  while (slabs_ != nullptr) {
    Slab* slab = std::exchange(slabs_, slabs_->next);
    give_array(reinterpret_cast<Byte*>(slab), slab->bytes);
  }
}

void Arena::reserve(std::size_t count, std::size_t bytes) {
  WEIR_ASSERT(phase_ == Phase::starting);
  reserved_ += product(count, size_of_class(bytes));
}

void Arena::seal() {
  if (reserved_ != 0) add_slab(reserved_);
  phase_ = Phase::running;
}

Byte* Arena::charge(std::size_t bytes, const auto& allocate) {
  const std::size_t used = budget_.used->fetch_add(bytes, std::memory_order::relaxed) + bytes;
  Byte* array = nullptr;
  try {
    const bool over = phase_ == Phase::starting
                          ? start_limit_ != 0 && bytes_.get() + bytes > start_limit_
                          : phase_ == Phase::running && budget_.limit != 0 && used > budget_.limit;
    if (over) {
      throw OverMemoryLimit("the window " + budget_.window + " needs more than the memory limit of " +
                            std::to_string(budget_.limit) + " bytes");
    }
    array = allocate();
  } catch (...) {
    budget_.used->fetch_sub(bytes, std::memory_order::relaxed);
    throw;
  }
  bytes_.add(bytes);
  if (phase_ == Phase::running) grown_.add();
  return array;
}

Byte* Arena::take_array(std::size_t count, std::size_t stride) {
  const std::size_t bytes = product(count, stride);
  Byte* array = charge(bytes, [&] { return is_mapped(bytes) ? map_block(bytes) : allocate_block(bytes); });
  if (phase_ == Phase::starting) touch(array, bytes);
  return array;
}

Byte* Arena::enlarge_array(Byte* array, std::size_t bytes, std::size_t count, std::size_t stride) {
  const std::size_t new_bytes = product(count, stride);
  if (is_mapped(bytes))
    return charge(new_bytes - bytes, [&] { return enlarge_mapped_block(array, bytes, new_bytes); });
  Byte* larger = take_array(count, stride);
  if (array != nullptr) std::memcpy(larger, array, bytes);
  give_array(array, bytes);
  return larger;
}

void Arena::give_array(Byte* array, std::size_t bytes) noexcept {
  if (array == nullptr) return;
  is_mapped(bytes) ? unmap_block(array, bytes) : free_block(array);
  bytes_.subtract(bytes);
  budget_.used->fetch_sub(bytes, std::memory_order::relaxed);
}

Byte* Arena::carve(std::size_t bytes) {
  if (unused_bytes_ < bytes) {
    add_slab(std::max(bytes, std::clamp<std::size_t>(bytes_.get() / 8, kSmallestSlab, kLargestSlab)));
  }
  unused_bytes_ -= bytes;
  return std::exchange(unused_, unused_ + bytes);
}

void Arena::add_slab(std::size_t bytes) {
  Byte* block = take_array(kCacheLine + bytes, 1);
  slabs_ = new (block) Slab{slabs_, kCacheLine + bytes};
  unused_ = block + kCacheLine;
  unused_bytes_ = bytes;
}

}  // namespace weir::detail
