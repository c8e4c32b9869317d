#include "io/output/escape.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <span>

namespace weir::detail {
namespace {

constexpr char32_t kNotUtf8 = 0xFFFFFFFF;

struct Character {
  char32_t code;
  std::string_view bytes;
};

/// Removes the first character of `text`, or one byte if that begins none.
Character take_character(std::string_view& text) noexcept {
  const auto take = [&text](char32_t code, std::size_t size) {
    const Character character{code, text.substr(0, size)};
    text.remove_prefix(size);
    return character;
  };
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return take(lead, 1);
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead > 0xF4 || size > text.size()) return take(kNotUtf8, 1);
  char32_t code = lead & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xC0) != 0x80) return take(kNotUtf8, 1);
    code = code << 6U | (next & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
  const bool valid = code >= kSmallest[size] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  return valid ? take(code, size) : take(kNotUtf8, 1);
}

struct Range {
  char32_t first;
  char32_t last;
};

/// C0, DEL and C1, then the marks that reorder the text around them.
constexpr Range kControls[] = {{0, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}};
constexpr Range kZeroWidth[] = {{0x300, 0x36F}, {0x200B, 0x200F}, {0x20D0, 0x20FF}, {0xFE00, 0xFE0F}};
constexpr Range kDoubleWidth[] = {{0x1100, 0x115F}, {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},
                                  {0xF900, 0xFAFF}, {0xFE30, 0xFE6F},   {0xFF00, 0xFF60},
                                  {0xFFE0, 0xFFE6}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD}};

bool is_in(std::span<const Range> ranges, char32_t code) noexcept {
  return std::ranges::any_of(ranges, [code](Range r) { return code >= r.first && code <= r.last; });
}

template <class Out>
Out put_hex_escape(Out out, char letter, char32_t code) {
  *out++ = '\\';
  *out++ = letter;
  for (int shift = letter == 'x' ? 4 : 12; shift >= 0; shift -= 4) {
    *out++ = "0123456789abcdef"[code >> shift & 0xFU];
  }
  return out;
}

/// Empty if the character has no two-letter spelling.
constexpr std::string_view short_escape(char32_t code) noexcept {
  return code == '\n' ? "\\n" : code == '\r' ? "\\r" : code == '\t' ? "\\t" : "";
}

}  // namespace

char* put_json_string(char* out, std::string_view text) noexcept {
  *out++ = '"';
  while (!text.empty()) {
    if (const char plain = text[0]; plain >= ' ' && plain <= '~') [[likely]] {
      if (plain == '"' || plain == '\\') *out++ = '\\';
      *out++ = plain;
      text.remove_prefix(1);
      continue;
    }
    const auto [code, bytes] = take_character(text);
    if (!short_escape(code).empty()) {
      out = std::ranges::copy(short_escape(code), out).out;
    } else if (code == kNotUtf8 || is_in(kControls, code)) {
      out = put_hex_escape(out, 'u', code == kNotUtf8 ? 0xFFFD : code);
    } else {
      out = std::ranges::copy(bytes, out).out;
    }
  }
  *out++ = '"';
  return out;
}

std::string json_string(std::string_view text) {
  std::string json(escape_room(text.size()), '\0');
  json.resize(static_cast<std::size_t>(put_json_string(json.data(), text) - json.data()));
  return json;
}

char* put_csv_cell(char* out, std::string_view text, bool escape_formulas, bool always_quoted) noexcept {
  // Other separators are quoted too: readers that detect the dialect may split at them.
  static constexpr auto kNeedsQuotes = [] {
    std::array<bool, 256> table{};
    for (const char c : std::string_view{",\"\r\n;|\t"}) table[static_cast<unsigned char>(c)] = true;
    return table;
  }();
  constexpr std::string_view kStartsFormula = "=+-@\t\r";
  const bool formula = escape_formulas && !text.empty() && kStartsFormula.find(text[0]) != text.npos;
  bool quoted = always_quoted || formula || text.empty() || text.front() == ' ' || text.back() == ' ';
  for (std::size_t i = 0; i < text.size(); ++i) {
    out[i] = text[i];
    quoted |= kNeedsQuotes[static_cast<unsigned char>(text[i])];
  }
  if (!quoted) return out + text.size();

  *out++ = '"';
  if (formula) *out++ = '\'';
  for (const char c : text) {
    if (c == '"') *out++ = '"';
    *out++ = c;
  }
  *out++ = '"';
  return out;
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (!short_escape(code).empty()) {
      shown += short_escape(code);
    } else if (code != kNotUtf8 && !is_in(kControls, code)) {
      shown += bytes;
    } else if (bytes.size() == 1) {
      put_hex_escape(std::back_inserter(shown), 'x', static_cast<unsigned char>(bytes[0]));
    } else {
      put_hex_escape(std::back_inserter(shown), 'u', code);
    }
  }
  return shown;
}

std::size_t display_width(std::string_view text) noexcept {
  std::size_t width = 0;
  while (!text.empty()) {
    const char32_t code = take_character(text).code;
    width += code < 0x300 ? 1 : is_in(kZeroWidth, code) ? 0 : is_in(kDoubleWidth, code) ? 2 : 1;
  }
  return width;
}

}  // namespace weir::detail
