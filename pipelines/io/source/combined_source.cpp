#include "io/source/combined_source.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace weir::detail {
namespace {

class CombinedSource final : public Source {
 public:
  explicit CombinedSource(std::vector<std::unique_ptr<Source>> sources) : info_(sources.front()->info()) {
    for (std::unique_ptr<Source>& source : sources) {
      info_.live = info_.live || source->info().live;
      info_.can_reopen = info_.can_reopen && source->info().can_reopen;
      if (!source->info().spelling) info_.spelling.reset();
      lanes_.push_back({std::move(source), {}, 0});
    }
    for (std::size_t lane = lanes_.size(); lane-- > 0;) spent_.push_back(lane);
  }

  [[nodiscard]] const SourceInfo& info() const override { return info_; }

  /// Text sources share their columns, so settling one settles all.
  void settle(const Suits& suits) override {
    lanes_.front().source->settle(suits);
    info_.columns = lanes_.front().source->info().columns;
    info_.notes = lanes_.front().source->info().notes;
    if (info_.spelling) info_.spelling = lanes_.front().source->info().spelling;
  }

  void bind(const InputLayout& layout) override {
    width_ = layout.width;
    time_slot_ = info_.has_clock ? layout.time : kNoSlot;
    for (Lane& lane : lanes_) lane.source->bind(layout);
  }

  Batch read(Deadline deadline) override {
    places_.clear();
    while (!spent_.empty()) {
      current_ = spent_.back();
      Lane& lane = lanes_[current_];
      lane.batch = lane.source->read(deadline);
      lane.next = 0;
      const Step step = lane.batch.step;
      const bool has_time = time_slot_ != kNoSlot && (step == Step::rows || step == Step::clock);
      if (!has_time && step != Step::end) return lane.batch;
      if (has_time) heads_.emplace(head_time(lane), current_);
      spent_.pop_back();
    }
    return heads_.empty() ? Batch{} : merge();
  }

  [[nodiscard]] Origin origin(std::size_t index) const override {
    const Place place = place_of(index);
    return lanes_[place.lane].source->origin(place.index);
  }

  [[nodiscard]] std::string raw(std::size_t index) const override {
    const Place place = place_of(index);
    return lanes_[place.lane].source->raw(place.index);
  }

  [[nodiscard]] std::optional<std::string_view> spelled(std::size_t index) const override {
    const Place place = place_of(index);
    return lanes_[place.lane].source->spelled(place.index);
  }

  [[nodiscard]] const Fault& fault() const override { return lanes_[current_].source->fault(); }

  [[nodiscard]] Progress progress() const override {
    Progress sum;
    for (const Lane& lane : lanes_) {
      const Progress progress = lane.source->progress();
      sum.bytes += progress.bytes;
      sum.total += progress.total;
    }
    return {sum.bytes, info_.live ? 0 : sum.total};
  }

  [[nodiscard]] Omissions omissions() const override {
    Omissions all;
    for (const Lane& lane : lanes_) all.add(lane.source->omissions());
    return all;
  }

  [[nodiscard]] std::optional<Incomplete> stop_mode() const override {
    return lanes_.back().source->stop_mode();
  }

 private:
  static constexpr std::size_t kMostRows = 1024;

  struct Lane {
    std::unique_ptr<Source> source;
    Batch batch;
    std::size_t next = 0;
  };

  struct Place {
    std::size_t lane = 0;
    std::size_t index = 0;
  };

  using Head = std::pair<Time, std::size_t>;  // The time of a lane's next row, and the lane.

  [[nodiscard]] Time head_time(const Lane& lane) const {
    if (lane.batch.step == Step::clock) return lane.batch.clock;
    return integer_of(lane.batch.rows[lane.next * width_ + time_slot_]);
  }

  [[nodiscard]] Place place_of(std::size_t index) const {
    return places_.empty() ? Place{current_, index} : places_[index];
  }

  /// Stops when a lane runs out: reading on would end the life of the text in the rows taken from it.
  Batch merge() {
    rows_.resize(kMostRows * width_);
    while (spent_.empty() && places_.size() < kMostRows) {
      const std::size_t earliest = heads_.top().second;
      Lane& lane = lanes_[earliest];
      if (lane.batch.step == Step::clock && !places_.empty()) break;
      heads_.pop();
      if (lane.batch.step == Step::clock) {
        spent_.push_back(earliest);
        return lane.batch;
      }
      do {
        std::copy_n(lane.batch.rows + lane.next * width_, width_, rows_.data() + places_.size() * width_);
        places_.push_back({earliest, lane.next++});
      } while (lane.next < lane.batch.count && places_.size() < kMostRows &&
               (heads_.empty() || Head(head_time(lane), earliest) < heads_.top()));
      if (lane.next == lane.batch.count) {
        spent_.push_back(earliest);
      } else {
        heads_.emplace(head_time(lane), earliest);
      }
    }
    return {Step::rows, rows_.data(), places_.size()};
  }

  SourceInfo info_;
  std::vector<Lane> lanes_;
  std::size_t width_ = 0;
  Slot time_slot_ = kNoSlot;

  std::vector<std::size_t> spent_;  // Lanes that must be read, last first, before any row can be chosen.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_;
  std::size_t current_ = 0;    // The lane whose batch was passed on as it came.
  std::vector<Place> places_;  // Or else, where each merged row is from.
  std::vector<Word> rows_;
};

}  // namespace

std::unique_ptr<Source> combine_sources(std::vector<std::unique_ptr<Source>> sources) {
  if (sources.size() == 1) return std::move(sources.front());
  return std::make_unique<CombinedSource>(std::move(sources));
}

}  // namespace weir::detail
