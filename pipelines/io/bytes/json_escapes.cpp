#include "io/bytes/json_escapes.hpp"

#include <charconv>
#include <cstdint>

#include "io/bytes/encoding.hpp"

namespace weir::detail {
namespace {

constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";

}  // namespace

std::optional<char32_t> parse_code_unit(std::string_view text) {
  std::uint16_t unit = 0;
  if (text.size() < 4 || std::from_chars(text.data(), text.data() + 4, unit, 16).ptr != text.data() + 4) {
    return std::nullopt;
  }
  return unit;
}

std::size_t escape_size(std::string_view text) {
  text.remove_prefix(1);
  if (!text.empty() && kEscapes.find(text.front()) != std::string_view::npos) return 2;
  return text.starts_with('u') && parse_code_unit(text.substr(1)) ? 6 : 0;
}

std::string unescape_json(std::string_view text) {
  std::string result;
  for (std::size_t escape = 0; (escape = text.find('\\')) != std::string_view::npos;) {
    result += text.substr(0, escape);
    const char letter = text[escape + 1];
    text.remove_prefix(escape + 2);
    if (letter != 'u') {
      result += kEscaped[kEscapes.find(letter)];
      continue;
    }
    char32_t code = *parse_code_unit(text);
    text.remove_prefix(4);
    if (is_high_surrogate(code) && text.starts_with("\\u")) {
      if (const char32_t low = *parse_code_unit(text.substr(2)); is_low_surrogate(low)) {
        code = join_surrogates(code, low);
        text.remove_prefix(6);
      }
    }
    append_utf8(result, code);
  }
  return result += text;
}

}  // namespace weir::detail
