#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "io/input/byte_stream.hpp"

namespace weir::detail {

/// Gives its bytes at most `piece` at a time, and like a pipe, is idle in between for a caller in a hurry.
class PiecewiseStream final : public ByteStream {
 public:
  PiecewiseStream(std::string bytes, std::size_t piece) : bytes_(std::move(bytes)), piece_(piece) {}

  Received read(std::span<char> into, Deadline deadline) override {
    idle_ = !idle_ && deadline != kForever;
    if (idle_) return {Flow::idle};
    const std::size_t size = bytes_.copy(into.data(), std::min(into.size(), piece_), position_);
    position_ += size;
    return {size > 0 ? Flow::data : Flow::end, size};
  }

  [[nodiscard]] Progress progress() const override { return {position_, bytes_.size()}; }

 private:
  std::string bytes_;
  std::size_t piece_;
  std::size_t position_ = 0;
  bool idle_ = false;
};

}  // namespace weir::detail
