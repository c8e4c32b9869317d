// State as the bytes of a checkpoint, and back. A number is 8 bytes, little-endian; a text or a record is
// its length and its bytes.
#pragma once

#include <bit>
#include <string_view>

#include "weir/base/bytes.hpp"
#include "weir/checkpoint_error.hpp"
#include "weir/time.hpp"

namespace weir::detail {

static_assert(std::endian::native == std::endian::little);

template <class T>
concept WholeNumber = (std::is_integral_v<T> || std::is_enum_v<T>)&&sizeof(T) <= sizeof(std::uint64_t);

/// Above this, the bits of an arrival number have other uses.
inline constexpr std::uint64_t kMostEvents = (std::uint64_t{1} << 56U) - 1;

class Saver {
 public:
  Saver() noexcept = default;
  Saver(const Saver&) = delete;
  Saver& operator=(const Saver&) = delete;
  ~Saver();

  /// Whole numbers, doubles and Stamps.
  WEIR_INLINE void put(const auto&... values) { (put_one(values), ...); }
  WEIR_INLINE void put_bytes(const void* bytes, std::size_t size) {
    if (size != 0) std::memcpy(extend(size), bytes, size);
  }
  /// Then zeros, to a whole word.
  void put_padded(const void* bytes, std::size_t size) {
    put_bytes(bytes, size);
    std::memset(extend(round_up(size) - size), 0, round_up(size) - size);
  }
  void put_text(std::string_view text) {
    put(text.size());
    put_bytes(text.data(), text.size());
  }

  /// What `write` puts becomes a record, which a reader can pass over.
  WEIR_INLINE void put_record(const auto& write) {
    const std::size_t place = size();
    extend(sizeof(std::uint64_t));
    write();
    store<std::uint64_t>(begin_ + place, size() - place - sizeof(std::uint64_t));
  }

  /// Room for the caller to fill, good until the next put.
  WEIR_INLINE Byte* extend(std::size_t bytes) {
    if (static_cast<std::size_t>(limit_ - end_) < bytes) [[unlikely]] {
      grow(bytes);
    }
    end_ += bytes;
    return end_ - bytes;
  }

  [[nodiscard]] std::size_t size() const noexcept { return static_cast<std::size_t>(end_ - begin_); }
  [[nodiscard]] std::string_view bytes() const noexcept {
    return {reinterpret_cast<const char*>(begin_), size()};
  }
  /// Keeps the memory, so that the next save meets no page fault.
  void clear() noexcept { end_ = begin_; }

 private:
  WEIR_INLINE void put_one(WholeNumber auto value) { store(extend(8), static_cast<std::uint64_t>(value)); }
  WEIR_INLINE void put_one(double value) { store(extend(8), value); }
  WEIR_INLINE void put_one(Stamp stamp) { put(stamp.time, stamp.arrival); }
  WEIR_COLD void grow(std::size_t bytes);

  Byte* begin_ = nullptr;
  Byte* end_ = nullptr;
  Byte* limit_ = nullptr;
};

/// Otherwise throws CheckpointError, which says that the checkpoint has a different `what`, and shows both.
void require_same(std::string_view what, std::string_view then, std::string_view now);

/// A view of bytes that someone else keeps. Whatever does not fit throws CheckpointError.
class Loader {
 public:
  explicit Loader(std::string_view bytes) noexcept : rest_(bytes) {}

  template <class T>
  WEIR_INLINE T get() {
    if constexpr (std::is_same_v<T, Stamp>) {
      const auto time = get<Time>();
      return {time, get<std::uint64_t>()};
    } else if constexpr (std::is_same_v<T, double>) {
      return load<double>(take(8));
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(get<std::underlying_type_t<T>>());
    } else {
      static_assert(WholeNumber<T>);
      const auto word = load<std::uint64_t>(take(8));
      require(static_cast<std::uint64_t>(static_cast<T>(word)) == word);
      return static_cast<T>(word);
    }
  }
  template <class... Ts>
  WEIR_INLINE void read(Ts&... values) {
    ((values = get<Ts>()), ...);
  }
  WEIR_INLINE void read_bytes(void* to, std::size_t size) {
    if (size != 0) std::memcpy(to, take(size), size);
  }
  WEIR_INLINE std::string_view text() {
    const auto size = get<std::size_t>();
    return {reinterpret_cast<const char*>(take(size)), size};
  }
  WEIR_INLINE Loader record() { return Loader(text()); }

  /// A count of things that follow, each of at least a byte.
  std::size_t count() {
    const auto things = get<std::size_t>();
    require(things <= rest_.size());
    return things;
  }

  /// The stamp of an event, or of a timer that it armed.
  Stamp stamp() {
    const auto read = get<Stamp>();
    require(read.arrival <= kMostEvents);
    return read;
  }

  /// They may have any alignment.
  WEIR_INLINE const Byte* take(std::size_t size) {
    require(size <= rest_.size());
    const auto* bytes = reinterpret_cast<const Byte*>(rest_.data());
    rest_.remove_prefix(size);
    return bytes;
  }

  /// Reads a text, which must be `now`.
  void expect(std::string_view what, std::string_view now) { require_same(what, text(), now); }

  [[nodiscard]] bool is_done() const noexcept { return rest_.empty(); }
  void finish() const { require(is_done()); }

  WEIR_INLINE static void require(bool holds) {
    if (!holds) [[unlikely]] {
      refuse();
    }
  }

 private:
  [[noreturn]] WEIR_COLD static void refuse();

  std::string_view rest_;
};

}  // namespace weir::detail
