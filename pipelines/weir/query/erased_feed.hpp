// Lets compiled code feed, and be fed, events of a type that only the host knows.
#pragma once

#include <memory>

#include "weir/base/bytes.hpp"
#include "weir/runtime/feed.hpp"

namespace weir::detail {

/// An event is given as its first byte, and a span of events as all their bytes.
using ByteFeed = Feed<Byte>;

/// Passes everything but the pushes on to another feed.
template <class Event, class Inner>
class FeedOver : public Feed<Event> {
 public:
  explicit FeedOver(std::unique_ptr<Feed<Inner>> inner) noexcept : inner_(std::move(inner)) {
    this->lateness = inner_->lateness;
  }

  void advance_to(Time time) override { inner_->advance_to(time); }
  void poll() override { inner_->poll(); }
  void drain() override { inner_->drain(); }
  void snapshot() override { inner_->snapshot(); }
  void stop(Incomplete incomplete) override { inner_->stop(incomplete); }
  [[nodiscard]] bool is_open() const override { return inner_->is_open(); }
  [[nodiscard]] Time clock() const noexcept override { return inner_->clock(); }
  [[nodiscard]] Report report() const override { return inner_->report(); }
  [[nodiscard]] const void* identity() const noexcept override { return inner_->identity(); }

 protected:
  std::unique_ptr<Feed<Inner>> inner_;
};

template <class Event>
class TypedOverBytes final : public FeedOver<Event, Byte> {
 public:
  using FeedOver<Event, Byte>::FeedOver;

  Push push(const Event& event) override { return this->inner_->push(reinterpret_cast<const Byte&>(event)); }
  Push try_push(const Event& event) override {
    return this->inner_->try_push(reinterpret_cast<const Byte&>(event));
  }
  std::size_t push_many(std::span<const Event> events) override {
    return this->inner_->push_many(std::as_bytes(events));
  }
};

template <class Event>
class BytesOverTyped final : public FeedOver<Byte, Event> {
 public:
  using FeedOver<Byte, Event>::FeedOver;

  Push push(const Byte& event) override { return this->inner_->push(reinterpret_cast<const Event&>(event)); }
  Push try_push(const Byte& event) override {
    return this->inner_->try_push(reinterpret_cast<const Event&>(event));
  }
  std::size_t push_many(std::span<const Byte> events) override {
    return this->inner_->push_many(
        {reinterpret_cast<const Event*>(events.data()), events.size() / sizeof(Event)});
  }
};

}  // namespace weir::detail
