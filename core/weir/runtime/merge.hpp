// Puts the workers' rows into the order that a single thread would have given.
#pragma once

#include <optional>
#include <vector>

#include "weir/runtime/lane.hpp"

namespace weir::detail {

/// Feeding thread only. No row that the worker has yet to publish comes before this: each is caused
/// by a message that it has not freed, or by a timer.
template <class Job, class Sync>
Stamp horizon_of(Lane<Job, Sync>& lane) noexcept {
  const Message<Job>* oldest = lane.messages.oldest_unfreed();
  // Pairs with the release in Worker::publish(): the rows of earlier timers are in the ring.
  const Time due = lane.next_due.load(std::memory_order::acquire);
  const Stamp timer = due == kNever ? Position{}.stamp : Stamp{due, 0};
  return oldest == nullptr ? timer : std::min(timer, oldest->stamp);
}

template <class Job, class Sinks, class Sync>
class Merge {
 public:
  Merge(const Job& job, Control<Sync>& control, SinkOutput<Job, Sinks>& out) noexcept
      : job_(job), control_(control), out_(out) {}

  void add(Lane<Job, Sync>& lane) { sources_.push_back({&lane, std::nullopt, false}); }

  /// Delivers rows that are sure to be next, and takes them off `allowed`. True if there was any.
  WEIR_INLINE bool deliver(std::size_t& allowed) noexcept {
    for (Source& source : sources_) {
      if (source.lane->results.front() != nullptr) return deliver_ready(allowed);
    }
    return false;
  }

  /// Whether there is a row that is sure to be next.
  [[nodiscard]] bool is_ready() noexcept {
    Position limit;
    const Result<Job>* result = furthest_behind(limit).lane->results.front();
    return result != nullptr && result->position() <= limit;
  }

  /// No row is still to come that a later stage would meet with an earlier clock than this.
  [[nodiscard]] Time progress() noexcept {
    if (error_) return failed_at_;
    Time least = kNever;
    for (const Source& source : sources_) {
      // It may be a timer's. A worker that is idle with no timer holds nothing back.
      if (const Position next = next_position(*source.lane); next.stop_round == 0)
        least = std::min(least, clock_for_next(next.stamp.time, true));
    }
    return least;
  }

  /// Has the stages behind the merge do `work`, whose failure is like a sink's.
  void run_later_stages(const auto& work) noexcept {
    try {
      if (!error_) work(out_.sinks);
    } catch (...) {
      error_ = std::current_exception();
      drop_the_rest();
    }
  }

  /// The first failure in the order of the rows. Those after it are dropped.
  [[nodiscard]] std::exception_ptr error() const noexcept { return error_; }

  /// If rows of this worker were dropped: what it had settled before them.
  [[nodiscard]] std::optional<std::uint64_t> settled_before_drop(std::size_t worker) const noexcept {
    return sources_[worker].settled;
  }

 private:
  using Kind = typename Result<Job>::Kind;

  struct Source {
    Lane<Job, Sync>* lane;
    std::optional<std::uint64_t> settled;
    bool popped;
  };

  static Position next_position(Lane<Job, Sync>& lane) noexcept {
    if (const Result<Job>* result = lane.results.front()) return result->position();
    const Stamp horizon = horizon_of(lane);
    // The horizon may have moved past rows that came since the first look.
    if (const Result<Job>* result = lane.results.front()) return result->position();
    return horizon == Position{}.stamp ? Position{} : Position{0, horizon};
  }

  [[gnu::noinline]] bool deliver_ready(std::size_t& allowed) noexcept {
    while (deliver_run(allowed)) {
    }
    bool any = false;
    for (Source& source : sources_) {
      if (!std::exchange(source.popped, false)) continue;
      any = true;
      source.lane->results.free_popped();
      if (control_.wait == Wait::sleep) source.lane->room.ring();
    }
    return any;
  }

  /// Lowers `limit` to where the next one stands.
  WEIR_INLINE Source& furthest_behind(Position& limit) noexcept {
    Source* first = &sources_.front();
    if (sources_.size() > 1) {
      Position least = next_position(*first->lane);
      for (Source* source = first + 1; source != sources_.data() + sources_.size(); ++source) {
        const Position position = next_position(*source->lane);
        limit = std::min(limit, std::max(position, least));
        if (position < least) {
          least = position;
          first = source;
        }
      }
    }
    return *first;
  }

  /// Delivers rows of the worker that is furthest behind, up to where the next one stands.
  bool deliver_run(std::size_t& allowed) noexcept {
    Position limit;
    Source& first = furthest_behind(limit);
    auto& results = first.lane->results;
    std::size_t left = allowed;
    for (; left != 0; --left) {
      const Result<Job>* result = results.front();
      if (result == nullptr || result->position() > limit) break;
      deliver_one(first, *result);
      results.pop();
    }
    const bool any = std::exchange(allowed, left) != left;
    first.popped |= any;
    return any;
  }

  void deliver_one(Source& source, const Result<Job>& result) noexcept {
    if (!error_) [[likely]] {
      try {
        if (result.kind == Kind::row) [[likely]] {
          return out_.row(job_.unpack_row(result.parcel));
        }
        if constexpr (HasStages<Job>) {
          if (result.stop_round == 0) out_.sinks.advance(clock_for_next(result.order.time, result.by_timer));
        } else if (result.kind == Kind::late) {
          return out_.late(job_.unpack_late(result.parcel), result.order.time);
        }
        error_ = source.lane->error;
      } catch (...) {
        error_ = std::current_exception();
      }
      failed_at_ = clock_for_next(result.order.time, result.by_timer);
      drop_the_rest();
    }
    if constexpr (HasStages<Job>) {
      if (result.kind == Kind::row) job_.unpack_row(result.parcel).drop();
    }
    if (!source.settled) source.settled = result.settled_before;
  }

  void drop_the_rest() noexcept {
    control_.fail(error_);
    control_.dropping.store(true, std::memory_order::relaxed);
  }

  const Job& job_;
  Control<Sync>& control_;
  SinkOutput<Job, Sinks>& out_;
  std::vector<Source> sources_;
  std::exception_ptr error_;
  Time failed_at_ = kDawn;
};

}  // namespace weir::detail
