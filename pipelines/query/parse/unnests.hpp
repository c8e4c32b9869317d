// Gives the names that mean an element of UNNEST the spelling of its columns: see rows/unnest.hpp.
#pragma once

#include "query/parse/syntax.hpp"
#include "rows/unnest.hpp"

namespace weir::detail {

/// Takes a select whose UNNESTs all stand where they were written, and the ORDER BY that goes with it.
/// Throws QueryError.
void name_elements(Statement& select, std::vector<Syntax>& order);

/// Those at the start of the select that the reader of an input can do, since each is of a plain column.
Unnesting unnesting_of(const Statement& select);

}  // namespace weir::detail
