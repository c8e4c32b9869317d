#include "weir/windows/zone.hpp"

#include <algorithm>

#include "weir/base/assert.hpp"

namespace weir::detail {

Zone::Zone(Time first_offset, const std::vector<Change>& changes)
    : changes_{{kDawn, first_offset}}, least_(first_offset), most_(first_offset) {
  for (const Change& change : changes) {
    WEIR_ASSERT(change.at > changes_.back().at);
    changes_.push_back(change);
    least_ = std::min(least_, change.offset);
    most_ = std::max(most_, change.offset);
  }
  std::uint32_t holding = 0;
  for (std::size_t era = 0; era < eras_.size(); ++era) {
    while (holding + 1 < changes_.size() && era_of(changes_[holding + 1].at) < era) ++holding;
    eras_[era] = holding;
  }
}

Int128 Zone::time_of(Int128 reading) const noexcept {
  const Change* change = change_at(saturate(reading - most_));
  while (!is_last(change) && reading - std::max(change->offset, change[1].offset) >= change[1].at) ++change;
  return reading - change->offset;
}

Int128 Zone::time_reaching(Int128 reading) const noexcept {
  const Change* change = change_at(saturate(reading - most_));
  while (!is_last(change) && reading - change->offset >= change[1].at) {
    ++change;
    if (reading - change->offset < change->at) return change->at;
  }
  return reading - change->offset;
}

Int128 Zone::reading_reached(Int128 time) const noexcept {
  const Change* change = change_at(saturate(time - 1));
  const Int128 reading = time + change->offset;
  return change == changes_.data() ? reading : std::max(reading, Int128{change->at} + change[-1].offset);
}

}  // namespace weir::detail
