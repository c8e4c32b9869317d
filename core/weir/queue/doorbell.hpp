// How one thread waits for another without losing a wake-up.
#pragma once

#include "weir/base/bytes.hpp"
#include "weir/options.hpp"
#include "weir/queue/sync.hpp"

namespace weir::detail {

/// Spins, then yields, then says that it is time to sleep.
template <class Sync>
class Patience {
 public:
  explicit Patience(Wait wait) noexcept : wait_(wait) {}

  /// Waits a moment, or returns false if the caller has waited long enough to sleep.
  bool linger() noexcept {
    if (wait_ == Wait::spin || ++tries_ <= Sync::kSpins) {
      Sync::pause();
    } else if (tries_ <= Sync::kSpins + Sync::kYields) {
      Sync::yield();
    } else {
      return false;
    }
    return true;
  }

  /// For a waiter that nobody will wake.
  void linger_or_nap() noexcept {
    if (!linger()) Sync::nap();
  }

  void reset() noexcept { tries_ = 0; }

 private:
  Wait wait_;
  std::uint64_t tries_ = 0;
};

/// A waker's view of a Doorbell, for code that is not written against a Sync policy.
class AnyBell {
 public:
  AnyBell() = default;
  AnyBell(const AnyBell&) = delete;
  AnyBell& operator=(const AnyBell&) = delete;

  /// After making work.
  virtual void ring() noexcept = 0;

 protected:
  ~AnyBell() = default;
};

/// The sleeper says that it sleeps, then looks for work; the waker makes work, then looks for a
/// sleeper. With a full fence between the two steps on each side, at least one sees the other:
/// whoever's fence comes second sees all that the other wrote before its own.
template <class Sync>
class alignas(kApart) Doorbell final : public AnyBell {
 public:
  Doorbell() noexcept { asleep_.store(0, std::memory_order::relaxed); }

  template <class Ready>
  WEIR_INLINE void wait_until(Wait wait, Ready ready) {
    for (Patience<Sync> patience(wait); !ready();) {
      if (patience.linger()) continue;
      doze([&] {
        if (!ready()) Sync::sleep_while(asleep_, 1);
      });
    }
  }

  /// Sleeps until a ring, or for `nanoseconds()`, which is the last look for work.
  template <class Nanoseconds>
  void sleep_for(Nanoseconds nanoseconds) {
    doze([&] {
      if (const std::int64_t span = nanoseconds(); span > 0) Sync::sleep_while(asleep_, 1, span);
    });
  }

  void ring() noexcept override {
    Sync::full_fence();  // Pairs with the one in doze().
    if (is_asleep()) wake();
  }

  /// The waker calls `Sync::full_fence()` first; one fence serves any number of bells.
  [[nodiscard]] bool is_asleep() const noexcept { return asleep_.load(std::memory_order::relaxed) != 0; }

  void wake() noexcept {
    asleep_.store(0, std::memory_order::relaxed);
    Sync::wake(asleep_);
  }

 private:
  template <class LookAndSleep>
  WEIR_INLINE void doze(LookAndSleep look_and_sleep) {
    asleep_.store(1, std::memory_order::relaxed);
    Sync::full_fence();  // Pairs with the waker's.
    look_and_sleep();
    asleep_.store(0, std::memory_order::relaxed);
  }

  typename Sync::template Atomic<std::uint32_t> asleep_;
};

}  // namespace weir::detail
