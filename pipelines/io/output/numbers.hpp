// Numbers and times as text. Each function writes at `out` and returns the end of what it wrote.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>

#include "weir/query/word.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// The room that these functions need. Only a decimal needs the second.
inline constexpr std::size_t kNumberRoom = 32;
inline constexpr std::size_t kDecimalRoom = 48;

struct TimeStyle {
  /// ISO 8601 in UTC, with 0, 3, 6 or 9 decimals. Otherwise a count of `unit`, as an exact decimal.
  bool iso = true;
  /// Nanoseconds in one unit: a power of ten, at most a second.
  Time unit = 1;
};

inline char* put_integer(char* out, std::int64_t value) noexcept {
  return std::to_chars(out, out + kNumberRoom, value).ptr;
}

/// The fewest digits that read back as `value`, always with a point or an exponent; or NaN, Infinity
/// or -Infinity.
char* put_real(char* out, double value) noexcept;

/// Every digit, with no exponent, and no trailing zero but one after the point.
char* put_decimal(char* out, Int128 units, int scale) noexcept;

char* put_time(char* out, Time time, TimeStyle style) noexcept;

std::string time_text(Time time, TimeStyle style);

/// A value that is not null, with no quoting or escaping. For where speed does not matter.
std::string value_text(Type type, const Word& word, TimeStyle style);

}  // namespace weir::detail
