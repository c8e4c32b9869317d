// How the host's inputs, one or several, are shown to the planner, and to the host when late.
#pragma once

#include <functional>

#include "io/table/source.hpp"
#include "weir/query/builder.hpp"

namespace weir::detail {

/// Empty unless `fields` is of several inputs.
NamedInputs named_inputs_of(const HostFields& fields);

/// Throws QueryError, and std::invalid_argument if the query does not read exactly these inputs, or has no
/// use for its lateness.
SourceInfo source_info_of(const HostQuery& query);

/// Shows a late row to `query.on_late` as the fields of its input. `layout` has them all.
std::function<void(const Word* row, Time clock)> late_sink_of(const HostQuery& query,
                                                              const InputLayout& layout);

}  // namespace weir::detail
