// A plan on core's runtime.
#pragma once

#include <memory>

#include "query/row_engine.hpp"
#include "rows/row_keys.hpp"
#include "weir/runtime/feed.hpp"

namespace weir::detail {

/// With `system_clock`, the engine stamps the rows, and their time slot is not read.
std::unique_ptr<Feed<RowRef>> make_row_feed(std::shared_ptr<const Plan> plan, Options options, RowSinks sinks,
                                            bool system_clock);

}  // namespace weir::detail
