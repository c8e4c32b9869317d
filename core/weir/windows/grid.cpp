#include "weir/windows/grid.hpp"

#include "weir/base/assert.hpp"

namespace weir::detail {

Time Grid::fill_reach(Int128 start) const noexcept {
  WEIR_ASSERT(fill_for > 0 && (calendar || !fills_months));
  if (fill_for == kNever) return kDawn;
  if (!calendar) return saturate(start - fill_for);
  const Interval reach = fills_months ? Interval{fill_for, 0} : Interval{0, fill_for};
  return saturate(calendar->before(start - offset, reach) + offset);
}

Int128 Grid::calendar_slice_end(Int128 time) const noexcept {
  return calendar->slice_at(time - offset).end + offset;
}

Int128 Grid::calendar_slice_start(Int128 end) const noexcept {
  return calendar->slice_at(end - 1 - offset).start + offset;
}

Int128 Grid::calendar_window_start(Int128 end) const noexcept {
  return calendar->window_start(end - offset) + offset;
}

}  // namespace weir::detail
