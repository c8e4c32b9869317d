// A log that is read as it grows. It is a series of parts: each rotation or truncation begins another.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "io/bytes/byte_stream.hpp"
#include "io/bytes/file_mark.hpp"

namespace weir::detail {

/// Its operations throw InputError.
class FollowedLog : public std::enable_shared_from_this<FollowedLog> {
 public:
  using Warn = std::function<void(const std::string&)>;

  /// Starts at the top of `part`, which is at `path` or was once. `interrupt_fd` is as for FileStream.
  FollowedLog(std::string path, RegularFile part, int interrupt_fd, Warn warn);

  /// Once for each part. It gives whole lines, and ends only when the log has gone on in another part.
  std::unique_ptr<ByteStream> open();
  /// After that end.
  void move_on();

  /// An earlier run read the first part this far.
  void recall(const FileMark& earlier) noexcept { earlier_ = earlier; }
  /// Of this part, as far as it has been read.
  [[nodiscard]] FileMark mark() const;

 private:
  class Reader;

  Received read(std::span<char> into, Deadline deadline);
  bool pass_over(std::uint64_t bytes);
  bool take_in();
  void meet_truncation();
  void look_for_successor();

  std::string path_;
  int interrupt_fd_;
  Warn warn_;
  RegularFile part_;
  std::optional<RegularFile> successor_;
  bool is_over_ = false;  // The part has no more than `held_`.

  std::uint64_t length_ = 0;  // What has been taken in. The next two are its ends.
  std::string first_;
  std::string last_;
  std::int64_t modified_;
  FileMark earlier_;

  std::string held_;
  std::size_t given_ = 0;  // Of `held_`, like the next.
  std::size_t whole_ = 0;
};

}  // namespace weir::detail
