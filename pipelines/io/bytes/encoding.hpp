// Text inside weir is UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace weir::detail {

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";  ///< Its byte-order mark.

[[nodiscard]] bool is_utf8(std::string_view text) noexcept;

/// Surrogates, which UTF-8 cannot hold, become U+FFFD.
void append_utf8(std::string& text, char32_t code);

constexpr bool is_high_surrogate(char32_t code) noexcept { return code >= 0xD800 && code < 0xDC00; }
constexpr bool is_low_surrogate(char32_t code) noexcept { return code >= 0xDC00 && code < 0xE000; }
constexpr char32_t join_surrogates(char32_t high, char32_t low) noexcept {
  return 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00);
}

/// `bytes` itself if it is valid UTF-8, and otherwise its reading as Windows-1252.
std::string to_utf8(std::string_view bytes);

/// For a message: with control characters escaped, so that input cannot drive a terminal.
std::string escaped(std::string_view bytes);

/// For a message: escaped, in single quotes, and cut short if long.
std::string cite(std::string_view bytes);

}  // namespace weir::detail
