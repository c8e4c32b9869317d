// The escapes in JSON's strings.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weir::detail {

inline constexpr std::string_view kEscapes = "\"\\/bfnrt";

/// The four hexadecimal digits that `text` starts with.
std::optional<char32_t> parse_code_unit(std::string_view text);

/// Of the escape whose backslash `text` starts with, or 0 if it is not valid.
std::size_t escape_size(std::string_view text);

/// `text` is the inside of a string that is known to be well formed.
std::string unescape_json(std::string_view text);

}  // namespace weir::detail
