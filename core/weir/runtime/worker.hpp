// A worker's life: build the partition, serve the ring and the clock, and stop at the barrier.
#pragma once

#include "weir/operators/drive.hpp"
#include "weir/runtime/ring_output.hpp"

namespace weir::detail {

/// `Out` is a RingOutput, or a SinkOutput when the sinks are on the workers.
template <class Job, class Out, class Sync>
class Worker {
 public:
  Worker(const Job& job, Control<Sync>& control, Lane<Job, Sync>& lane, Out& out) noexcept
      : job_(job), control_(control), lane_(lane), out_(out) {}

  void run(MemoryBudget& budget, const Options& options) noexcept {
    try {
      if constexpr (!kOrdered) out_.open(budget, options);
      lane_.partition.reset(new Partition<Job>(make_partition(job_, budget, options)));  // It cannot move.
    } catch (...) {
      lane_.error = std::current_exception();
    }
    lane_.phase.store(lane_.running, std::memory_order::release);  // To the acquire in await_phase().
    AnyBell* bell = nullptr;
    try {
      if (lane_.partition != nullptr) serve(lane_.partition->op);
    } catch (...) {
      lane_.error = std::current_exception();
      control_.fail(lane_.error);
      bell = control_.feeder_bell;
      if constexpr (kOrdered) out_.fail();
    }
    publish(kNever);
    if (bell != nullptr) bell->ring();
    if (lane_.partition != nullptr) close_if_needed(lane_.partition->op);
    close_if_needed(out_);
    skip_to_barrier();
    lane_.phase.store(lane_.finished, std::memory_order::release);  // To the acquire in await_phase().
  }

 private:
  using Event = std::remove_cvref_t<decltype(std::declval<const Job&>().unpack_event({}))>;
  using Op = typename Job::Operator;
  static constexpr bool kOrdered = std::is_same_v<Out, RingOutput<Job, Sync>>;
  static constexpr unsigned kBatch = 64;  // Messages between reports of progress.
  static_assert(Operator<Op, Event, Out> && kBatch <= kLongestRun);

  /// Returns with the barrier at the front of the ring.
  void serve(Op& op) {
    while (true) {
      Time clock = kDawn;
      lane_.work.wait_until(control_.wait, [&] { return has_work(clock); });
      if (lane_.messages.front() == nullptr) {
        op.advance(clock, out_);
      } else if (const Message<Job>* barrier = take_batch(op)) {
        return finish(op, *barrier);
      }
      AnyBell* const bell = control_.feeder_bell;
      publish(op.next_due());
      if (bell != nullptr) bell->ring();
    }
  }

  // The clock is read first. If the ring is empty after that, every event before that clock has
  // been handled, and the timers up to it can fire.
  WEIR_INLINE bool has_work(Time& clock) noexcept {
    if (lane_.messages.front() != nullptr) return true;
    if (next_due_ == kNever) return false;
    clock = control_.clock.load(std::memory_order::acquire);  // Pairs with the release in publish_all().
    return clock >= next_due_;
  }

  /// Returns the barrier, if it came to it.
  WEIR_FLATTEN const Message<Job>* take_batch(Op& op) {
    const Message<Job>* barrier = nullptr;
    Stamped<Event>* last = stamped_.data();
    for (; last != stamped_.data() + kBatch; lane_.messages.pop()) {  // Popping does not free the slot.
      const Message<Job>* message = lane_.messages.front();
      if (message == nullptr) break;
      if (message->is_barrier_or_loaded()) [[unlikely]] {
        if (!message->is_barrier()) continue;
        barrier = message;
        break;
      }
      if (job_.starts_early() && message->stamp.arrival == kStatementStart) [[unlikely]] {
        WEIR_ASSERT(last == stamped_.data());
        op.begin(message->stamp.time, out_);
      } else {
        (last++)->assign(job_.unpack_event(message->parcel), job_.unpack_time(message->parcel),
                         message->stamp);
      }
    }
    EventRun<Event> run{stamped_.data(), last};
    take_events(op, run, out_);
    return barrier;
  }

  void finish(Op& op, const Message<Job>& barrier) {
    const Time clock = barrier.stamp.time;
    if (clock != kDawn) op.advance(clock, out_);
    lane_.partition->arena.unseal();
    if (barrier.stamp.arrival == kDiscardingBarrier) return;
    if constexpr (kOrdered) out_.next_stop_round();
    op.flush(clock, out_);
  }

  // Rows, then the next due time, then progress. The merge reads them in the opposite order.
  void publish(Time next_due) noexcept {
    if constexpr (kOrdered) out_.publish();
    if (next_due != next_due_) {
      next_due_ = next_due;
      lane_.next_due.store(next_due, std::memory_order::release);  // To the acquire in horizon_of().
    }
    lane_.messages.free_popped();
  }

  /// After a failure this drops events, so that the feeder never waits for room in vain.
  void skip_to_barrier() noexcept {
    for (bool done = false; !done; lane_.messages.free_popped()) {
      lane_.work.wait_until(control_.wait, [&] { return lane_.messages.front() != nullptr; });
      done = lane_.messages.front()->is_barrier();
      lane_.messages.pop();
    }
  }

  const Job& job_;
  Control<Sync>& control_;
  Lane<Job, Sync>& lane_;
  Out& out_;
  Time next_due_ = kNever;
  std::array<Stamped<Event>, kBatch> stamped_{};
};

}  // namespace weir::detail
