// Text made safe for where it is going. Each put_ function returns the end of what it wrote.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace weir::detail {

/// The room that `put_json_string` and `put_csv_cell` need for a text of `size` bytes.
constexpr std::size_t escape_room(std::size_t size) noexcept { return 6 * size + 3; }

/// Always valid JSON, with no raw control character: a byte that is not UTF-8 becomes U+FFFD.
char* put_json_string(char* out, std::string_view text) noexcept;
std::string json_string(std::string_view text);

/// Quotes only where a reader needs it; the empty text is quoted, since an empty cell is null. With
/// `escape_formulas`, an apostrophe goes before text that a spreadsheet would run.
char* put_csv_cell(char* out, std::string_view text, bool escape_formulas,
                   bool always_quoted = false) noexcept;

/// Spells out whatever could command a terminal, as \n, \x1b or \u202e. At most 4 bytes for each of `text`.
std::string printable(std::string_view text);

/// The terminal cells that printable text takes.
std::size_t display_width(std::string_view text) noexcept;

}  // namespace weir::detail
