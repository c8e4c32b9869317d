#include "io/bytes/followed_log.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "io/bytes/encoding.hpp"
#include "io/bytes/file_stream.hpp"
#include "io/bytes/limits.hpp"
#include "io/bytes/rotation.hpp"

namespace weir::detail {

class FollowedLog::Reader final : public ByteStream {
 public:
  explicit Reader(std::shared_ptr<FollowedLog> log) noexcept : log_(std::move(log)) {}

  Received read(std::span<char> into, Deadline deadline) override { return log_->read(into, deadline); }
  bool pass_over(std::uint64_t bytes) override { return log_->pass_over(bytes); }
  [[nodiscard]] Progress progress() const override { return {log_->length_, 0}; }

 private:
  std::shared_ptr<FollowedLog> log_;
};

FollowedLog::FollowedLog(std::string path, RegularFile part, int interrupt_fd, Warn warn)
    : path_(std::move(path)),
      interrupt_fd_(interrupt_fd),
      warn_(std::move(warn)),
      part_(std::move(part)),
      modified_(part_.modified()) {}

std::unique_ptr<ByteStream> FollowedLog::open() { return std::make_unique<Reader>(shared_from_this()); }

void FollowedLog::move_on() {
  if (successor_) part_ = *std::exchange(successor_, std::nullopt);
  is_over_ = false;
  earlier_ = {};
  length_ = given_ = whole_ = 0;
  first_ = last_ = held_ = {};
  modified_ = part_.modified();
}

FileMark FollowedLog::mark() const {
  if (length_ < earlier_.length) return earlier_;
  return {part_.inode(), modified_, length_, crc_of_ends(first_, last_)};
}

Received FollowedLog::read(std::span<char> into, Deadline deadline) {
  // Polling works on every file system, and costs two system calls each time.
  constexpr std::chrono::milliseconds kLookAgain{10};
  while (given_ == whole_) {
    if (is_over_ && length_ > 0) return {Flow::end};
    if (is_over_) move_on();
    if (take_in()) continue;
    // What the writer added to this part before it began the next has been looked for since.
    if (successor_) {
      is_over_ = true;
      whole_ = held_.size();
      continue;
    }
    look_for_successor();
    if (successor_) continue;
    const Deadline now = std::chrono::steady_clock::now();
    pollfd interrupt{interrupt_fd_, POLLIN, 0};
    if (poll_until({&interrupt, 1}, std::min(deadline, now + kLookAgain)) > 0) return {Flow::interrupted};
    if (now >= deadline) return {Flow::idle};
  }
  const std::size_t size = held_.copy(into.data(), std::min(into.size(), whole_ - given_), given_);
  given_ += size;
  return {Flow::data, size};
}

bool FollowedLog::pass_over(std::uint64_t bytes) {
  const std::uint64_t offset = length_ - (held_.size() - given_) + bytes;
  if (offset > part_.size()) return false;
  const std::size_t end_bytes = std::min<std::size_t>(offset, FileMark::kEndBytes);
  length_ = offset;
  first_ = part_.bytes_at(0, end_bytes);
  last_ = part_.bytes_at(offset - end_bytes, end_bytes);
  held_.clear();
  given_ = whole_ = 0;
  return true;
}

/// False if nothing has changed. The last bytes are read again with the next, since a log that is emptied and
/// refilled between two reads may be as long as ever.
bool FollowedLog::take_in() {
  constexpr std::uint64_t kMostAtOnce = 128 << 10;
  const std::int64_t modified = part_.modified();
  const std::size_t wanted = std::min(std::max(part_.size(), length_) - length_, kMostAtOnce);
  const std::string bytes = part_.bytes_at(length_ - last_.size(), last_.size() + wanted);
  if (!bytes.starts_with(last_)) {
    meet_truncation();
    return true;
  }
  const std::string_view fresh = std::string_view(bytes).substr(last_.size());
  if (fresh.empty()) return false;
  modified_ = modified;
  length_ += fresh.size();
  first_ += fresh.substr(0, FileMark::kEndBytes - first_.size());
  last_ = bytes.substr(bytes.size() - std::min(bytes.size(), FileMark::kEndBytes));

  held_.erase(0, std::exchange(given_, 0));
  held_ += fresh;
  const std::size_t line_end = fresh.rfind('\n');
  whole_ = line_end == fresh.npos ? 0 : held_.size() - fresh.size() + line_end + 1;
  if (held_.size() - whole_ > kMaxRecordBytes) whole_ = held_.size();  // For the reader of rows to refuse.
  return true;
}

void FollowedLog::meet_truncation() {
  if (std::optional<RegularFile> copy = find_copy(path_, mark())) {
    part_ = std::move(*copy);
    return;
  }
  const std::string_view torn = std::string_view(held_).substr(whole_);
  warn_(escaped(path_) + " was truncated, so it is read from its top again" +
        (torn.empty() ? "" : "; its unfinished line " + cite(torn) + " is left out"));
  is_over_ = true;
}

void FollowedLog::look_for_successor() {
  struct stat named {};
  if (::stat(path_.c_str(), &named) == 0 && named.st_ino == part_.inode()) return;
  successor_ = find_successor(path_, part_);
  if (!successor_) return;
  if (const auto missed = find_compressed_successor(path_, part_))
    warn_(escaped(*missed) + " was rotated and compressed before it could be read, and is left out");
}

}  // namespace weir::detail
