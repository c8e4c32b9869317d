// The bytes of a file, a pipe or a terminal.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <utility>

#include "io/bytes/byte_stream.hpp"
#include "io/bytes/descriptor.hpp"

namespace weir::detail {

class FileStream final : public ByteStream {
 public:
  /// "-" is standard input. `earlier_size` is the total of an earlier opening. Throws InputError.
  FileStream(const std::string& path, int interrupt_fd, std::uint64_t earlier_size = 0);

  /// A file may grow meanwhile. One that shrinks or is overwritten ends in InputError.
  Received read(std::span<char> into, Deadline deadline) override;
  [[nodiscard]] Progress progress() const override { return progress_; }
  bool pass_over(std::uint64_t bytes) override;
  /// Of a pipe.
  [[nodiscard]] int descriptor() const noexcept { return fd_.get(); }

  /// What messages call the input at `path`.
  static std::string name_of(const std::string& path);

  /// A regular file never waits, and gives the same bytes when it is opened again.
  static bool is_regular(const std::string& path);

 private:
  template <class Use>
  auto while_open(Use use);
  Received read_file(std::span<char> into);
  [[nodiscard]] std::uint64_t size_now() const;
  [[nodiscard]] Flow wait(Deadline deadline) const;
  [[noreturn]] void fail(const char* action) const;

  std::string name_;
  std::string path_;
  OwnedDescriptor fd_;  // Where descriptors are short, a regular file has one only while it is being read.
  std::pair<dev_t, ino_t> identity_;
  int interrupt_fd_;
  bool regular_ = false;
  std::uint64_t start_ = 0;  // A script may have read some of its standard input already.
  Progress progress_;
  std::uint64_t known_size_;  // The file must not end before this.
  std::string tail_;          // The last bytes that were read.
};

/// As `poll`, with a deadline.
int poll_until(std::span<pollfd> watched, Deadline deadline) noexcept;

/// Whether `interrupt_fd` is readable. It may be -1.
bool is_interrupted(int interrupt_fd) noexcept;

}  // namespace weir::detail
