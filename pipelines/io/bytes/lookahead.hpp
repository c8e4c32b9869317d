// Lets detection look at the start of a stream that can be read only once.
#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "io/bytes/byte_stream.hpp"

namespace weir::detail {

class Lookahead final : public ByteStream {
 public:
  /// `offset` is where `inner` starts.
  explicit Lookahead(std::unique_ptr<ByteStream> inner, std::uint64_t offset = 0)
      : inner_(std::move(inner)), received_(offset) {}

  /// The bytes that have been looked at and not yet read.
  [[nodiscard]] std::string_view seen() const noexcept { return std::string_view(held_).substr(position_); }

  /// Adds to `seen`. Damage looks like the end here, and is thrown by the `read` that reaches it.
  Flow look_further(Deadline deadline);

  /// Waits until `size` bytes have been seen. False if they will not come.
  bool look_at(std::size_t size);

  /// Waits only while the bytes so far leave it open.
  bool starts_with(std::string_view magic);

  /// Drops bytes that have been seen.
  void skip(std::size_t size) noexcept { position_ += size; }

  /// Frees the memory of bytes that were dropped. Not between `mark` and `rewind`.
  void forget_what_was_read() { held_.erase(0, std::exchange(position_, 0)); }

  /// What is read between `mark` and `rewind` is kept, and read again after it.
  void mark() noexcept { mark_ = position_; }
  void rewind() noexcept { position_ = std::exchange(mark_, kNoMark); }

  /// Whether `look_further` met damage; the second throws it if so.
  [[nodiscard]] bool is_damaged() const noexcept { return damage_ != nullptr; }
  void throw_damage() const;

  Received read(std::span<char> into, Deadline deadline) override;
  [[nodiscard]] Progress progress() const override { return inner_->progress(); }
  bool pass_over(std::uint64_t bytes) override;
  /// How many bytes have been read or dropped.
  [[nodiscard]] std::uint64_t offset() const noexcept { return received_ - seen().size(); }

 private:
  static constexpr std::size_t kNoMark = std::string::npos;

  std::unique_ptr<ByteStream> inner_;
  std::string held_;
  std::uint64_t received_;
  std::size_t position_ = 0;
  std::size_t mark_ = kNoMark;
  bool ended_ = false;  // A terminal reports its end once only.
  std::exception_ptr damage_;
};

}  // namespace weir::detail
