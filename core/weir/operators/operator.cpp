#include "weir/operators/operator.hpp"

#include <algorithm>

namespace weir::detail {

void sort_by_arrival(std::span<DueRow> rows) noexcept {
  const auto before = [](DueRow a, DueRow b) { return a.arrival < b.arrival; };
  if (!std::is_sorted(rows.begin(), rows.end(), before)) std::sort(rows.begin(), rows.end(), before);
}

void sort_by_arrival(std::span<HeldEvent> events) noexcept {
  std::sort(events.begin(), events.end(), [](HeldEvent a, HeldEvent b) { return a.arrival < b.arrival; });
}

}  // namespace weir::detail
