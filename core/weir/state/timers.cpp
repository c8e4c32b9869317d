#include "weir/state/timers.hpp"

#include <algorithm>
#include <utility>

namespace weir::detail {

void TimerHeap::set(Index owner, Stamp due) {
  if (!is_armed(owner)) {
    while (places_.size() <= owner) places_.push_back(kNoIndex);
    heap_.push_back({});
    places_[owner] = static_cast<Index>(heap_.size() - 1);
  }
  sift(places_[owner], {due, owner});
}

void TimerHeap::cancel(Index owner) noexcept {
  if (!is_armed(owner)) return;
  const Index place = std::exchange(places_[owner], kNoIndex);
  const Timer last = heap_.back();
  heap_.truncate(heap_.size() - 1);
  if (place < heap_.size()) sift(place, last);
}

void TimerHeap::sift(std::size_t place, Timer timer) noexcept {
  Timer* const heap = heap_.begin();
  Index* const places = places_.begin();
  const std::size_t size = heap_.size();
  const Int128 due = as_number(timer.due);
  const auto fill_from = [&](const Timer* other) {
    heap[place] = *other;
    places[other->owner] = static_cast<Index>(std::exchange(place, static_cast<std::size_t>(other - heap)));
  };
  while (place > 0 && due < as_number(heap[(place - 1) / kChildren].due))
    fill_from(&heap[(place - 1) / kChildren]);
  for (std::size_t first = kChildren * place + 1; first < size; first = kChildren * place + 1) {
    const Timer* child = first + kChildren <= size
                             ? earliest_child(heap + first)
                             : std::ranges::min_element(heap + first, heap + size, {}, &Timer::due);
    if (due <= as_number(child->due)) break;
    fill_from(child);
  }
  heap[place] = timer;
  places[timer.owner] = static_cast<Index>(place);
}

}  // namespace weir::detail
