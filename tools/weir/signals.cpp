#include "signals.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "command.hpp"

namespace weir::cli {
namespace {

std::atomic<int> first_signal{0};
static_assert(std::atomic<int>::is_always_lock_free, "a signal handler uses it");

// A flag alone would be missed by a wait that begins just after it is checked.
int wake_pipe[2] = {-1, -1};

void on_stop_signal(int number) {
  if (int none = 0; !first_signal.compare_exchange_strong(none, number, std::memory_order::relaxed)) {
    ::_exit(kExitSignal + number);
  }
  const int saved = errno;
  [[maybe_unused]] const ssize_t written = ::write(wake_pipe[1], "!", 1);
  errno = saved;
}

void set_handler(int number, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(number, &action, nullptr);
}

}  // namespace

void report_failed_writes_as_errors() {
  set_handler(SIGPIPE, SIG_IGN);
  set_handler(SIGXFSZ, SIG_IGN);
  // A closed standard descriptor must not be given to a file that we open, or rows and messages would land
  // in it. Opened the wrong way round, it still fails when used.
  for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; ++standard) {
    if (::fcntl(standard, F_GETFD) < 0) ::open("/dev/null", standard == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void catch_stop_signals() {
  if (::pipe2(wake_pipe, O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  set_handler(SIGINT, on_stop_signal);
  set_handler(SIGTERM, on_stop_signal);
}

int caught_signal() noexcept { return first_signal.load(std::memory_order::relaxed); }

int signal_descriptor() noexcept { return wake_pipe[0]; }

void sleep_until(Deadline deadline) noexcept {
  using namespace std::chrono;
  const Deadline now = steady_clock::now();
  if (deadline <= now) return;
  const auto whole = floor<seconds>(deadline - now);
  const timespec timeout{whole.count(), nanoseconds{deadline - now - whole}.count()};
  pollfd signalled{wake_pipe[0], POLLIN, 0};
  ::ppoll(&signalled, 1, &timeout, nullptr);
}

}  // namespace weir::cli
