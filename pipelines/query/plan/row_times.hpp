// Which time twap and an ema by half-life weigh by.
#pragma once

#include "query/plan/planning.hpp"

namespace weir::detail {

/// Whether it is a call of one of those.
[[nodiscard]] bool weighs_by_time(const Syntax& syntax);

struct RowTimes {
  Slot slot;
  /// Rows may come out of order, and only so many are in a total that they can all be kept.
  bool can_sort;
};

/// For a call in the stage that is being planned, whose window is settled. Throws QueryError if there is no
/// time.
RowTimes row_times_for(Planning& planning, const Syntax& call);

}  // namespace weir::detail
