#pragma once

#include <memory>
#include <vector>

#include "io/table/source.hpp"

namespace weir::detail {

/// One source from several that have the same columns. If rows have times, it always takes the earliest
/// of the sources' next rows, the first source winning ties. Otherwise it reads them in turn.
std::unique_ptr<Source> combine_sources(std::vector<std::unique_ptr<Source>> sources,
                                        const MergeRules& rules = {});

}  // namespace weir::detail
