// FIX messages, with a column for each tag.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "io/infer/keyed_syntax.hpp"

namespace weir::detail {

std::unique_ptr<KeyedSyntax> make_fix_syntax();

/// Whether a message begins in `line`.
bool looks_like_fix(std::string_view line);

/// The type of the column called `name`, if it is a price. The others are inferred.
std::optional<Type> fix_price_type(std::string_view name);

}  // namespace weir::detail
