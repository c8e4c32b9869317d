// An engine with everything erased but its event type.
#pragma once

#include <cstddef>
#include <span>

#include "weir/options.hpp"
#include "weir/time.hpp"

namespace weir::detail {

/// The operations mean what `Engine`'s do.
template <class Event>
class Feed {
 public:
  Feed() = default;
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  virtual ~Feed() = default;

  virtual Push push(const Event& event) = 0;
  virtual Push try_push(const Event& event) = 0;
  /// Returns how many were accepted, which is all unless the engine has closed.
  virtual std::size_t push_many(std::span<const Event> events) = 0;
  virtual void advance_to(Time time) = 0;
  virtual void poll() = 0;
  virtual void drain() = 0;
  virtual void snapshot() = 0;
  virtual void stop(Incomplete incomplete) = 0;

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

  Time lateness = 0;  ///< The pipeline's, for a recorder to note.
};

/// Stops as a destructor must.
template <class Stoppable>
void stop_quietly(Stoppable& stoppable) noexcept {
  try {
    stoppable.stop(Incomplete::emit);
  } catch (...) {  // A host that wants the error calls `stop` itself.
  }
}

}  // namespace weir::detail
