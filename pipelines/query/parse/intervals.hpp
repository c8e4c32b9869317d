// Amounts and units of time, as a query spells them.
#pragma once

#include <optional>

#include "query/parse/syntax.hpp"
#include "query/parse/tokens.hpp"

namespace weir::detail {

/// So many nanoseconds, or months.
struct IntervalUnit {
  Syntax::Kind kind;
  Time count;
};

std::optional<IntervalUnit> unit_of(const Token& token);

/// `interval` is null until it has a part. Throws QueryError.
void add_to_interval(Syntax& interval, const Token& amount, IntervalUnit unit);

/// The duration or the months that text such as '1 minute' spells. Throws QueryError.
Syntax interval_in_text(const Syntax& text);
/// Likewise, where months will not do.
Time span_in_text(const Syntax& text);

inline constexpr const char* kMonthsVary =
    "months and years have no fixed length, so only buckets, TUMBLE, HOP and CUMULATE take them; use days";

}  // namespace weir::detail
