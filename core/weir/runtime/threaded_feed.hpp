// The feeding thread's side of an engine with workers. Whenever it waits it delivers rows, so full
// rings never wait on each other.
#pragma once

#include <optional>

#include "weir/base/hash.hpp"
#include "weir/runtime/cpu_lease.hpp"
#include "weir/runtime/feed_base.hpp"
#include "weir/runtime/merge.hpp"
#include "weir/runtime/worker.hpp"

namespace weir::detail {

/// If `kOrdered`, rows are merged for one sink. Otherwise each worker has a copy of the sinks.
template <class Job, class Sinks, bool kOrdered, class Sync = RealSync>
class ThreadedFeed final : public FeedBase<Job, ThreadedFeed<Job, Sinks, kOrdered, Sync>> {
  using Base = FeedBase<Job, ThreadedFeed>;
  using Event = typename Job::Event;
  friend Base;

 public:
  ThreadedFeed(Job job, Sinks sinks, const Options& options)
      : Base(std::move(job), options),
        lease_(options),
        control_(lease_.wait(), this->failure()),
        out_(std::move(sinks)),
        merge_(this->job_, control_, out_) {
    try {
      for (const int cpu : lease_.cpus()) hire(cpu, options);
      if constexpr (kRunsLaterStages) out_.open(this->budget_, for_one_thread(options));
    } catch (...) {
      finish(Incomplete::discard);
      throw;
    }
  }

  ~ThreadedFeed() override { stop_quietly(*this); }

  Push push(const Event& event) override {
    const auto work = [&] {
      stage(event, true);
      hand_over();
    };
    return this->guarded(1, work) ? Push::accepted : Push::closed;
  }

  Push try_push(const Event& event) override {
    bool staged = true;
    const auto work = [&] {
      staged = stage(event, false);
      const std::size_t withheld = allowed_ - std::min(allowed_, kRowsPerTry);
      allowed_ -= withheld;
      hand_over();
      allowed_ += withheld;
    };
    return !this->guarded(1, work) ? Push::closed : staged ? Push::accepted : Push::full;
  }

  std::size_t push_many(std::span<const Event> events) override {
    if (!this->is_open()) return 0;
    const std::uint64_t before = this->accepted_.get();
    this->guarded(events.size(), [&] {
      while (!events.empty() && !has_failed()) {
        const auto batch = events.first(std::min(events.size(), kBatch));
        for (const Event& event : batch) {
          prefetch_ahead_of(event);
          stage(event, true);
        }
        hand_over_apart();
        events = events.subspan(batch.size());
      }
    });
    return this->accepted_.get() - before;
  }

  [[nodiscard]] Time progress() noexcept override { return std::min(this->clock_, merge_.progress()); }

  void allow_rows(std::size_t most) noexcept override { allowed_ = most; }
  [[nodiscard]] std::uint64_t delivered() noexcept override { return out_.delivered(); }

  [[nodiscard]] Time next_work() noexcept override {
    if (has_failed() || (kOrdered && merge_.is_ready())) return kDawn;
    Time first = kNever;
    if constexpr (kRunsLaterStages) {
      const Time due = out_.sinks.next_due();
      if (due <= progress()) return kDawn;
      if (due > this->clock_) first = due;
    }
    for (const auto& hand : hands_) {
      // A timer that the clock has passed is its worker's affair.
      const Time due = hand->lane.next_due.load(std::memory_order::relaxed);
      if (due > this->clock_) first = std::min(first, due);
    }
    return first;
  }

  [[nodiscard]] bool ring_on_work(AnyBell& bell) noexcept override {
    if (control_.feeder_bell == &bell) return true;
    for (const auto& hand : hands_) {
      if (!is_at_rest(*hand)) return false;
    }
    control_.feeder_bell = &bell;
    return true;
  }

 private:
  using WorkerOutput = std::conditional_t<kOrdered, RingOutput<Job, Sync>, SinkOutput<Job, Sinks>>;
  static constexpr std::size_t kBatch = 128;
  static constexpr bool kRunsLaterStages = kOrdered && HasStages<Job>;

  struct Hand {
    Hand(ThreadedFeed& feed, const Options& options)
        : lane(feed.job_, options.ring_size, kOrdered), out(feed.make_output(lane)) {}

    Lane<Job, Sync> lane;
    alignas(kApart) WorkerOutput out;
    alignas(kApart) std::optional<typename Sync::Thread> thread;
    bool has_news = false;  // Messages were published since the last look at its doorbell.
  };

  WorkerOutput make_output([[maybe_unused]] Lane<Job, Sync>& lane) {
    if constexpr (kOrdered) {
      return {this->job_, lane, control_};
    } else {
      return WorkerOutput(out_.sinks);
    }
  }

  static Options for_one_thread(Options options) {
    options.workers = 0;
    return options;
  }

  // One at a time, so that the host's functions are never copied by two threads at once.
  [[gnu::noinline]] void hire(int cpu, const Options& options) {
    Hand& hand = *hands_.emplace_back(std::make_unique<Hand>(*this, options));
    try {
      merge_.add(hand.lane);
      hand.thread.emplace(cpu, [this, &hand, &options] {
        Sync::employer() = this->identity();
        Worker<Job, WorkerOutput, Sync>(this->job_, control_, hand.lane, hand.out)
            .run(this->budget_, options);
      });
    } catch (...) {
      hand.lane.phase.store(hand.lane.finished, std::memory_order::relaxed);
      throw;
    }
    await_phase(hand, hand.lane.running);
    if (hand.lane.partition == nullptr) std::rethrow_exception(hand.lane.error);
  }

  /// Accepts the event and puts it in its ring, unpublished. False if it would have had to wait.
  WEIR_INLINE bool stage(const Event& event, bool may_wait)
    requires(!HasStages<Job>)
  {
    const Time time = this->time_of(event);
    const bool passes = this->job_.passes(event);
    if (this->starts_statement(time)) [[unlikely]] {
      start_statement(time);
    }
    if (!passes) {
      this->accept(time);
      this->filtered_.add();
      return true;
    }
    const std::size_t workers = this->job_.starts_early() ? 1 : hands_.size();
    auto& lane = hands_[workers == 1 ? 0 : worker_of(this->job_.hash(event), workers)]->lane;
    const std::size_t cargo = this->job_.cargo_of(event);
    Message<Job>* message = lane.messages.claim(cargo);
    if (message == nullptr) [[unlikely]] {
      if (!may_wait) return false;
      message = wait_for_room(lane, cargo);
    }
    this->job_.pack_event(message->parcel, event, time, lane.messages.take_cargo(cargo));
    message->stamp = this->accept(time);
    lane.messages.commit();
    lane.sent.add();
    return true;
  }

  /// Likewise, for all the rings that it must go to, or for none.
  WEIR_INLINE bool stage(const Event& event, bool may_wait)
    requires HasStages<Job>
  {
    const Time time = this->time_of(event);
    const auto routes = this->job_.routes_of(event, hands_.size());
    if (this->starts_statement(time)) [[unlikely]] {
      start_statement(this->clock_ = time);
    }
    for (const auto& route : routes) {
      if (hands_[route.worker]->lane.messages.claim(0) != nullptr) continue;
      if (!may_wait) return false;
      wait_for_room(hands_[route.worker]->lane);
    }
    const Stamp place = this->job_.sent(event, routes, this->accept(time));
    for (const auto& route : routes) {
      auto& lane = hands_[route.worker]->lane;
      Message<Job>* message = lane.messages.claim(0);
      message->stamp = place;
      this->job_.pack_event(message->parcel, event, time, route);
      lane.messages.commit();
      lane.sent.add();
    }
    return true;
  }

  void send(Lane<Job, Sync>& lane, Stamp stamp) {
    wait_for_room(lane)->stamp = stamp;
    lane.messages.commit();
    lane.sent.add();
  }

  // Only a window with no key starts early, and the first worker has it. Nothing has been sent yet,
  // so this never waits, and leaves room for the event behind it.
  [[gnu::noinline]] void start_statement(Time time) { send(hands_.front()->lane, {time, kStatementStart}); }

  WEIR_INLINE void hand_over() noexcept {
    publish_all();
    take_back();
  }

  WEIR_INLINE void take_back() noexcept {
    if constexpr (kOrdered) merge_.deliver(allowed_);
    if constexpr (kRunsLaterStages) {
      // Never the clock itself, since rows are in flight.
      if (out_.sinks.next_due() <= this->clock_ && allowed_ != 0) [[unlikely]] {
        merge_.run_later_stages([&](auto& stages) { stages.advance(progress()); });
      }
    }
  }

  /// Messages first, then the clock: see Worker::has_work().
  WEIR_INLINE void publish_all() noexcept {
    bool news = false;
    for (const auto& hand : hands_) {
      hand->has_news = hand->lane.messages.publish();
      news |= hand->has_news;
    }
    if (this->clock_ != published_clock_) {
      published_clock_ = this->clock_;
      control_.clock.store(published_clock_, std::memory_order::release);  // To Worker::has_work().
      news = true;
    }
    if (news && control_.wait == Wait::sleep) wake_the_needed();
  }

  // Only the push of one event gains by a copy of its own, and each copy takes time to compile.
  [[gnu::noinline]] void publish_apart() noexcept { publish_all(); }
  [[gnu::noinline]] void hand_over_apart() noexcept {
    publish_apart();
    take_back();
  }

  void wake_the_needed() noexcept {
    Sync::full_fence();  // Pairs with the one in Doorbell::doze().
    for (const auto& hand : hands_) {
      auto& lane = hand->lane;
      if (!lane.work.is_asleep()) continue;
      if (hand->has_news || lane.next_due.load(std::memory_order::relaxed) <= published_clock_)
        lane.work.wake();
    }
  }

  template <class Done>
  void wait_until(Done done) noexcept {
    publish_apart();
    for (Patience<Sync> patience(control_.wait); !done();) deliver_or_linger(patience);
  }

  [[gnu::noinline]] void deliver_or_linger(Patience<Sync>& patience) noexcept {
    if (std::size_t allowed = kUnbounded; kOrdered && merge_.deliver(allowed)) {
      patience.reset();
    } else {
      patience.linger_or_nap();
    }
  }

  [[gnu::noinline]] Message<Job>* wait_for_room(Lane<Job, Sync>& lane, std::size_t cargo = 0) noexcept {
    wait_until([&] { return lane.messages.claim(cargo) != nullptr; });
    return lane.messages.claim(cargo);
  }

  void await_phase(Hand& hand, std::uint32_t phase) noexcept {
    // Pairs with the releases in Worker::run().
    wait_until([&] { return hand.lane.phase.load(std::memory_order::acquire) >= phase; });
  }

  void move_clock(Time time) {
    if (this->starts_statement(time)) start_statement(time);
    this->clock_ = std::max(this->clock_, time);
    hand_over_apart();
  }

  [[nodiscard]] bool is_at_rest(Hand& hand) noexcept { return horizon_of(hand.lane).time > this->clock_; }

  /// Afterwards the workers are idle until the next message or clock, and their state can be read.
  void catch_up() noexcept {
    for (const auto& hand : hands_) wait_until([&] { return is_at_rest(*hand); });
    hand_over_apart();
  }

  std::exception_ptr finish(Incomplete incomplete) noexcept {
    // Waiting delivers rows, and to the merge an idle worker with no barrier has none to come.
    for (const auto& hand : hands_) wait_for_room(hand->lane);
    const Stamp barrier{this->clock_, incomplete == Incomplete::emit ? kBarrier : kDiscardingBarrier};
    for (const auto& hand : hands_) {
      if (hand->thread) send(hand->lane, barrier);
    }
    for (const auto& hand : hands_) await_phase(*hand, hand->lane.finished);
    hand_over_apart();
    if constexpr (kRunsLaterStages) {
      merge_.run_later_stages([&](auto& stages) {
        stages.advance(this->clock_);
        if (incomplete == Incomplete::emit) stages.flush(this->clock_);
      });
      out_.close();
    }
    std::exception_ptr error = merge_.error();
    for (const auto& hand : hands_) {
      hand->thread.reset();
      if (!error) error = hand->lane.error;
    }
    lease_.give_back();
    return error;
  }

  [[nodiscard]] std::uint64_t settled() const noexcept {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < hands_.size(); ++i)
      sum += merge_.settled_before_drop(i).value_or(hands_[i]->out.settled());
    return sum;
  }

  void collect(std::vector<HeldEvent>& held) const {
    for (const auto& hand : hands_) hand->lane.partition->op.collect(held);
  }

  void add_to(Report& report) const {
    for (std::size_t i = 0; i < hands_.size(); ++i) {
      const auto& hand = hands_[i];
      const std::uint64_t freed = hand->lane.messages.freed();
      hand->lane.partition->add_to(report, std::max(hand->lane.sent.get(), freed) - freed);
      report.grown += hand->lane.messages.grown() + hand->lane.results.grown();
      report.workers.back().cpu = lease_.cpus()[i];
      if constexpr (!kOrdered) hand->out.add_to(report);
    }
    out_.add_to(report);
  }

  [[nodiscard]] bool on_worker() const noexcept { return Sync::employer() == Feed<Event>::identity(); }
  [[nodiscard]] bool has_failed() const noexcept { return control_.failed.load(std::memory_order::relaxed); }
  Sinks& own_sinks() noexcept { return out_.sinks; }

  [[nodiscard]] std::size_t partitions() const noexcept { return hands_.size(); }
  Partition<Job>& partition(std::size_t which) noexcept { return *hands_[which]->lane.partition; }
  [[nodiscard]] std::size_t outputs() const noexcept { return kOrdered ? 1 : hands_.size(); }
  SinkOutput<Job, Sinks>& output([[maybe_unused]] std::size_t which) noexcept {
    if constexpr (kOrdered) {
      return out_;
    } else {
      return hands_[which]->out;
    }
  }
  SinkOutput<Job, Sinks>& own_output() noexcept { return out_; }

  /// The message publishes each worker's state to it, and has it say when its first timer is due.
  void note_loaded() {
    for (const auto& hand : hands_) send(hand->lane, {this->clock_, kLoaded});
    catch_up();
  }

  CpuLease lease_;
  Control<Sync> control_;
  alignas(kApart) Time published_clock_ = kDawn;
  std::size_t allowed_ = kUnbounded;  // Rows that it may yet deliver without having to.
  SinkOutput<Job, Sinks> out_;
  Merge<Job, Sinks, Sync> merge_;
  std::vector<std::unique_ptr<Hand>> hands_;
};

}  // namespace weir::detail
