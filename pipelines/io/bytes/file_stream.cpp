#include "io/bytes/file_stream.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"

namespace weir::detail {
namespace {

timespec time_until(Deadline deadline) {
  using namespace std::chrono;
  const Deadline now = steady_clock::now();
  const nanoseconds left = std::max(deadline, now) - now;
  return {duration_cast<seconds>(left).count(), (left % seconds{1}).count()};
}

// O_NONBLOCK, because opening a FIFO would otherwise wait for its writer and miss the interrupt.
int open_to_read(const std::string& path) {
  return path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                     : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

/// A new descriptor has the least free number, so that tells how many are in use.
bool are_descriptors_short(int newest) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 && static_cast<rlim_t>(newest) >= limit.rlim_cur / 2;
}

}  // namespace

FileStream::FileStream(const std::string& path, int interrupt_fd, std::uint64_t earlier_size)
    : name_(name_of(path)),
      path_(path),
      fd_(open_to_read(path)),
      interrupt_fd_(interrupt_fd),
      known_size_(earlier_size) {
  if (!fd_) fail("open");
  struct stat status {};
  regular_ = ::fstat(fd_.get(), &status) == 0 && S_ISREG(status.st_mode);
  if (!regular_) return;
  const off_t start = std::clamp<off_t>(::lseek(fd_.get(), 0, SEEK_CUR), 0, status.st_size);
  start_ = start;
  progress_.total = status.st_size - start;
  known_size_ = std::max(known_size_, progress_.total);
  ::posix_fadvise(fd_.get(), 0, 0, POSIX_FADV_SEQUENTIAL);
  identity_ = {status.st_dev, status.st_ino};
  if (are_descriptors_short(fd_.get())) fd_ = OwnedDescriptor();
}

template <class Use>
auto FileStream::while_open(Use use) {
  if (fd_) return use();
  fd_ = OwnedDescriptor(open_to_read(path_));
  struct stat status {};
  if (!fd_ || ::fstat(fd_.get(), &status) != 0) fail("open");
  if (identity_ != std::pair(status.st_dev, status.st_ino)) {
    fd_ = OwnedDescriptor();
    throw InputError(name_ + " was replaced while it was being read");
  }
  const auto result = use();
  fd_ = OwnedDescriptor();
  return result;
}

std::string FileStream::name_of(const std::string& path) { return path == "-" ? "stdin" : escaped(path); }

bool FileStream::is_regular(const std::string& path) {
  struct stat status {};
  const int result = path == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(path.c_str(), &status);
  return result == 0 && S_ISREG(status.st_mode);
}

Received FileStream::read(std::span<char> into, Deadline deadline) {
  if (regular_) return while_open([&] { return read_file(into); });
  for (;;) {
    if (const Flow flow = wait(deadline); flow != Flow::data) return {flow};
    if (const ssize_t size = ::read(fd_.get(), into.data(), into.size()); size >= 0) {
      progress_.bytes += size;
      return {size > 0 ? Flow::data : Flow::end, static_cast<std::size_t>(size)};
    }
    if (errno != EINTR && errno != EAGAIN) fail("read");
  }
}

bool FileStream::pass_over(std::uint64_t bytes) {
  if (progress_.total == 0) return ByteStream::pass_over(bytes);
  if (bytes > std::max(while_open([this] { return size_now(); }), progress_.bytes) - progress_.bytes)
    return false;
  progress_.bytes += bytes;
  if (bytes > 0) tail_.clear();
  return true;
}

/// Reads the last bytes again with the next ones: a log that is emptied and refilled between two reads may
/// be as long as ever, and the halves of two rows would make one.
Received FileStream::read_file(std::span<char> into) {
  std::array<char, 256> again{};
  const std::array<iovec, 2> parts{{{again.data(), tail_.size()}, {into.data(), into.size()}}};
  // preadv leaves the offset of a redirected standard input where a second opening needs it.
  const auto offset = static_cast<off_t>(start_ + progress_.bytes - tail_.size());
  ssize_t got = 0;
  while ((got = ::preadv(fd_.get(), parts.data(), parts.size(), offset)) < 0) {
    if (errno != EINTR && errno != EAGAIN) fail("read");
  }
  known_size_ = progress_.total > 0 ? std::max(known_size_, progress_.bytes) : known_size_;
  if (got <= std::ssize(tail_)) {
    if (const std::uint64_t size = size_now(); size < known_size_) {
      throw InputError(name_ + " shrank from " + std::to_string(known_size_) + " to " + std::to_string(size) +
                       " bytes while it was being read");
    }
  }
  if (got < std::ssize(tail_) || !std::ranges::equal(tail_, std::span(again).first(tail_.size()))) {
    throw InputError(name_ + " was overwritten while it was being read");
  }
  const std::string_view fresh(into.data(), got - tail_.size());
  progress_.bytes += fresh.size();
  // The kernel's own files have no size, and are made anew for each read.
  if (progress_.total > 0 && !fresh.empty())
    tail_ = fresh.substr(fresh.size() - std::min(fresh.size(), again.size()));
  return {fresh.empty() ? Flow::end : Flow::data, fresh.size()};
}

std::uint64_t FileStream::size_now() const {
  struct stat status {};
  if (::fstat(fd_.get(), &status) != 0) fail("read");
  return std::max<std::uint64_t>(status.st_size, start_) - start_;
}

Flow FileStream::wait(Deadline deadline) const {
  std::array<pollfd, 2> watched{{{interrupt_fd_, POLLIN, 0}, {fd_.get(), POLLIN, 0}}};
  for (;;) {
    const int ready = poll_until(watched, deadline);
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

int poll_until(std::span<pollfd> watched, Deadline deadline) noexcept {
  const timespec left = time_until(deadline);
  return ::ppoll(watched.data(), watched.size(), deadline == kForever ? nullptr : &left, nullptr);
}

bool is_interrupted(int interrupt_fd) noexcept {
  pollfd watched{interrupt_fd, POLLIN, 0};
  return interrupt_fd >= 0 && ::poll(&watched, 1, 0) > 0;
}

}  // namespace weir::detail
