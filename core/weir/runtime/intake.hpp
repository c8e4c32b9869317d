// The engine's side of its producers. Their queue is made with the first handle, so an engine that
// has none pays nothing.
#pragma once

#include <memory>
#include <mutex>

#include "weir/base/counter.hpp"
#include "weir/runtime/producer_queue.hpp"

namespace weir::detail {

template <class Event>
class Intake {
 public:
  explicit Intake(const Options& options) noexcept : producers_(options.producers), wait_(options.wait) {}

  [[nodiscard]] Wait wait() const noexcept { return wait_; }
  /// Events that a producer accepted and the failed engine could not take.
  [[nodiscard]] std::uint64_t lost() const noexcept { return lost_.get(); }

  /// Any thread. Null once closed.
  std::shared_ptr<ProducerQueue<Event>> queue() {
    const std::lock_guard lock(making_);
    if (closed_) return nullptr;
    if (!owned_) {
      owned_ = std::make_shared<ProducerQueue<Event>>(static_cast<std::size_t>(producers_));
      source_.store(owned_.get(), std::memory_order::release);  // To the acquire in pour_into().
    }
    return std::static_pointer_cast<ProducerQueue<Event>>(owned_);
  }

  /// Closes the producers if this is the `last` time, or once the feed has failed.
  void pour_into(Feed<Event>& feed, bool last) {
    if (!feed.is_open() || last) close();
    // Pairs with the release in queue().
    if (ProducerSource<Event>* source = source_.load(std::memory_order::acquire)) {
      lost_.add(source->pour_into(feed));
      if (!feed.is_open()) close();
    }
  }

 private:
  void close() {
    if (closed_) return;  // The owner is its only writer.
    const std::lock_guard lock(making_);
    closed_ = true;
    if (owned_) owned_->close();
  }

  std::atomic<ProducerSource<Event>*> source_{nullptr};
  Counter lost_;
  std::mutex making_;  // Taken only to make a handle and to close.
  std::shared_ptr<ProducerSource<Event>> owned_;
  bool closed_ = false;
  int producers_;
  Wait wait_;
};

}  // namespace weir::detail
