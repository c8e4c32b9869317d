// The concurrent code takes its atomics, threads and waits from a policy, so that a model checker
// or a seeded scheduler can run it unchanged. This is the real one.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <functional>

namespace weir::detail {

/// Pinned from its first instruction, and deaf to the host's signals. Joins when destroyed.
class PinnedThread {
 public:
  PinnedThread(int cpu, std::function<void()> body);
  PinnedThread(const PinnedThread&) = delete;
  PinnedThread& operator=(const PinnedThread&) = delete;
  ~PinnedThread();

 private:
  std::function<void()> body_;
  pthread_t thread_{};
};

struct RealSync {
  template <class T>
  using Atomic = std::atomic<T>;
  using Thread = PinnedThread;

  /// How long a waiter spins, and then yields, before it sleeps.
  static constexpr unsigned kSpins = 256;
  static constexpr unsigned kYields = 16;

  static void full_fence() noexcept { std::atomic_thread_fence(std::memory_order::seq_cst); }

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
  static void wake(Atomic<std::uint32_t>& word) noexcept;

  /// The engine whose worker this thread is, if any.
  static const void*& employer() noexcept {
    static thread_local const void* engine = nullptr;
    return engine;
  }
};

}  // namespace weir::detail
