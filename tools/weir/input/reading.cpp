#include "input/reading.hpp"

#include <unistd.h>

#include <chrono>
#include <utility>

#include "signals.hpp"

namespace weir::cli {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::milliseconds kCatchUpPeriod{100};

}  // namespace

Reading::Reading(const Input& input, std::function<void()> catch_up)
    : source_(*input.source),
      live_(input.is_live()),
      is_reordered_(input.is_reordered()),
      // Someone may be typing the input.
      shows_progress_(!(source_.info().live && ::isatty(STDIN_FILENO) == 1)),
      catch_up_(std::move(catch_up)) {}

Batch Reading::next() {
  while (caught_signal() == 0 || is_reordered_) {
    if (const auto now = steady_clock::now(); shows_progress_ && progress_.is_due(now)) {
      // Pacing reads ahead of what it gives out, so there the bytes say nothing of the time left.
      progress_.show(now, rows_, live_ ? Progress{} : source_.progress());
    }
    const Batch batch = live_ ? read_live() : source_.read(kForever);
    if (batch.step == Step::rows) rows_ += batch.count;
    if (batch.step == Step::end && is_reordered_ && caught_signal() != 0) break;
    if (batch.step != Step::idle) return batch;
  }
  return {Step::interrupted};
}

Batch Reading::read_live() {
  if (steady_clock::now() < next_catch_up_) {
    if (const Batch batch = source_.read(kNoWait); batch.step != Step::idle) return batch;
  }
  catch_up_();
  next_catch_up_ = steady_clock::now() + kCatchUpPeriod;
  return source_.read(next_catch_up_);
}

}  // namespace weir::cli
