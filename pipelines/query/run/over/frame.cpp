#include "query/run/over/frame.hpp"

namespace weir::detail {

OverFrame::OverFrame(Arena& arena, const Capacity& capacity, const FramePlan& plan, const RowEvents& events,
                     bool is_emptied)
    : aggregates_(plan.aggregates),
      fold_(arena, aggregates_),
      bounds_(plan.bounds),
      events_(events),
      delays_(arena, sizeof(Time) + events.bytes(), 4),
      nothing_(arena, 1, fold_.bytes()),
      arena_(arena) {
  constexpr std::size_t kCellsPerChunk = 16;
  fold_.init(nothing_.data());
  if (bounds_.from == kNever) {
    fold_.reserve(capacity);
    bytes_ = fold_.bytes();
  } else if (bounds_.by_rows && !is_emptied) {
    laps_.emplace(arena, aggregates_, bounds_.from - bounds_.to + 1).reserve(capacity);
    bytes_ = laps_->bytes();
    is_plain_lap_ = bounds_.to == 0;
  } else {
    queue_.emplace(arena, aggregates_, kCellsPerChunk).reserve(capacity);
    bytes_ = queue_->bytes();
  }
  if (bounds_.to == 0) return;
  bytes_ += sizeof(Delay);
  const bool few = bounds_.by_rows && capacity.keys <= capacity.events / bounds_.to;
  delays_.reserve(few ? capacity.keys * bounds_.to : capacity.events,
                  std::min(capacity.keys, capacity.events));
}

void OverFrame::init(Byte* state) const {
  if (bounds_.to != 0) new (state) Delay();
  laps_ ? laps_->init(totals(state)) : queue_ ? queue_->init(totals(state)) : fold_.init(totals(state));
}

void OverFrame::destroy(Byte* state) const noexcept {
  WEIR_ASSERT(!laps_);
  if (bounds_.to != 0) {
    while (as<Delay>(state).size != 0) let_first_in(state, false);
    delays_.clear(as<Delay>(state).cells);
  }
  if (!queue_) return fold_.destroy(totals(state));
  while (Queue::size(totals(state)) != 0) queue_->pop(totals(state));
  queue_->destroy(totals(state));
}

void OverFrame::save(Saver& saver, Byte* state) const {
  Byte* own = totals(state);
  laps_ ? laps_->save(saver, own) : queue_ ? queue_->save(saver, own) : fold_.save(saver, own);
  if (bounds_.to == 0) return;
  saver.put(as<Delay>(state).size);
  delays_.for_each(as<Delay>(state).cells, [&](const Byte* cell) {
    saver.put(as<Time>(cell));
    events_.save(saver, cell + sizeof(Time));
  });
}

void OverFrame::load(Loader& loader, Byte* state) const {
  Byte* own = totals(state);
  laps_ ? laps_->load(loader, own) : queue_ ? queue_->load(loader, own) : fold_.load(loader, own);
  if (bounds_.to == 0) return;
  auto& delay = as<Delay>(state);
  for (const std::size_t size = loader.count(); delay.size < size; ++delay.size) {
    Byte* cell = delays_.push(delay.cells);
    store(cell, loader.get<Time>());
    events_.load(loader, cell + sizeof(Time), arena_);
  }
}

void OverFrame::enter(Byte* state, RowRef row, Time mark) const {
  Byte* own = totals(state);
  if (laps_) return laps_->slide(own, row);
  if (!queue_) return fold_.add(own, row, 0);
  store(queue_->push(own, row), mark);
  if (bounds_.by_rows && Queue::size(own) > static_cast<std::uint64_t>(bounds_.from - bounds_.to) + 1)
    queue_->pop(own);
}

void OverFrame::let_first_in(Byte* state, bool counts) const {
  auto& delay = as<Delay>(state);
  Byte* cell = delay.cells.head.cell;
  if (counts) enter(state, RowEvents::view(cell + sizeof(Time)), as<Time>(cell));
  events_.drop(cell + sizeof(Time), arena_);
  delays_.pop(delay.cells);
  --delay.size;
}

void OverFrame::add(Byte* state, RowRef row, Time mark) const {
  if (bounds_.to == 0) return enter(state, row, mark);
  Byte* cell = delays_.push(as<Delay>(state).cells);
  store(cell, mark);
  events_.keep(cell + sizeof(Time), row, arena_);
  ++as<Delay>(state).size;
}

Summary OverFrame::summary(Byte* state) const noexcept {
  Byte* own = totals(state);
  if (!laps_) return queue_ ? queue_->summary(own) : fold_.summary(own);
  return laps_->size(own) == 0 ? fold_.summary(nothing_.data()) : laps_->summary(own);
}

void OverFrame::write_any(Byte* state, RowRef row, Time mark, Word* frame) const {
  if (bounds_.by_rows) {
    add(state, row, mark);
    if (bounds_.to != 0 && as<Delay>(state).size > static_cast<std::uint64_t>(bounds_.to))
      let_first_in(state, true);
  } else {
    while (bounds_.to != 0 && as<Delay>(state).size != 0 &&
           as<Time>(as<Delay>(state).cells.head.cell) <= Int128{mark} - bounds_.to)
      let_first_in(state, true);
    Byte* own = totals(state);
    while (queue_ && Queue::size(own) != 0 && as<Time>(Queue::oldest(own)) < Int128{mark} - bounds_.from)
      queue_->pop(own);
  }
  aggregates_.write_results(summary(state), frame);
}

}  // namespace weir::detail
