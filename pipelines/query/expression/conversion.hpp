// What CAST does at run time.
#pragma once

#include <optional>

#include "weir/query/word.hpp"

namespace weir::detail {

/// Absent if the value has no counterpart. Numbers and timestamps do not meet here: they need a unit.
std::optional<Word> convert_value(Word value, Type from, Type to, TextBuffer& text);

}  // namespace weir::detail
