#pragma once

#include <memory>
#include <utility>

#include "weir/queue/doorbell.hpp"
#include "weir/runtime/producer_queue.hpp"

namespace weir {

template <class Event>
class Engine;

/// Lets one more thread feed an engine, whose owner takes the events in with `poll` and `stop`.
/// One thread may use a handle at a time. It may outlive the engine, and then says `closed`.
template <class Event>
class Producer {
 public:
  Producer() noexcept = default;
  Producer(Producer&& other) noexcept { swap(other); }
  Producer& operator=(Producer other) noexcept {
    swap(other);
    return *this;
  }
  ~Producer() {
    if (queue_) Queue::give_back(*channel_);
  }

  /// `accepted`, `full` or `closed`. Never waits.
  Push try_push(const Event& event) noexcept {
    return queue_ ? queue_->try_push(*channel_, event) : Push::closed;
  }

  /// `accepted` or `closed`. Waits while the owner has yet to take in some 4,000 earlier events.
  /// A thread that has polled the engine, or a worker, would wait for itself, and gets std::logic_error.
  Push push(const Event& event) {
    for (detail::Patience<detail::RealSync> patience(wait_);; patience.linger_or_nap()) {
      const Push result = try_push(event);
      if (result != Push::full) return result;
      if (queue_->is_poured_by_this_thread() || detail::RealSync::employer() == feed_) {
        throw std::logic_error("a producer on one of the engine's own threads would wait for ever");
      }
    }
  }

 private:
  friend Engine<Event>;
  using Queue = detail::ProducerQueue<Event>;

  Producer(std::shared_ptr<Queue> queue, const void* feed, Wait wait)
      : queue_(std::move(queue)), channel_(&queue_->take_channel()), feed_(feed), wait_(wait) {}

  void swap(Producer& other) noexcept {
    std::swap(queue_, other.queue_);
    std::swap(channel_, other.channel_);
    std::swap(feed_, other.feed_);
    std::swap(wait_, other.wait_);
  }

  std::shared_ptr<Queue> queue_;
  typename Queue::Channel* channel_ = nullptr;
  const void* feed_ = nullptr;
  Wait wait_ = Wait::sleep;
};

}  // namespace weir
