#include "weir/queue/sync.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace weir::detail {

void RealSync::yield() noexcept { sched_yield(); }

void RealSync::nap() noexcept {
  const timespec span{0, 20'000};
  nanosleep(&span, nullptr);
}

void RealSync::sleep_while(Atomic<std::uint32_t>& word, std::uint32_t value) noexcept {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
}

void RealSync::sleep_while(Atomic<std::uint32_t>& word, std::uint32_t value,
                           std::int64_t most_nanoseconds) noexcept {
  constexpr std::int64_t kSecond = 1'000'000'000;
  const timespec span{most_nanoseconds / kSecond, most_nanoseconds % kSecond};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, &span, nullptr, 0);
}

void RealSync::wake(Atomic<std::uint32_t>& word) noexcept {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
}

}  // namespace weir::detail
