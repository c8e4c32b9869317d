// What the feeding thread does with or without workers: it keeps the clock, numbers the events,
// and closes the engine on a failure.
#pragma once

#include <exception>
#include <stdexcept>
#include <utility>

#include "weir/operators/drive.hpp"
#include "weir/runtime/feed.hpp"
#include "weir/runtime/partition.hpp"
#include "weir/runtime/saving.hpp"

namespace weir::detail {

/// For an event in a span. The CPU's own prefetcher falls behind once window state misses the cache too.
WEIR_INLINE void prefetch_ahead_of(const auto& event) noexcept {
  constexpr std::size_t kEventsAhead = 32;
  prefetch_past(&event, kEventsAhead * sizeof(event));
}

/// `Derived` supplies on_worker(), has_failed(), move_clock(time), catch_up(), finish(incomplete),
/// settled(), collect(held), own_sinks(), add_to(report) and note_loaded(); and partitions(), partition(i),
/// outputs(), output(i) and own_output(), for the outputs that call sinks.
template <class Job, class Derived>
class FeedBase : public Feed<typename Job::Event> {
 public:
  void advance_to(Time time) final {
    guarded(0, [&] { self().move_clock(within_time(time)); });
  }

  void poll() final {
    guarded(0, [&] { self().move_clock(job_.timing() == Timing::system ? system_now() : clock_); });
  }

  void drain() final {
    guarded(0, [&] { self().catch_up(); });
  }

  void snapshot() final {
    if (!is_open()) return;
    if (!self().own_sinks().shows_held())
      throw std::logic_error("snapshot() needs a pipeline with on_snapshot()");
    guarded(0, [&] {
      self().catch_up();
      if (self().has_failed()) return;
      std::vector<HeldEvent> held;
      self().collect(held);
      sort_by_arrival(held);
      for (const HeldEvent& one : held) self().own_sinks().held(one.event, clock_);
    });
  }

  [[gnu::noinline]] void stop(Incomplete incomplete) final {
    const bool open = is_open();
    if (phase_ != Phase::stopped) {
      phase_ = Phase::busy;
      if (std::exception_ptr error = self().finish(open ? incomplete : Incomplete::discard)) error_ = error;
      if (error_) failure_.replace(error_);
      WEIR_ASSERT(filtered_.get() + all_settled() <= accepted_.get());
      discarded_.set(accepted_.get() - filtered_.get() - all_settled());
      if constexpr (HasStages<Job>) job_.note_stop();
      phase_ = Phase::stopped;
    }
    if (error_) std::rethrow_exception(error_);
  }

  /// The workers are idle meanwhile, so this thread reads their state.
  void save(Saver& saver) final {
    drain();
    if (error() || !is_open()) refuse_to_save(*this);
    phase_ = Phase::busy;
    try {
      saver.put_record([&] { save_state(saver); });
    } catch (const CheckpointError&) {
      phase_ = Phase::open;
      throw;
    } catch (...) {
      fail();
      throw;
    }
    phase_ = Phase::open;
  }

  /// Reads that record, before any other call. Not virtual, so only a pipeline that resumes compiles it.
  void load(Loader& loader) {
    try {
      Loader record = loader.record();
      load_state(record);
    } catch (...) {
      this->abandon();  // Or its destructor would release what it has loaded.
      throw;
    }
    self().note_loaded();
  }

  [[nodiscard]] WEIR_INLINE bool is_open() const final {
    // A worker must not so much as read the phase, which is the feeding thread's.
    if (self().on_worker()) [[unlikely]] {
      throw_called_from_sink();
    }
    if (phase_ == Phase::open) [[likely]] {
      return !self().has_failed();
    }
    if (phase_ == Phase::busy) throw_called_from_sink();
    return false;
  }

  [[nodiscard]] Time clock() const noexcept final { return clock_; }

  [[nodiscard]] Failure& failure() noexcept final { return failure_; }
  [[nodiscard]] std::exception_ptr error() const noexcept final {
    return failure_.is_set() || self().has_failed() ? failure_.get() : nullptr;
  }

  [[nodiscard]] Timing timing() const noexcept final { return job_.timing(); }
  void hold_system_clock(Time time) noexcept final { held_time_ = time; }
  [[nodiscard]] Time peek_time(const typename Job::Event& event) const noexcept final {
    try {
      return job_.timing() == Timing::field ? within_time(job_.time_of(event)) : kDawn;
    } catch (...) {
      return kDawn;
    }
  }

  [[nodiscard]] Report report() const final {
    Report report;
    if constexpr (HasStages<Job>) job_.list_stages(report);
    self().add_to(report);
    if constexpr (requires { job_.grown(); }) report.grown += job_.grown();
    report.discarded = discarded_.get();
    report.filtered = filtered_.get();
    report.accepted = accepted_.get();
    if constexpr (HasStages<Job>) job_.sum_stages(report);
    return report;
  }

 protected:
  using Event = typename Job::Event;

  [[gnu::noinline]] FeedBase(Job job, const Options& options)
      : job_(std::move(job)), budget_(budget_for(options)) {}

  /// Runs `work`, which is to accept `events`, unless the engine is closed. True if it accepted them.
  template <class Work>
  WEIR_INLINE bool guarded(std::uint64_t events, Work work) {
    if (!is_open()) [[unlikely]] {
      return false;
    }
    const std::uint64_t before = accepted_.get();
    return while_busy(work) || accepted_.get() - before == events;
  }

  /// For an open engine. False if `work` threw, which closes it.
  template <class Work>
  WEIR_INLINE bool while_busy(Work work) {
    phase_ = Phase::busy;
    try {
      work();
    } catch (...) {
      fail();
      return false;
    }
    phase_ = Phase::open;
    return true;
  }

  /// While an exception is being handled.
  WEIR_COLD void fail() noexcept {
    error_ = std::current_exception();
    failure_.note(error_);
    phase_ = Phase::failed;
  }

  [[nodiscard]] bool is_idle() const noexcept { return phase_ == Phase::open; }
  [[nodiscard]] bool has_error() const noexcept { return error_ != nullptr; }
  [[gnu::noinline]] Push refuse() const {
    if (phase_ == Phase::busy) throw_called_from_sink();
    return Push::closed;
  }

  [[nodiscard]] WEIR_INLINE Time raw_time_of(const Event& event) const {
    if (job_.timing() == Timing::field) [[likely]] {
      return job_.time_of(event);
    }
    return job_.timing() == Timing::system ? std::max(clock_, system_now()) : clock_;
  }
  [[nodiscard]] WEIR_INLINE Time bounded(Time time) const noexcept {
    if (!is_end_of_time(time)) [[likely]] {
      return time;
    }
    return job_.timing() == Timing::field ? within_time(time) : time;
  }
  [[nodiscard]] WEIR_INLINE Time time_of(const Event& event) const { return bounded(raw_time_of(event)); }

  /// Whether moving the clock to `time` starts the statement, for an operator that cares.
  [[nodiscard]] WEIR_INLINE bool starts_statement(Time time) const noexcept {
    return job_.starts_early() && clock_ == kDawn && time != kDawn;
  }

  WEIR_INLINE Stamp accept(Time time) noexcept {
    const Time before = clock_;
    if (job_.timing() != Timing::none) clock_ = std::max(before, time);
    return {job_.clock_moves_last() ? before : clock_, accepted_.next()};
  }

  /// `accept` for each event. Lists those that pass the filter, and returns the end of the list.
  Stamped<Event>* accept_all(std::span<const Event> events, Stamped<Event>* list) noexcept {
    const auto stamp_by = [&](auto time_of, auto passes) {
      Stamped<Event>* last = list;
      Stamp stamp{clock_, accepted_.get()};
#pragma GCC unroll 4
      for (Event event : events) {
        const Time time = time_of(event, stamp.time);
        stamp = {std::max(stamp.time, time), stamp.arrival + 1};
        last->assign(event, time, stamp);
        last += static_cast<std::size_t>(passes(event));  // Too erratic for a branch.
      }
      clock_ = stamp.time;
      accepted_.set(stamp.arrival);
      filtered_.add(events.size() - (last - list));
      return last;
    };
    const auto stamp_filtered_by = [&](auto passes) {
      if (job_.timing() == Timing::none) return stamp_by([](auto&, Time clock) { return clock; }, passes);
      return stamp_by([get = job_.time_getter()](auto& event, Time) { return within_time(get(event)); },
                      passes);
    };
    if (job_.timing() != Timing::system && !job_.clock_moves_last()) {
      return job_.filters() ? stamp_filtered_by(job_.filter())
                            : stamp_filtered_by([](auto&) { return true; });
    }
    for (const Event& event : events) {
      const Time time = time_of(event);
      list->assign(event, time, accept(time));
      job_.passes(event) ? void(++list) : filtered_.add();
    }
    return list;
  }

  /// For an event whose stamp nobody needs.
  WEIR_INLINE void accept_unnumbered(Time time) noexcept {
    if (job_.timing() != Timing::none && time > clock_) clock_ = bounded(time);
    accepted_.add();
  }

  Job job_;
  MemoryBudget budget_;
  alignas(kApart) Time clock_ = kDawn;  // Workers read what is above, and never what is below.
  Counter accepted_;
  Counter filtered_;

 private:
  enum class Phase : std::uint32_t { open, busy, failed, stopped };

  [[nodiscard]] MemoryBudget budget_for([[maybe_unused]] const Options& options) const {
    if constexpr (requires { job_.budget(); }) {
      return job_.budget();
    } else {
      return MemoryBudget::of(options.memory_limit, job_.name());
    }
  }

  [[nodiscard]] std::uint64_t all_settled() const noexcept { return settled_before_ + self().settled(); }

  void save_state(Saver& saver) {
    saver.put_text(job_.description());
    saver.put(clock_, accepted_.get(), filtered_.get(), all_settled());
    save_parts(saver, self().partitions(), [&](std::size_t i) { self().partition(i).op.save(saver); });
    if constexpr (HasStages<Job>) {
      job_.save_counts(saver);
      save_parts(saver, self().outputs(), [&](std::size_t i) { self().output(i).sinks.save(saver); });
    } else {
      const Report counts = report();
      saver.put(counts.rows, counts.partial_rows, counts.late);
    }
  }

  void load_state(Loader& loader) {
    loader.expect("pipeline", job_.description());
    const auto [clock, accepted] = loader.stamp();
    const auto filtered = loader.get<std::uint64_t>();
    const auto settled = loader.get<std::uint64_t>();
    Loader::require(clock != kNever && filtered <= accepted && settled <= accepted - filtered);
    const std::size_t partitions = self().partitions();
    load_parts(loader, partitions, [&, at = clock](std::size_t i, std::span<Loader> parts) {
      self().partition(i).load(parts, {i, partitions}, at);
    });
    if constexpr (HasStages<Job>) {
      job_.load_counts(loader);
      const std::size_t outputs = self().outputs();
      load_parts(loader, outputs, [&, at = clock](std::size_t i, std::span<Loader> parts) {
        self().output(i).sinks.load(parts, {i, outputs}, at, job_);
      });
    } else {
      const auto rows = loader.get<std::uint64_t>();
      const auto partial_rows = loader.get<std::uint64_t>();
      self().own_output().go_on_from(rows, partial_rows, loader.get<std::uint64_t>());
    }
    loader.finish();
    clock_ = clock;
    accepted_.set(accepted);
    filtered_.set(filtered);
    settled_before_ = settled;
  }

  [[nodiscard]] Time system_now() const noexcept { return held_time_ == kDawn ? system_time() : held_time_; }

  Derived& self() noexcept { return static_cast<Derived&>(*this); }
  [[nodiscard]] const Derived& self() const noexcept { return static_cast<const Derived&>(*this); }

  Phase phase_ = Phase::open;
  Counter discarded_;
  std::exception_ptr error_;
  Time held_time_ = kDawn;
  Failure failure_;
  std::uint64_t settled_before_ = 0;  // By the run that saved the checkpoint.
};

}  // namespace weir::detail
