// How one value of text is stored: a word, and a form that says how to spell it again.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/table/spelling.hpp"
#include "weir/query/word.hpp"

namespace weir::detail {

class Form {
 public:
  /// Up to this, the shape is how many decimals a number has, and the word is its digits.
  static constexpr Word kMostDecimals = 18;
  static constexpr Word kTime = 60;    ///< The word is the time that the clock's text meant.
  static constexpr Word kObject = 61;  ///< For this and the next, the word is an index into the dictionary.
  static constexpr Word kText = 62;
  static constexpr Word kNull = 63;

  constexpr explicit Form(Word bits = kNull) noexcept : bits_(bits) {}
  constexpr Form(Word shape, ValueStyle style) noexcept
      : bits_(shape | (style.in_string ? kInString : 0) |
              static_cast<Word>(style.decimals) << kDecimalsShift) {}

  [[nodiscard]] constexpr Word bits() const noexcept { return bits_; }
  [[nodiscard]] constexpr Word shape() const noexcept { return bits_ % kInString; }
  [[nodiscard]] constexpr bool is_number() const noexcept { return shape() <= kMostDecimals; }
  [[nodiscard]] constexpr bool is_in_dictionary() const noexcept {
    return shape() == kText || shape() == kObject;
  }
  [[nodiscard]] constexpr bool is_known() const noexcept {
    return bits_ >> kDecimalsShift <= 3 && (is_number() || shape() >= kTime);
  }
  [[nodiscard]] constexpr ValueStyle style() const noexcept {
    const auto kind = shape() == kNull     ? ValueStyle::null
                      : shape() == kObject ? ValueStyle::object
                                           : ValueStyle::scalar;
    return {kind, (bits_ & kInString) != 0, static_cast<Decimals>(bits_ >> kDecimalsShift & 3U)};
  }

 private:
  static constexpr Word kInString = 64;
  static constexpr Word kDecimalsShift = 7;

  Word bits_;
};

struct StoredValue {
  Form form;
  Word word = 0;
};

/// Absent unless `spell_number` would give back exactly `text`.
std::optional<StoredValue> store_number(std::string_view text, ValueStyle style) noexcept;
void spell_number(StoredValue number, std::string& text);

}  // namespace weir::detail
