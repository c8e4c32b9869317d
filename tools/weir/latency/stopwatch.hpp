// A clock that is cheap to read and agrees between CPUs.
#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <string_view>
#include <thread>

namespace weir::cli {

using Ticks = std::int64_t;

class Stopwatch {
 public:
  /// `steady_clock`, which works anywhere.
  Stopwatch() = default;

  /// The time-stamp counter, calibrated against `steady_clock`. Ask `has_steady_tsc` first.
  static Stopwatch tsc() {
    constexpr std::chrono::milliseconds kCalibration{50};
    Stopwatch watch;
    watch.uses_tsc_ = true;
    const Reading first = watch.read_both();
    std::this_thread::sleep_for(kCalibration);
    const Reading last = watch.read_both();
    watch.ticks_per_ns_ =
        static_cast<double>(last.ticks - first.ticks) / static_cast<double>(last.ns - first.ns);
    return watch;
  }

  [[nodiscard]] Ticks now() const noexcept {
#if defined(__x86_64__)
    if (uses_tsc_) return static_cast<Ticks>(__builtin_ia32_rdtsc());
#endif
    return steady_ns();
  }

  /// For the end of a span. A CPU would otherwise read the counter while the work is still in flight.
  [[nodiscard]] Ticks now_after_work() const noexcept {
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#endif
    return now();
  }

  [[nodiscard]] double ticks_per_ns() const noexcept { return ticks_per_ns_; }
  [[nodiscard]] std::string_view name() const noexcept { return uses_tsc_ ? "tsc" : "steady"; }

 private:
  struct Reading {
    Ticks ticks = 0;
    std::int64_t ns = 0;
  };

  static std::int64_t steady_ns() noexcept {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  /// The tightest of several tries, since an interrupt may come between the two clocks.
  [[nodiscard]] Reading read_both() const noexcept {
    constexpr int kTries = 16;
    Reading best;
    Ticks tightest = std::numeric_limits<Ticks>::max();
    for (int i = 0; i < kTries; ++i) {
      const Ticks before = now_after_work();
      const std::int64_t ns = steady_ns();
      const Ticks gap = now_after_work() - before;
      if (gap >= tightest) continue;
      tightest = gap;
      best = {before + gap / 2, ns};
    }
    return best;
  }

  bool uses_tsc_ = false;
  double ticks_per_ns_ = 1;
};

}  // namespace weir::cli
