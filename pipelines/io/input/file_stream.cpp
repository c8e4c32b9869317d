#include "io/input/file_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "io/input/encoding.hpp"
#include "io/input/errors.hpp"

namespace weir::detail {
namespace {

timespec time_until(Deadline deadline) {
  using namespace std::chrono;
  const Deadline now = steady_clock::now();
  const nanoseconds left = std::max(deadline, now) - now;
  return {duration_cast<seconds>(left).count(), (left % seconds{1}).count()};
}

}  // namespace

// O_NONBLOCK, because opening a FIFO would otherwise wait for its writer and miss the interrupt.
FileStream::FileStream(const std::string& path, int interrupt_fd)
    : name_(name_of(path)),
      fd_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)),
      interrupt_fd_(interrupt_fd) {
  if (fd_ < 0) fail("open");
  struct stat status {};
  regular_ = ::fstat(fd_, &status) == 0 && S_ISREG(status.st_mode);
  if (!regular_) return;
  const off_t start = std::clamp<off_t>(::lseek(fd_, 0, SEEK_CUR), 0, status.st_size);
  start_ = start;
  progress_.total = status.st_size - start;
  ::posix_fadvise(fd_, 0, 0, POSIX_FADV_SEQUENTIAL);
}

FileStream::~FileStream() { ::close(fd_); }

std::string FileStream::name_of(const std::string& path) { return path == "-" ? "stdin" : escaped(path); }

bool FileStream::is_regular(const std::string& path) {
  struct stat status {};
  const int result = path == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(path.c_str(), &status);
  return result == 0 && S_ISREG(status.st_mode);
}

Received FileStream::read(std::span<char> into, Deadline deadline) {
  for (;;) {
    if (const Flow flow = regular_ ? Flow::data : wait(deadline); flow != Flow::data) return {flow};
    // pread leaves the offset of a redirected standard input where a second opening needs it.
    const ssize_t size =
        regular_ ? ::pread(fd_, into.data(), into.size(), static_cast<off_t>(start_ + progress_.bytes))
                 : ::read(fd_, into.data(), into.size());
    if (size >= 0) {
      progress_.bytes += size;
      return {size > 0 ? Flow::data : Flow::end, static_cast<std::size_t>(size)};
    }
    if (errno != EINTR && errno != EAGAIN) fail("read");
  }
}

Flow FileStream::wait(Deadline deadline) const {
  std::array<pollfd, 2> watched{{{interrupt_fd_, POLLIN, 0}, {fd_, POLLIN, 0}}};
  for (;;) {
    const timespec left = time_until(deadline);
    const int ready =
        ::ppoll(watched.data(), watched.size(), deadline == kForever ? nullptr : &left, nullptr);
    if (ready == 0) return Flow::idle;
    // The interrupt comes first, or a busy pipe would never see it.
    if (ready > 0) return watched[0].revents != 0 ? Flow::interrupted : Flow::data;
    if (errno != EINTR) fail("wait for");
  }
}

void FileStream::fail(const char* action) const {
  const std::string cause = std::generic_category().message(errno);
  throw InputError("cannot " + std::string(action) + " " + name_ + ": " + cause);
}

}  // namespace weir::detail
