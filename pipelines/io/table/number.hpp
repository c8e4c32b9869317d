// Numbers in every spelling that the readers accept.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weir::detail {

/// What a file's points and commas mean. Under each, 1.5 is one and a half.
enum class Decimals : std::uint8_t {
  point,   ///< Commas part thousands.
  comma,   ///< Commas are decimal marks, and 1.234 is a thousand and more.
  either,  ///< A lone mark is a decimal mark.
  unsure,  ///< The same, but 1,234 is ambiguous.
};

enum class NumberKind : std::uint8_t {
  none,
  integer,
  padded,     ///< An integer with leading zeros, which is more likely a code.
  oversized,  ///< An integer that 64 bits cannot hold.
  real,
  non_finite,  ///< NaN or an infinity, by name.
  ambiguous,
};

struct ParsedNumber {
  NumberKind kind = NumberKind::none;
  std::int64_t integer = 0;  ///< For `integer` and `padded`.
  double real = 0;
  std::string_view plain;  ///< With no grouping, and a point for the decimal mark.
};

/// Whether it is a decimal with leading zeros, such as 007.10, which is more likely a code.
bool is_padded_decimal(const ParsedNumber& number) noexcept;

/// Whether a double would make it another number: an integer of over 53 bits, or digits such as 1234e567.
bool is_beyond_double(const ParsedNumber& number) noexcept;

/// `plain` may point into `scratch`.
ParsedNumber parse_number(std::string_view text, Decimals decimals, std::string& scratch);

/// The decimal mark by which `parse_number` reads a number. 0 if it shows none, or if there is no choice.
char decimal_mark_in(std::string_view text, Decimals decimals);

/// The decimal mark, if `text` is a number that only one of '.' and ',' makes sense of; otherwise 0.
char evident_decimal_mark(std::string_view text);

}  // namespace weir::detail
