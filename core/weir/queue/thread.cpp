#include "weir/queue/thread.hpp"

#include <cerrno>
#include <csignal>
#include <string>
#include <system_error>
#include <utility>

#include "weir/queue/cpu_set.hpp"

namespace weir::detail {
namespace {

// A fault must still reach the host's handler, and a profiler must still be able to sample.
sigset_t host_signals() noexcept {
  sigset_t signals;
  sigfillset(&signals);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF}) {
    sigdelset(&signals, signal);
  }
  return signals;
}

}  // namespace

Thread::Thread(int cpu, std::function<void()> body) : name_("weir-worker"), body_(std::move(body)) {
  CpuSet only;
  only.add(cpu);
  if (const int error = only.has(cpu) ? start(only) : EINVAL) {
    throw std::system_error(error, std::generic_category(),
                            "cannot start a worker on CPU " + std::to_string(cpu));
  }
}

Thread::Thread(const char* name, std::function<void()> body) : name_(name), body_(std::move(body)) {
  // The process may have lost its other CPUs, or the right to choose among them.
  if (start(CpuSet::beside_caller()) == 0) return;
  if (const int error = start({}))
    throw std::system_error(error, std::generic_category(), std::string("cannot start the thread ") + name);
}

Thread::~Thread() { pthread_join(thread_, nullptr); }

int Thread::start(const CpuSet& cpus) noexcept {
  const auto run = [](void* self) noexcept -> void* {
    const Thread& thread = *static_cast<Thread*>(self);
    pthread_setname_np(pthread_self(), thread.name_);
    thread.body_();
    return nullptr;
  };
  const sigset_t blocked = host_signals();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  int error = pthread_attr_setsigmask_np(&attributes, &blocked);
  if (error == 0 && cpus.count() != 0)
    error = pthread_attr_setaffinity_np(&attributes, sizeof cpus, cpus.native());
  if (error == 0) error = pthread_create(&thread_, &attributes, run, this);
  pthread_attr_destroy(&attributes);
  return error;
}

}  // namespace weir::detail
