#include "stream/late_rows.hpp"

#include <algorithm>
#include <utility>

#include "weir/base/assert.hpp"

namespace weir::detail {

LateRows::LateRows(const Source& source, const Binding& binding, TimeStyle style, RejectSink list)
    : source_(source), binding_(binding), style_(style), list_(std::move(list)) {}

void LateRows::watch(const Batch& batch, std::size_t first, std::size_t last) {
  if (!binding_.can_be_late) return;
  before_watch_ = clock_;
  const std::size_t width = binding_.layout.width;
  const Word* const times = batch.rows + binding_.layout.time;
  const Time lateness = binding_.rules.lateness;
  Time clock = clock_.time;
  std::size_t mover = last;
  const auto note_mover = [&] {
    if (mover != last) clock_ = {clock, source_.origin(std::exchange(mover, last))};
  };
  for (std::size_t i = first; i < last; ++i) {
    const Time time = integer_of(times[i * width]);
    if (time < clock && plus(time, lateness) < clock) [[unlikely]] {
      note_mover();
      note_straggler(batch.rows + i * width, i);
    }
    mover = time > clock ? i : mover;
    clock = std::max(clock, time);
  }
  note_mover();
}

void LateRows::take_back(const Batch& batch, std::size_t first, std::size_t last) {
  clock_ = before_watch_;
  watch(batch, first, last);
}

void LateRows::clock_moved(Time time) noexcept {
  if (time > clock_.time) clock_ = {time};
}

void LateRows::note_straggler(Word* row, std::size_t index) {
  movers_.insert_or_assign(movers_.end(), clock_.time, clock_.mover);
  if (binding_.ticket == kNoSlot) return;
  row[binding_.ticket] = stragglers_.size();
  stragglers_.push_back({source_.origin(index), source_.raw(index)});
}

void LateRows::on_late(const Word* row, Time clock) {
  ++count_;
  const Time delay = saturate(Int128{clock} - integer_of(row[binding_.layout.time]));
  if (delay > worst_delay_) {
    worst_delay_ = delay;
    worst_clock_ = {clock, movers_[clock]};
  }
  if (binding_.ticket == kNoSlot) return;
  list_(
      {true, stragglers_.at(row[binding_.ticket]), {}, "it came " + explain(delay, {clock, movers_[clock]})});
}

bool LateRows::has_many_notes() const noexcept {
  constexpr std::size_t kMostNotes = 16384;
  return movers_.size() + stragglers_.size() > kMostNotes;
}

void LateRows::forget_notes() noexcept {
  movers_.clear();
  stragglers_.clear();
}

/// What a saved origin counts: 0 for lines, 1 for events, and from here on, the offsets of a partition.
constexpr int kFirstPartition = 2;

void LateRows::save(Saver& saver) const {
  WEIR_ASSERT(!has_notes());
  saver.put(count_, worst_delay_);
  for (const Clock& clock : {clock_, worst_clock_}) {
    const Origin& mover = clock.mover;
    saver.put(clock.time, mover.line,
              mover.partition >= 0 ? kFirstPartition + mover.partition : mover.counts_events);
    saver.put_text(clock.mover.file);
  }
}

void LateRows::load(Loader& saved) {
  saved.read(count_, worst_delay_);
  for (Clock* clock : {&clock_, &worst_clock_}) {
    saved.read(clock->time, clock->mover.line);
    const auto counted_in = saved.get<int>();
    clock->mover.counts_events = counted_in == 1;
    clock->mover.partition = counted_in >= kFirstPartition ? counted_in - kFirstPartition : -1;
    clock->mover.file = loaded_files_.emplace_back(saved.text());
  }
}

std::string LateRows::explain(Time delay, const Clock& clock) const {
  const std::string time = time_text(clock.time, style_);
  return duration_text(delay) + " behind the clock, " +
         (clock.mover.line == 0 ? "which had moved to " + time + " with no event"
                                : "which was moved to " + time + " by " + place_of(clock.mover));
}

}  // namespace weir::detail
