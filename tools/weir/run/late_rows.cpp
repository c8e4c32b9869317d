#include "run/late_rows.hpp"

#include <algorithm>
#include <utility>

#include "console.hpp"

namespace weir::cli {

LateRows::LateRows(const BoundQuery& bound, Rejects& rejects)
    : bound_(bound), rejects_(rejects), lateness_(bound.input.settings.lateness.value_or(0)) {}

void LateRows::watch(const Batch& batch, std::size_t first, std::size_t last) {
  if (!bound_.can_be_late) return;
  before_watch_ = clock_;
  const std::size_t width = bound_.layout.width;
  const Word* const times = batch.rows + bound_.layout.time;
  Time clock = clock_.time;
  std::size_t mover = last;
  const auto note_mover = [&] {
    if (mover != last) clock_ = {clock, bound_.input.source->origin(std::exchange(mover, last))};
  };
  for (std::size_t i = first; i < last; ++i) {
    const Time time = integer_of(times[i * width]);
    if (time < clock && plus(time, lateness_) < clock) [[unlikely]] {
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
  if (bound_.ticket == kNoSlot) return;
  row[bound_.ticket] = stragglers_.size();
  stragglers_.push_back({bound_.input.source->origin(index), bound_.input.source->raw(index)});
}

void LateRows::on_late(const Word* row, Time clock) {
  ++count_;
  const Time delay = saturate(Int128{clock} - integer_of(row[bound_.layout.time]));
  if (delay > worst_delay_) {
    worst_delay_ = delay;
    worst_clock_ = {clock, movers_[clock]};
  }
  if (bound_.ticket == kNoSlot) return;
  rejects_.add_late(
      stragglers_.at(row[bound_.ticket]),
      "it came " + duration_text(delay) + " behind the clock, " + explain(clock, movers_[clock]));
}

bool LateRows::has_many_notes() const noexcept {
  constexpr std::size_t kMostNotes = 16384;
  return movers_.size() + stragglers_.size() > kMostNotes;
}

void LateRows::forget_notes() noexcept {
  movers_.clear();
  stragglers_.clear();
}

std::string LateRows::explain(Time clock, const Origin& mover) const {
  const std::string time = time_text(clock, bound_.input.time_style());
  return mover.line == 0 ? "which had moved to " + time + " with no event"
                         : "which was moved to " + time + " by " + bound_.input.place(mover);
}

void LateRows::warn() {
  if (std::exchange(count_warned_, count_) == count_) return;
  const bool one = count_ == 1;
  const std::string delay = duration_text(worst_delay_);
  console::warning(
      counted(count_, "late row") + " came after " + (one ? "its" : "their") + " windows had closed, and " +
      (one ? "was" : "were") + " left out\n  " + (one ? "it" : "the worst") + " was " + delay +
      " behind the clock, " + explain(worst_clock_.time, worst_clock_.mover) + "\n  --lateness " + delay +
      " would have kept " + (one ? "it" : "them") + "; if the clock jumped by mistake, see --max-jump");
}

}  // namespace weir::cli
