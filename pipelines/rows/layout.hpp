// What readers, the planner and writers agree on about rows.
#pragma once

#include <cstddef>
#include <vector>

#include "weir/query/columns.hpp"

namespace weir::detail {

/// Where a reader puts each value. The other slots of a row are for the engine to compute.
struct InputLayout {
  std::size_t width = 0;      ///< Words in a row.
  std::vector<Slot> columns;  ///< By input column; kNoSlot where the column need not be read.
  Slot time = kNoSlot;        ///< The event's time in nanoseconds, never null; kNoSlot without a clock.
};

}  // namespace weir::detail
