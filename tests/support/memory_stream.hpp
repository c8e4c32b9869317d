#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "io/bytes/byte_stream.hpp"

namespace weir::detail {

/// Gives its bytes at most `piece` at a time.
class MemoryStream : public ByteStream {
 public:
  MemoryStream(std::string bytes, std::size_t piece) : bytes_(std::move(bytes)), piece_(piece) {}

  Received read(std::span<char> into, Deadline /*deadline*/) override {
    const std::size_t size = bytes_.copy(into.data(), std::min(into.size(), piece_), position_);
    position_ += size;
    return {size > 0 ? Flow::data : Flow::end, size};
  }
  [[nodiscard]] Progress progress() const override { return {position_, bytes_.size()}; }

 private:
  std::string bytes_;
  std::size_t piece_;
  std::size_t position_ = 0;
};

/// Like a pipe, it is idle between pieces for a caller in a hurry.
class PiecewiseStream final : public MemoryStream {
 public:
  using MemoryStream::MemoryStream;

  Received read(std::span<char> into, Deadline deadline) override {
    idle_ = !idle_ && deadline != kForever;
    return idle_ ? Received{Flow::idle} : MemoryStream::read(into, deadline);
  }

 private:
  bool idle_ = false;
};

}  // namespace weir::detail
