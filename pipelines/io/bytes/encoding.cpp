#include "io/bytes/encoding.hpp"

#include <array>
#include <cstddef>

#include "io/bytes/transcoder.hpp"

namespace weir::detail {
namespace {

constexpr bool is_continuation(char byte) noexcept { return (static_cast<unsigned char>(byte) >> 6U) == 2; }

/// The size of the valid sequence that `text` starts with, or 0.
std::size_t sequence_size(std::string_view text) noexcept {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) return 0;
  char32_t code = lead & (0x7FU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if (!is_continuation(text[i])) return 0;
    code = code << 6U | (static_cast<unsigned char>(text[i]) & 0x3FU);
  }
  const bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
  return overlong || code > 0x10FFFF || is_high_surrogate(code) || is_low_surrogate(code) ? 0 : size;
}

}  // namespace

bool is_utf8(std::string_view text) noexcept {
  unsigned all_bits = 0;
  for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
  if (all_bits < 0x80) return true;
  while (!text.empty()) {
    const std::size_t size = sequence_size(text);
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

void append_utf8(std::string& text, char32_t code) {
  if (is_high_surrogate(code) || is_low_surrogate(code)) code = 0xFFFD;
  constexpr std::array<unsigned, 4> kLead{0, 0xC0, 0xE0, 0xF0};
  unsigned following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLead[following] | code >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80U | ((code >> (6 * following)) & 0x3FU));
}

std::string to_utf8(std::string_view bytes) {
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  thread_local Transcoder windows("WINDOWS-1252");
  // The five bytes that it leaves undefined are their own code points, as in a browser.
  for (; windows.append(bytes, text); bytes.remove_prefix(1))
    append_utf8(text, static_cast<unsigned char>(bytes.front()));
  return text;
}

std::string escaped(std::string_view bytes) {
  constexpr std::string_view kHex = "0123456789abcdef";
  const std::string text = to_utf8(bytes);
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_c1 = text[i] == '\xC2' && static_cast<unsigned char>(text[i + 1]) < 0xA0;
    const auto byte = static_cast<unsigned char>(text[is_c1 ? ++i : i]);
    if (is_c1 || byte < 0x20 || byte == 0x7F) {
      result += {'\\', 'x', kHex[byte >> 4U], kHex[byte & 0xFU]};
    } else {
      result += text[i];
    }
  }
  return result;
}

std::string cite(std::string_view bytes) {
  constexpr std::size_t kLongest = 60;
  if (bytes.size() <= kLongest) return "'" + escaped(bytes) + "'";
  std::size_t size = kLongest;
  while (size > kLongest - 3 && is_continuation(bytes[size])) --size;
  return "'" + escaped(bytes.substr(0, size)) + "...'";
}

}  // namespace weir::detail
