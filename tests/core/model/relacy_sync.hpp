// A Sync policy on Relacy, which explores the C++ memory model: a load may give any value that its
// order allows, and unordered access to a Plain is reported as a race.
//
// Relacy defines `new`, `delete` and more as macros, so this header comes after all others.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include <relacy/relacy.hpp>

#undef new
#undef delete

// Relacy's allocator is inline. Unless it is also emitted, the standard library frees with its own.
[[gnu::used]] inline void* (*const kRelacyNew)(std::size_t) = &operator new;
[[gnu::used]] inline void (*const kRelacyDelete)(void*) = &operator delete;

namespace weir::test {

/// The caller's place in the source, for the history that Relacy prints on a failure.
inline rl::debug_info here(const char* function = __builtin_FUNCTION(), const char* file = __builtin_FILE(),
                           unsigned line = __builtin_LINE()) {
  return {function, file, line};
}

/// A line of source whose orders are taken as relaxed and whose fence is left out, to show that the check
/// needs them.
struct WeakenedLine {
  static inline std::string_view file;
  static inline unsigned line = 0;

  static bool is(rl::debug_info place) {
    return place.line_ == line && std::string_view(place.file_).ends_with(file);
  }
};

/// Ordinary memory, watched for races.
template <class T>
class Watched {
 public:
  Watched(T value = {}) { set(value); }
  Watched(const Watched& other) : Watched(other.get()) {}
  Watched& operator=(const Watched& other) {
    set(other.get());
    return *this;
  }

  [[nodiscard]] T get(rl::debug_info place = here()) const { return value_(place); }
  void set(T value, rl::debug_info place = here()) { value_(place) = value; }

 private:
  rl::var<T> value_;
};

struct RelacySync {
  static constexpr unsigned kMostThreads = 3;
  static constexpr unsigned kSpins = 0;
  static constexpr unsigned kYields = 0;

  template <class T>
  class Atomic {
   public:
    T load(std::memory_order order, rl::debug_info place = here()) const {
      return value_.load(modelled(order, place), place);
    }
    void store(T value, std::memory_order order, rl::debug_info place = here()) {
      value_.store(value, modelled(order, place), place);
    }
    T fetch_sub(T value, std::memory_order order, rl::debug_info place = here()) {
      return value_(place).fetch_sub(value, modelled(order, place));
    }
    T fetch_or(T value, std::memory_order order, rl::debug_info place = here()) {
      return value_(place).fetch_or(value, modelled(order, place));
    }
    bool compare_exchange_strong(T& expected, T value, std::memory_order success, std::memory_order failure,
                                 rl::debug_info place = here()) {
      return value_(place).compare_exchange_strong(expected, value, modelled(success, place),
                                                   modelled(failure, place));
    }

   private:
    friend RelacySync;
    rl::atomic<T> value_;
  };

  class Thread {
   public:
    Thread(int /*cpu*/, std::function<void()> body) : body_(std::move(body)) {
      const auto run = [](void* self) -> void* {
        static_cast<Thread*>(self)->body_();
        employer() = nullptr;
        return nullptr;
      };
      thread_.start(run, this);
    }
    ~Thread() { thread_.join(); }

   private:
    std::function<void()> body_;
    rl::dyn_thread thread_;
  };

  static void full_fence(rl::debug_info place = here()) {
    if (!WeakenedLine::is(place)) rl::atomic_thread_fence(rl::mo_seq_cst, place);
  }
  // After a yield Relacy gives fresh values, so a spinning thread mostly goes without, and sees stale ones.
  static void pause() {
    if (rl::rand(4) == 0) yield();
  }
  static void yield(rl::debug_info place = here()) { rl::yield(1, place); }
  static void nap() { yield(); }

  // As in the kernel, the look at the word and the sleep are one step. No wake-up comes for no reason,
  // since that would hide a lost one.
  static void sleep_while(Atomic<std::uint32_t>& word, std::uint32_t value, rl::debug_info place = here()) {
    rl::ctx().sched();
    if (word.value_.debug_value() == value) word.value_.wait(rl::ctx(), false, false, place);
  }
  // Likewise, no timeout ever passes.
  static void sleep_while(Atomic<std::uint32_t>& word, std::uint32_t value, std::int64_t /*nanoseconds*/,
                          rl::debug_info place = here()) {
    sleep_while(word, value, place);
  }
  static void wake(Atomic<std::uint32_t>& word, rl::debug_info place = here()) {
    rl::ctx().sched();
    word.value_.wake(rl::ctx(), 1, place);
  }

  static const void*& employer() {
    static const void* engines[kMostThreads] = {};
    return engines[rl::thread_index()];
  }

 private:
  static rl::memory_order modelled(std::memory_order order, rl::debug_info place) {
    if (WeakenedLine::is(place)) return rl::mo_relaxed;
    switch (order) {
      case std::memory_order::relaxed: return rl::mo_relaxed;
      case std::memory_order::consume: return rl::mo_consume;
      case std::memory_order::acquire: return rl::mo_acquire;
      case std::memory_order::release: return rl::mo_release;
      case std::memory_order::acq_rel: return rl::mo_acq_rel;
      default: return rl::mo_seq_cst;
    }
  }
};

}  // namespace weir::test
