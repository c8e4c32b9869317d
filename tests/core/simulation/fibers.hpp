// A Sync policy whose threads are fibers on the calling thread. A seed decides who runs after each
// atomic operation, so any interleaving can be replayed. Memory is sequentially consistent here;
// weaker orders are the model check's job.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace weir::test {

/// SplitMix64, which is cheap to seed and the same everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) noexcept : state_(seed) {}

  /// From 0 to `sides` - 1.
  unsigned roll(unsigned sides) noexcept {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return static_cast<unsigned>((bits >> 32U) * sides >> 32U);
  }
  bool one_in(unsigned chances) noexcept { return roll(chances) == 0; }

 private:
  std::uint64_t state_;
};

struct FiberSync {
  static constexpr unsigned kMostThreads = 3;
  static constexpr unsigned kSpins = 1;
  static constexpr unsigned kYields = 1;

  /// Begins a schedule. If it deadlocks, the program names the seed and exits.
  static void reseed(std::uint64_t seed);
  /// Another fiber may run now.
  static void step() noexcept;

  template <class T>
  class Atomic {
   public:
    [[nodiscard]] T load(std::memory_order /*order*/) const noexcept {
      step();
      return value_;
    }
    void store(T value, std::memory_order /*order*/) noexcept {
      step();
      value_ = value;
    }

   private:
    T value_{};
  };

  class Thread {
   public:
    Thread(int cpu, std::function<void()> body);
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;
    ~Thread();

   private:
    unsigned fiber_ = 1;
  };

  static void full_fence() noexcept { step(); }
  static void pause() noexcept { yield(); }
  static void yield() noexcept;
  static void nap() noexcept { yield(); }
  static void sleep_while(Atomic<std::uint32_t>& word, std::uint32_t value) noexcept;
  static void wake(Atomic<std::uint32_t>& word) noexcept;
  static const void*& employer() noexcept;
};

}  // namespace weir::test
