// Words stored as their distances from the least, in as few whole bytes as the greatest needs.
// It halves a typical capture, and unpacking is still one load and one add for each value.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "io/capture/block.hpp"
#include "io/capture/bytes.hpp"
#include "weir/query/word.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// Calls `action` with a value of the unsigned type that has `width` bytes.
template <class Action>
void with_width(std::size_t width, Action action) {
  switch (width) {
    case 1: return action(std::uint8_t{});
    case 2: return action(std::uint16_t{});
    case 4: return action(std::uint32_t{});
    default: return action(std::uint64_t{});
  }
}

inline void append_packed(std::string& bytes, std::span<const Word> words) {
  std::int64_t least = words.empty() ? 0 : integer_of(words[0]);
  std::int64_t greatest = least;
  for (const Word word : words) {
    least = std::min(least, integer_of(word));
    greatest = std::max(greatest, integer_of(word));
  }
  const Word base = word_of(least);
  const std::size_t needed = (static_cast<std::size_t>(std::bit_width(word_of(greatest) - base)) + 7) / 8;
  const std::size_t width = needed == 0 ? 0 : std::bit_ceil(needed);
  append<std::uint8_t>(bytes, width);
  append<Word>(bytes, base);
  if (width == 0) return;
  const std::size_t start = bytes.size();
  bytes.resize(start + words.size() * width);
  with_width(width, [words, base, out = bytes.data() + start]<class Narrow>(Narrow) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      store<Narrow>(out + i * sizeof(Narrow), static_cast<Narrow>(words[i] - base));
    }
  });
}

/// A view of what `append_packed` wrote.
class Packed {
 public:
  Packed() = default;
  /// Any number of `word`.
  explicit Packed(Word word) noexcept : base_(word) {}
  Packed(ByteCursor& cursor, std::size_t count)
      : width_(cursor.take<std::uint8_t>()), base_(cursor.take<Word>()) {
    if (std::popcount(width_) > 1 || width_ > sizeof(Word)) throw Damage("a width is not 0, 1, 2, 4 or 8");
    bytes_ = cursor.take_bytes(count * width_).data();
  }

  /// Calls `visit(i, word)` for the `count` words from `first` on, with `i` from 0.
  template <class Visit>
  void for_each(std::size_t first, std::size_t count, Visit visit) const {
    if (is_constant()) {
      const Word base = base_;
      for (std::size_t i = 0; i < count; ++i) visit(i, base);
      return;
    }
    with_width(width_, [count, visit, base = base_, from = bytes_ + first * width_]<class Narrow>(Narrow) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i) visit(i, base + load<Narrow>(from + i * sizeof(Narrow)));
    });
  }

  [[nodiscard]] Word at(std::size_t index) const {
    Word found = 0;
    for_each(index, 1, [&found](std::size_t /*i*/, Word word) { found = word; });
    return found;
  }

  [[nodiscard]] bool is_constant() const noexcept { return width_ == 0; }

  /// Judged by the base and the width alone.
  [[nodiscard]] bool surely_within(std::int64_t least, std::int64_t greatest) const noexcept {
    return integer_of(base_) >= least && integer_of(base_) + (Int128{1} << 8 * width_) <= greatest;
  }

 private:
  std::size_t width_ = 0;
  Word base_ = 0;
  const char* bytes_ = nullptr;
};

/// Of events, or of something that each event adds one of at most.
inline std::size_t take_count(ByteCursor& cursor) {
  const auto count = cursor.take<std::uint32_t>();
  if (count > kMostBlockEvents) throw Damage("a count is over the limit");
  return count;
}

/// The flags that begin each column of a block of events.
inline constexpr std::uint8_t kHasNulls = 1;
inline constexpr std::uint8_t kSameAsTimes = 2;

}  // namespace weir::detail
