#include "weir/queue/sync.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace weir::detail {

PinnedThread::PinnedThread(int cpu, std::function<void()> body) : body_(std::move(body)) {
  std::vector<cpu_set_t> cpus(cpu / CPU_SETSIZE + 1);
  const std::size_t cpus_bytes = cpus.size() * sizeof(cpu_set_t);
  CPU_SET_S(cpu, cpus_bytes, cpus.data());

  // A fault must still reach the host's handler, and a profiler must still be able to sample.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF}) {
    sigdelset(&blocked, signal);
  }

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  int error = pthread_attr_setaffinity_np(&attributes, cpus_bytes, cpus.data());
  if (error == 0) error = pthread_attr_setsigmask_np(&attributes, &blocked);
  const auto run = [](void* self) -> void* {
    pthread_setname_np(pthread_self(), "weir-worker");
    static_cast<PinnedThread*>(self)->body_();
    return nullptr;
  };
  if (error == 0) error = pthread_create(&thread_, &attributes, run, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(),
                            "cannot start a worker on CPU " + std::to_string(cpu));
  }
}

PinnedThread::~PinnedThread() { pthread_join(thread_, nullptr); }

void RealSync::yield() noexcept { sched_yield(); }

void RealSync::nap() noexcept {
  const timespec span{0, 20'000};
  nanosleep(&span, nullptr);
}

void RealSync::sleep_while(Atomic<std::uint32_t>& word, std::uint32_t value) noexcept {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
}

void RealSync::wake(Atomic<std::uint32_t>& word) noexcept {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
}

}  // namespace weir::detail
