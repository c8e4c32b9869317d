// Records what an engine is fed, and feeds it again.
#pragma once

#include <string>
#include <variant>

#include "weir/engine.hpp"
#include "weir/query/erased_feed.hpp"
#include "weir/query/fields.hpp"

namespace weir {

/// What `replay` does besides feeding the events.
enum class ReplayMode : std::uint8_t {
  stop,          ///< Stops the engine as the recorded run stopped.
  keep_running,  ///< Delivers the rows that are due, and leaves the engine running.
  warm_up,       ///< Leaves it running too, but calls no sink with the rows that are due by the end.
};

namespace detail {

struct ReplayTarget {
  void* event;  ///< Filled in before each call of `push`, which returns false to end the replay.
  std::function<bool()> push;
  std::function<void(Time)> advance_to;
};

/// Creates the file, then gives what will wrap a feed. In two steps, so that a failure leaves the feed alone.
std::function<std::unique_ptr<ByteFeed>(std::unique_ptr<ByteFeed>)> open_recording(const std::string& path,
                                                                                   const HostFields& fields,
                                                                                   Time lateness);
Incomplete replay_capture(const std::string& path, const HostFields& fields, const ReplayTarget& target);

}  // namespace detail

/// From now on, writes the events that `engine` accepts, in their order, with its clock moves and its
/// stop mode, to a capture at `path`. Call it before the first event and the first producer. Another
/// thread does the writing, and `stop` waits for it. If writing fails the engine closes, and `stop`
/// throws the cause after doing all its other work. Throws std::system_error if the file cannot be made.
template <class Event>
void record(Engine<Event>& engine, const Fields<Event>& fields, const std::string& path) {
  auto& feed = detail::EngineAccess::feed_of(engine);
  if (!detail::EngineAccess::is_unfed(engine)) {
    throw std::logic_error("record: the engine must be running, and not yet fed, even by a lookup");
  }
  const auto wrap = detail::open_recording(path, detail::FieldsAccess::of(fields), feed->lateness);
  feed = std::make_unique<detail::TypedOverBytes<Event>>(
      wrap(std::make_unique<detail::BytesOverTyped<Event>>(std::move(feed))));
}

/// Feeds a capture to `engine`. Each field is filled from the
/// column of its name; if one is a callable with no setter, or has no such column, this throws
/// std::invalid_argument before it feeds anything. At damage in the file, throws
/// std::runtime_error after feeding all that came before, and leaves the engine running. If the engine fails,
/// throws the cause.
template <class Event>
Report replay(Engine<Event>& engine, const Fields<Event>& fields, const std::string& path,
              ReplayMode mode = ReplayMode::stop) {
  Event event{};
  const detail::ReplayTarget target{&event, [&] { return engine.push(event) == Push::accepted; },
                                    [&](detail::Time time) { engine.advance_to(time); }};
  const auto feed = [&] { return detail::replay_capture(path, detail::FieldsAccess::of(fields), target); };
  if (mode == ReplayMode::stop) return engine.stop(feed());
  detail::EngineAccess::drain_and_mute(engine, mode == ReplayMode::warm_up);
  try {
    feed();
  } catch (...) {
    detail::EngineAccess::drain_and_mute(engine, false);
    throw;
  }
  detail::EngineAccess::drain_and_mute(engine, false);
  if (std::exception_ptr error = engine.error()) std::rethrow_exception(error);
  return engine.report();
}

// These only say what an engine of several types of event needs.
template <class... Streams, class Event>
  requires(std::is_same_v<Streams, Event> || ...)
void record(Engine<std::variant<Streams...>>& /*engine*/, const Fields<Event>& /*fields*/,
            const std::string& /*path*/) {
  static_assert(sizeof(Event) == 0, "record: for several types of event, give it weir::either(fields...)");
}
template <class... Streams, class Event>
  requires(std::is_same_v<Streams, Event> || ...)
void replay(Engine<std::variant<Streams...>>& /*engine*/, const Fields<Event>& /*fields*/,
            const std::string& /*path*/, ReplayMode /*mode*/ = ReplayMode::stop) {
  static_assert(sizeof(Event) == 0, "replay: for several types of event, give it weir::either(fields...)");
}

}  // namespace weir
