#include "weir/state/timers.hpp"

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
  const auto fill_from = [&](std::size_t other) {
    heap_[place] = heap_[other];
    places_[heap_[place].owner] = static_cast<Index>(place);
    place = other;
  };
  while (place > 0 && timer.due < heap_[(place - 1) / 2].due) fill_from((place - 1) / 2);
  for (std::size_t child = 2 * place + 1; child < heap_.size(); child = 2 * place + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].due < heap_[child].due) ++child;
    if (timer.due <= heap_[child].due) break;
    fill_from(child);
  }
  heap_[place] = timer;
  places_[timer.owner] = static_cast<Index>(place);
}

}  // namespace weir::detail
