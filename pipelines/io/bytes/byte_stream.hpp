// Bytes from a file, a pipe or a decoder, with a bound on every wait.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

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

}  // namespace weir::detail
