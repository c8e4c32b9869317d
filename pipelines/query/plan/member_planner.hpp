// Checks the arguments of one data window, and makes it.
#pragma once

#include "query/plan/planning.hpp"

namespace weir::detail {

struct PlannedMember {
  RowWindow window;
  /// Events that differ in one of these never affect each other in this window.
  std::vector<Expression> independent_keys{};
  bool counts_events = false;  ///< Its room is limited, so an event that `where` rejects displaces another.
};

PlannedMember plan_member(Planning& planning, const DataWindowSyntax& syntax);

[[nodiscard]] bool needs_clock(const DataWindowSyntax& syntax);
[[nodiscard]] bool takes_timestamp(const DataWindowSyntax& syntax);

/// In the condition of expr and expr_batch: the column that a name refers to, or nothing for a
/// name such as current_count.
std::optional<std::string> column_in_condition(const std::string& name);

}  // namespace weir::detail
