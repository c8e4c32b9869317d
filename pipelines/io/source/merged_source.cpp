#include "io/source/merged_source.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <thread>

#include "io/bytes/pipe_set.hpp"
#include "weir/base/assert.hpp"
#include "weir/base/codec.hpp"

namespace weir::detail {
namespace {

using std::chrono::steady_clock;

/// Few enough that the engine finds them in the first-level cache.
constexpr std::size_t kMergedWords = 3072;
constexpr std::size_t kMergedRowsAtOnce = 128;
/// A lane may have something to give though no bytes came, such as a tick of the system clock.
constexpr std::chrono::milliseconds kLongestNap{10};

}  // namespace

MergedSource::MergedSource(std::vector<std::unique_ptr<Source>> sources, MergeRules rules)
    : rules_(std::move(rules)) {
  WEIR_ASSERT(!sources.empty());
  for (std::unique_ptr<Source>& source : sources) lanes_.push_back({std::move(source)});
}

void MergedSource::start(std::size_t width, const std::vector<std::size_t>& turns) {
  spent_.assign(turns.rbegin(), turns.rend());
  width = std::max<std::size_t>(width, 1);  // Rows with no words still need places that differ.
  const std::size_t runs = kMergedWords / kMergedRowsAtOnce / width;
  most_rows_ = static_cast<std::uint32_t>(std::max<std::size_t>(runs, 1) * kMergedRowsAtOnce);
  width_ = static_cast<std::uint32_t>(width);
  rows_.resize(most_rows_ * width);
}

Batch MergedSource::read(Deadline deadline) {
  begin_batch();
  for (;;) {
    if (const std::optional<Batch> step = refill_spent(deadline)) return *step;
    if (spent_.empty()) return heads_.empty() ? Batch{} : merge();

    const Deadline give_up_at = patience();
    const Deadline now = steady_clock::now();
    if (now >= give_up_at) return merge();
    if (now >= deadline) return {Step::idle};
    const Deadline wake_at = std::min({give_up_at, deadline, now + kLongestNap});
    rules_.pipes ? rules_.pipes->wait(wake_at) : std::this_thread::sleep_until(wake_at);
  }
}

/// Gives a step that is to be passed on at once. Under `idle`, lanes with nothing yet stay spent.
std::optional<Batch> MergedSource::refill_spent(Deadline deadline) {
  for (std::size_t i = spent_.size(); i-- > 0;) {
    Lane& lane = lanes_[spent_[i]];
    const bool takes_turns = lane.time == kNoSlot && lane.source->backlog() != Backlog::unknown;
    const bool may_be_passed = takes_turns || (rules_.idle && lane.time != kNoSlot);
    Step step = refill(spent_[i], may_be_passed ? kNoWait : deadline);
    while (step == Step::clock && lane.time == kNoSlot) step = refill(spent_[i], deadline);
    if (step == Step::idle && may_be_passed) continue;
    if (step == Step::rows && lane.time == kNoSlot) {
      place(spent_[i], [](const Word* /*row*/) { return true; });
      if (const auto own = spent_.begin() + static_cast<std::ptrdiff_t>(i); takes_turns && lane.is_spent())
        std::rotate(spent_.begin(), own, own + 1);
      return end_batch();
    }
    if (step != Step::end) {
      const std::optional<Time> time = head_time(lane);
      if (!time) return lane.batch;
      heads_.emplace_back(*time, spent_[i]);
      std::ranges::push_heap(heads_, std::greater{});
    }
    spent_.erase(spent_.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return std::nullopt;
}

Step MergedSource::refill(std::size_t index, Deadline deadline) {
  WEIR_ASSERT(count_ == 0);
  current_ = index;
  Lane& lane = lanes_[index];
  if (!lane.is_spent()) return Step::rows;
  lane.batch = lane.source->read(deadline);
  lane.next = 0;
  if (lane.batch.step != Step::rows) lane.batch.count = 0;
  if (lane.batch.step != Step::idle) lane.awaited_until = kForever;
  return lane.batch.step;
}

std::optional<Time> MergedSource::head_time(const Lane& lane) const {
  if (lane.time == kNoSlot) return std::nullopt;
  switch (lane.batch.step) {
    case Step::rows: return turn_of_next_row(lane);
    case Step::clock: return lane.batch.clock;
    case Step::bad_row: return orders_bad_rows_ ? lane.source->fault().time : std::nullopt;
    default: return std::nullopt;
  }
}

/// A lone time far in the future would hold up its lane until the others end. It goes with the row behind
/// it, and so meets the limit on jumps at once.
Time MergedSource::turn_of_next_row(const Lane& lane) const noexcept {
  const Time time = lane.time_at(lane.next);
  if (!rules_.max_jump || lane.next + 1 == lane.batch.count) return time;
  const Time behind = lane.time_at(lane.next + 1);
  return time > plus(std::max(reached_, behind), *rules_.max_jump) ? behind : time;
}

/// When to go on without the spent lanes. The wait for each begins when it first holds up a row.
Deadline MergedSource::patience() {
  if (heads_.empty()) return kForever;
  const Deadline now = steady_clock::now();
  const auto idle =
      std::min<Deadline::duration>(std::chrono::nanoseconds{rules_.idle.value_or(0)}, kForever - now);
  Deadline last = kNoWait;
  for (const std::size_t index : spent_) {
    Deadline& until = lanes_[index].awaited_until;
    until = lanes_[index].source->backlog() == Backlog::some ? kForever : std::min(until, now + idle);
    last = std::max(last, until);
  }
  return last;
}

/// Stops when a lane runs out: reading on would end the life of the text in the rows taken from it.
Batch MergedSource::merge() {
  if (heads_.size() == 2 && !rules_.max_jump) merge_two();
  while (!is_full()) {
    const auto [time, earliest] = heads_.front();
    Lane& lane = lanes_[earliest];
    if (lane.batch.step != Step::rows && count_ > 0) break;
    reached_ = std::max(reached_, time);
    if (!lane.is_spent()) {
      Time last = kNever;
      if (heads_.size() > 1) {
        const Head& second = heads_[heads_.size() > 2 && heads_[2] < heads_[1] ? 2 : 1];
        last = second.first - Time{second.second < earliest};  // It wins a tie if its lane comes first.
      }
      place(earliest, [last, slot = lane.time](const Word* row) { return integer_of(row[slot]) <= last; });
    }
    if (lane.is_spent()) {
      std::ranges::pop_heap(heads_, std::greater{});
      heads_.pop_back();
      spent_.push_back(current_ = earliest);
      return count_ > 0 ? end_batch() : lane.batch;
    }
    replace_earliest({turn_of_next_row(lane), earliest});
  }
  return end_batch();
}

/// Two streams take turns in no pattern, so this does not branch on which is next. It leaves each a row.
void MergedSource::merge_two() {
  const std::array pair{std::min(heads_[0].second, heads_[1].second),
                        std::max(heads_[0].second, heads_[1].second)};
  Lane& first = lanes_[pair[0]];
  Lane& second = lanes_[pair[1]];
  const auto safe_turns = [&] {
    return std::min<std::size_t>(
        {first.batch.count - first.next - 1, second.batch.count - second.next - 1, most_rows_ - count_});
  };
  if (first.is_spent() || second.is_spent()) return;
  WEIR_ASSERT(count_ == 0);
  first.offsets.resize(most_rows_);
  second.offsets.resize(most_rows_);
  for (std::size_t turns = 0; (turns = safe_turns()) > 0;) {
    const Word* first_time = first.batch.rows + first.next * first.width + first.time;
    const Word* second_time = second.batch.rows + second.next * second.width + second.time;
    std::uint32_t* const first_offsets = first.offsets.data() + first.placed;
    std::uint32_t* const second_offsets = second.offsets.data() + second.placed;
    const std::size_t first_width = first.width;
    const std::size_t second_width = second.width;
    const std::uint32_t width = width_;
    std::uint32_t offset = count_ * width;
    std::size_t seconds = 0;
    for (std::size_t turn = 0; turn < turns; ++turn, offset += width) {
      const std::size_t if_second = 0 - std::size_t{integer_of(*second_time) < integer_of(*first_time)};
      first_offsets[turn - seconds] = second_offsets[seconds] = offset;
      seconds -= if_second;
      first_time += first_width & ~if_second;
      second_time += second_width & if_second;
    }
    first.next += turns - seconds;
    first.placed += turns - seconds;
    second.next += seconds;
    second.placed += seconds;
    count_ += static_cast<std::uint32_t>(turns);
  }
  for (const std::size_t index : pair) {
    if (lanes_[index].placed > 0) placed_lanes_.push_back(index);
  }
  heads_ = {{turn_of_next_row(first), pair[0]}, {turn_of_next_row(second), pair[1]}};
  std::ranges::make_heap(heads_, std::greater{});
}

/// Half the work of a pop and a push, and this is done each time that the lanes take turns.
void MergedSource::replace_earliest(Head head) noexcept {
  std::size_t hole = 0;
  for (std::size_t child = 1; child < heads_.size(); child = 2 * hole + 1) {
    if (child + 1 < heads_.size() && heads_[child + 1] < heads_[child]) ++child;
    if (head < heads_[child]) break;
    heads_[std::exchange(hole, child)] = heads_[child];
  }
  heads_[hole] = head;
}

void MergedSource::begin_batch() noexcept {
  for (const std::size_t index : placed_lanes_) lanes_[index].placed = 0;
  placed_lanes_.clear();
  places_.clear();
  was_asked_ = false;
  count_ = 0;
}

Batch MergedSource::end_batch() {
  WEIR_ASSERT(count_ > 0);
  clear(rows_.data(), count_);
  for (const std::size_t index : placed_lanes_) fill(index, rows_.data());
  return {Step::rows, rows_.data(), count_};
}

// The command asks about one row of every batch, and a recorder about all.
MergedSource::Place MergedSource::place_of(std::size_t index) const {
  if (count_ == 0) return {current_, index};
  if (!places_.empty()) return places_[index];
  if (!std::exchange(was_asked_, true)) {
    for (const std::size_t each : placed_lanes_) {
      const std::span<const std::uint32_t> offsets = lanes_[each].placed_offsets();
      const auto found = std::ranges::lower_bound(offsets, index * width_);
      if (found != offsets.end() && *found == index * width_)
        return {each, lanes_[each].next - static_cast<std::size_t>(offsets.end() - found)};
    }
  }
  places_.resize(count_);
  for (const std::size_t each : placed_lanes_) {
    std::size_t row = lanes_[each].next - lanes_[each].placed;
    for (const std::uint32_t offset : lanes_[each].placed_offsets()) places_[offset / width_] = {each, row++};
  }
  return places_[index];
}

Origin MergedSource::origin(std::size_t index) const {
  const Place place = place_of(index);
  return lanes_[place.lane].source->origin(place.index);
}

std::string MergedSource::raw(std::size_t index) const {
  const Place place = place_of(index);
  return lanes_[place.lane].source->raw(place.index);
}

std::optional<std::string_view> MergedSource::spelled(std::size_t index) const {
  const Place place = place_of(index);
  return lanes_[place.lane].source->spelled(place.index);
}

Progress MergedSource::progress() const {
  Progress sum;
  for (const Lane& lane : lanes_) {
    const Progress progress = lane.source->progress();
    sum.bytes += progress.bytes;
    sum.total += progress.total;
  }
  return {sum.bytes, info().live ? 0 : sum.total};
}

Omissions MergedSource::omissions() const {
  Omissions all;
  for (const Lane& lane : lanes_) all.add(lane.source->omissions());
  return all;
}

Backlog MergedSource::backlog() const {
  Backlog most = Backlog::unknown;
  for (const Lane& lane : lanes_) most = std::max(most, lane.source->backlog());
  return most == Backlog::none && !heads_.empty() ? Backlog::some : most;
}

std::optional<Incomplete> MergedSource::stop_mode() const {
  for (auto lane = lanes_.rbegin(); lane != lanes_.rend(); ++lane) {
    if (const auto mode = lane->source->stop_mode()) return mode;
  }
  return std::nullopt;
}

void MergedSource::save(Saver& saver, std::size_t unread) const {
  std::vector<std::size_t> unread_in(lanes_.size());
  for (std::size_t i = 0; i < lanes_.size(); ++i) unread_in[i] = lanes_[i].batch.count - lanes_[i].next;
  for (const auto& [time, lane] : heads_) {
    if (lanes_[lane].batch.step != Step::rows) unread_in[lane] = 1;
  }
  for (std::size_t i = 0; i < unread; ++i)
    ++unread_in[count_ == 0 ? current_ : place_of(count_ - 1 - i).lane];
  saver.put(reached_);
  for (std::size_t i = 0; i < lanes_.size(); ++i)
    saver.put_record([&] { lanes_[i].source->save(saver, unread_in[i]); });
}

/// An input may have more or fewer files than it had, and just one was not merged.
void MergedSource::load(Loader& saved) {
  if (!saved.is_done()) saved.read(reached_);
  for (std::size_t i = 0; i < lanes_.size() && !saved.is_done(); ++i) {
    Loader own = saved.record();
    lanes_[i].source->load(own);
  }
}

}  // namespace weir::detail
