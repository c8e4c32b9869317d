// A bounded, wait-free ring between one producer and one consumer.
//
// The news that slots are ready travels in the first of them. So a single item costs only its own cache
// lines between cores, and a batch costs one release store.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "weir/base/bytes.hpp"
#include "weir/queue/sync.hpp"

namespace weir::detail {

template <class T, class Sync = RealSync>
class SpscRing {
 public:
  /// Every slot is constructed, and so touched, here.
  explicit SpscRing(std::size_t capacity) : slots_(capacity), mask_(capacity - 1) {
    WEIR_ASSERT(std::has_single_bit(capacity));
    for (Slot& slot : slots_) slot.ready_until.store(0, std::memory_order::relaxed);
    freed_.store(0, std::memory_order::relaxed);
  }

  // ---- Producer thread only.

  /// The next slot to fill, or null when the ring is full. Changes nothing.
  [[nodiscard]] WEIR_INLINE T* claim() noexcept {
    if (producer_.tail - producer_.freed_seen > mask_) [[unlikely]] {
      if (producer_.tail - see_freed() > mask_) return nullptr;
    }
    // The consumer's cache has every line from the last lap, so a free one is taken back in good time.
    if (producer_.tail + kAhead - producer_.freed_seen <= mask_) {
      const auto* later = reinterpret_cast<const Byte*>(&slot(producer_.tail + kAhead));
      prefetch_to_write(later);
      if constexpr (sizeof(Slot) > kCacheLine) prefetch_to_write(later + kCacheLine);
    }
    return &slot(producer_.tail).item;
  }

  /// The claimed slot is filled. The consumer sees it after `publish`.
  WEIR_INLINE void commit() noexcept {
    WEIR_ASSERT(producer_.tail - producer_.freed_seen <= mask_);
    ++producer_.tail;
  }

  /// False if there was nothing to publish.
  WEIR_INLINE bool publish() noexcept {
    const std::uint64_t first = producer_.published;
    if (first == producer_.tail) return false;
    producer_.published = producer_.tail;
    // Publishes the slots to the acquire in front().
    slot(first).ready_until.store(producer_.tail, std::memory_order::release);
    return true;
  }

  [[nodiscard]] bool try_push(const T& item) noexcept {
    T* place = claim();
    if (place == nullptr) return false;
    *place = item;
    commit();
    publish();
    return true;
  }

  /// The oldest committed item that the consumer has not freed, or null.
  [[nodiscard]] const T* oldest_unfreed() noexcept {
    if (producer_.freed_seen == producer_.tail || see_freed() == producer_.tail) return nullptr;
    return &slot(producer_.freed_seen).item;
  }

  // ---- Consumer thread only.

  /// The oldest item, or null when none is ready.
  [[nodiscard]] WEIR_INLINE const T* front() noexcept {
    Slot& next = slot(consumer_.head);
    if (consumer_.head == consumer_.ready_until) {
      // Pairs with the release in publish(). What an earlier lap left here is at most `head`.
      const std::uint64_t until = next.ready_until.load(std::memory_order::acquire);
      if (until <= consumer_.head) return nullptr;
      consumer_.ready_until = until;
    }
    return &next.item;
  }

  /// Moves past the front. Its slot stays the consumer's until `free_popped`.
  WEIR_INLINE void pop() noexcept {
    WEIR_ASSERT(consumer_.head < consumer_.ready_until);
    ++consumer_.head;
  }

  WEIR_INLINE void free_popped() noexcept {
    freed_.store(consumer_.head, std::memory_order::release);  // To the acquire in see_freed().
  }

  [[nodiscard]] bool try_pop(T& item) noexcept {
    const T* next = front();
    if (next == nullptr) return false;
    item = *next;
    pop();
    free_popped();
    return true;
  }

  // ---- Any thread.

  /// How many items the consumer has finished with, as of a moment ago.
  [[nodiscard]] std::uint64_t freed() const noexcept { return freed_.load(std::memory_order::relaxed); }

 protected:
  [[nodiscard]] std::uint64_t committed() const noexcept { return producer_.tail; }

  std::uint64_t see_freed() noexcept {
    // Pairs with the release in free_popped(): the consumer is done with these slots.
    return producer_.freed_seen = freed_.load(std::memory_order::acquire);
  }

 private:
  static constexpr std::uint64_t kAhead = 16;
  // Throughput is set by the lines that cross, so only a slot that nearly fills its lines is padded to them.
  static constexpr std::size_t kBytes = sizeof(std::uint64_t) + sizeof(T);
  static constexpr bool kPadded = round_up(kBytes, kCacheLine) - kBytes <= kBytes / 3;

  struct alignas(std::max(alignof(T), kPadded ? kCacheLine : sizeof(std::uint64_t))) Slot {
    typename Sync::template Atomic<std::uint64_t> ready_until;  // Written in the first slot of a batch.
    T item;
  };

  WEIR_INLINE Slot& slot(std::uint64_t position) noexcept { return slots_[position & mask_]; }

  alignas(kApart) std::vector<Slot> slots_;
  std::uint64_t mask_;

  struct alignas(kApart) {
    std::uint64_t tail = 0;
    std::uint64_t published = 0;
    std::uint64_t freed_seen = 0;
  } producer_;

  struct alignas(kApart) {
    std::uint64_t head = 0;
    std::uint64_t ready_until = 0;
  } consumer_;

  alignas(kApart) typename Sync::template Atomic<std::uint64_t> freed_;
};

}  // namespace weir::detail
