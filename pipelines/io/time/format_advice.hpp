// Finds a --time-format for a value that no usual form reads.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir::detail {

/// Each of them reads `text`. There are two if either the day or the month may come first, in that order.
std::vector<std::string> formats_that_read(std::string_view text);

/// For digits that spell a date from 1970 to 2099, and perhaps a time, such as 2024010209.
std::optional<std::string> format_of_digits(std::string_view text);

/// The options that would make a time of a number whose unit is not evident.
std::string advice_on_digits(std::string_view text);

/// The option, quoted for a shell.
std::string time_format_option(const std::string& format);

}  // namespace weir::detail
