// Pipes that are read together. One program may write them all, so waiting for one must not block another.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include "io/bytes/file_stream.hpp"

namespace weir::detail {

/// For one thread. While it waits for any pipe, it takes in what the others bring, up to a limit for each.
class PipeSet : public std::enable_shared_from_this<PipeSet> {
 public:
  /// As for FileStream.
  explicit PipeSet(int interrupt_fd) noexcept : interrupt_fd_(interrupt_fd) {}

  /// Opens the pipe now, since its writer may be waiting for that. Throws InputError.
  std::unique_ptr<ByteStream> open(const std::string& path);

  /// Until some pipe brings bytes or ends, the interrupt comes, or the deadline passes.
  void wait(Deadline deadline);

 private:
  class Reader;

  struct Pipe {
    Pipe(const std::string& path, int interrupt_fd) : file(path, interrupt_fd) {}

    FileStream file;
    std::deque<std::string> held;
    std::size_t held_bytes = 0;
    bool ended = false;
  };

  Received read(Pipe& pipe, std::span<char> into, Deadline deadline);
  static void take_in(Pipe& pipe);

  int interrupt_fd_;
  std::deque<Pipe> pipes_;
};

}  // namespace weir::detail
