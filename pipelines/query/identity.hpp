// What a checkpoint knows its query by.
#pragma once

#include "query/compile.hpp"
#include "query/program/program.hpp"

namespace weir::detail {

/// Spacing, comments, and the columns that are not read make no difference.
std::vector<Trait> identity_of(std::string_view query, const QueryInput& input, const InputLayout& layout);

}  // namespace weir::detail
