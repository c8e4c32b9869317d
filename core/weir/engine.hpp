#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "weir/producer.hpp"
#include "weir/runtime/intake.hpp"
#include "weir/runtime/mute.hpp"
#include "weir/runtime/saving.hpp"

namespace weir {

namespace detail {
struct EngineAccess;
}

/// A running pipeline. One thread at a time, its owner, may use it; `producer`, `report` and `error` are
/// for any thread. Its sinks may call only those three. An exception from a sink or from one of the host's
/// functions closes the engine, and `stop` rethrows it. An engine does not survive `fork`.
template <class Event>
class Engine {
 public:
  /// A closed engine, to be assigned to.
  Engine() noexcept = default;
  Engine(Engine&& other) noexcept
      : mute_(std::move(other.mute_)),
        feed_(std::move(other.feed_)),
        intake_(std::move(other.intake_)),
        saver_(std::move(other.saver_)),
        origin_(other.origin_) {
    if (intake_) intake_->note_owner();
  }
  /// Stops the engine that was here, as the destructor does.
  Engine& operator=(Engine&& other) noexcept {
    Engine incoming(std::move(other));
    std::swap(mute_, incoming.mute_);
    std::swap(feed_, incoming.feed_);
    std::swap(intake_, incoming.intake_);
    std::swap(saver_, incoming.saver_);
    std::swap(origin_, incoming.origin_);
    return *this;
  }
  /// Stops with `emit`, and swallows any error.
  ~Engine() { detail::stop_quietly(*this); }

  /// `accepted` or `closed`. Waits while the ring is full.
  Push push(const Event& event) { return feed_ ? feed_->push(event) : Push::closed; }

  /// `accepted`, `full` or `closed`. A refused event leaves no trace. It delivers at most 16 of the workers'
  /// rows.
  Push try_push(const Event& event) { return feed_ ? feed_->try_push(event) : Push::closed; }

  /// `closed` if the engine closed before it had taken them all; the report says how many it took.
  Push push(std::span<const Event> events) {
    return feed_ && feed_->is_open() && feed_->push_many(events) == events.size() ? Push::accepted
                                                                                  : Push::closed;
  }

  /// Moves the clock with no event, to nanoseconds or a time point. It never goes back.
  void advance_to(detail::TimeLike auto time) {
    if (feed_) feed_->advance_to(detail::to_time(time));
  }

  /// Takes in the producers' events, reads the system clock if that is the pipeline's, and delivers
  /// the rows that are ready: at `most` so many events, and so many of the workers' rows.
  /// True if there was any event or row.
  bool poll(std::size_t most = detail::kUnbounded) { return feed_ && intake_->poll(*feed_, {most}); }

  /// The same, but first sleeps until there is an event or a row. Meanwhile timers on the system clock fire.
  /// False if `timeout` passed, or the engine is closed.
  template <class Rep, class Period>
  bool poll(std::chrono::duration<Rep, Period> timeout, std::size_t most = detail::kUnbounded) {
    return feed_ && intake_->poll(*feed_, {most}, detail::to_time(timeout));
  }

  /// As `poll`, then waits until every row that the events and the clock so far call for is delivered.
  void drain() {
    if (!feed_) return;
    intake_->poll(*feed_, detail::kEverything);
    feed_->drain();
  }

  /// As `drain`, then gives the `on_snapshot` function each event that the windows hold, oldest first.
  void snapshot() {
    if (!feed_) return;
    intake_->poll(*feed_, detail::kEverything);
    feed_->snapshot();
  }

  /// As `drain`, then replaces the file with a checkpoint, from which `resume` goes on. The engine runs on,
  /// also after a CheckpointError, which leaves the file as it was. A failed engine throws its error.
  void save(const std::string& path) {
    start_save(path);
    finish_save();
  }

  /// `save` in two steps. This copies the state, and leaves the writing to another thread.
  void start_save(const std::string& path) {
    if (feed_) intake_->poll(*feed_, detail::kEverything);
    saver_.start(feed_.get(), path);
  }
  /// Waits until that is on disk, or throws why not. The next save, or `stop`, does so too.
  void finish_save() { saver_.finish(); }

  /// A handle for one more feeding thread. Throws if `Options::producers` handles exist already.
  Producer<Event> producer() {
    auto queue = feed_ ? intake_->queue(*feed_) : nullptr;
    return queue ? Producer<Event>(std::move(queue)) : Producer<Event>();
  }

  /// Closes the input, lets every accepted event reach its window, then emits or discards what is
  /// incomplete. A second call gives the same report, or throws the same error.
  Report stop(Incomplete incomplete = Incomplete::emit) {
    if (!feed_) return {};
    intake_->finish(*feed_);
    feed_->stop(incomplete);
    finish_save();
    return report();
  }

  /// Stops, and leaves what is incomplete in a checkpoint. After a CheckpointError only the producers have
  /// closed, and `stop` can still release it.
  Report stop_and_save(const std::string& path) {
    if (feed_) intake_->finish(*feed_);
    saver_.start(feed_.get(), path);
    finish_save();
    intake_->note_saved();
    feed_->abandon();
    return report();
  }

  /// While the engine runs, each count is a moment old and `discarded` is yet to be known.
  [[nodiscard]] Report report() const {
    if (!feed_) return {};
    Report report = detail::report_with_error(*feed_);
    if (intake_->is_saved()) detail::forget_discarded(report);
    const std::uint64_t lost = intake_->lost();
    report.accepted += lost;
    report.discarded += lost;
    return report;
  }

  /// What closed the engine, if it has failed.
  [[nodiscard]] std::exception_ptr error() const noexcept { return feed_ ? feed_->error() : nullptr; }

 private:
  friend detail::EngineAccess;

  std::unique_ptr<detail::Mute> mute_;  // The sinks point to it.
  std::unique_ptr<detail::Feed<Event>> feed_;
  std::unique_ptr<detail::Intake> intake_;
  detail::EngineSaver saver_;
  detail::Stamp origin_{detail::kDawn, 0};  // Its clock and its count of events, as it began or resumed.
};

namespace detail {

struct EngineAccess {
  template <class Event>
  static Engine<Event> make(std::unique_ptr<Feed<Event>> feed, const Options& options, Time lateness,
                            std::unique_ptr<Mute>&& mute) {
    Engine<Event> engine;
    engine.intake_ = std::make_unique<Intake>(options);
    engine.mute_ = std::move(mute);
    engine.feed_ = std::move(feed);
    feed_of(engine)->lateness = lateness;
    return engine;
  }

  template <class Event>
  static Engine<Event> as_resumed(Engine<Event> engine) {
    engine.origin_ = {engine.feed_->clock(), engine.report().accepted};
    return engine;
  }
  template <class Event>
  static bool is_unfed(const Engine<Event>& engine) {
    return engine.feed_ && engine.feed_->is_open() &&
           engine.origin_ == Stamp{engine.feed_->clock(), engine.report().accepted};
  }

  /// Takes in no producer's event. An engine that has closed stays as it is: its workers may still be busy.
  template <class Event>
  static void drain_and_mute(Engine<Event>& engine, bool on) {
    if (!engine.feed_) return;
    engine.feed_->poll();
    engine.feed_->drain();
    if (engine.feed_->is_open()) engine.mute_->on = on;
  }

  /// For a layer that wraps the feed, such as a recorder. It sees only what the guards let through.
  template <class Event>
  static std::unique_ptr<Feed<Event>>& feed_of(Engine<Event>& engine) noexcept {
    auto* const guarded = engine.feed_ ? engine.feed_->behind_guards() : nullptr;
    return guarded != nullptr ? *guarded : engine.feed_;
  }
};

}  // namespace detail
}  // namespace weir
