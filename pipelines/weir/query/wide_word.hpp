// A wide decimal in a word. Units that fit in 63 bits lie above a low bit of 1, as short text does, and any
// others are a long text of 16 bytes. So each value has one form, and whatever keeps text keeps these too.
#pragma once

#include "weir/base/units.hpp"
#include "weir/query/word.hpp"

namespace weir::detail {

inline constexpr std::size_t kLongUnitsWords = 1 + words_for(sizeof(Int128));

constexpr bool fits_in_word(Int128 units) noexcept {
  return static_cast<Uint128>(units) + (Word{1} << 62U) < Word{1} << 63U;
}

/// A null's word gives 0.
inline Int128 wide_units_of(Word word) noexcept {
  if (!is_long_text(word)) return integer_of(word) >> 1U;
  const Word* words = reinterpret_cast<const Word*>(word);
  return Int128{integer_of(words[2])} << 64U | words[1];
}

/// `room()` gives `kLongUnitsWords` words, and is called only if they are needed.
[[gnu::always_inline]] inline Word wide_word_in(Int128 units, auto room) {
  if (fits_in_word(units)) return static_cast<Word>(units) << 1U | 1U;
  Word* words = room();
  words[0] = long_text_header(sizeof(Int128));
  words[1] = static_cast<Word>(units);
  words[2] = static_cast<Word>(units >> 64U);
  return reinterpret_cast<Word>(words);
}

inline Word wide_word(Int128 units, TextBuffer& text) {
  return wide_word_in(units, [&] { return text.take_words(kLongUnitsWords); });
}

/// Of a decimal of either width, or a long.
inline Int128 units_of(Type type, Word word) noexcept {
  return type.storage() == Storage::wide ? wide_units_of(word) : integer_of(word);
}

/// Absent if a type that has 64 bits cannot hold the units.
inline std::optional<Word> word_for_units(Type type, Int128 units, TextBuffer& text) {
  if (type.storage() == Storage::wide) return wide_word(units, text);
  return fits_64_bits(units) ? std::optional(static_cast<Word>(units)) : std::nullopt;
}

/// Never falls as the units rise. Beyond 63 bits, units that are one double have one mark.
inline Time mark_of_wide(Word word) noexcept {
  if (!is_long_text(word)) return integer_of(word) >> 1U;
  const Int128 units = wide_units_of(word);
  const Word beyond = word_of(static_cast<double>(magnitude_of(units))) - word_of(0x1p62);
  const Time mark = integer_of((Word{1} << 62U) + beyond);
  return units < 0 ? ~mark : mark;
}

}  // namespace weir::detail
