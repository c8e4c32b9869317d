// Rows whose columns are known only at run time: an array of 64-bit words, one for each value.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weir::detail {

using Word = std::uint64_t;

/// Captures store these numbers. A timestamp is nanoseconds since the epoch, and a boolean is 0 or 1. A
/// decimal is its units; for one that may need more than 64 bits, see wide_word.hpp.
enum class TypeKind : std::uint8_t { integer, real, text, boolean, timestamp, decimal, wide_decimal };

/// How a word is read, which is all that ordering, hashing and most kernels need to know.
enum class Storage : std::uint8_t { integer, real, text, wide };

struct Type {
  TypeKind kind = TypeKind::integer;
  std::uint8_t scale = 0;  ///< The digits after the point, of a decimal.

  static const Type integer, real, text, boolean, timestamp;

  static constexpr Type decimal(int scale) noexcept {
    return {TypeKind::decimal, static_cast<std::uint8_t>(scale)};
  }
  static constexpr Type wide_decimal(int scale) noexcept {
    return {TypeKind::wide_decimal, static_cast<std::uint8_t>(scale)};
  }

  [[nodiscard]] constexpr bool is_decimal() const noexcept {
    return kind == TypeKind::decimal || kind == TypeKind::wide_decimal;
  }
  [[nodiscard]] constexpr bool is_number() const noexcept {
    return kind == TypeKind::integer || kind == TypeKind::real || is_decimal();
  }
  /// Whether its word can be the address of a LongText, which whoever keeps the value must keep too.
  [[nodiscard]] constexpr bool may_point() const noexcept {
    return kind == TypeKind::text || kind == TypeKind::wide_decimal;
  }

  [[nodiscard]] constexpr Storage storage() const noexcept {
    switch (kind) {
      case TypeKind::real: return Storage::real;
      case TypeKind::text: return Storage::text;
      case TypeKind::wide_decimal: return Storage::wide;
      case TypeKind::integer:
      case TypeKind::decimal:
      case TypeKind::boolean:
      case TypeKind::timestamp: break;
    }
    return Storage::integer;
  }

  friend constexpr bool operator==(Type, Type) = default;
};

inline constexpr Type Type::integer{TypeKind::integer};
inline constexpr Type Type::real{TypeKind::real};
inline constexpr Type Type::text{TypeKind::text};
inline constexpr Type Type::boolean{TypeKind::boolean};
inline constexpr Type Type::timestamp{TypeKind::timestamp};

/// The name that queries and `--schema` use.
inline std::string name_of(Type type) {
  constexpr const char* kNames[] = {"long",      "double",      "string",     "bool",
                                    "timestamp", "decimal(18,", "decimal(38,"};
  std::string name = kNames[static_cast<std::size_t>(type.kind)];
  return type.is_decimal() ? name.append(std::to_string(type.scale)).append(")") : name;
}

constexpr Word word_of(std::int64_t value) noexcept { return static_cast<Word>(value); }
constexpr Word word_of(double value) noexcept { return std::bit_cast<Word>(value); }
constexpr std::int64_t integer_of(Word word) noexcept { return static_cast<std::int64_t>(word); }
constexpr double real_of(Word word) noexcept { return std::bit_cast<double>(word); }

/// An index into a row. Words 0, 64, 128... hold the null flags of the 63 that follow each, so a
/// slot finds its flag without knowing the row's width. The word of a null value is 0.
using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = 0;
inline constexpr Slot kFlagsEvery = 64;

/// Adds a slot to a row of `width` words.
constexpr Slot add_slot(std::size_t& width) noexcept {
  if (width % kFlagsEvery == 0) ++width;
  return static_cast<Slot>(width++);
}

inline bool is_null(const Word* row, Slot slot) noexcept {
  return ((row[slot - slot % kFlagsEvery] >> (slot % kFlagsEvery)) & 1U) != 0;
}

/// Marks every slot as not null. Whoever fills a row calls this first.
inline void clear_nulls(Word* row, std::size_t width) noexcept {
  for (std::size_t flags = 0; flags < width; flags += kFlagsEvery) row[flags] = 0;
}

inline void set_null(Word* row, Slot slot) noexcept {
  row[slot - slot % kFlagsEvery] |= Word{1} << (slot % kFlagsEvery);
  row[slot] = 0;
}

// Text of up to seven bytes lives in the word itself: the low byte is odd and holds the size, and
// unused bytes are zero. Longer text is the address of a LongText. Each text has one form only.
static_assert(std::endian::native == std::endian::little, "weir supports little-endian machines only");

inline constexpr std::size_t kShortText = 7;

/// The bytes follow the header, and zeros fill their last word, so text can be handled a word at a time.
struct [[gnu::may_alias]] alignas(8) LongText {
  std::uint32_t size;
  std::uint32_t owners;  // 0 in a TextBuffer; window state counts the references to its own copies.
};

/// A LongText with no owners.
constexpr Word long_text_header(std::size_t size) noexcept { return size; }
constexpr std::size_t words_for(std::size_t bytes) noexcept {
  return (bytes + sizeof(Word) - 1) / sizeof(Word);
}

/// False for short text and for the 0 of a null.
constexpr bool is_long_text(Word word) noexcept { return (word & 1U) == 0 && word != 0; }

inline Word short_text(std::string_view text) noexcept {
  Word word = 0;
  for (std::size_t i = text.size(); i-- > 0;) word = (word | static_cast<unsigned char>(text[i])) << 8U;
  return word | (text.size() << 1U) | 1U;
}

/// The view may point into `word`, so it lasts only as long as that does.
inline std::string_view text_of(const Word& word) noexcept {
  if (!is_long_text(word)) return {reinterpret_cast<const char*>(&word) + 1, (word >> 1U) & kShortText};
  const auto* header = reinterpret_cast<const LongText*>(word);
  return {reinterpret_cast<const char*>(header + 1), header->size};
}
std::string_view text_of(const Word&&) = delete;

inline std::size_t size_of_long_text(Word word) noexcept {
  return reinterpret_cast<const LongText*>(word)->size;
}

/// The header, then the bytes.
inline std::span<const Word> words_of_long_text(Word word) noexcept {
  return {reinterpret_cast<const Word*>(word), 1 + words_for(size_of_long_text(word))};
}

/// Room for the text that passes through one place, and where to count each allocation beyond it.
struct TextReserve {
  std::size_t bytes = 0;
  std::atomic<std::uint64_t>* grown = nullptr;
};

/// Backs the long text of rows that are passing through. `clear` keeps the memory for the next ones.
class TextBuffer {
 public:
  TextBuffer() = default;
  /// A copy has the same room, and none of the text.
  TextBuffer(const TextBuffer& other);
  TextBuffer(TextBuffer&& other) noexcept { swap(other); }
  TextBuffer& operator=(TextBuffer other) noexcept {
    swap(other);
    return *this;
  }

  Word add(std::string_view text) {
    return text.size() <= kShortText ? short_text(text) : add_long(text, {});
  }
  Word join(std::string_view left, std::string_view right);

  /// The text in an array of `kSize` bytes, which a zero byte ends unless it fills the array.
  template <std::size_t kSize>
  [[gnu::always_inline]] Word add_array(const char* bytes) {
    constexpr Word kOnes = 0x0101010101010101U;
    Word* text = nullptr;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < kSize; at += sizeof(Word)) {
      Word word = 0;
      std::memcpy(&word, bytes + at, std::min(sizeof(Word), kSize - at));
      const Word zeros = (word - kOnes) & ~word & (kOnes << 7U);  // Exact up to the first.
      const std::size_t size = at + static_cast<std::size_t>(std::countr_zero(zeros)) / 8;
      word &= (zeros ^ (zeros - 1)) >> (zeros == 0 ? 0U : 8U);
      if (at == 0 && zeros != 0) return word << 8U | size << 1U | 1U;
      if (at == 0) text = room_for(kSize);
      text[1 + at / sizeof(Word)] = word;
      if (zeros != 0) return finish(size);
    }
    return finish(kSize);
  }

  /// Room that the caller makes a LongText of.
  Word* take_words(std::size_t count) {
    if (static_cast<std::size_t>(end_ - free_) < count) move_on(count);
    return std::exchange(free_, free_ + count);
  }

  /// Makes the room in one piece, so that adding less than that does not allocate. Also clears.
  void reserve(const TextReserve& room);

  /// Ends the life of every word that this buffer gave out.
  void clear() noexcept {
    if (blocks_.empty()) return;
    block_ = 0;
    free_ = blocks_.front().data();
    end_ = free_ + blocks_.front().size();
  }

 private:
  Word add_long(std::string_view left, std::string_view right);

  /// Where the header of a text of up to `size` bytes goes. `finish` writes it.
  Word* room_for(std::size_t size) {
    if (static_cast<std::size_t>(end_ - free_) <= words_for(size)) move_on(1 + words_for(size));
    return free_;
  }
  Word finish(std::size_t size) noexcept {
    Word* text = std::exchange(free_, free_ + 1 + words_for(size));
    text[0] = long_text_header(size);
    return reinterpret_cast<Word>(text);
  }
  void move_on(std::size_t words);

  void swap(TextBuffer& other) noexcept {
    std::swap(free_, other.free_);
    std::swap(end_, other.end_);
    std::swap(blocks_, other.blocks_);
    std::swap(block_, other.block_);
    std::swap(grown_, other.grown_);
  }

  Word* free_ = nullptr;  // In blocks_[block_].
  Word* end_ = nullptr;
  std::vector<std::vector<Word>> blocks_;
  std::size_t block_ = 0;
  std::atomic<std::uint64_t>* grown_ = nullptr;
};

}  // namespace weir::detail
