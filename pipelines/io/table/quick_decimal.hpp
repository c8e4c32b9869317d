// Makes the word of a decimal whose digits a reader has as a number already.
#pragma once

#include "io/bytes/swar.hpp"
#include "weir/query/wide_word.hpp"

namespace weir::detail {

class QuickDecimal {
 public:
  explicit QuickDecimal(Type type) noexcept : scale_(type.scale), tag_(type.may_point() ? 1 : 0) {}

  /// False for a value that has to be rounded, or is too large to be sure of.
  bool store(std::int64_t digits, std::size_t decimals, Word& word) const noexcept {
    const std::size_t zeros = scale_ - decimals;
    std::int64_t units = 0;
    if (zeros > kNarrowDigits ||
        __builtin_mul_overflow(digits, integer_of(swar::kPowersOfTen[zeros]), &units))
      return false;
    word = word_of(units) << tag_ | tag_;
    return fits_in_word(units);
  }

 private:
  std::size_t scale_;
  Word tag_;
};

}  // namespace weir::detail
