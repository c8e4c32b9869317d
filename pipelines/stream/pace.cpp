#include <algorithm>
#include <chrono>

#include "stream/adapter.hpp"

namespace weir::detail {
namespace {

using std::chrono::steady_clock;

/// Everything is due by its distance from the first time, so delays do not add up.
class Pace final : public Adapter {
 public:
  Pace(std::unique_ptr<Source> inner, double speed, SleepUntil sleep_until)
      : Adapter(std::move(inner)), speed_(speed), sleep_until_(std::move(sleep_until)) {}

  Batch read(Deadline deadline) override {
    const Batch batch = waiting_ ? *waiting_ : peek(deadline);
    if (batch.step != Step::rows && batch.step != Step::clock) return batch;

    const Time first = batch.step == Step::clock ? batch.clock : time_at(batch, 0);
    if (origin_ == kDawn) {
      origin_ = first;
      started_ = steady_clock::now();
    }
    const bool slept = sleep_until_(std::min(deadline, due(first)));
    const Deadline now = steady_clock::now();
    if (now < due(first)) {
      waiting_ = batch;
      return {slept ? Step::idle : Step::interrupted};
    }
    waiting_.reset();
    if (batch.step == Step::clock) return batch;

    std::size_t count = 1;
    while (count < batch.count && due(time_at(batch, count)) <= now) ++count;
    return take(count);
  }

  /// The pace is not kept, since a run that resumes has no lost time to make up.
  void save(Saver& saver, std::size_t unread) const override {
    Adapter::save(saver, waiting_ && waiting_->step == Step::clock ? 1 : unread);
  }

 private:
  [[nodiscard]] Deadline due(Time time) const noexcept {
    constexpr double kCentury = 3.2e18;
    const double wait = static_cast<double>(saturate(Int128{time} - origin_)) / speed_;
    return started_ + std::chrono::nanoseconds{static_cast<Time>(std::clamp(wait, 0.0, kCentury))};
  }

  double speed_;
  SleepUntil sleep_until_;
  Time origin_ = kDawn;
  Deadline started_;
  std::optional<Batch> waiting_;
};

}  // namespace

std::unique_ptr<Source> with_pace(std::unique_ptr<Source> source, double speed, SleepUntil sleep_until) {
  return std::make_unique<Pace>(std::move(source), speed, std::move(sleep_until));
}

}  // namespace weir::detail
