// The aggregates that decimals do not share with longs or text.
#pragma once

#include "query/aggregates/functions.hpp"

namespace weir::detail {

// The input of one that is DISTINCT must be wide. A sum is wide, whatever its input.
std::unique_ptr<AnyAggregate> decimal_sum(const AggregateCall& call);
std::unique_ptr<AnyAggregate> decimal_avg(const AggregateCall& call);

std::unique_ptr<AnyAggregate> wide_extreme(const AggregateCall& call, bool highest);

}  // namespace weir::detail
