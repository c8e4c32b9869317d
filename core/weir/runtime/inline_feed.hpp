// With no workers, an event goes through the window and into the sink inside `push`.
#pragma once

#include "weir/runtime/feed_base.hpp"

namespace weir::detail {

template <class Job, class Sinks>
class InlineFeed final : public FeedBase<Job, InlineFeed<Job, Sinks>> {
  using Base = FeedBase<Job, InlineFeed>;
  using Event = typename Job::Event;
  friend Base;
  static_assert(Operator<typename Job::Operator, Event, SinkOutput<Job, Sinks>>);

 public:
  InlineFeed(Job job, Sinks sinks, const Options& options)
      : Base(std::move(job), options),
        out_(std::move(sinks)),
        partition_(make_partition(this->job_, this->budget_, options)) {}

  // The quiet path and the shortcut make no call but to the sink, and so have few registers to save.
  WEIR_FLATTEN Push push(const Event& event) override {
    if (!this->is_idle()) [[unlikely]] {
      return this->refuse();
    }
    Time time = kDawn;
    bool passes = false;
    try {
      time = this->raw_time_of(event);
      passes = this->job_.passes(event);
      if (passes && (take_quietly(event, time) || take_shortcut(event, time))) return Push::accepted;
    } catch (...) {
      this->fail();
      return Push::closed;
    }
    return kQuiet || kShortcut ? push_apart(event, time, passes) : push_examined(event, time, passes);
  }

  Push try_push(const Event& event) override {
    return push_many({&event, 1}) == 1 ? Push::accepted : Push::closed;
  }

  WEIR_FLATTEN [[gnu::noinline]] std::size_t push_many(std::span<const Event> events) override {
    const std::uint64_t before = this->accepted_.get();
    this->guarded(events.size(), [&] {
      for (std::size_t next = 0; next < events.size(); ++next) {
        if constexpr (requires { partition_.op.take_run(events, this->clock_, this->accepted_, out_); }) {
          if (!this->starts_statement(kLastTime)) {
            partition_.op.take_run(events.subspan(next), this->clock_, this->accepted_, out_);
            next = this->accepted_.get() - before;
            if (next == events.size()) break;
          }
        }
        const Event& event = events[next];
        prefetch_ahead_of(event);
        const Time time = this->time_of(event);
        const bool passes = this->job_.passes(event);
        if (!passes || !take_quietly(event, time)) take(event, time, passes);
      }
    });
    return this->accepted_.get() - before;
  }

 private:
  static constexpr bool kQuiet = HasQuietPath<typename Job::Operator, Event>;
  static constexpr bool kShortcut = HasShortcut<typename Job::Operator, Event>;

  WEIR_INLINE bool take_quietly([[maybe_unused]] const Event& event, [[maybe_unused]] Time time) {
    if constexpr (kQuiet) {
      auto& op = partition_.op;
      if (Byte* totals = op.quiet_place(event, time)) [[likely]] {
        op.quiet_totals().add(totals, event, op.quiet_time(time));
        this->accept_unnumbered(time);
        return true;
      }
    }
    return false;
  }

  WEIR_INLINE bool take_shortcut([[maybe_unused]] const Event& event, [[maybe_unused]] Time time) {
    if constexpr (kShortcut) {
      if (Entry entry = partition_.op.shortcut(event, time); entry.key != nullptr) [[likely]] {
        Stamp stamp = this->accept(this->bounded(time));
        this->while_busy([&] { partition_.op.take_shortcut(entry, event, stamp, out_); });
        return true;
      }
    }
    return false;
  }

  WEIR_INLINE Push push_examined(const Event& event, Time time, bool passes) {
    return this->guarded(1, [&] { take(event, this->bounded(time), passes); }) ? Push::accepted
                                                                               : Push::closed;
  }
  WEIR_FLATTEN [[gnu::noinline]] Push push_apart(const Event& event, Time time, bool passes) {
    return push_examined(event, time, passes);
  }

  WEIR_INLINE void take(const Event& event, Time time, bool passes) {
    if (this->starts_statement(time)) [[unlikely]] {
      move_clock(time);
    }
    Stamp stamp = this->accept(time);
    if (passes) {
      partition_.op.event(event, time, stamp, out_);
      if (!this->job_.clock_moves_last()) return;
    } else {
      this->filtered_.add();
    }
    partition_.op.advance(this->clock_, out_);
  }

  [[gnu::noinline]] void move_clock(Time time) {
    if (this->starts_statement(time)) partition_.op.begin(time, out_);
    this->clock_ = std::max(this->clock_, time);
    if (this->clock_ != kDawn) partition_.op.advance(this->clock_, out_);
  }

  std::exception_ptr finish(Incomplete incomplete) noexcept {
    partition_.arena.unseal();
    try {
      if (incomplete == Incomplete::emit) partition_.op.flush(this->clock_, out_);
    } catch (...) {
      return std::current_exception();
    }
    return nullptr;
  }

  static bool on_worker() noexcept { return false; }
  static bool has_failed() noexcept { return false; }
  static void catch_up() noexcept {}
  [[nodiscard]] std::uint64_t settled() const noexcept { return out_.settled(); }
  void collect(std::vector<HeldEvent>& held) const { partition_.op.collect(held); }
  Sinks& own_sinks() noexcept { return out_.sinks; }

  void add_to(Report& report) const {
    out_.add_to(report);
    partition_.add_to(report, 0);
  }

  SinkOutput<Job, Sinks> out_;
  Partition<Job> partition_;
};

}  // namespace weir::detail
