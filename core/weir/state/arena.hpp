// One worker's memory. It is taken and touched at the start, then recycled through free lists.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

#include "weir/base/bytes.hpp"
#include "weir/base/counter.hpp"

namespace weir::detail {

/// What one worker makes room for at the start.
struct Capacity {
  std::size_t keys = 0;
  std::size_t events = 0;
};

class OverMemoryLimit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The memory limit that an engine's arenas share. It is consulted only when one of them grows.
struct MemoryBudget {
  std::size_t limit = 0;  ///< 0 is no limit.
  std::string window;     ///< Named in the error.
  std::shared_ptr<std::atomic<std::size_t>> used = nothing_used();

  // Out of line, to spare each file that has a pipeline.
  static MemoryBudget of(std::size_t limit, std::string_view window);
  static std::shared_ptr<std::atomic<std::size_t>> nothing_used();
  ~MemoryBudget();
};

class Arena {
 public:
  /// Until `seal`, blocks are touched as they are taken, and may come to `start_limit` bytes (0: any).
  explicit Arena(MemoryBudget& budget, std::size_t start_limit = 0) noexcept
      : budget_(budget), start_limit_(start_limit) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// A piece that never moves. The arena frees what is not given back.
  WEIR_INLINE Byte* take(std::size_t bytes) {
    FreePiece*& head = free_[class_of(bytes)];
    if (head == nullptr) return carve(size_of_class(bytes));
    auto* piece = reinterpret_cast<Byte*>(head);
    head = head->next;
    return piece;
  }

  WEIR_INLINE void give(void* piece, std::size_t bytes) noexcept {
    FreePiece*& head = free_[class_of(bytes)];
    head = new (piece) FreePiece{head};
  }

  /// Before `seal`: makes room for `count` more pieces of `bytes`.
  void reserve(std::size_t count, std::size_t bytes);

  /// A block of its own, for an array. The caller must give it back.
  Byte* take_array(std::size_t count, std::size_t stride);
  /// Keeps the contents, but may move them.
  Byte* enlarge_array(Byte* array, std::size_t bytes, std::size_t count, std::size_t stride);
  void give_array(Byte* array, std::size_t bytes) noexcept;

  /// Ends the start. From here on every block counts as growth.
  void seal();
  /// The stop must be able to finish, so it is neither limited nor counted.
  void unseal() noexcept { phase_ = Phase::stopping; }
  /// Loading a checkpoint is part of the start.
  void forget_growth() noexcept { grown_.set(0); }

  [[nodiscard]] std::uint64_t bytes() const noexcept { return bytes_.get(); }
  [[nodiscard]] std::uint64_t grown() const noexcept { return grown_.get(); }

 private:
  enum class Phase : std::uint8_t { starting, running, stopping };
  struct FreePiece {
    FreePiece* next;
  };
  struct Slab {
    Slab* next;
    std::size_t bytes;
  };

  // Sizes go in steps of 8 up to kSmall, then in eight steps to each doubling.
  static constexpr std::size_t kSmall = 2048;
  static constexpr std::size_t step_bits(std::size_t bytes) noexcept {
    return static_cast<std::size_t>(std::bit_width(bytes - 1)) - 4;
  }
  static constexpr std::size_t class_of(std::size_t bytes) noexcept {
    if (bytes <= kSmall) return (bytes + 7) / 8;
    return kSmall / 8 + 8 * (step_bits(bytes) - step_bits(kSmall)) + ((bytes - 1) >> step_bits(bytes)) - 15;
  }
  static constexpr std::size_t size_of_class(std::size_t bytes) noexcept {
    return round_up(bytes, bytes <= kSmall ? 8 : std::size_t{1} << step_bits(bytes));
  }

  /// Calls `allocate` if the limit allows that many more bytes.
  Byte* charge(std::size_t bytes, const auto& allocate);
  Byte* carve(std::size_t bytes);
  void add_slab(std::size_t bytes);

  std::array<FreePiece*, kSmall / 8 + 1 + 8 * std::size_t{53}> free_{};
  Byte* unused_ = nullptr;
  std::size_t unused_bytes_ = 0;
  Slab* slabs_ = nullptr;
  std::size_t reserved_ = 0;
  MemoryBudget& budget_;
  std::size_t start_limit_;
  Phase phase_ = Phase::starting;
  Counter bytes_;
  Counter grown_;
};

}  // namespace weir::detail
