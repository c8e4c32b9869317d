// All that the feeding thread and one worker share.
#pragma once

#include <exception>
#include <limits>

#include "weir/queue/cargo_ring.hpp"
#include "weir/queue/doorbell.hpp"
#include "weir/runtime/partition.hpp"

namespace weir::detail {

/// Events are numbered from 1, which leaves these numbers for messages that are not events.
inline constexpr std::uint64_t kStatementStart = 0;
inline constexpr std::uint64_t kBarrier = std::numeric_limits<std::uint64_t>::max();
inline constexpr std::uint64_t kDiscardingBarrier = kBarrier - 1;
inline constexpr std::uint64_t kLoaded = kBarrier - 2;

template <class Job>
struct Message {
  [[nodiscard]] bool is_barrier() const noexcept { return stamp.arrival >= kDiscardingBarrier; }
  [[nodiscard]] bool is_barrier_or_loaded() const noexcept { return stamp.arrival >= kLoaded; }

  Stamp stamp;
  typename Job::EventParcel parcel;
};

/// A place in the order of all rows. Those of the stop come after the others, in rounds from 1.
struct Position {
  std::uint8_t stop_round = std::numeric_limits<std::uint8_t>::max();
  Stamp stamp{kNever, kBarrier};

  friend constexpr auto operator<=>(const Position&, const Position&) = default;
};

template <class Job>
struct Result {
  enum class Kind : std::uint8_t { row, late, failure };

  [[nodiscard]] Position position() const noexcept { return {stop_round, order}; }

  Stamp order;
  std::uint64_t settled_before = 0;  ///< What the worker has settled, should this never be delivered.
  std::uint8_t stop_round = 0;
  bool by_timer = false;  ///< Only a failure says so here.
  Kind kind = Kind::row;
  typename Job::RowParcel parcel;
};

/// What the feeding thread shares with every worker.
template <class Sync>
struct Control {
  Control(Wait given, Failure& its_failure) noexcept : wait(given), failure(its_failure) {
    failed.store(false, std::memory_order::relaxed);
    dropping.store(false, std::memory_order::relaxed);
    clock.store(kDawn, std::memory_order::relaxed);
  }

  void fail(const std::exception_ptr& error) noexcept {
    failure.note(error);
    failed.store(true, std::memory_order::relaxed);
  }

  const Wait wait;
  Failure& failure;
  /// Null until the feeder first sleeps. It is set while every worker is idle, and a worker reads it only
  /// before it reports a piece of work as done.
  AnyBell* feeder_bell = nullptr;
  /// Only a hint to stop feeding. The error's place among the rows comes by the result ring.
  typename Sync::template Atomic<bool> failed;
  /// Only a hint to stop working: the merge has met a failure, and delivers no more rows.
  typename Sync::template Atomic<bool> dropping;
  alignas(kApart) typename Sync::template Atomic<Time> clock;
};

template <class Job, class Sync>
struct Lane {
  enum Phase : std::uint32_t { starting, running, finished };

  Lane(const Job& job, std::size_t ring_size, bool ordered)
      : messages(ring_size, job.hold_bytes()),
        results(ordered ? ring_size : 1, ordered ? job.hold_bytes() : 0) {
    next_due.store(kNever, std::memory_order::relaxed);
    phase.store(starting, std::memory_order::relaxed);
  }

  CargoRing<Message<Job>, Sync> messages;
  CargoRing<Result<Job>, Sync> results;
  Doorbell<Sync> work;  ///< The worker sleeps here until a message comes or a timer is due,
  Doorbell<Sync> room;  ///< and here while `results` is full.

  /// Stored after the rows of all earlier timers are published, and before messages are freed.
  alignas(kApart) typename Sync::template Atomic<Time> next_due;
  typename Sync::template Atomic<std::uint32_t> phase;

  std::unique_ptr<Partition<Job>> partition;  ///< Set before `running`; null if that failed.
  std::exception_ptr error;                   ///< Set before `running`, or before a failure result.

  alignas(kApart) Counter sent;  ///< The feeder's count of messages.
};

}  // namespace weir::detail
