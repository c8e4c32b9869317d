// The commonest cells, converted eight bytes at a time so that their length causes no branch miss.
// Each function may read 8 bytes past its text, and returns false to leave a cell to the general code.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "weir/query/word.hpp"

namespace weir::detail::swar {

constexpr std::uint64_t each_byte(unsigned char byte) noexcept { return 0x0101010101010101U * byte; }

inline constexpr std::size_t kMostDigits = 19;  // All of which fit 64 bits.

inline constexpr auto kPowersOfTen = [] {
  std::array<std::uint64_t, kMostDigits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

inline std::uint64_t load(const char* text) noexcept {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  return bytes;
}

/// The top bit of the first byte that equals `byte` is set, and no bit below it.
constexpr std::uint64_t find_byte(std::uint64_t bytes, char byte) noexcept {
  const std::uint64_t zeroed = bytes ^ each_byte(static_cast<unsigned char>(byte));
  return (zeroed - each_byte(1)) & ~zeroed & each_byte(0x80);
}

/// How many bytes come before the first whose top bit is set; 8 if there is none.
constexpr std::size_t bytes_before(std::uint64_t marks) noexcept {
  return static_cast<std::size_t>(std::countr_zero(marks)) / 8;
}

/// The value of the first `size` (1 to 8) of `bytes`. Sets bits of `junk` unless all are digits.
constexpr std::uint64_t digits_in(std::uint64_t bytes, std::size_t size, std::uint64_t& junk) noexcept {
  std::uint64_t value = (bytes ^ each_byte('0')) << (64 - 8 * size);  // Shifts in leading zeros.
  junk |= (value | (value + each_byte(0x80 - 10))) & each_byte(0x80);
  value = (value * (1 + (10U << 8U)) >> 8U) & 0x00FF00FF00FF00FFU;     // Pairs,
  value = (value * (1 + (100U << 16U)) >> 16U) & 0x0000FFFF0000FFFFU;  // fours,
  return value * (1 + (std::uint64_t{10'000} << 32U)) >> 32U;          // all eight.
}

/// The same for 1 to kMostDigits bytes.
inline std::uint64_t digits_at(const char* text, std::size_t size, std::uint64_t& junk) noexcept {
  if (size <= 8) return digits_in(load(text), size, junk);
  const std::uint64_t last = digits_in(load(text + size - 8), 8, junk);
  if (size <= 16) return digits_in(load(text), size - 8, junk) * kPowersOfTen[8] + last;
  const std::uint64_t middle = digits_in(load(text + size - 16), 8, junk);
  return digits_in(load(text), size - 16, junk) * kPowersOfTen[16] + middle * kPowersOfTen[8] + last;
}

/// Digits with no leading zero, perhaps after a minus sign.
inline bool parse_integer(const char* text, std::size_t size, std::int64_t& value) noexcept {
  const std::size_t sign = *text == '-' ? 1 : 0;
  text += sign;
  size -= sign;
  if (size - 1 >= kMostDigits) return false;
  std::uint64_t junk = static_cast<std::uint64_t>(*text == '0') & static_cast<std::uint64_t>(size > 1);
  const std::uint64_t magnitude = digits_at(text, size, junk);
  value = static_cast<std::int64_t>((magnitude ^ (0 - sign)) + sign);
  return (junk | magnitude >> 63U) == 0;
}

/// `digits` over ten to the power of `decimals`.
struct Decimal {
  std::uint64_t digits = 0;
  std::size_t decimals = 0;
  std::uint64_t sign = 0;

  /// Correctly rounded: both numbers are exact as doubles, so only the division rounds.
  [[nodiscard]] Word as_real() const noexcept {
    const auto exact = [](std::uint64_t value) {
      return static_cast<double>(static_cast<std::int64_t>(value));
    };
    return word_of(exact(digits) / exact(kPowersOfTen[decimals])) | sign << 63U;
  }
};

/// Digits below 2^53, with `mark` between two of them or not at all, perhaps after a minus sign.
[[gnu::always_inline]] inline bool parse_decimal(const char* text, std::size_t size, char mark,
                                                 Decimal& value) noexcept {
  value = {.sign = *text == '-' ? 1U : 0U};
  text += value.sign;
  size -= value.sign;
  if (size - 1 >= kMostDigits) return false;
  const std::uint64_t bytes = load(text);
  std::size_t whole = bytes_before(find_byte(bytes, mark));
  if (whole == 8 && size > 8) whole += bytes_before(find_byte(load(text + 8), mark));

  std::uint64_t junk = 0;
  if (whole == 0 || whole + 1 >= size || whole == 16) {
    value.digits = digits_at(text, size, junk);
  } else if (value.decimals = size - whole - 1; size <= 8) {
    const std::uint64_t before = (std::uint64_t{1} << (8 * whole)) - 1;
    value.digits = digits_in((bytes & before) | (bytes >> 8U & ~before), size - 1, junk);
  } else {
    value.digits = digits_at(text, whole, junk) * kPowersOfTen[value.decimals];
    value.digits += digits_at(text + whole + 1, value.decimals, junk);
  }
  return (junk | value.digits >> 53U) == 0;
}

/// The word of 1 to kShortText bytes of ASCII.
inline bool pack_text(const char* text, std::size_t size, Word& word) noexcept {
  const std::uint64_t bytes = load(text) & ((std::uint64_t{1} << (8 * size)) - 1);
  word = bytes << 8U | size << 1U | 1U;
  return (bytes & each_byte(0x80)) == 0;
}

}  // namespace weir::detail::swar
