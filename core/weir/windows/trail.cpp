#include "weir/windows/trail.hpp"

#include <utility>

namespace weir::detail {

inline Int128 Trail::Hop::from(Int128 time) const noexcept {
  if (!calendar) return align_down(time + add, step, origin);
  return goes_on ? calendar->last_end(time + add) - 1 : calendar->slice_at(time + add).start;
}

bool Trail::Hop::operator==(const Hop& other) const noexcept {
  return add == other.add && step == other.step && origin == other.origin && goes_on == other.goes_on &&
         same_calendar(calendar, other.calendar);
}

Trail::Trail(Time lateness) : paths_{{{}, lateness}}, most_lag_(lateness) {}
Trail::Trail(const Trail&) = default;
Trail::Trail(Trail&&) noexcept = default;
Trail& Trail::operator=(const Trail&) = default;
Trail& Trail::operator=(Trail&&) noexcept = default;
Trail::~Trail() = default;

Trail::Trail(std::vector<Path> paths) : paths_(std::move(paths)), most_lag_(kDawn) {
  for (const Path& path : paths_) {
    Int128 lag = path.lag;
    for (const Hop& hop : path.hops) lag += Int128{hop.add} + (hop.goes_on ? hop.step - 1 : 0);
    most_lag_ = std::max(most_lag_, saturate(lag));
    is_even_ &= path.hops.empty();
  }
}

Time Trail::complete_by_paths(Int128 time) const noexcept {
  Time latest = kDawn;
  for (const Path& path : paths_) {
    Int128 before = time;
    for (const Hop& hop : path.hops) before = hop.from(before);
    latest = std::max(latest, saturate(before + path.lag + 1));
  }
  return latest;
}

Int128 Trail::watermark(Time clock) const noexcept {
  Int128 low = Int128{clock} - most_lag_;
  Int128 high = low;
  for (const Path& path : paths_) {
    for (const Hop& hop : path.hops) high += hop.step;
  }
  while (low < high) {
    const Int128 middle = low + (high - low) / 2;
    complete_at(middle) > clock ? high = middle : low = middle + 1;
  }
  return low;
}

Trail Trail::shifted(Time by) const {
  std::vector<Path> paths = paths_;
  for (Path& path : paths) {
    Time& first = path.hops.empty() ? path.lag : path.hops.front().add;
    first = plus(first, by);
  }
  return Trail(std::move(paths));
}

Trail Trail::aligned(Time step, Time origin) const { return step == 1 ? *this : after({0, step, origin}); }

Trail Trail::aligned(const std::shared_ptr<const Calendar>& calendar) const {
  return after({0, calendar->longest_slice(), 0, calendar});
}

Trail Trail::through(const std::shared_ptr<const Calendar>& calendar) const {
  return after({0, calendar->longest_window(), 0, calendar, true});
}

Trail Trail::after(const Hop& first) const {
  std::vector<Path> paths = paths_;
  for (Path& path : paths) path.hops.insert(path.hops.begin(), first);
  return Trail(std::move(paths));
}

Trail Trail::and_also(const Trail& other) const {
  std::vector<Path> paths = paths_;
  for (const Path& path : other.paths_) {
    const auto alike = std::ranges::find(paths, path.hops, &Path::hops);
    if (alike == paths.end()) {
      paths.push_back(path);
    } else {
      alike->lag = std::max(alike->lag, path.lag);
    }
  }
  return Trail(std::move(paths));
}

}  // namespace weir::detail
