// Bytes from a file, a pipe or a decoder, with a bound on every wait.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

namespace weir::detail {

/// When to give up waiting. Input that has already arrived is returned even after the deadline.
using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline kNoWait = Deadline::min();
inline constexpr Deadline kForever = Deadline::max();

enum class Flow : std::uint8_t { data, idle, interrupted, end };

struct Received {
  Flow flow = Flow::end;
  std::size_t size = 0;  ///< Above 0 exactly when `flow` is `data`.
};

/// Counted in the files as they are stored, so before decompression.
struct Progress {
  std::uint64_t bytes = 0;
  std::uint64_t total = 0;  ///< 0 if unknown, as for a pipe.
};

class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  /// Returns as soon as there is a byte to give; `into` is not empty. Throws InputError, but only
  /// after every byte before the damage has been returned.
  virtual Received read(std::span<char> into, Deadline deadline) = 0;
  [[nodiscard]] virtual Progress progress() const = 0;

  /// Drops so many bytes, waiting for them if need be. False if there are fewer. Throws InputError.
  virtual bool pass_over(std::uint64_t bytes) {
    std::array<char, std::size_t{64} << 10U> piece;
    while (bytes > 0) {
      const Received received = read({piece.data(), std::min<std::size_t>(bytes, piece.size())}, kForever);
      if (received.flow != Flow::data) return false;
      bytes -= received.size;
    }
    return true;
  }
};

/// Lends a stream to a reader that takes ownership of its own.
class BorrowedStream final : public ByteStream {
 public:
  explicit BorrowedStream(ByteStream& bytes) noexcept : bytes_(bytes) {}

  Received read(std::span<char> into, Deadline deadline) override { return bytes_.read(into, deadline); }
  [[nodiscard]] Progress progress() const override { return bytes_.progress(); }

 private:
  ByteStream& bytes_;
};

class TextInMemory final : public ByteStream {
 public:
  explicit TextInMemory(std::string text) noexcept : text_(std::move(text)) {}

  Received read(std::span<char> into, Deadline /*deadline*/) override {
    const std::size_t size = text_.copy(into.data(), into.size(), position_);
    position_ += size;
    return {size > 0 ? Flow::data : Flow::end, size};
  }
  [[nodiscard]] Progress progress() const override { return {position_, text_.size()}; }

 private:
  std::string text_;
  std::size_t position_ = 0;
};

}  // namespace weir::detail
