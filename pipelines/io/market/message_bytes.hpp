// A window on a stream of binary messages, and the numbers in them.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/bytes/byte_stream.hpp"

namespace weir::detail {

template <class Number>
Number little_endian(const char* at) noexcept {
  Number number;
  std::memcpy(&number, at, sizeof number);
  return number;
}

inline std::uint8_t byte_at(const char* at) noexcept { return static_cast<std::uint8_t>(*at); }
inline std::uint16_t big_endian_16(const char* at) noexcept {
  return __builtin_bswap16(little_endian<std::uint16_t>(at));
}
inline std::uint32_t big_endian_32(const char* at) noexcept {
  return __builtin_bswap32(little_endian<std::uint32_t>(at));
}
inline std::uint64_t big_endian_64(const char* at) noexcept {
  return __builtin_bswap64(little_endian<std::uint64_t>(at));
}

class MessageBytes {
 public:
  /// `format` is such as "DBN". It and `name` are for messages.
  MessageBytes(std::unique_ptr<ByteStream> bytes, std::string name, const char* format)
      : bytes_(std::move(bytes)), name_(std::move(name)), format_(format) {}

  /// What has come and has not been skipped. kPadding bytes follow it.
  [[nodiscard]] std::string_view held() const noexcept { return {buffer_.data() + begin_, end_ - begin_}; }
  void skip(std::size_t size) noexcept { begin_ += size; }

  /// Adds to `held`, which moves. Throws InputError, also if the stream ends with anything held but
  /// `end_mark`.
  Flow fetch(Deadline deadline, std::string_view end_mark = {});

  /// Throws InputError for the start of `held`.
  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail_as_cut() const;

  [[nodiscard]] std::uint64_t offset() const noexcept { return received_ - held().size(); }
  [[nodiscard]] Progress progress() const { return bytes_->progress(); }

 private:
  std::unique_ptr<ByteStream> bytes_;
  std::string name_;
  const char* format_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t received_ = 0;
};

}  // namespace weir::detail
