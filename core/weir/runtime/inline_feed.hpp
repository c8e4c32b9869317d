// With no workers, an event goes through the window and into the sink inside `push`.
#pragma once

#include "weir/operators/drive.hpp"
#include "weir/runtime/feed_base.hpp"

namespace weir::detail {

template <class Job, class Sinks>
class InlineFeed final : public FeedBase<Job, InlineFeed<Job, Sinks>> {
  using Base = FeedBase<Job, InlineFeed>;
  using Event = typename Job::Event;
  using Op = typename Job::Operator;
  friend Base;
  static_assert(HasStages<Job> || Operator<Op, Event, SinkOutput<Job, Sinks>>);

 public:
  InlineFeed(Job job, Sinks sinks, const Options& options)
      : Base(std::move(job), options),
        out_(std::move(sinks)),
        partition_(make_partition(this->job_, this->budget_, options)) {
    out_.open(this->budget_, options);
  }

  WEIR_FLATTEN Push push(const Event& event) override { return push_inlined(event); }
  Push try_push(const Event& event) override {
    return push_many({&event, 1}) == 1 ? Push::accepted : Push::closed;
  }

  // The shortcut makes no call but to the sink, and so has few registers to save.
  WEIR_INLINE Push push_inlined(const Event& event)
    requires(!HasStages<Job>)
  {
    if (!this->is_idle()) [[unlikely]] {
      return this->refuse();
    }
    Time time = kDawn;
    bool passes = false;
    try {
      time = this->raw_time_of(event);
      passes = this->job_.passes(event);
      if (passes && take_shortcut(event, time)) return Push::accepted;
    } catch (...) {
      this->fail();
      return Push::closed;
    }
    if (HasShortcut<Op, Event> || !passes || this->starts_statement(time) || this->job_.clock_moves_last())
      return push_apart(event, time, passes);
    time = this->bounded(time);
    Stamp stamp = this->accept(time);
    this->while_busy([&]() WEIR_INLINE_LAMBDA { partition_.op.event(event, time, stamp, out_); });
    return Push::accepted;
  }

  WEIR_INLINE Push push_inlined(const Event& event)
    requires HasStages<Job>
  {
    if (!this->is_idle()) [[unlikely]] {
      return this->refuse();
    }
    Time time = kDawn;
    typename Job::Takers takers;
    try {
      time = this->raw_time_of(event);
      takers.left = takers.all = this->job_.takers_of(event);
    } catch (...) {
      this->fail();
      return Push::closed;
    }
    try {
      // A branch that can take it quietly has had an event before.
      const bool starts = takers.all == 0 && this->starts_statement(time);
      if (starts || !partition_.op.take_quietly(event, takers.left, time))
        return push_to(takers, event, time);
    } catch (...) {
      this->fail();
    }
    partition_.op.count(event, takers.all);
    this->accept_unnumbered(time);
    return Push::accepted;
  }

  WEIR_FLATTEN [[gnu::noinline]] std::size_t push_many(std::span<const Event> events) override {
    const std::uint64_t before = this->accepted_.get();
    if (!this->is_open()) return 0;
    if constexpr (kStampsAhead) {
      this->while_busy([&] { take_in_runs(events); });
    } else {
      for (const Event& event : events) {
        prefetch_ahead_of(event);
        if (push_inlined(event) == Push::closed) break;
      }
    }
    return this->accepted_.get() - before;
  }

  [[nodiscard]] Time progress() noexcept override {
    if (!this->has_error()) return this->clock_;
    // A row of the stop may have a time that the clock never reached.
    return std::min(this->clock_, clock_for_next(out_.order().time, out_.by_timer()));
  }
  [[nodiscard]] Time next_due() const noexcept override { return partition_.op.next_due(); }
  [[nodiscard]] Time next_work() noexcept override { return next_due(); }
  [[nodiscard]] std::uint64_t delivered() noexcept override { return out_.delivered(); }

  /// For a look, after `drain`.
  Op& own_operator() noexcept { return partition_.op; }

 private:
  /// The host's own functions are not called ahead of the sink, since it may change what they see.
  static constexpr bool kStampsAhead = requires { requires Job::kStampsAhead; };

  WEIR_INLINE bool take_shortcut([[maybe_unused]] const Event& event, [[maybe_unused]] Time time) {
    if constexpr (HasShortcut<Op, Event>) {
      Op& op = partition_.op;
      // The operator has been advanced to the clock, so only the event's own time can make anything due.
      if (!requires { requires Op::kByEventTime; } && op.is_due(time)) return false;
      Entry entry = op.shortcut(event, time);
      if (entry.key == nullptr) [[unlikely]] {
        return false;
      }
      if constexpr (Folding<Op, Event>) {
        op.take_shortcut(entry, event, time, {}, out_);
        this->accept_unnumbered(time);
      } else {
        Stamp stamp = this->accept(this->bounded(time));
        this->while_busy([&]() WEIR_INLINE_LAMBDA { op.take_shortcut(entry, event, time, stamp, out_); });
      }
      return true;
    }
    return false;
  }

  WEIR_FLATTEN [[gnu::noinline]] Push push_apart(const Event& event, Time time, bool passes) {
    const std::uint64_t before = this->accepted_.get();
    const bool done = this->while_busy([&] { take(event, this->bounded(time), passes); });
    return done || this->accepted_.get() != before ? Push::accepted : Push::closed;
  }

  WEIR_FLATTEN [[gnu::noinline]] Push push_to(auto takers, const Event& event, Time time) noexcept {
    time = this->bounded(time);
    if (this->starts_statement(time) && !this->while_busy([&] { move_clock(time); })) return Push::closed;
    partition_.op.count(event, takers.all);
    Stamp stamp = this->accept(time);
    this->while_busy([&] { partition_.op.take(event, takers.left, time, stamp, out_); });
    return Push::accepted;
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

  void take_in_runs(std::span<const Event> events) {
    if (!events.empty() && this->starts_statement(kLastTime)) move_clock(this->time_of(events.front()));
    for (std::size_t done = 0; done < events.size(); done += kLongestRun) {
      const auto some = events.subspan(done, std::min(events.size() - done, kLongestRun));
      const std::uint64_t taken_before = this->accepted_.get() - this->filtered_.get();
      EventRun<Event> run{stamped_.data(), this->accept_all(some, stamped_.data())};
      try {
        take_events(partition_.op, run, out_);
      } catch (...) {
        // As if they had come one by one, so that the report points at the event that failed.
        this->accepted_.set(run.next->stamp.arrival);
        this->filtered_.set(run.next->stamp.arrival - taken_before - (run.next - stamped_.data()) - 1);
        throw;
      }
      move_clock(this->clock_);
    }
  }

  [[gnu::noinline]] void move_clock(Time time) {
    if (this->starts_statement(time)) partition_.op.begin(time, out_);
    this->clock_ = std::max(this->clock_, time);
    if (this->clock_ != kDawn) partition_.op.advance(this->clock_, out_);
  }

  std::exception_ptr finish(Incomplete incomplete) noexcept {
    partition_.arena.unseal();
    std::exception_ptr error;
    try {
      if (incomplete == Incomplete::emit) partition_.op.flush(this->clock_, out_);
    } catch (...) {
      error = std::current_exception();
    }
    close_if_needed(partition_.op);
    close_if_needed(out_);
    return error;
  }

  static bool on_worker() noexcept { return false; }
  static bool has_failed() noexcept { return false; }
  void catch_up() {
    if constexpr (requires { partition_.op.catch_up(); }) partition_.op.catch_up();
  }
  [[nodiscard]] std::uint64_t settled() const noexcept { return out_.settled(); }
  void collect(std::vector<HeldEvent>& held) const { partition_.op.collect(held); }
  Sinks& own_sinks() noexcept { return out_.sinks; }

  static std::size_t partitions() noexcept { return 1; }
  Partition<Job>& partition(std::size_t /*which*/) noexcept { return partition_; }
  static std::size_t outputs() noexcept { return 1; }
  SinkOutput<Job, Sinks>& output(std::size_t /*which*/) noexcept { return out_; }
  SinkOutput<Job, Sinks>& own_output() noexcept { return out_; }
  static void note_loaded() noexcept {}

  void add_to(Report& report) const {
    partition_.add_to(report, 0);
    out_.add_to(report);
  }

  SinkOutput<Job, Sinks> out_;
  Partition<Job> partition_;
  std::array<Stamped<Event>, kStampsAhead ? kLongestRun : 0> stamped_{};
};

}  // namespace weir::detail
