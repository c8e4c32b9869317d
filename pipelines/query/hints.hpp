// Notes on what a query says that its author is unlikely to mean.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "query/check/checker.hpp"
#include "weir/query/columns.hpp"

namespace weir::detail {

/// At strings and numbers that spell a column's name.
void hint_at_columns_as_literals(std::string_view query, const std::vector<Column>& columns,
                                 std::vector<std::string>& hints);

/// For an input whose times are in `zone`. Null if that is UTC, or the query deals with zones itself.
OnUtcUse hinting_at_utc(std::string_view query, const std::string& zone, std::vector<std::string>& hints);

}  // namespace weir::detail
