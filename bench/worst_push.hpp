#pragma once

#include "host.hpp"

namespace weir::bench {

/// Times each push of several identical runs with no workers, checks each run's rows, and reports the worst.
void find_worst_push(benchmark::State& state, const Start& start, Trades trades, const Options& options,
                     const Result& expected);

}  // namespace weir::bench
