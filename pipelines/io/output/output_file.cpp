#include "io/output/output_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace weir::detail {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{1} << 17U;
constexpr mode_t kReadWriteForAll = 0666;

}  // namespace

OutputFile::OutputFile(std::string path)
    : name_(std::move(path)),
      buffer_(kBufferBytes),
      descriptor_(::open(name_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, kReadWriteForAll)),
      owned_(true) {
  if (descriptor_ < 0) {
    const int error = errno;
    throw WriteError(error, name_, "cannot create " + name_);
  }
}

OutputFile::OutputFile(int descriptor, std::string name, Descriptor use)
    : name_(std::move(name)),
      buffer_(kBufferBytes),
      descriptor_(descriptor),
      owned_(use == Descriptor::owned) {}

OutputFile::~OutputFile() {
  if (owned_) ::close(descriptor_);
}

void OutputFile::write(std::string_view bytes) {
  if (bytes.size() < kBufferBytes / 2) return commit(std::ranges::copy(bytes, reserve(bytes.size())).out);
  flush();
  send(bytes);
}

void OutputFile::flush() { send({buffer_.data(), std::exchange(used_, 0)}); }

void OutputFile::close() {
  flush();
  // A network file system may report a full disk only now.
  if (std::exchange(owned_, false) && ::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
}

bool OutputFile::rewind() {
  if (sent_ > 0 && !can_rewind()) return false;
  if (sent_ > 0 && (::ftruncate(descriptor_, 0) != 0 || ::lseek(descriptor_, 0, SEEK_SET) != 0)) fail(errno);
  used_ = 0;
  sent_ = 0;
  return true;
}

void OutputFile::continue_after(std::uint64_t bytes) {
  sent_ = bytes;
  const auto end = static_cast<off_t>(bytes);
  if (can_rewind() && (::ftruncate(descriptor_, end) != 0 || ::lseek(descriptor_, end, SEEK_SET) != end))
    fail(errno);
}

bool OutputFile::can_rewind() const noexcept {
  struct stat status {};
  // A borrowed file may hold what others wrote.
  return owned_ && ::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
}

bool OutputFile::is_terminal() const noexcept { return ::isatty(descriptor_) == 1; }

void OutputFile::check_reader() {
  pollfd state{descriptor_, 0, 0};
  if (!outlives_reader_ && ::poll(&state, 1, 0) > 0 && (state.revents & POLLERR) != 0) fail(EPIPE);
}

void OutputFile::make_room(std::size_t bytes) {
  flush();
  if (buffer_.size() < bytes) buffer_.resize(bytes);
}

void OutputFile::send(std::string_view bytes) {
  if (error_ != 0) fail(error_);
  while (!bytes.empty() && !lost_reader_) {
    const ssize_t count = is_muted_ ? std::ssize(bytes) : ::write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      const std::string_view taken = bytes.substr(0, static_cast<std::size_t>(count));
      sent_ += taken.size();
      bytes.remove_prefix(taken.size());
      if (observer_) observer_(taken);
    } else if (errno == EPIPE && outlives_reader_) {
      lost_reader_ = true;
    } else if (errno == EAGAIN) {  // Whoever shares the descriptor made it non-blocking.
      pollfd writable{descriptor_, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      fail(errno);
    }
  }
}

void OutputFile::fail(int error) {
  error_ = error;
  throw WriteError(error, name_, "cannot write " + name_ + " after byte " + std::to_string(sent_));
}

}  // namespace weir::detail
