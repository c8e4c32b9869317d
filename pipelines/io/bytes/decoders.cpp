#include "io/bytes/decoders.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <limits>
#include <new>
#include <string_view>
#include <vector>

#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"
#include "io/bytes/transcoder.hpp"

namespace weir::detail {
namespace {

/// What one call of a codec did.
struct Decoded {
  std::size_t taken = 0;
  std::size_t given = 0;
  const char* damage = nullptr;
};

/// A Codec has kName, `decode(input, output)`, and `at_boundary()`: whether the input may end here.
template <class Codec>
class DecodingStream final : public ByteStream {
 public:
  template <class... Arguments>
  DecodingStream(std::unique_ptr<ByteStream> inner, std::string name, Arguments... arguments)
      : inner_(std::move(inner)), name_(std::move(name)), codec_(arguments...) {}

  Received read(std::span<char> into, Deadline deadline) override {
    for (;;) {
      if (!damage_.empty()) fail("is damaged near", " (" + damage_ + ")");
      const Decoded decoded = codec_.decode(pending_, into);
      pending_.remove_prefix(decoded.taken);
      taken_ += decoded.taken;
      if (decoded.damage != nullptr) damage_ = decoded.damage;
      if (decoded.given > 0) return {Flow::data, decoded.given};
      if (!pending_.empty() || !damage_.empty()) continue;

      const Received received = inner_->read(buffer_, deadline);
      if (received.flow == Flow::end && !codec_.at_boundary()) fail("is cut short at", "");
      if (received.flow != Flow::data) return received;
      pending_ = {buffer_.data(), received.size};
    }
  }

  [[nodiscard]] Progress progress() const override { return inner_->progress(); }

 private:
  [[noreturn]] void fail(const std::string& what, const std::string& detail) const {
    throw InputError(name_ + ": the " + Codec::kName + " data " + what + " byte " + std::to_string(taken_) +
                     detail);
  }

  std::unique_ptr<ByteStream> inner_;
  std::string name_;
  Codec codec_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{64} << 10U);
  std::string_view pending_;
  std::uint64_t taken_ = 0;
  std::string damage_;
};

class Gzip {
 public:
  static constexpr const char* kName = "gzip";

  Gzip() {
    constexpr int kGzipHeader = 16;
    if (inflateInit2(&state_, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { inflateEnd(&state_); }

  [[nodiscard]] bool at_boundary() const noexcept { return between_members_; }

  Decoded decode(std::string_view input, std::span<char> output) {
    if (between_members_) {
      // Tapes and some archivers pad with zeros.
      const std::size_t zeros = std::min(input.find_first_not_of('\0'), input.size());
      if (zeros > 0 || input.empty()) return {.taken = zeros};
      inflateReset(&state_);
    }
    const auto room =
        static_cast<uInt>(std::min<std::size_t>(output.size(), std::numeric_limits<uInt>::max()));
    state_.next_in = reinterpret_cast<const Bytef*>(input.data());
    state_.avail_in = static_cast<uInt>(input.size());
    state_.next_out = reinterpret_cast<Bytef*>(output.data());
    state_.avail_out = room;
    const int status = inflate(&state_, Z_NO_FLUSH);
    between_members_ = status == Z_STREAM_END;
    Decoded decoded{input.size() - state_.avail_in, room - state_.avail_out};
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      decoded.damage = state_.msg != nullptr ? state_.msg : zError(status);
    }
    return decoded;
  }

 private:
  z_stream state_{};
  bool between_members_ = false;
};

class Zstd {
 public:
  static constexpr const char* kName = "zstd";

  Zstd() {
    if (!state_) throw std::bad_alloc();
    // As for `zstd --long=31`. Memory is touched only as far as the data goes.
    ZSTD_DCtx_setParameter(state_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  [[nodiscard]] bool at_boundary() const noexcept { return wanted_ == 0; }

  Decoded decode(std::string_view input, std::span<char> output) {
    // A call that fails does not say what it gave first, so each either takes one block or gives.
    if (input.empty() && !may_hold_output_) return {};
    ZSTD_inBuffer in{input.data(),
                     may_hold_output_ ? 0 : std::min(input.size(), std::max<std::size_t>(wanted_, 1)), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t result = ZSTD_decompressStream(state_.get(), &out, &in);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(result) != 0) return {.damage = ZSTD_getErrorName(result)};
    wanted_ = result;
    may_hold_output_ = out.pos == out.size && result != 0;
    return {in.pos, out.pos};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::size_t wanted_ = 0;  // Bytes up to the end of the next block's header; 0 between frames.
  bool may_hold_output_ = false;
};

class Utf16 {
 public:
  static constexpr const char* kName = "UTF-16";

  explicit Utf16(std::endian order) : transcoder_(order == std::endian::little ? "UTF-16LE" : "UTF-16BE") {}

  [[nodiscard]] bool at_boundary() const noexcept { return bytes_.empty(); }

  Decoded decode(std::string_view input, std::span<char> output) {
    const std::string_view taken = input.substr(0, text_.empty() ? output.size() : 0);
    std::string_view rest = bytes_.append(taken);
    for (; transcoder_.append(rest, text_); rest.remove_prefix(2)) append_utf8(text_, kReplacement);
    bytes_.erase(0, bytes_.size() - rest.size());
    const std::size_t given = text_.copy(output.data(), output.size());
    text_.erase(0, given);
    return {taken.size(), given};
  }

 private:
  static constexpr char32_t kReplacement = 0xFFFD;  // For a surrogate that lacks its pair.

  Transcoder transcoder_;
  std::string bytes_;  // Of a character that is not yet whole.
  std::string text_;
};

class Returns {
 public:
  static constexpr const char* kName = "text";

  [[nodiscard]] static bool at_boundary() noexcept { return true; }

  static Decoded decode(std::string_view input, std::span<char> output) {
    const std::string_view taken = input.substr(0, output.size());
    std::ranges::replace_copy(taken, output.begin(), '\r', '\n');
    return {taken.size(), taken.size()};
  }
};

}  // namespace

std::unique_ptr<ByteStream> decode_gzip(std::unique_ptr<ByteStream> bytes, const std::string& name) {
  return std::make_unique<DecodingStream<Gzip>>(std::move(bytes), name);
}

std::unique_ptr<ByteStream> decode_zstd(std::unique_ptr<ByteStream> bytes, const std::string& name) {
  return std::make_unique<DecodingStream<Zstd>>(std::move(bytes), name);
}

std::unique_ptr<ByteStream> decode_utf16(std::unique_ptr<ByteStream> bytes, const std::string& name,
                                         std::endian order) {
  return std::make_unique<DecodingStream<Utf16>>(std::move(bytes), name, order);
}

std::unique_ptr<ByteStream> decode_returns(std::unique_ptr<ByteStream> bytes) {
  return std::make_unique<DecodingStream<Returns>>(std::move(bytes), "");
}

}  // namespace weir::detail
