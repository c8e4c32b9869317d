// Tells logs from tables, by their first lines.
#pragma once

#include <optional>
#include <string_view>

#include "io/table/source.hpp"

namespace weir::detail {

/// FIX, logfmt, or JSON after a prefix, if that is what the text that starts with `opening` holds.
std::optional<InputFormat> detect_log(std::string_view opening, const SourceOptions& options);

/// Whether its lines are words with times or numbers among them, which no delimiter makes a table of.
bool is_free_text(std::string_view opening);

}  // namespace weir::detail
