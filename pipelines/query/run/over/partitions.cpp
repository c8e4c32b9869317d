#include "query/run/over/partitions.hpp"

#include <algorithm>

#include "weir/runtime/failure.hpp"
#include "weir/state/saved_keys.hpp"

namespace weir::detail {
namespace {

bool numbers_rows(const PartitionPlan& plan) {
  return plan.row_number != kNoSlot || plan.rank != kNoSlot || plan.dense_rank != kNoSlot;
}

bool can_forget(const OverPlan& over, const PartitionPlan& plan) {
  const auto is_bounded_range = [](const FramePlan& frame) {
    return !frame.bounds.by_rows && frame.bounds.from != kNever;
  };
  return over.order == OverPlan::Order::time && plan.bucket == kNoSlot && !numbers_rows(plan) &&
         plan.lags.empty() && plan.leads.empty() && std::ranges::all_of(plan.frames, is_bounded_range);
}

}  // namespace

Partitions::Partitions(Arena& arena, const Capacity& capacity, const OverPlan& over,
                       const PartitionPlan& plan, const RowEvents& events, const WaitingRows& waiting,
                       std::size_t first_lead)
    : plan_(plan),
      waiting_(waiting),
      in_buckets_(over.order == OverPlan::Order::bucket || plan.bucket != kNoSlot),
      forgets_(can_forget(over, plan)),
      has_place_(forgets_ || numbers_rows(plan)),
      table_(arena, plan.keys, make_parts(arena, capacity, events, first_lead), capacity.keys),
      idle_(arena, forgets_ ? capacity.keys : 0),
      arena_(arena) {}

std::size_t Partitions::make_parts(Arena& arena, const Capacity& capacity, const RowEvents& events,
                                   std::size_t first_lead) {
  leads_at_ = has_place_ ? sizeof(Place) : 0;
  for (const FramePlan& frame : plan_.frames) {
    frames_.push_back(std::make_unique<OverFrame>(arena, capacity, frame, events, in_buckets_));
    if (frames_.back()->is_plain_lap()) laps_at_.push_back(leads_at_);
    leads_at_ += frames_.back()->bytes();
    (frame.bounds.is_whole ? has_whole_ : has_ranges_) |= !frame.bounds.by_rows;
    reach_ = std::max(reach_, frame.bounds.from);
  }
  for (const NeighbourPlan& lag : plan_.lags) leads_at_ += lags_.emplace_back(arena, capacity, lag).bytes();
  for (const NeighbourPlan& lead : plan_.leads) leads_.emplace_back(arena, waiting_, lead, first_lead++);
  return leads_at_ + leads_.size() * sizeof(Lead::State);
}

Byte* Partitions::open_any(RowRef row) {
  auto found = table_.find_or_insert(table_.keys().probe(row));
  if (!found.inserted) return found.value;
  init(found.value);
  if (forgets_) idle_.set(found.index, {plus(mark_of(row), reach_), 0});
  return found.value;
}

void Partitions::init(Byte* state) const {
  std::uninitialized_value_construct_n(leads_of(state), leads_.size());
  if (has_place_) new (std::exchange(state, state + sizeof(Place))) Place();
  for (const auto& frame : frames_) frame->init(std::exchange(state, state + frame->bytes()));
  for (const Lag& lag : lags_) lag.init(std::exchange(state, state + lag.bytes()));
}

void Partitions::destroy(Byte* state) const noexcept {
  if (has_place_) state += sizeof(Place);
  for (const auto& frame : frames_) frame->destroy(std::exchange(state, state + frame->bytes()));
  for (const Lag& lag : lags_) lag.destroy(std::exchange(state, state + lag.bytes()));
}

void Partitions::write_place(Place& place, Time mark, std::uint64_t peers, Word* frame) const noexcept {
  if (++place.rows == 1 || place.mark != mark || place.peers != peers)
    place = {place.rows, place.rows, place.dense_rank + 1, mark, peers};
  if (plan_.row_number != kNoSlot) frame[plan_.row_number] = place.rows;
  if (plan_.rank != kNoSlot) frame[plan_.rank] = place.rank;
  if (plan_.dense_rank != kNoSlot) frame[plan_.dense_rank] = place.dense_rank;
}

void Partitions::add_to_ranges(RowRef row, bool whole) {
  Byte* state = open(row) + (has_place_ ? sizeof(Place) : 0);
  for (const auto& frame : frames_) {
    if (!frame->bounds().by_rows && frame->bounds().is_whole == whole) frame->add(state, row, mark_of(row));
    state += frame->bytes();
  }
}

void Partitions::forget_before(RowRef row) {
  if (plan_.bucket != kNoSlot && std::exchange(bucket_, row.words[plan_.bucket]) != row.words[plan_.bucket])
    clear();
  const Time mark = mark_of(row);
  while (forgets_ && !idle_.empty() && idle_.first().due.time < mark) {
    const Entry entry = table_.at(idle_.first().owner);
    if (const Time needed_through = plus(as<Place>(entry.value).mark, reach_); needed_through >= mark) {
      idle_.set(entry.index, {needed_through, 0});
      continue;
    }
    idle_.cancel(entry.index);
    destroy(entry.value);
    table_.erase(entry.index);
  }
}

void Partitions::take(RowRef row, Word* frame) {
  if (!takes_plainly()) {
    forget_before(row);
    add_to_ranges(row, false);
  }
  write_results(open(row), row, 0, frame);
}

void Partitions::take(std::span<WaitingRow*> rows, Array<WaitingRow*>& complete) {
  const auto relation = [this](WaitingRow* a, WaitingRow* b) {
    return compare_rows(plan_.order, waiting_.event(*a).words, waiting_.event(*b).words);
  };
  const auto before = [&](WaitingRow* a, WaitingRow* b) {
    const int order = relation(a, b);
    return order != 0 ? order < 0 : a->stamp.arrival < b->stamp.arrival;
  };
  if (!std::ranges::is_sorted(rows, before)) std::ranges::sort(rows, before);
  forget_before(waiting_.event(*rows.front()));
  for (std::size_t i = 0; has_whole_ && i < rows.size(); ++i) add_to_ranges(waiting_.event(*rows[i]), true);

  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    for (; end < rows.size() && (end == first || relation(rows[first], rows[end]) == 0); ++end) {
      if (has_ranges_) add_to_ranges(waiting_.event(*rows[end]), false);
    }
    for (WaitingRow* row : rows.subspan(first, end - first)) {
      Byte* state = open(waiting_.event(*row));
      Word* results = waiting_.results(*row);
      write_results(state, waiting_.event(*row), first, results, row);
      for (const Slot slot : plan_.text_results)
        results[slot] = Text::own(std::exchange(results[slot], 0), arena_);
      for (std::size_t i = 0; i < leads_.size(); ++i) leads_[i].take(leads_of(state)[i], *row, complete);
    }
  }
}

void Partitions::end_leads(Array<WaitingRow*>& complete) {
  // Only keys that have no LEAD are ever erased, so these entries have no gaps.
  for (Index key = 0; !leads_.empty() && key < table_.size(); ++key) {
    for (std::size_t i = 0; i < leads_.size(); ++i)
      leads_[i].end(leads_of(table_.at(key).value)[i], complete);
  }
}

void Partitions::clear() {
  for (Index key = 0; key < table_.size(); ++key) destroy(table_.at(key).value);
  table_.clear();
}

void Partitions::list_rows(std::vector<WaitingRow*>& rows) const {
  for (Index key = 0; !leads_.empty() && key < table_.size(); ++key) {
    for (std::size_t i = 0; i < leads_.size(); ++i)
      leads_[i].for_each(leads_of(table_.at(key).value)[i], [&](WaitingRow& row) { rows.push_back(&row); });
  }
}

void Partitions::save(Saver& saver) const {
  saver.put_text(describe_failure(overflow_));
  saver.put(bucket_);
  save_entries(saver, table_, table_.ordinals(), [&](const Entry& entry) {
    Byte* state = entry.value;
    if (has_place_) save_value(saver, as<Place>(std::exchange(state, state + sizeof(Place))));
    for (const auto& frame : frames_) frame->save(saver, std::exchange(state, state + frame->bytes()));
    for (const Lag& lag : lags_) lag.save(saver, std::exchange(state, state + lag.bytes()));
    for (std::size_t i = 0; i < leads_.size(); ++i) leads_[i].save(saver, leads_of(entry.value)[i]);
  });
}

void Partitions::load(Loader& loader, const RowRoute& route, Share share, const LoadedRows& rows) {
  if (const std::string_view cause = loader.text(); !cause.empty())
    overflow_ = std::make_exception_ptr(std::overflow_error(std::string(cause)));
  // A worker forgets a bucket only with its first row of the next, so some may have been behind.
  const auto bucket = loader.get<Time>();
  const auto is_wanted = [&](const Byte* key) {
    if (!share.has(route.hash_of_key(plan_.keys, key))) return false;
    if (plan_.bucket == kNoSlot) return true;
    if (table_.size() != 0 && bucket < integer_of(bucket_)) return false;
    if (std::exchange(bucket_, word_of(bucket)) != word_of(bucket)) clear();
    return true;
  };
  load_entries(loader, table_, arena_, is_wanted,
               [&](Loader& record, const Entry& entry, bool /*is_new*/) { load_key(record, entry, rows); });
}

void Partitions::load_key(Loader& record, const Entry& entry, const LoadedRows& rows) {
  Byte* state = entry.value;
  init(state);
  if (has_place_) load_value(record, as<Place>(std::exchange(state, state + sizeof(Place))), arena_);
  for (const auto& frame : frames_) frame->load(record, std::exchange(state, state + frame->bytes()));
  for (const Lag& lag : lags_) lag.load(record, std::exchange(state, state + lag.bytes()));
  for (std::size_t i = 0; i < leads_.size(); ++i) leads_[i].load(record, leads_of(entry.value)[i], rows);
  if (forgets_) idle_.set(entry.index, {plus(as<Place>(entry.value).mark, reach_), 0});
}

}  // namespace weir::detail
