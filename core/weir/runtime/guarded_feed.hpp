// `max_jump` and `on_error`, in front of any feed. Only an engine that asks for them has this layer.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <stdexcept>

#include "weir/base/counter.hpp"
#include "weir/runtime/feed_over.hpp"
#include "weir/runtime/saving.hpp"
#include "weir/runtime/setup.hpp"

namespace weir::detail {

template <class F, class Event>
concept JumpCallback = std::invocable<F&, const Event&> && std::copy_constructible<F>;
template <class F>
concept ErrorCallback = std::invocable<F&, std::exception_ptr> && std::copy_constructible<F>;

template <class Event>
struct JumpGuard {
  JumpGuard() = default;
  template <JumpCallback<Event> F>
  JumpGuard(Time given, F callback) : most(given) {
    vouches = [tell = std::move(callback)](const Event& event) mutable {
      if constexpr (std::is_same_v<std::invoke_result_t<F&, const Event&>, bool>) {
        return std::invoke(tell, event);
      } else {
        std::invoke(tell, event);
        return false;
      }
    };
  }

  Time most = kNever;
  std::function<bool(const Event&)> vouches;  ///< Empty if there is no limit.
};

using ErrorGuard = std::function<void(std::exception_ptr)>;

/// Stands for a callback that the host did not give.
struct Ignore {
  void operator()(const auto& /*event*/) const noexcept {}
};

template <class Event>
struct Guards {
  JumpGuard<Event> jump{};
  ErrorGuard on_error{};
  GuardCounts so_far{};
};

/// With a final class for `InnerFeed`, no call of it is virtual.
template <class Event, class InnerFeed = Feed<Event>>
class GuardedFeed final : public FeedOver<Event, Event, InnerFeed> {
 public:
  GuardedFeed(std::unique_ptr<InnerFeed> inner, Guards<Event> guards)
      : FeedOver<Event, Event, InnerFeed>(std::move(inner)),
        guards_(std::move(guards)),
        failure_(this->inner_->failure()),
        clock_(std::max(this->inner_->clock(), guards_.so_far.clock)),
        limits_jumps_(guards_.jump.vouches != nullptr) {
    this->max_jump = guards_.jump.most;
    jumped_.set(guards_.so_far.jumped);
    if (!limits_jumps_) return;
    const char* fault = this->max_jump <= 0               ? "max_jump: it must be above 0"
                        : this->timing() != Timing::field ? "max_jump: the events must bring their own times"
                                                          : nullptr;
    if (fault == nullptr) return;
    this->inner_->abandon();
    throw std::invalid_argument(fault);
  }

  Push push(const Event& event) override {
    return screened(event, [&] { return this->inner_->push(event); });
  }
  Push try_push(const Event& event) override {
    return screened(event, [&] { return this->inner_->try_push(event); });
  }
  WEIR_INLINE Push push_inlined(const Event& event)
    requires std::is_final_v<InnerFeed>
  {
    return screened(event, [&]() WEIR_INLINE_LAMBDA { return this->inner_->push_inlined(event); });
  }

  std::size_t push_many(std::span<const Event> events) override {
    std::size_t done = 0;
    while (is_open() && done < events.size()) {
      const std::span<const Event> good = good_start_of(events.subspan(done));
      done +=
          good.empty() ? std::size_t{push(events[done]) == Push::accepted} : this->inner_->push_many(good);
    }
    tell_of_error();
    return done;
  }

  /// The host's own word on the time is not limited, which is how a real gap is crossed.
  void advance_to(Time time) override {
    watched([&] {
      clock_ = std::max(clock_, within_time(time));
      this->inner_->advance_to(time);
    });
  }
  void poll() override {
    watched([&] { this->inner_->poll(); });
  }
  void drain() override {
    watched([&] { this->inner_->drain(); });
  }
  void snapshot() override {
    watched([&] { this->inner_->snapshot(); });
  }

  void save(Saver& saver) override {
    drain();
    this->inner_->save(saver);
    saver.put(clock_, jumped_.get());
  }

  void stop(Incomplete incomplete) override {
    static_cast<void>(is_open());  // Throws for a sink or a callback.
    try {
      error_ ? this->inner_->abandon() : this->inner_->stop(incomplete);
      if (!error_) return;
      failure_.replace(error_);
      std::rethrow_exception(error_);
    } catch (...) {
      tell_of_error();
      throw;
    }
  }

  [[nodiscard]] bool is_open() const override {
    const bool open = this->inner_->is_open();
    if (phase_ == Phase::calling) throw_called_from_sink();
    return open && phase_ == Phase::open;
  }

  [[nodiscard]] Report report() const override {
    Report report = this->inner_->report();
    report.jumped = jumped_.get();
    report.accepted += report.jumped;
    return report;
  }

  [[nodiscard]] Time peek_time(const Event& event) const noexcept override {
    return this->inner_->peek_time(event);
  }

  [[nodiscard]] std::unique_ptr<Feed<Event>>* behind_guards() noexcept override {
    if constexpr (std::is_final_v<InnerFeed>) {
      return nullptr;
    } else {
      return &this->inner_;
    }
  }
  /// For a local engine's `get`.
  [[nodiscard]] decltype(auto) own_operator() noexcept { return this->inner_->own_operator(); }

 private:
  enum class Phase : std::uint8_t { open, calling, failed };

  template <class Pass>
  WEIR_INLINE Push screened(const Event& event, Pass pass) {
    const Time time = limits_jumps_ ? peek_time(event) : kDawn;
    if (phase_ != Phase::open || jumps_too_far(clock_, time, this->max_jump)) [[unlikely]] {
      if (const std::optional<Push> refusal = refuse(event, time)) return *refusal;
    }
    const Push result = pass();
    if (result == Push::accepted) clock_ = std::max(clock_, time);
    if (result == Push::closed || failure_.is_set()) [[unlikely]] {
      tell_of_error();
    }
    return result;
  }

  /// Nothing if the host says that the jump is real.
  WEIR_COLD std::optional<Push> refuse(const Event& event, Time time) {
    if (!is_open()) {
      tell_of_error();
      return Push::closed;
    }
    phase_ = Phase::calling;
    try {
      const bool is_real = guards_.jump.vouches(event);
      phase_ = Phase::open;
      if (is_real) {
        clock_ = time;  // So that it is not asked again if the ring is full.
        return std::nullopt;
      }
    } catch (...) {
      error_ = std::current_exception();
      failure_.note(error_);
      phase_ = Phase::failed;
    }
    jumped_.add();
    tell_of_error();
    return Push::accepted;
  }

  /// Takes its clock past them. They are few enough to be still in the cache for the push.
  std::span<const Event> good_start_of(std::span<const Event> events) noexcept {
    if (!limits_jumps_) return events;
    constexpr std::size_t kMost = 256;
    std::size_t good = 0;
    for (; good < std::min(events.size(), kMost); ++good) {
      const Time time = peek_time(events[good]);
      if (jumps_too_far(clock_, time, this->max_jump)) break;
      clock_ = std::max(clock_, time);
    }
    return events.first(good);
  }

  template <class Work>
  void watched(Work work) {
    static_cast<void>(is_open());  // Throws for a sink or a callback.
    if (phase_ == Phase::open) work();
    tell_of_error();
  }

  [[gnu::noinline]] void tell_of_error() noexcept {
    if (!guards_.on_error) return;
    const std::exception_ptr error = this->error();
    if (!error) return;
    const Phase before = std::exchange(phase_, Phase::calling);
    try {
      std::exchange(guards_.on_error, nullptr)(error);
    } catch (...) {  // The engine has failed already, and keeps that cause.
    }
    phase_ = before;
  }

  Guards<Event> guards_;
  Failure& failure_;
  Time clock_;  // Its own, since a query that needs no clock keeps none.
  bool limits_jumps_;
  Phase phase_ = Phase::open;
  Counter jumped_;
  std::exception_ptr error_;  // What the callback for jumps threw.
};

template <class Event>
std::unique_ptr<Feed<Event>> with_guards(std::unique_ptr<Feed<Event>> feed, Guards<Event> guards) {
  if (!guards.jump.vouches && !guards.on_error) return feed;
  return std::make_unique<GuardedFeed<Event>>(std::move(feed), std::move(guards));
}

}  // namespace weir::detail
