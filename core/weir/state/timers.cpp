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

void TimerQueue::load(std::span<Loader> parts, std::span<const Placements> owners,
                      const std::function<void(Loader&, Index owner, Byte* cargo)>& load_cargo) {
  WEIR_ASSERT(empty() && parts.size() == owners.size());
  struct Saved {
    /// To its next timer that belongs here. False if there is none.
    bool move_on() {
      for (next.owner = kNoIndex; next.owner == kNoIndex && !rest.is_done();) {
        next.owner = owners->read(rest);
        const Stamp before = std::exchange(next.due, rest.stamp());
        Loader::require(before.time <= next.due.time);
        cargo = rest.record();
      }
      return next.owner != kNoIndex;
    }

    Loader rest;
    const Placements* owners;
    Timer next{{kDawn, 0}};
    Loader cargo{{}};
  };
  std::vector<Saved> queues;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (Saved saved{parts[i].record(), &owners[i]}; saved.move_on()) queues.push_back(saved);
  }
  while (!queues.empty()) {
    const auto first = std::ranges::min_element(queues, {}, [](const Saved& one) { return one.next.due; });
    make_room();
    load_cargo(first->cargo, first->next.owner, push_into_room(first->next.owner, first->next.due));
    first->cargo.finish();
    if (!first->move_on()) queues.erase(first);
  }
}

}  // namespace weir::detail
