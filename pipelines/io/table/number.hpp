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

/// `plain` may point into `scratch`.
ParsedNumber parse_number(std::string_view text, Decimals decimals, std::string& scratch);

/// The decimal mark, if `text` is a number that only one of '.' and ',' makes sense of; otherwise 0.
char evident_decimal_mark(std::string_view text);

}  // namespace weir::detail
