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

  /// `accepted` or `closed`. Waits while the owner has yet to take in `Options::producer_capacity` events.
  /// A worker would wait for itself, and gets std::logic_error. So does the thread that last started,
  /// moved or polled the engine, unless another takes over within two seconds.
  Push push(const Event& event) {
    const Push result = try_push(event);
    return result == Push::full ? push_when_there_is_room(event) : result;
  }

 private:
  friend Engine<Event>;
  using Queue = detail::ProducerQueue<Event>;

  explicit Producer(std::shared_ptr<Queue> queue)
      : queue_(std::move(queue)), channel_(&queue_->take_channel()) {}

  [[gnu::noinline]] Push push_when_there_is_room(const Event& event) {
    // Nothing tells an owner that waits for itself from one that has just handed the engine on, but time.
    constexpr std::chrono::seconds kTakeover{2};
    const detail::Owner& owner = queue_->owner();
    const detail::Time deadline = detail::steady_time() + detail::to_time(kTakeover);
    for (detail::Patience<detail::RealSync> patience(owner.wait);; patience.linger_or_nap()) {
      if (const Push result = try_push(event); result != Push::full) return result;
      if (queue_->is_on_worker())
        throw std::logic_error("a producer on one of the engine's own threads would wait for ever");
      if (detail::steady_time() > deadline && owner.was_this_thread()) {
        throw std::logic_error(
            "a producer on the owner's thread would wait for ever: it is full, and no other thread has "
            "polled the engine");
      }
    }
  }

  void swap(Producer& other) noexcept {
    std::swap(queue_, other.queue_);
    std::swap(channel_, other.channel_);
  }

  std::shared_ptr<Queue> queue_;
  typename Queue::Channel* channel_ = nullptr;
};

}  // namespace weir
