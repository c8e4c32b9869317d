#include "core/quiet/detector.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstddef>

namespace weir::test {
namespace {

constexpr std::array kVerdicts{"the scenario never ended its silence",
                               "quiet",
                               "the work was not done",
                               "an allocation",
                               "a system call",
                               "this kernel refuses a seccomp filter"};
enum Verdict : int { unfinished, quiet, idle, allocation, system_call, unsupported };

std::atomic<bool> silent = false;

void on_allocation() noexcept {
  if (silent.load(std::memory_order::relaxed)) _exit(allocation);
}

}  // namespace

std::string listen_to(const std::function<void()>& scenario) {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    [&]() noexcept { scenario(); }();
    _exit(unfinished);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return "no child process";
  return WIFEXITED(status) ? kVerdicts.at(WEXITSTATUS(status)) : "signal " + std::to_string(WTERMSIG(status));
}

void begin_silence() {
  std::signal(SIGSYS, [](int /*signal*/) { _exit(system_call); });
  std::array<sock_filter, 4> only_exit{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
  }};
  const sock_fprog program{only_exit.size(), only_exit.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) != 0) {
    _exit(unsupported);
  }
  silent = true;
}

void end_silence(bool did_its_work) { _exit(did_its_work ? quiet : idle); }

}  // namespace weir::test

// operator new comes through glibc's allocator, and window state through allocate_block, which is wrapped.
extern "C" {

void* __libc_malloc(std::size_t bytes);
void* __libc_calloc(std::size_t count, std::size_t bytes);
void* __libc_realloc(void* block, std::size_t bytes);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);
void* __real__ZN4weir6detail14allocate_blockEm(std::size_t bytes);

void* malloc(std::size_t bytes) noexcept {
  weir::test::on_allocation();
  return __libc_malloc(bytes);
}
void* calloc(std::size_t count, std::size_t bytes) noexcept {
  weir::test::on_allocation();
  return __libc_calloc(count, bytes);
}
void* realloc(void* block, std::size_t bytes) noexcept {
  weir::test::on_allocation();
  return __libc_realloc(block, bytes);
}
void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  weir::test::on_allocation();
  return __libc_memalign(alignment, bytes);
}
void* __wrap__ZN4weir6detail14allocate_blockEm(std::size_t bytes) {
  weir::test::on_allocation();
  return __real__ZN4weir6detail14allocate_blockEm(bytes);
}

}  // extern "C"
