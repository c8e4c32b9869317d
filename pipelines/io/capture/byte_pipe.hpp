// A bounded stream of bytes from one thread to another, for records of any size.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace weir::detail {

/// No operation waits. Each moves what it can, and what to do about the rest is up to the caller.
class BytePipe {
 public:
  /// `capacity` is a power of two. The memory is touched now, so that `write` takes no page fault.
  explicit BytePipe(std::size_t capacity) : bytes_(capacity) {}

  /// Producer only. Returns how many bytes fitted; the consumer sees them after `publish`.
  std::size_t write(std::span<const char> from) noexcept {
    if (bytes_.size() - (producer_.position - producer_.other_cached) < from.size()) {
      // Pairs with the release in read(): the consumer is done with the bytes that we are to overwrite.
      producer_.other_cached = consumed_.load(std::memory_order::acquire);
    }
    const std::span<char> room =
        piece(producer_.position, bytes_.size() - (producer_.position - producer_.other_cached), from.size());
    std::memcpy(room.data(), from.data(), room.size());
    producer_.position += room.size();
    return room.size();
  }

  /// Producer only. Pairs with the acquire in readable().
  void publish() noexcept { published_.store(producer_.position, std::memory_order::release); }

  /// Consumer only.
  [[nodiscard]] bool readable() noexcept {
    // Pairs with the release in publish().
    if (consumer_.position == consumer_.other_cached)
      consumer_.other_cached = published_.load(std::memory_order::acquire);
    return consumer_.position != consumer_.other_cached;
  }

  /// Consumer only. Returns how many bytes there were.
  std::size_t read(std::span<char> into) noexcept {
    if (!readable()) return 0;
    const std::span<char> ready =
        piece(consumer_.position, consumer_.other_cached - consumer_.position, into.size());
    std::memcpy(into.data(), ready.data(), ready.size());
    consumer_.position += ready.size();
    consumed_.store(consumer_.position, std::memory_order::release);  // Pairs with the acquire in write().
    return ready.size();
  }

 private:
  static constexpr std::size_t kApart = 128;  // Two cache lines, since they are fetched in pairs.

  struct alignas(kApart) Side {
    std::uint64_t position = 0;
    std::uint64_t other_cached = 0;
  };

  /// Stops where the buffer wraps.
  std::span<char> piece(std::uint64_t position, std::size_t available, std::size_t wanted) noexcept {
    const std::size_t start = position & (bytes_.size() - 1);
    return {&bytes_[start], std::min({available, wanted, bytes_.size() - start})};
  }

  std::vector<char> bytes_;
  Side producer_;
  Side consumer_;
  alignas(kApart) std::atomic<std::uint64_t> published_{0};
  alignas(kApart) std::atomic<std::uint64_t> consumed_{0};
};

}  // namespace weir::detail
