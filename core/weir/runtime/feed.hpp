// An engine with everything erased but its event type.
#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <span>

#include "weir/base/codec.hpp"
#include "weir/options.hpp"
#include "weir/queue/doorbell.hpp"
#include "weir/runtime/failure.hpp"
#include "weir/time.hpp"

namespace weir::detail {

enum class Timing : std::uint8_t { none, field, system };

inline constexpr std::size_t kUnbounded = std::numeric_limits<std::size_t>::max();
/// The most rows that one `try_push` delivers.
inline constexpr std::size_t kRowsPerTry = 16;

/// The operations mean what `Engine`'s do. These are the ones that take no event.
class AnyFeed {
 public:
  AnyFeed() = default;
  AnyFeed(const AnyFeed&) = delete;
  AnyFeed& operator=(const AnyFeed&) = delete;
  virtual ~AnyFeed() = default;

  virtual void advance_to(Time time) = 0;
  virtual void poll() = 0;
  virtual void drain() = 0;
  virtual void snapshot() = 0;
  virtual void stop(Incomplete incomplete) = 0;
  /// As `drain`, then puts its state as a record. After a CheckpointError it is still open.
  virtual void save(Saver& saver) = 0;

  /// Stops after a failure elsewhere. Unlike a stop that discards, this never gives a row of its own.
  virtual void abandon() { stop(Incomplete::discard); }

  /// The clock to which a stage that takes this one's rows may move, since those before it are all out.
  [[nodiscard]] virtual Time progress() noexcept { return kDawn; }
  /// Without an event, moving the clock to less than this does nothing. kDawn if that is not known.
  [[nodiscard]] virtual Time next_due() const noexcept { return kDawn; }
  /// It has closed because it wants no more events, and nothing has failed.
  [[nodiscard]] virtual bool is_satisfied() const noexcept { return false; }

  /// Like the pushes, throws std::logic_error when called from a sink.
  [[nodiscard]] virtual bool is_open() const = 0;
  [[nodiscard]] virtual Time clock() const noexcept = 0;
  [[nodiscard]] virtual Report report() const = 0;
  /// What `Sync::employer()` is on this engine's workers.
  [[nodiscard]] virtual const void* identity() const noexcept { return this; }

  /// The feeds that wrap this one note their errors here too.
  [[nodiscard]] virtual Failure& failure() noexcept = 0;
  /// Any thread. Takes no lock unless there is an error.
  [[nodiscard]] virtual std::exception_ptr error() const noexcept = 0;

  [[nodiscard]] virtual Timing timing() const noexcept = 0;
  /// The system clock reads as `time`, until that is kDawn again.
  virtual void hold_system_clock(Time time) noexcept = 0;
  /// From now on it delivers only so many of the workers' rows, unless it has to wait for the workers.
  virtual void allow_rows(std::size_t /*most*/) noexcept {}
  /// How many rows and late events the feeding thread has delivered.
  [[nodiscard]] virtual std::uint64_t delivered() noexcept = 0;
  /// The clock at which `poll` next has something to do; kDawn if it has now.
  [[nodiscard]] virtual Time next_work() noexcept = 0;
  /// Has the workers ring `bell` whenever they may have changed `next_work`. If they are busy this
  /// gives false, and is to be tried again.
  [[nodiscard]] virtual bool ring_on_work(AnyBell& /*bell*/) noexcept { return true; }

  Time lateness = 0;       ///< The pipeline's, for a recorder to note.
  Time max_jump = kNever;  ///< Likewise, for the intake.
};

template <class Event>
class Feed : public AnyFeed {
 public:
  virtual Push push(const Event& event) = 0;
  virtual Push try_push(const Event& event) = 0;
  /// Returns how many were accepted, which is all unless the engine has closed.
  virtual std::size_t push_many(std::span<const Event> events) = 0;

  /// Under Timing::field. kDawn if the getter throws, which is left for the push to meet.
  [[nodiscard]] virtual Time peek_time(const Event& event) const noexcept = 0;
  /// If this is the layer of `max_jump` and `on_error`: the feed behind it.
  [[nodiscard]] virtual std::unique_ptr<Feed>* behind_guards() noexcept { return nullptr; }
};

/// Any thread.
inline Report report_with_error(const AnyFeed& feed) {
  Report report = feed.report();
  report.error = describe_failure(feed.error());
  return report;
}

/// Stops as a destructor must.
template <class Stoppable>
void stop_quietly(Stoppable& stoppable) noexcept {
  try {
    stoppable.stop(Incomplete::emit);
  } catch (...) {  // A host that wants the error calls `stop` itself.
  }
}

}  // namespace weir::detail
