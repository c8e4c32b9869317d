// The aggregates whose value has a second part: a rank, another variable or a time.
#pragma once

#include "query/aggregates/functions.hpp"
#include "weir/aggregates/correlation.hpp"

namespace weir::detail {

/// Unless either input may point, the second must be in order as a long.
std::unique_ptr<AnyAggregate> make_arg_extreme(const AggregateCall& call, bool highest);
/// As `by_mark`'s.
std::unique_ptr<AnyAggregate> make_endpoint_by_wide_mark(const AggregateCall& call, bool latest);
std::unique_ptr<AnyAggregate> make_correlation(const AggregateCall& call, Correlation::Measure measure);
std::unique_ptr<AnyAggregate> make_twap(const AggregateCall& call);
/// The parameter is the half-life in nanoseconds.
std::unique_ptr<AnyAggregate> make_half_life_ema(const AggregateCall& call);

}  // namespace weir::detail
