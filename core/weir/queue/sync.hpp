// The concurrent code takes its atomics, threads and waits from a policy, so that a model checker
// or a seeded scheduler can run it unchanged. This is the real one.
#pragma once

#include <atomic>
#include <cstdint>

#include "weir/queue/thread.hpp"
#include "weir/queue/tsan.hpp"

namespace weir::detail {

struct RealSync {
  template <class T>
  using Atomic = std::atomic<T>;
  using Thread = detail::Thread;

  /// How long a waiter spins, and then yields, before it sleeps.
  static constexpr unsigned kSpins = 256;
  static constexpr unsigned kYields = 16;

  // It orders only atomics, so ThreadSanitizer loses nothing by not knowing it.
  WEIR_BEGIN_FENCES
  static void full_fence() noexcept { std::atomic_thread_fence(std::memory_order::seq_cst); }
  WEIR_END_FENCES

  static void pause() noexcept {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }
  static void yield() noexcept;
  /// Sleeps for some tens of microseconds.
  static void nap() noexcept;

  /// Sleeps if `word` still holds `value`. May return for no reason.
  static void sleep_while(Atomic<std::uint32_t>& word, std::uint32_t value) noexcept;
  static void sleep_while(Atomic<std::uint32_t>& word, std::uint32_t value,
                          std::int64_t most_nanoseconds) noexcept;
  static void wake(Atomic<std::uint32_t>& word) noexcept;

  /// The engine whose worker this thread is, if any.
  static const void*& employer() noexcept {
    static thread_local const void* engine = nullptr;
    return engine;
  }
};

}  // namespace weir::detail
