// Once all stages are planned: where each gets its clock, and which may run on workers.
#pragma once

#include "query/program/program.hpp"

namespace weir::detail {

/// Unless `rows_bring_times`, it may be the engine that stamps them.
void place_stages(Program& program, const InputLayout& input, bool rows_bring_times);

}  // namespace weir::detail
