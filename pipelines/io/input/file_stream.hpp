// The bytes of a file, a pipe or a terminal.
#pragma once

#include <cstdint>
#include <string>

#include "io/input/byte_stream.hpp"

namespace weir::detail {

class FileStream final : public ByteStream {
 public:
  /// "-" is standard input. Throws InputError.
  FileStream(const std::string& path, int interrupt_fd);
  ~FileStream() override;

  Received read(std::span<char> into, Deadline deadline) override;
  [[nodiscard]] Progress progress() const override { return progress_; }

  /// What messages call the input at `path`.
  static std::string name_of(const std::string& path);

  /// A regular file never waits, and gives the same bytes when it is opened again.
  static bool is_regular(const std::string& path);

 private:
  [[nodiscard]] Flow wait(Deadline deadline) const;
  [[noreturn]] void fail(const char* action) const;

  std::string name_;
  int fd_;
  int interrupt_fd_;
  bool regular_ = false;
  std::uint64_t start_ = 0;  // A script may have read some of its standard input already.
  Progress progress_;
};

}  // namespace weir::detail
