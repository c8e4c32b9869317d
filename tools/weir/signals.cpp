#include "signals.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <sys/eventfd.h>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <string_view>
#include <system_error>

#include "console.hpp"

namespace weir::cli {
namespace {

using detail::Deadline;

constexpr int kStopSignals[] = {SIGINT, SIGTERM, SIGHUP};

/// `timeout` signals its child and then the child's group, and a shell passes on its terminal's hangup.
constexpr std::chrono::milliseconds kEcho{500};

std::atomic<int> first_signal{0};
std::atomic<Deadline> first_signal_at{detail::kForever};
static_assert(std::atomic<int>::is_always_lock_free && std::atomic<Deadline>::is_always_lock_free,
              "a signal handler uses them");

// A flag alone would be missed by a wait that begins just after it is checked.
int wake_pipe[2] = {-1, -1};

std::string_view announcement;

thread_local const StopRequest* heeded_here = nullptr;

void set_handler(int number, void (*handler)(int)) noexcept {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int other : kStopSignals) ::sigaddset(&action.sa_mask, other);
  ::sigaction(number, &action, nullptr);
}

[[noreturn]] void die_of(int number) noexcept {
  constexpr int kExitSignal = 128;
  set_handler(number, SIG_DFL);
  sigset_t only{};
  ::sigaddset(&only, number);
  ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  ::raise(number);
  ::_exit(kExitSignal + number);  // The first process of a container does not die of its own signals.
}

/// From the handler, so that it is said even while the main thread waits for a slow reader. A handler
/// that waited itself would keep out the second signal.
void announce() noexcept {
  pollfd errors{STDERR_FILENO, POLLOUT, 0};
  if (::poll(&errors, 1, 0) != 1) return;
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, announcement.data(), announcement.size());
}

void on_stop_signal(int number) {
  const int saved = errno;
  const Deadline now = std::chrono::steady_clock::now();
  if (int first = 0; first_signal.compare_exchange_strong(first, number, std::memory_order::relaxed)) {
    first_signal_at.store(now, std::memory_order::relaxed);
    announce();
    [[maybe_unused]] const ssize_t written = ::write(wake_pipe[1], "!", 1);
  } else {
    // systemd can follow its SIGTERM with a SIGHUP.
    const bool is_alike = number == first || number == SIGHUP || first == SIGHUP;
    if (!is_alike || now - kEcho > first_signal_at.load(std::memory_order::relaxed)) die_of(number);
  }
  errno = saved;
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
  announcement =
      "\r\x1b[Kweir: note: stopping on a signal, and completing the output; a second one exits at once\n";
  // Only a terminal has a status line to erase.
  if (!console::is_terminal()) announcement.remove_prefix(announcement.find("weir"));
  for (const int number : kStopSignals) {
    struct sigaction inherited {};
    ::sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) set_handler(number, on_stop_signal);
  }
}

int caught_signal() noexcept {
  if (heeded_here != nullptr) return heeded_here->made_at() == detail::kForever ? 0 : SIGINT;
  return first_signal.load(std::memory_order::relaxed);
}

Deadline caught_at() noexcept {
  return heeded_here != nullptr ? heeded_here->made_at() : first_signal_at.load(std::memory_order::relaxed);
}

int signal_descriptor() noexcept { return heeded_here != nullptr ? heeded_here->descriptor() : wake_pipe[0]; }

void sleep_until(Deadline deadline) noexcept {
  using namespace std::chrono;
  const Deadline now = steady_clock::now();
  if (deadline <= now) return;
  const auto whole = floor<seconds>(deadline - now);
  const timespec timeout{whole.count(), nanoseconds{deadline - now - whole}.count()};
  pollfd signalled{signal_descriptor(), POLLIN, 0};
  ::ppoll(&signalled, 1, &timeout, nullptr);
}

void die_of_caught_signal() noexcept {
  if (const int number = caught_signal(); number != 0) die_of(number);
}

StopRequest::Heeded::Heeded(const StopRequest& request) noexcept { heeded_here = &request; }
StopRequest::Heeded::~Heeded() { heeded_here = nullptr; }

const StopRequest* StopRequest::heeded() noexcept { return heeded_here; }

StopRequest::StopRequest() : event_(::eventfd(0, EFD_CLOEXEC)) {
  if (!event_) throw std::system_error(errno, std::generic_category(), "cannot make an event descriptor");
}

void StopRequest::make() noexcept {
  made_at_.store(std::chrono::steady_clock::now(), std::memory_order::relaxed);
  ::eventfd_write(event_.get(), 1);
}

}  // namespace weir::cli
