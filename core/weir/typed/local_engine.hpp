#pragma once

#include <memory>
#include <span>
#include <utility>

#include "weir/runtime/guarded_feed.hpp"
#include "weir/runtime/intake.hpp"
#include "weir/runtime/make_feed.hpp"
#include "weir/typed/current_row.hpp"

namespace weir::detail {

/// What `local()` gives: a pipeline that runs inside `push`, and keeps its type so that `push` inlines.
/// The operations mean what `Engine`'s do. One that has been moved from can only be destroyed or assigned to.
template <class Job, class Sinks, bool kGuarded = false>
class LocalEngine {
 public:
  using Event = typename Job::Event;

  /// Takes Guards if it is `kGuarded`.
  template <class Saved, class... MaybeGuards>
  LocalEngine(Job job, Sinks sinks, const Options& options, Saved saved, MaybeGuards... guards) {
    check_options(options);
    if (options.workers != 0) throw std::invalid_argument("local: workers must be 0; start() takes workers");
    intake_ = std::make_unique<Intake>(options);
    auto bare = resumed_from(saved, std::make_unique<Bare>(std::move(job), std::move(sinks), options));
    if constexpr (kGuarded) {
      feed_ = std::make_unique<Guarded>(std::move(bare), std::move(guards)...);
    } else {
      feed_ = std::move(bare);
    }
  }
  LocalEngine(LocalEngine&&) noexcept = default;
  LocalEngine& operator=(LocalEngine&& other) noexcept {
    LocalEngine incoming(std::move(other));
    std::swap(feed_, incoming.feed_);
    std::swap(intake_, incoming.intake_);
    std::swap(saver_, incoming.saver_);
    return *this;
  }
  ~LocalEngine() {
    if (feed_) stop_quietly(*feed_);
  }

  WEIR_INLINE Push push(const Event& event) { return feed_->push_inlined(event); }
  WEIR_INLINE Push try_push(const Event& event) { return push(event); }
  Push push(std::span<const Event> events) {
    return feed_->is_open() && feed_->push_many(events) == events.size() ? Push::accepted : Push::closed;
  }
  void advance_to(TimeLike auto time) { feed_->advance_to(to_time(time)); }
  bool poll() {
    const std::uint64_t before = feed_->delivered();
    feed_->poll();
    return feed_->delivered() != before;
  }
  template <class Rep, class Period>
  bool poll(std::chrono::duration<Rep, Period> timeout) {
    return intake_->poll(*feed_, {}, to_time(timeout));
  }
  void snapshot() {
    poll();
    feed_->snapshot();
  }

  void save(const std::string& path) {
    start_save(path);
    finish_save();
  }
  void start_save(const std::string& path) {
    poll();
    saver_.start(feed_.get(), path);
  }
  void finish_save() { saver_.finish(); }

  /// The row of what the key holds as of the clock, if anything. If that is the system's, this polls first.
  /// Throws what failed the engine.
  [[nodiscard]] auto get(const typename KeyOfJob<Job>::type& key) const {
    return current_row<Job>(*feed_, key);
  }
  [[nodiscard]] auto get() const {
    static_assert(!Keyed<Job>, "get: the pipeline has key_by(), so it needs a key");
    return get({});
  }

  Report stop(Incomplete incomplete = Incomplete::emit) {
    feed_->stop(incomplete);
    finish_save();
    return report();
  }
  Report stop_and_save(const std::string& path) {
    save(path);
    intake_->note_saved();
    feed_->abandon();
    return report();
  }
  [[nodiscard]] Report report() const {
    Report report = report_with_error(*feed_);
    if (intake_->is_saved()) forget_discarded(report);
    return report;
  }
  [[nodiscard]] std::exception_ptr error() const noexcept { return feed_->error(); }

 private:
  using Bare = InlineFeed<Job, Sinks>;
  using Guarded = GuardedFeed<Event, Bare>;

  std::unique_ptr<std::conditional_t<kGuarded, Guarded, Bare>> feed_;
  std::unique_ptr<Intake> intake_;  // It has no producers.
  EngineSaver saver_;
};

}  // namespace weir::detail
