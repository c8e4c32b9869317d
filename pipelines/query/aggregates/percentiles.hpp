// The aggregates that read values by rank. The parameter is the fraction.
#pragma once

#include "query/aggregates/functions.hpp"

namespace weir::detail {

std::unique_ptr<AnyAggregate> make_percentile(const AggregateCall& call);
std::unique_ptr<AnyAggregate> make_approx_percentile(const AggregateCall& call);

}  // namespace weir::detail
