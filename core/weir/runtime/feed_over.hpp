#pragma once

#include <memory>
#include <utility>

#include "weir/runtime/feed.hpp"

namespace weir::detail {

/// Passes everything that takes no event on to another feed.
template <class Event, class Inner, class InnerFeed = Feed<Inner>>
class FeedOver : public Feed<Event> {
 public:
  explicit FeedOver(std::unique_ptr<InnerFeed> inner) noexcept : inner_(std::move(inner)) {
    this->lateness = inner_->lateness;
    this->max_jump = inner_->max_jump;
  }

  void advance_to(Time time) override { inner_->advance_to(time); }
  void poll() override { inner_->poll(); }
  void drain() override { inner_->drain(); }
  void snapshot() override { inner_->snapshot(); }
  void stop(Incomplete incomplete) override { inner_->stop(incomplete); }
  void abandon() override { inner_->abandon(); }
  void save(Saver& saver) override { inner_->save(saver); }
  [[nodiscard]] bool is_open() const override { return inner_->is_open(); }
  [[nodiscard]] Time clock() const noexcept override { return inner_->clock(); }
  [[nodiscard]] Report report() const override { return inner_->report(); }
  [[nodiscard]] const void* identity() const noexcept override { return inner_->identity(); }
  [[nodiscard]] Failure& failure() noexcept override { return inner_->failure(); }
  [[nodiscard]] std::exception_ptr error() const noexcept override { return inner_->error(); }
  [[nodiscard]] Timing timing() const noexcept override { return inner_->timing(); }
  void hold_system_clock(Time time) noexcept override { inner_->hold_system_clock(time); }
  void allow_rows(std::size_t most) noexcept override { inner_->allow_rows(most); }
  [[nodiscard]] std::uint64_t delivered() noexcept override { return inner_->delivered(); }
  [[nodiscard]] Time next_work() noexcept override { return inner_->next_work(); }
  [[nodiscard]] bool ring_on_work(AnyBell& bell) noexcept override { return inner_->ring_on_work(bell); }

 protected:
  std::unique_ptr<InnerFeed> inner_;
};

}  // namespace weir::detail
