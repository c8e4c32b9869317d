// Lets compiled code feed, and be fed, events of a type that only the host knows.
#pragma once

#include <memory>

#include "weir/base/bytes.hpp"
#include "weir/runtime/feed_over.hpp"

namespace weir::detail {

/// An event is given as its first byte, and a span of events as all their bytes.
using ByteFeed = Feed<Byte>;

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
  [[nodiscard]] Time peek_time(const Event& event) const noexcept override {
    return this->inner_->peek_time(reinterpret_cast<const Byte&>(event));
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
  [[nodiscard]] Time peek_time(const Byte& event) const noexcept override {
    return this->inner_->peek_time(reinterpret_cast<const Event&>(event));
  }
};

}  // namespace weir::detail
