// Which rows a data window gives.
#pragma once

#include "weir/options.hpp"
#include "weir/totals/leaving.hpp"

namespace weir::detail {

enum class RowsPer : std::uint8_t {
  event,              ///< With no aggregates.
  event_with_totals,  ///< With the aggregates of its group after the whole delta.
  group,              ///< Insert rows have the values after the delta, remove rows those before it.
};

struct SelectRules {
  RowsPer rows_per = RowsPer::event;
  bool inserts = true;
  bool removes = false;
  Op remove_label = Op::remove;
  /// A key's window has one group, which gets a row even from a delta with no events.
  bool rows_for_empty = false;
  /// The groups are the window's keys, so the totals can lie beside the window.
  bool group_is_partition = false;
  bool where_after = false;  ///< Some of the window's events are in no group.
  Leaving leaving = Leaving::in_any_order;
  /// Not 0 for a window that would be on the lap store but for snapshots, which must not change how
  /// its floats round.
  std::uint64_t length = 0;
};

}  // namespace weir::detail
